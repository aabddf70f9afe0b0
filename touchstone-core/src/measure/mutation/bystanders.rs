//! Which of the tests that do not run a mutant must still pass before it is called a survivor.
//!
//! Such a test can notice a mutant only through what an earlier test left behind. A cheap suite is simply run whole.

use std::collections::{BTreeSet, HashSet};
use std::sync::OnceLock;
use std::time::Duration;

use super::baseline::Baseline;
use crate::Result;
use crate::language::{End, Reach, Trace};

/// What the cheap tests of a suite may cost together.
const BUDGET: Duration = Duration::from_millis(250);

/// A suite that takes less is as cheap to run as two states are to compare.
const WORTH_COMPARING: Duration = Duration::from_millis(40);

/// Traces some tests, or with `None` the whole suite backwards.
pub type Tracer<'t> = &'t dyn Fn(Option<&[String]>) -> Result<Trace>;

pub struct Bystanders<'a> {
    baseline: &'a Baseline,
    /// Each with its run alone.
    dear: Vec<(&'a String, OnceLock<Result<Trace>>)>,
    backwards: OnceLock<Result<Trace>>,
}

impl<'a> Bystanders<'a> {
    pub fn new(baseline: &'a Baseline) -> Self {
        let mut tests: Vec<_> = baseline.tests.iter().collect();
        tests.sort_by_key(|(_, cost)| *cost);
        let mut spent = Duration::ZERO;
        let dear = tests.into_iter().skip_while(|(_, cost)| {
            spent += *cost;
            spent <= BUDGET
        });
        Self { baseline, dear: dear.map(|(name, _)| (name, OnceLock::new())).collect(), backwards: OnceLock::new() }
    }

    /// These tests in the suite's order. `None` when the whole suite is cheap.
    pub fn only(&self, wanted: &BTreeSet<String>) -> Option<Vec<String>> {
        (!self.dear.is_empty()).then(|| self.in_order(|name| wanted.contains(name)))
    }

    /// The cheap tests and these. `None` when that is the whole suite.
    fn cheap_and(&self, wanted: &BTreeSet<String>) -> Option<Vec<String>> {
        let spared: HashSet<&String> =
            self.dear.iter().map(|(name, _)| *name).filter(|name| !wanted.contains(*name)).collect();
        (!spared.is_empty()).then(|| self.in_order(|name| !spared.contains(name)))
    }

    fn in_order(&self, is_wanted: impl Fn(&String) -> bool) -> Vec<String> {
        self.baseline.tests.iter().map(|(name, _)| name).filter(|name| is_wanted(name)).cloned().collect()
    }

    /// The cheap tests, and each dear one that reaches the mutant when it runs alone, as it does if a cache hid it.
    /// `None`, for the whole suite, if one cannot run alone.
    pub fn by_isolation(
        &self,
        mutant: usize,
        reaching: &BTreeSet<String>,
        worker: usize,
        trace: Tracer<'_>,
    ) -> Result<Option<Vec<String>>> {
        let mut wanted = reaching.clone();
        let mut others: Vec<_> = self.dear.iter().filter(|(name, _)| !reaching.contains(*name)).collect();
        // Workers that arrive together start from opposite ends, and so share the work.
        if worker % 2 == 1 {
            others.reverse();
        }
        for (name, alone) in others {
            // Trying a test alone costs a start, which is no saving on a test that takes less.
            if self.baseline.tests[self.baseline.places[*name]].1 <= self.baseline.startup {
                wanted.insert((*name).clone());
                continue;
            }
            let alone = alone.get_or_init(|| trace(Some(std::slice::from_ref(name)))).as_ref().map_err(Clone::clone)?;
            if !alone.outcome.is_green() {
                return Ok(None);
            }
            wanted.extend(alone.reach.contains_key(&mutant).then(|| (*name).clone()));
        }
        Ok(self.cheap_and(&wanted))
    }

    /// The reaching tests, and those that need an earlier test. Code behind a cache or in a shared fixture is run by
    /// whichever test comes first, so its reach changes when the suite runs backwards; that gives `None`.
    pub fn by_reversal(
        &self,
        mutant: usize,
        reaching: &BTreeSet<String>,
        trace: Tracer<'_>,
    ) -> Result<Option<Vec<String>>> {
        if self.baseline.elapsed < WORTH_COMPARING || 2 * reaching.len() > self.baseline.tests.len() {
            return Ok(None);
        }
        let Trace { outcome, reach, .. } = match &self.baseline.backwards {
            Some(backwards) => backwards,
            None => self.backwards.get_or_init(|| trace(None)).as_ref().map_err(Clone::clone)?,
        };
        let needy: HashSet<&String> = outcome.failed().map(|test| &test.name).collect();
        let is_same = |other: &Reach| {
            !other.outside_tests && other.tests.symmetric_difference(reaching).all(|test| needy.contains(test))
        };
        let is_steady = outcome.end == End::Finished && is_same(reach.get(&mutant).unwrap_or(&Reach::default()));
        Ok(is_steady.then(|| self.in_order(|name| reaching.contains(name) || needy.contains(name))))
    }
}
