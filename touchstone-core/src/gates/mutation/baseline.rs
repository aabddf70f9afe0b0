//! What is known of each suite before any mutant runs: it is green in the harness, and which tests reach what.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::time::{Duration, SystemTime};

use super::hindrance::Hindrance;
use crate::testing::{Outcome, Outcomes, Reach, Suite, TestId, Trace};

#[derive(Default)]
pub(super) struct Baseline {
    /// The tests that ran, in order.
    pub tests: Vec<TimedTest>,
    pub positions: HashMap<TestId, usize>,
    pub elapsed: Duration,
    /// The part of `elapsed` that any selection pays.
    pub startup: Duration,
    pub loading: Duration,
    /// By mutant.
    pub reach: HashMap<usize, Reach>,
    /// The suite's run in the reverse order, if a worker had time for it.
    pub backwards: Option<Trace>,
    pub skip: BTreeSet<TestId>,
    /// Tests that the project's own command passes cannot run in the harness, so its survivors prove nothing.
    pub is_partial: bool,
    pub hindrance: Hindrance,
}

pub(super) struct TimedTest {
    pub id: TestId,
    pub cost: Duration,
}

impl Baseline {
    pub(super) fn new(trace: Trace) -> Self {
        let Outcome { tests, elapsed, .. } = trace.outcome;
        let in_tests: Duration = tests.iter().map(|test| test.elapsed).sum();
        Self {
            positions: tests.iter().map(|test| test.id.clone()).zip(0..).collect(),
            tests: tests.into_iter().map(|test| TimedTest { id: test.id, cost: test.elapsed }).collect(),
            elapsed,
            startup: elapsed.saturating_sub(in_tests).max(Duration::from_millis(1)),
            loading: trace.loading,
            reach: trace.reach,
            ..Self::default()
        }
    }

    /// What a selection took unmutated. `None` is the whole suite.
    pub(super) fn cost(&self, tests: Option<&[TestId]>) -> Duration {
        let Some(tests) = tests else { return self.elapsed };
        let positions = tests.iter().filter_map(|id| self.positions.get(id));
        self.startup + positions.map(|&position| self.tests[position].cost).sum::<Duration>()
    }

    pub(super) fn time_limit(&self, tests: Option<&[TestId]>) -> Duration {
        time_limit(self.cost(tests))
    }

    /// These tests, in the suite's order.
    pub(super) fn in_order(&self, is_wanted: impl Fn(&TestId) -> bool) -> Vec<TestId> {
        self.tests.iter().map(|test| &test.id).filter(|id| is_wanted(id)).cloned().collect()
    }

    /// For the unit tests: a suite whose tests take so many milliseconds, and that starts in two.
    #[cfg(test)]
    pub(super) fn sample(costs: &[(&str, u64)]) -> Self {
        let result = |&(name, milliseconds): &(&str, u64)| crate::testing::TestResult {
            elapsed: Duration::from_millis(milliseconds),
            ..crate::testing::TestResult::started(TestId::named(name))
        };
        let elapsed = Duration::from_millis(2 + costs.iter().map(|(_, milliseconds)| milliseconds).sum::<u64>());
        let outcome = Outcome {
            tests: costs.iter().map(result).collect(),
            elapsed,
            ..Outcome::without_tests(crate::testing::RunEnd::Finished)
        };
        Self::new(Trace { outcome, reach: HashMap::new(), loading: Duration::ZERO })
    }
}

/// The time that tests get with a mutant. The margin is wide, because running out of time counts as being noticed.
pub(super) fn time_limit(unmutated: Duration) -> Duration {
    Duration::from_secs(4) + 5 * unmutated
}

#[derive(Default)]
pub(super) struct Baselines {
    pub suites: BTreeMap<Suite, Baseline>,
    /// The last outcome of each suite.
    pub outcomes: Outcomes,
    /// When the session's copy was last put back, if a red test made that necessary.
    pub restored_at: Option<SystemTime>,
    /// What Touchstone's own code printed, if it failed in the harness.
    pub own_fault: Option<String>,
}

impl Baselines {
    pub(super) fn partial_suites(&self) -> BTreeSet<Suite> {
        self.suites.iter().filter(|(_, baseline)| baseline.is_partial).map(|(suite, _)| suite.clone()).collect()
    }

    pub(super) fn any_test_skipped(&self) -> bool {
        self.outcomes.values().any(Outcome::has_a_skip)
    }
}
