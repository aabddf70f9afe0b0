//! How one run of a suite ended.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use super::{Refusal, Suite, TestId};
use crate::host::process::{Limit, abridged};
use crate::model::{Error, Result};

pub(crate) const OWN_FAULT_REMEDY: &str =
    "The fault is Touchstone's, and not your project's. Please report it with this output.";

pub type Outcomes = BTreeMap<Suite, Outcome>;

#[derive(Debug, Clone)]
pub struct Outcome {
    pub end: RunEnd,
    /// In the order in which they started.
    pub tests: Vec<TestResult>,
    /// The time that the tests took, without building them.
    pub elapsed: Duration,
    /// A digest of what the tests left in memory for later ones to find.
    pub state: Option<u64>,
    /// What confinement kept the run from doing. The core fills this in.
    pub refused: Vec<Refusal>,
    /// A whole file was skipped while it loaded, so its tests have no results.
    pub skips_a_file: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum RunEnd {
    /// The tests' own results tell the story. A test that took the process down with it has failed.
    Finished,
    /// The process left with success before it ran its tests.
    Silent,
    /// It failed outside any test, with this output.
    Crashed(String),
    /// The compiler refused the code, with this output.
    Unbuildable(String),
    /// The runner failed for a reason of its own.
    Broken(String),
    /// Touchstone's own code failed inside the tests, with this output.
    OwnFault(String),
    Exceeded(Limit),
}

#[derive(Debug, Clone)]
pub struct TestResult {
    pub id: TestId,
    pub status: TestStatus,
    pub elapsed: Duration,
    /// The innermost subtests that failed; the test's own id where it has none.
    pub failed_cases: BTreeSet<TestId>,
    /// Its subtests that passed or were skipped.
    pub subtests: BTreeMap<TestId, TestStatus>,
    /// What a failed test printed.
    pub output: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TestStatus {
    Passed,
    Failed,
    Skipped,
}

impl Outcome {
    pub fn without_tests(end: RunEnd) -> Self {
        Self { end, tests: Vec::new(), elapsed: Duration::ZERO, state: None, refused: Vec::new(), skips_a_file: false }
    }

    pub fn failed(&self) -> impl Iterator<Item = &TestResult> {
        self.tests.iter().filter(|test| test.status == TestStatus::Failed)
    }

    pub fn passed(&self) -> impl Iterator<Item = &TestResult> {
        self.tests.iter().filter(|test| test.status == TestStatus::Passed)
    }

    pub fn has_failure(&self) -> bool {
        self.failed().next().is_some()
    }

    pub fn is_green(&self) -> bool {
        matches!(self.end, RunEnd::Finished | RunEnd::Silent) && !self.has_failure()
    }

    /// Whether some test is known not to have run. With another environment, it might.
    pub(crate) fn has_a_skip(&self) -> bool {
        self.end == RunEnd::Silent || self.skips_a_file || self.tests.iter().any(TestResult::has_a_skip)
    }

    pub(crate) fn failed_ids(&self) -> BTreeSet<TestId> {
        self.failed().map(|test| test.id.clone()).collect()
    }

    /// What the runner, and each failed test, printed.
    pub(crate) fn failure_texts(&self) -> impl Iterator<Item = &str> {
        self.failed().map(|test| test.output.as_str()).chain(self.end.output())
    }

    /// A suite that gave no results is unmeasured.
    pub(crate) fn require_results(&self, suite: &Suite) -> Result<()> {
        let output = abridged(self.end.output().unwrap_or_default());
        let unmeasured = |problem: &str, remedy: &str| {
            Err(Error::unmeasured(format!("the tests of {suite} {problem}\n{output}"), remedy))
        };
        match self.end {
            RunEnd::Finished | RunEnd::Silent => Ok(()),
            RunEnd::Unbuildable(_) => unmeasured("do not build", "Fix the build error."),
            RunEnd::Crashed(_) => unmeasured("fail outside any test", "Fix the failure in their set-up."),
            RunEnd::Broken(_) => unmeasured("could not be run", "Fix what the runner reports."),
            RunEnd::Exceeded(_) => {
                unmeasured("do not end", "Fix the test that hangs, or raise `test_timeout_seconds`.")
            }
            RunEnd::OwnFault(_) => Err(Error::unmeasured(
                format!("Touchstone's own code failed inside the tests of {suite}\n{output}"),
                OWN_FAULT_REMEDY,
            )),
        }
    }
}

pub(crate) fn require_results(outcomes: &Outcomes) -> Result<()> {
    outcomes.iter().try_for_each(|(suite, outcome)| outcome.require_results(suite))
}

/// Code without tests is a finding, but tests that exist and never start prove nothing either way.
pub(crate) fn require_a_test(outcomes: &Outcomes) -> Result<()> {
    if outcomes.values().any(|outcome| !outcome.tests.is_empty()) {
        return Ok(());
    }
    match outcomes.iter().find(|(_, outcome)| outcome.end == RunEnd::Silent) {
        None => Ok(()),
        Some((suite, _)) => Err(Error::unmeasured(
            format!("the tests of {suite} exit without running any test"),
            "Make their set-up run the tests, or give it the environment that it waits for.",
        )),
    }
}

impl RunEnd {
    /// What was printed, for an end that is no test's doing.
    pub(crate) fn output(&self) -> Option<&str> {
        match self {
            Self::Crashed(output) | Self::Unbuildable(output) | Self::Broken(output) | Self::OwnFault(output) => {
                Some(output)
            }
            Self::Finished | Self::Silent | Self::Exceeded(_) => None,
        }
    }
}

impl TestResult {
    /// A test that has started. It counts as passed until something else is known.
    pub fn started(id: TestId) -> Self {
        Self {
            id,
            status: TestStatus::Passed,
            elapsed: Duration::ZERO,
            failed_cases: BTreeSet::new(),
            subtests: BTreeMap::new(),
            output: String::new(),
        }
    }

    /// For a failure of the test itself, and not of one of its subtests.
    pub fn fail(&mut self, output: &str) {
        self.fail_in(self.id.clone(), output);
    }

    pub(crate) fn fail_in(&mut self, case: TestId, output: &str) {
        self.status = TestStatus::Failed;
        self.failed_cases.insert(case);
        self.output += output;
    }

    /// The test's own id and status, then those of its subtests.
    pub(crate) fn cases(&self) -> impl Iterator<Item = (&TestId, TestStatus)> {
        std::iter::once((&self.id, self.status)).chain(self.subtests.iter().map(|(id, status)| (id, *status)))
    }

    pub(crate) fn has_a_skip(&self) -> bool {
        self.cases().any(|(_, status)| status == TestStatus::Skipped)
    }
}
