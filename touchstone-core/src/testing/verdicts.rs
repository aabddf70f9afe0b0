//! How a test that was read from the source ends when it runs. `on_base.rs` asks the same of the base's code.

use super::language_tests::{LanguageTests, Selection};
use super::session::Extent;
use super::source::Unit;
use super::{Outcomes, RunEnd, TestResult, TestSets, TestStatus};
use crate::host::overwrite::Overwrite;
use crate::model::Result;

/// Ordered so that a test with several cases has the greatest of their verdicts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum TestVerdict {
    /// Skipped, left out of the build, or not there.
    NotRun,
    Green,
    /// Red only because it does not build, or calls code that does not exist.
    Unbuilt,
    Red,
}

pub struct TestAttempt {
    pub verdict: TestVerdict,
    /// What the test, or the runner, printed about a failure.
    pub output: String,
}

pub(super) fn results_of<'o>(test: &'o Unit, outcomes: &'o Outcomes) -> impl Iterator<Item = &'o TestResult> {
    outcomes
        .iter()
        .flat_map(move |(suite, outcome)| outcome.tests.iter().filter(move |result| test.is_run_as(suite, &result.id)))
}

impl LanguageTests<'_, '_> {
    /// `None` if the runner says nothing of this test.
    pub(crate) fn verdict(&self, test: &Unit, outcomes: &Outcomes) -> Option<TestVerdict> {
        let verdict = results_of(test, outcomes).map(|result| self.verdict_of(result)).max();
        // A test that hangs has started and never failed.
        let own_suite = outcomes.iter().rfind(|(suite, _)| suite.holds(&test.path));
        let hangs = own_suite.is_some_and(|(_, outcome)| matches!(outcome.end, RunEnd::Exceeded(_)));
        match verdict {
            Some(TestVerdict::Green) | None if hangs => Some(TestVerdict::Red),
            verdict => verdict,
        }
    }

    pub(crate) fn verdict_of(&self, result: &TestResult) -> TestVerdict {
        let syntaxes = self.session.frameworks.syntaxes(self.part.language);
        match result.status {
            TestStatus::Skipped => TestVerdict::NotRun,
            TestStatus::Passed => TestVerdict::Green,
            TestStatus::Failed if syntaxes.iter().any(|syntax| syntax.lacks_code(&result.output)) => {
                TestVerdict::Unbuilt
            }
            TestStatus::Failed => TestVerdict::Red,
        }
    }

    /// Runs a test's suite with this content in the test's file. Nothing is made of the other tests.
    pub(crate) fn try_test(&self, test: &Unit, source: &[u8]) -> Result<TestAttempt> {
        self.reset()?;
        let _written = Overwrite::new(&self.copy.root, &test.path, source)?;
        let innermost = self.suites.affected().into_iter().rfind(|suite| suite.holds(&test.path));
        let selection =
            Selection { suites: innermost.as_slice(), skip: &TestSets::new(), cover: &[], extent: Extent::Likely };
        let outcomes = self.run_as_it_is(selection)?.outcomes;

        let runner_failures: Vec<&str> = outcomes.values().filter_map(|outcome| outcome.end.output()).collect();
        let if_absent = if runner_failures.is_empty() { TestVerdict::NotRun } else { TestVerdict::Unbuilt };
        let output = results_of(test, &outcomes).map(|result| result.output.as_str()).chain(runner_failures).collect();
        Ok(TestAttempt { verdict: self.verdict(test, &outcomes).unwrap_or(if_absent), output })
    }

    /// One for each test. `None` when the change broke a test.
    pub(crate) fn verdicts_now(&self, tests: &[&Unit]) -> Result<Option<Vec<TestVerdict>>> {
        let Some(outcomes) = self.whole_run()? else { return Ok(None) };
        let left_out = self.triage().left_out.clone();
        let verdict_of = |test: &&Unit| {
            // One that had to be left out has not passed.
            if left_out.iter().any(|(suite, ids)| ids.iter().any(|id| test.is_run_as(suite, id))) {
                return TestVerdict::Red;
            }
            self.verdict(test, &outcomes).unwrap_or(TestVerdict::NotRun)
        };
        Ok(Some(tests.iter().map(verdict_of).collect()))
    }
}
