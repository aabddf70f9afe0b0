//! Decides whose fault a red test is: the change's, the base's, or chance's.

use std::collections::{BTreeMap, BTreeSet};

use super::scope::Kind;
use super::testbed::{Testbed, require_results};
use crate::language::{Outcome, TestResult, TestSets, folder_of_suite};
use crate::process::abridged;
use crate::{Error, Finding, FindingKind, Result};

/// What is known about red tests. The gates of one call share it.
#[derive(Default)]
pub struct Triage {
    pub left_out: TestSets,
    pub findings: Vec<Finding>,
    pub change_broke_tests: bool,
    /// A green run of every test that might load the change.
    pub whole_run: Option<BTreeMap<String, Outcome>>,
}

impl Testbed<'_, '_> {
    /// Runs the red suites again, then on the base. Returns the tests that did not fail again.
    pub fn explain(&self, outcomes: &BTreeMap<String, Outcome>) -> Result<TestSets> {
        let red: Vec<String> = outcomes.iter().filter(|(_, o)| !o.is_green()).map(|(suite, _)| suite.clone()).collect();
        self.lab.subject.progress.stage("running the red tests again", None);
        let again = self.run(&red, &[], false)?.outcomes;
        again.iter().try_for_each(|(suite, outcome)| require_results(suite, outcome))?;
        let mut unrepeated = TestSets::new();
        let mut repeated: Vec<(&String, &TestResult)> = Vec::new();
        for suite in &red {
            for test in outcomes[suite].failed() {
                if self.triage().left_out.get(suite).is_some_and(|tests| tests.contains(&test.name)) {
                    let message = format!("the test command runs `{}` although it was told to skip it", test.name);
                    return Err(Error::unmeasured(
                        message,
                        "Make `test_command` pass on the options that it is given.",
                    ));
                }
                match again.get(suite).and_then(|again| again.failed().find(|other| other.name == test.name)) {
                    Some(test) => repeated.push((suite, test)),
                    None => drop(unrepeated.entry(suite.clone()).or_default().insert(test.name.clone())),
                }
            }
        }
        let red_before = self.red_on_the_base(&repeated)?;
        for (suite, test) in repeated {
            if test.failed_cases.iter().all(|case| red_before.get(suite).is_some_and(|red| red.contains(case))) {
                self.leave_out(suite, &test.name, "is red on the base too");
            } else {
                self.report_broken(suite, test);
            }
        }
        Ok(unrepeated)
    }

    fn red_on_the_base(&self, tests: &[(&String, &TestResult)]) -> Result<TestSets> {
        let suites = Vec::from_iter(tests.iter().map(|(suite, _)| (*suite).clone()).collect::<BTreeSet<_>>());
        let mut red = TestSets::new();
        for base in self.lab.subject.scope.bases.iter().filter(|base| !base.id.is_empty() && !suites.is_empty()) {
            self.lab.subject.progress.stage("running the red tests on the base", None);
            let skip = self.triage().left_out.clone();
            let outcomes = match self.run_on(base, Some(&suites), &skip, &[]) {
                // A base that cannot run its tests excuses none.
                Err(Error::Unmeasured { .. }) => continue,
                ran => ran?.outcomes,
            };
            for (suite, outcome) in outcomes {
                let names = if suites.contains(&suite) { std::slice::from_ref(&suite) } else { &suites[..] };
                for name in names {
                    red.entry(name.clone())
                        .or_default()
                        .extend(outcome.failed().flat_map(|test| test.failed_cases.clone()));
                }
            }
        }
        Ok(red)
    }

    fn report_broken(&self, suite: &str, test: &TestResult) {
        let finding = Finding::new(FindingKind::TestFailed, path_of(suite), &test.name, "");
        let finding = finding.saying(format!("`{}` fails", test.name), "Fix the code, or the test if it is wrong.");
        let mut triage = self.triage();
        triage.findings.push(finding.showing(abridged(&test.output)));
        triage.left_out.entry(suite.to_owned()).or_default().insert(test.name.clone());
        // With no change to blame, the rest is still worth measuring.
        triage.change_broke_tests |= self.lab.subject.scope.kind != Kind::Everything;
    }

    pub fn leave_out_flaky(&self, tests: &TestSets) {
        for (suite, names) in tests {
            names.iter().for_each(|name| self.leave_out(suite, name, "both passes and fails on the same code"));
        }
    }

    fn leave_out(&self, suite: &str, name: &str, why: &str) {
        let note = Finding::new(FindingKind::TestLeftOut, path_of(suite), name, "");
        let mut triage = self.triage();
        if triage.left_out.entry(suite.to_owned()).or_default().insert(name.to_owned()) {
            triage
                .findings
                .push(note.saying(format!("`{name}` {why}, so it is left out"), "Repair it to have it count."));
        }
    }
}

/// Where a finding about a whole suite stands.
pub fn path_of(suite: &str) -> &str {
    Some(folder_of_suite(suite)).filter(|folder| !folder.is_empty()).unwrap_or(".")
}
