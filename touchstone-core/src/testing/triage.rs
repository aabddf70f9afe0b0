//! Decides whose fault a red test is: the change's, the base's, or chance's.

use std::collections::{BTreeMap, BTreeSet};

use super::language_tests::{LanguageTests, OtherTreeRun};
use super::outcome::require_results;
use super::{Outcomes, Suite, TestId, TestResult, TestSets};
use crate::change::environment::changed_environment;
use crate::change::scope::ScopeKind;
use crate::host::process::abridged;
use crate::model::{Error, Finding, FindingKind, Result, clipped, counted, first_few};

/// With more left out than both of these, too little is known. Usually something that the tests need is missing.
const MOST_LEFT_OUT: usize = 3;
const MOST_PERCENT_LEFT_OUT: usize = 5;
/// A test that has both passed and failed gets this many chances to fail on the base too.
const BASE_RUNS_IF_UNSTEADY: usize = 4;

/// What is known about red tests. The gates of one call share it.
#[derive(Default)]
pub(crate) struct Triage {
    pub left_out: TestSets,
    /// The last line that each of those printed for which the change is not blamed.
    pub excused_errors: Vec<String>,
    pub findings: Vec<Finding>,
    pub change_broke_tests: bool,
    /// A green run of every test that might load the change.
    pub whole_run: Option<Outcomes>,
}

/// A test that has failed twice.
struct RedTest {
    suite: Suite,
    result: TestResult,
    /// It passed in between.
    is_unsteady: bool,
}

impl RedTest {
    fn is_among(&self, red_cases: &TestSets) -> bool {
        self.result.failed_cases.iter().all(|case| red_cases.get(&self.suite).is_some_and(|red| red.contains(case)))
    }
}

impl LanguageTests<'_, '_> {
    /// Runs the red suites again, then on the base, and notes in the [`Triage`] whose fault each red test is.
    /// Returns the tests that then passed twice, on which nothing is decided yet.
    pub(crate) fn triage_red_tests(&self, outcomes: &Outcomes) -> Result<TestSets> {
        let mut undecided = TestSets::new();
        for (suite, outcome) in outcomes.iter().filter(|(_, outcome)| !outcome.is_green()) {
            outcome.failed().try_for_each(|test| self.require_not_left_out(suite, &test.id))?;
            undecided.insert(suite.clone(), outcome.failed_ids());
        }
        let mut red = self.take_repeated(&mut undecided, false)?;
        red.extend(self.take_repeated(&mut undecided, true)?);

        let mut red_before = TestSets::new();
        for run in 0..BASE_RUNS_IF_UNSTEADY {
            let waiting = red.iter().filter(|test| (run == 0 || test.is_unsteady) && !test.is_among(&red_before));
            let suites: BTreeSet<Suite> = waiting.map(|test| test.suite.clone()).collect();
            self.add_cases_red_on_the_base(&Vec::from_iter(suites), &mut red_before)?;
        }
        let (excused, broken): (Vec<_>, Vec<_>) = red.iter().partition(|test| test.is_among(&red_before));
        for test in broken {
            self.report_broken(&test.suite, &test.result);
        }
        for RedTest { suite, result, .. } in &excused {
            self.leave_out(suite, &result.id, "is red on the base too", &result.output);
        }
        self.doubt_the_base(&excused)?;
        Ok(undecided)
    }

    /// Runs the suites of these tests once more, and takes out those that fail again.
    fn take_repeated(&self, tests: &mut TestSets, is_unsteady: bool) -> Result<Vec<RedTest>> {
        if tests.is_empty() {
            return Ok(Vec::new());
        }
        self.stage("running the red tests again");
        let again = self.run(&Vec::from_iter(tests.keys().cloned()))?;
        require_results(&again)?;
        let mut repeated = Vec::new();
        for (suite, outcome) in &again {
            for result in outcome.failed() {
                if tests.get_mut(suite).is_some_and(|ids| ids.remove(&result.id)) {
                    repeated.push(RedTest { suite: suite.clone(), result: result.clone(), is_unsteady });
                }
            }
        }
        tests.retain(|_, ids| !ids.is_empty());
        Ok(repeated)
    }

    /// The base ran with the branch's packages and database. If the branch changes those, it may have broken both.
    fn doubt_the_base(&self, excused: &[&RedTest]) -> Result<()> {
        if excused.is_empty() {
            return Ok(());
        }
        let change = self.session.change;
        let Some(path) = changed_environment(change)? else { return Ok(()) };
        let names: BTreeSet<&str> = excused.iter().map(|test| test.result.id.spelling()).collect();
        let names = Vec::from_iter(names);
        let finding = Finding::new(FindingKind::BaseUntrusted, path, "", &names.join("\n"))
            .saying(
                format!("the base cannot excuse {}, because it ran with this change", counted(names.len(), "red test")),
                "Make the tests pass. If they were red before, ask a person with `touchstone waive --propose`.",
            )
            .showing(format!("{}\n{}", first_few(&names, MOST_LEFT_OUT), abridged(&excused[0].result.output)));
        self.triage().findings.push(finding.for_this_branch(change.scope.base().blob_for_digest(path)));
        Ok(())
    }

    /// `outcomes` are those of the tests that are not left out.
    pub(crate) fn require_few_left_out(&self, outcomes: &Outcomes) -> Result<()> {
        let errors = &self.triage().excused_errors;
        let all = errors.len() + outcomes.values().map(|outcome| outcome.tests.len()).sum::<usize>();
        if errors.len() <= MOST_LEFT_OUT || 100 * errors.len() <= MOST_PERCENT_LEFT_OUT * all {
            return Ok(());
        }
        let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
        for error in errors {
            *counts.entry(error).or_default() += 1;
        }
        let (commonest, count) = counts.into_iter().max_by_key(|(_, count)| *count).unwrap_or_default();
        Err(Error::unmeasured(
            format!("{} of {all} tests are red on the base too, or flaky\n{count} with: {commonest}", errors.len()),
            "Give the tests what they need, such as their database, or repair them on the base.",
        ))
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

    fn add_cases_red_on_the_base(&self, suites: &[Suite], red: &mut TestSets) -> Result<()> {
        if suites.is_empty() {
            return Ok(());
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
        Ok(())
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
                self.leave_out(suite, test, "both passes and fails on the same code", "no error that repeats");
            }
        }
    }

    fn leave_out(&self, suite: &Suite, test: &TestId, why: &str, output: &str) {
        let mut triage = self.triage();
        if triage.left_out.entry(suite.clone()).or_default().insert(test.clone()) {
            triage.excused_errors.push(error_in(output));
            let note = Finding::new(FindingKind::TestLeftOut, suite.path_in_report(), test.spelling(), "");
            triage
                .findings
                .push(note.saying(format!("`{test}` {why}, so it is left out"), "Repair it to have it count."));
        }
    }
}

/// The line of a failed test's output that says most of what went wrong.
fn error_in(output: &str) -> String {
    let lines = || output.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with("--- "));
    let is_a_message = |line: &&str| ["Error: ", "Exception: ", "panic: "].iter().any(|mark| line.contains(mark));
    let marked = || lines().find(|line| line.starts_with("E "));
    clipped(lines().rfind(is_a_message).or_else(marked).or(lines().next()).unwrap_or("no output"), 200)
}
