//! Which of the tests that do not run a mutant must still pass before it is called a survivor.
//!
//! Such a test can notice a mutant through what an earlier test left behind. Every cheap test is therefore run. A dear
//! one is run if, alone, it reaches the mutant (a cache hid it) or fails (it needs an earlier test).

use std::collections::{BTreeSet, HashSet};
use std::sync::OnceLock;
use std::time::Duration;

use super::baseline::Baseline;
use crate::Result;
use crate::language::{Harness, Worker};

/// What the cheap tests of a suite may cost together.
const BUDGET: Duration = Duration::from_millis(250);

/// The mutants that a test reaches when it runs alone. `None` if it fails alone.
type Alone = Option<HashSet<usize>>;

pub struct Bystanders<'a> {
    suite: &'a str,
    baseline: &'a Baseline,
    dear: Vec<(&'a String, OnceLock<Result<Alone>>)>,
}

impl<'a> Bystanders<'a> {
    pub fn new(suite: &'a str, baseline: &'a Baseline) -> Self {
        let mut tests: Vec<_> = baseline.tests.iter().collect();
        tests.sort_by_key(|(_, cost)| *cost);
        let mut spent = Duration::ZERO;
        let dear = tests.into_iter().skip_while(|(_, cost)| {
            spent += *cost;
            // Trying a test alone costs a start, which is no saving on a test that takes less.
            spent <= BUDGET || *cost <= baseline.startup
        });
        Self { suite, baseline, dear: dear.map(|(name, _)| (name, OnceLock::new())).collect() }
    }

    /// The cheap tests and these, in the suite's order. `None` when that is the whole suite.
    pub fn cheap_and(&self, wanted: &BTreeSet<String>) -> Option<Vec<String>> {
        let spared: HashSet<&String> =
            self.dear.iter().map(|(name, _)| *name).filter(|name| !wanted.contains(*name)).collect();
        let names = self.baseline.tests.iter().map(|(name, _)| name).filter(|name| !spared.contains(name));
        (!spared.is_empty()).then(|| names.cloned().collect())
    }

    pub fn confirming(
        &self,
        mutant: usize,
        reaching: &BTreeSet<String>,
        harness: &dyn Harness,
        worker: &Worker,
    ) -> Result<Option<Vec<String>>> {
        let mut wanted = reaching.clone();
        let mut others: Vec<_> = self.dear.iter().filter(|(name, _)| !reaching.contains(*name)).collect();
        // Workers that arrive together start from opposite ends, and so share the work.
        if worker.number % 2 == 1 {
            others.reverse();
        }
        for (name, alone) in others {
            let run_alone = || {
                let trace = harness.trace(self.suite, Some(std::slice::from_ref(name)), &self.baseline.skip, worker)?;
                Ok(trace.outcome.is_green().then(|| trace.reach.into_keys().collect()))
            };
            match alone.get_or_init(run_alone).as_ref().map_err(Clone::clone)? {
                None => return Ok(None),
                Some(reached) => wanted.extend(reached.contains(&mutant).then(|| (*name).clone())),
            }
        }
        Ok(self.cheap_and(&wanted))
    }
}
