//! Decides whose fault a red test is: the change's, the base's, or chance's.

use std::collections::BTreeSet;

use super::language_tests::{LanguageTests, OtherTreeRun};
use super::outcome::require_results;
use super::{Outcomes, Suite, TestId, TestResult, TestSets};
use crate::change::scope::ScopeKind;
use crate::host::process::abridged;
use crate::model::{Error, Finding, FindingKind, Result};

/// What is known about red tests. The gates of one call share it.
#[derive(Default)]
pub(crate) struct Triage {
    pub left_out: TestSets,
    pub findings: Vec<Finding>,
    pub change_broke_tests: bool,
    /// A green run of every test that might load the change.
    pub whole_run: Option<Outcomes>,
}

impl LanguageTests<'_, '_> {
    /// Runs the red suites again, then on the base, and notes in the [`Triage`] whose fault each red test is.
    /// Returns the tests that did not fail again, on which nothing is decided yet.
    pub(crate) fn triage_red_tests(&self, outcomes: &Outcomes) -> Result<TestSets> {
        let red_suites: Vec<Suite> = outcomes.keys().filter(|suite| !outcomes[*suite].is_green()).cloned().collect();
        self.stage("running the red tests again");
        let again = self.run(&red_suites)?;
        require_results(&again)?;

        let mut unrepeated = TestSets::new();
        let mut repeated: Vec<(&Suite, &TestResult)> = Vec::new();
        for suite in &red_suites {
            for test in outcomes[suite].failed() {
                self.require_not_left_out(suite, &test.id)?;
                if let Some(test) = again.get(suite).and_then(|again| again.failed().find(|other| other.id == test.id))
                {
                    repeated.push((suite, test));
                } else {
                    unrepeated.entry(suite.clone()).or_default().insert(test.id.clone());
                }
            }
        }

        let still_red: BTreeSet<Suite> = repeated.iter().map(|(suite, _)| (*suite).clone()).collect();
        let red_before = self.cases_red_on_the_base(&Vec::from_iter(still_red))?;
        for (suite, test) in repeated {
            if test.failed_cases.iter().all(|case| red_before.get(suite).is_some_and(|red| red.contains(case))) {
                self.leave_out(suite, &test.id, "is red on the base too");
            } else {
                self.report_broken(suite, test);
            }
        }
        Ok(unrepeated)
    }

    fn require_not_left_out(&self, suite: &Suite, test: &TestId) -> Result<()> {
        if self.triage().left_out.get(suite).is_some_and(|tests| tests.contains(test)) {
            return Err(Error::unmeasured(
                format!("the test command runs `{test}` although it was told to skip it"),
                "Make `test_command` pass on the options that it is given.",
            ));
        }
        Ok(())
    }

    fn cases_red_on_the_base(&self, suites: &[Suite]) -> Result<TestSets> {
        let mut red = TestSets::new();
        if suites.is_empty() {
            return Ok(red);
        }
        for base in self.session.change.scope.committed_bases() {
            self.stage("running the red tests on the base");
            let skip = self.triage().left_out.clone();
            let outcomes = match self.run_on(&OtherTreeRun::of_suites(base, suites, &skip)) {
                // A base that cannot run its tests excuses none.
                Err(Error::Unmeasured { .. }) => continue,
                ran => ran?.outcomes,
            };
            for (suite, outcome) in outcomes {
                // A suite that only the base has was moved, and may be any of today's.
                let today = if suites.contains(&suite) { std::slice::from_ref(&suite) } else { suites };
                for suite in today {
                    let cases = outcome.failed().flat_map(|test| test.failed_cases.clone());
                    red.entry(suite.clone()).or_default().extend(cases);
                }
            }
        }
        Ok(red)
    }

    fn report_broken(&self, suite: &Suite, test: &TestResult) {
        let finding = Finding::new(FindingKind::TestFailed, suite.path_in_report(), test.id.spelling(), "")
            .saying(format!("`{}` fails", test.id), "Fix the code, or the test if it is wrong.")
            .showing(abridged(&test.output));
        let mut triage = self.triage();
        triage.findings.push(finding);
        triage.left_out.entry(suite.clone()).or_default().insert(test.id.clone());
        // With no change to blame, the rest is still worth measuring.
        triage.change_broke_tests |= self.session.change.scope.kind != ScopeKind::Everything;
    }

    pub(crate) fn leave_out_flaky(&self, tests: &TestSets) {
        for (suite, tests) in tests {
            for test in tests {
                self.leave_out(suite, test, "both passes and fails on the same code");
            }
        }
    }

    fn leave_out(&self, suite: &Suite, test: &TestId, why: &str) {
        let mut triage = self.triage();
        if triage.left_out.entry(suite.clone()).or_default().insert(test.clone()) {
            let note = Finding::new(FindingKind::TestLeftOut, suite.path_in_report(), test.spelling(), "");
            triage
                .findings
                .push(note.saying(format!("`{test}` {why}, so it is left out"), "Repair it to have it count."));
        }
    }
}
