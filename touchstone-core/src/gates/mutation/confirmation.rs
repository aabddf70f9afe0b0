//! Decides which of the tests that do not run a mutant must still pass before it is called a survivor.
//!
//! Such a test can notice a mutant through what an earlier test left behind:
//!
//! ```text
//! test_warm_up:  rates()                     runs the mutant, and fills a cache
//! test_rate:     assert rates()["eu"] == 21  reads the cache, so no probe sees it
//! ```
//!
//! Only `test_warm_up` reaches the mutant, and only `test_rate` kills it. Running the whole suite would show that, but
//! is dear. So the suite is first run unmutated in another way, which shows the tests that a cache has hidden:
//!
//! - **By isolation.** Alone, `test_rate` reaches the mutant, so it is added to the tests that must pass.
//! - **By reversal,** where the harness can run backwards. Then `test_rate` reaches the mutant and `test_warm_up` does
//!   not. Since the reach has changed, the whole suite must pass. Where it has not changed, the evaluator compares what
//!   the reaching tests leave in memory with the mutant and without it.

use std::collections::{BTreeSet, HashSet};
use std::sync::OnceLock;
use std::time::Duration;

use super::baseline::{Baseline, TimedTest};
use crate::model::Result;
use crate::testing::{Reach, RunEnd, TestId, Trace};

/// The cheapest tests of a suite, up to this much together, simply always run.
const CHEAP_BUDGET: Duration = Duration::from_millis(250);

/// A suite that takes less is as cheap to run as two states are to compare.
const WORTH_COMPARING: Duration = Duration::from_millis(40);

/// Traces some tests, or with `None` the whole suite backwards.
pub(super) type Tracer<'t> = &'t dyn Fn(Option<&[TestId]>) -> Result<Trace>;

/// Each method gives tests in the suite's order, or `None` for the whole suite.
pub(super) struct SurvivorConfirmation<'a> {
    baseline: &'a Baseline,
    dear: Vec<DearTest<'a>>,
    backwards: OnceLock<Result<Trace>>,
}

struct DearTest<'a> {
    test: &'a TimedTest,
    alone: OnceLock<Result<Trace>>,
}

impl<'a> SurvivorConfirmation<'a> {
    pub(super) fn new(baseline: &'a Baseline) -> Self {
        let mut tests: Vec<&TimedTest> = baseline.tests.iter().collect();
        tests.sort_by_key(|test| test.cost);
        let mut spent = Duration::ZERO;
        let mut dear = Vec::new();
        for test in tests {
            spent += test.cost;
            if spent > CHEAP_BUDGET {
                dear.push(DearTest { test, alone: OnceLock::new() });
            }
        }
        Self { baseline, dear, backwards: OnceLock::new() }
    }

    /// The tests with these spellings, unless the whole suite is cheap.
    pub(super) fn only(&self, wanted: &BTreeSet<&str>) -> Option<Vec<TestId>> {
        if self.dear.is_empty() {
            return None;
        }
        Some(self.baseline.in_order(|id| wanted.contains(id.spelling())))
    }

    /// All but the dear tests that do not reach the mutant even when they run alone.
    pub(super) fn by_isolation(
        &self,
        mutant: usize,
        reaching: &BTreeSet<TestId>,
        worker: usize,
        trace: Tracer<'_>,
    ) -> Result<Option<Vec<TestId>>> {
        let mut others: Vec<&DearTest<'_>> =
            self.dear.iter().filter(|dear| !reaching.contains(&dear.test.id)).collect();
        // Trying a test alone costs a start, which is no saving on a test that takes less.
        others.retain(|dear| dear.test.cost > self.baseline.startup);
        // Workers that arrive together start from opposite ends, and so share the work.
        if worker % 2 == 1 {
            others.reverse();
        }
        let mut spared = HashSet::new();
        for DearTest { test, alone } in others {
            let alone =
                alone.get_or_init(|| trace(Some(std::slice::from_ref(&test.id)))).as_ref().map_err(Clone::clone)?;
            if !alone.outcome.is_green() {
                // It needs an earlier test, and nothing says which.
                return Ok(None);
            }
            if !alone.reach.contains_key(&mutant) {
                spared.insert(&test.id);
            }
        }
        if spared.is_empty() {
            return Ok(None);
        }
        Ok(Some(self.baseline.in_order(|id| !spared.contains(id))))
    }

    /// The reaching tests and those that need an earlier test, if the same tests reach the mutant backwards.
    pub(super) fn by_reversal(
        &self,
        mutant: usize,
        reaching: &BTreeSet<TestId>,
        trace: Tracer<'_>,
    ) -> Result<Option<Vec<TestId>>> {
        if self.baseline.elapsed < WORTH_COMPARING || 2 * reaching.len() > self.baseline.tests.len() {
            return Ok(None);
        }
        let backwards = match &self.baseline.backwards {
            Some(backwards) => backwards,
            None => self.backwards.get_or_init(|| trace(None)).as_ref().map_err(Clone::clone)?,
        };
        let need_an_earlier_test: HashSet<&TestId> = backwards.outcome.failed().map(|test| &test.id).collect();
        let unreached = Reach::default();
        let reach = backwards.reach.get(&mutant).unwrap_or(&unreached);
        let is_the_same = !reach.outside_tests
            && reach.tests.symmetric_difference(reaching).all(|test| need_an_earlier_test.contains(test));
        if backwards.outcome.end != RunEnd::Finished || !is_the_same {
            return Ok(None);
        }
        Ok(Some(self.baseline.in_order(|id| reaching.contains(id) || need_an_earlier_test.contains(id))))
    }
}
