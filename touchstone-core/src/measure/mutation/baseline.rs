//! Before any mutant: each suite is green in the harness, and it is known which tests reach what.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::time::{Duration, SystemTime};

use super::hindrance::Hindrance;
use crate::language::{End, Outcome, Reach, TestStatus, Trace};

#[derive(Default)]
pub struct Baseline {
    /// The tests that ran, in order, with what each costs.
    pub tests: Vec<(String, Duration)>,
    pub places: HashMap<String, usize>,
    pub elapsed: Duration,
    /// The part of `elapsed` that any selection pays.
    pub startup: Duration,
    pub loading: Duration,
    pub reach: HashMap<usize, Reach>,
    pub backwards: Option<Trace>,
    pub skip: BTreeSet<String>,
    /// Tests that the project's own command passes cannot run in the harness, so its survivors prove nothing.
    pub is_partial: bool,
    pub hindrance: Hindrance,
}

impl Baseline {
    pub fn new(trace: Trace) -> Self {
        let Outcome { tests, elapsed, .. } = trace.outcome;
        let startup = elapsed.saturating_sub(tests.iter().map(|test| test.elapsed).sum()).max(Duration::from_millis(1));
        let places = tests.iter().map(|test| test.name.clone()).zip(0..).collect();
        let tests = tests.into_iter().map(|test| (test.name, test.elapsed)).collect();
        Self { tests, places, elapsed, startup, loading: trace.loading, reach: trace.reach, ..Self::default() }
    }

    /// What a selection took unmutated.
    pub fn cost(&self, tests: Option<&[String]>) -> Duration {
        let cost = |name| self.places.get(name).map_or(Duration::ZERO, |&place| self.tests[place].1);
        tests.map_or(self.elapsed, |tests| self.startup + tests.iter().map(cost).sum::<Duration>())
    }

    pub fn time_limit(&self, tests: Option<&[String]>) -> Duration {
        time_limit(self.cost(tests))
    }
}

/// A wide margin.
pub fn time_limit(unmutated: Duration) -> Duration {
    Duration::from_secs(4) + 5 * unmutated
}

#[derive(Default)]
pub struct Baselines {
    pub suites: BTreeMap<String, Baseline>,
    /// The last outcome of each suite.
    pub outcomes: BTreeMap<String, Outcome>,
    /// When the testbed's copy was last put back, if a red test made that necessary.
    pub restored_at: Option<SystemTime>,
    /// What Touchstone's own code printed, if it failed in the harness.
    pub own_fault: Option<String>,
}

impl Baselines {
    pub fn partial_suites(&self) -> BTreeSet<String> {
        self.suites.iter().filter(|(_, baseline)| baseline.is_partial).map(|(suite, _)| suite.clone()).collect()
    }

    pub fn any_test_skipped(&self) -> bool {
        let skipped = |outcome: &Outcome| outcome.tests.iter().any(|test| test.status == TestStatus::Skipped);
        self.outcomes.values().any(|outcome| outcome.end == End::Silent || skipped(outcome))
    }
}
