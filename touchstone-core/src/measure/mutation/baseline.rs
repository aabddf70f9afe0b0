//! Before any mutant: each suite is green in the harness, and it is known which tests reach what.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::time::{Duration, SystemTime};

use super::trials::Roots;
use super::workers::Workers;
use crate::Result;
use crate::language::{End, Harness, Outcome, Reach, TestSets, TestStatus, Trace, Trial, Worker};
use crate::measure::testbed::{Testbed, require_results};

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
}

impl Baseline {
    fn new(trace: Trace, skip: BTreeSet<String>, is_partial: bool) -> Self {
        let Outcome { tests, elapsed, .. } = trace.outcome;
        let startup = elapsed.saturating_sub(tests.iter().map(|test| test.elapsed).sum()).max(Duration::from_millis(1));
        let places = tests.iter().map(|test| test.name.clone()).zip(0..).collect();
        let tests = tests.into_iter().map(|test| (test.name, test.elapsed)).collect();
        Self {
            tests,
            places,
            elapsed,
            startup,
            loading: trace.loading,
            reach: trace.reach,
            backwards: None,
            skip,
            is_partial,
        }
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

pub struct Baselines {
    pub suites: BTreeMap<String, Baseline>,
    /// The last outcome of each suite.
    pub outcomes: BTreeMap<String, Outcome>,
    /// When the testbed's copy was last put back, if a red test made that necessary.
    pub restored_at: Option<SystemTime>,
}

impl Baselines {
    pub fn any_test_skipped(&self) -> bool {
        let skipped = |outcome: &Outcome| outcome.tests.iter().any(|test| test.status == TestStatus::Skipped);
        self.outcomes.values().any(|outcome| outcome.end == End::Silent || skipped(outcome))
    }
}

/// `None` when the change broke a test.
pub fn trace(
    bed: &Testbed<'_, '_>,
    harness: &dyn Harness,
    suites: &[String],
    workers: &Workers,
    roots: Roots<'_>,
) -> Result<Option<Baselines>> {
    let mut done = Baselines { suites: BTreeMap::new(), outcomes: BTreeMap::new(), restored_at: None };
    let mut waiting = suites.to_vec();
    // Tests that failed in the harness and passed outside it: once so far, and twice.
    let (mut suspect, mut harness_only) = (TestSets::new(), TestSets::new());
    let mut jobs = workers.count();
    while !waiting.is_empty() {
        let left_out = bed.triage().left_out.clone();
        let skip_in = |suite: &str| -> BTreeSet<String> {
            [&left_out, &harness_only].into_iter().flat_map(|sets| sets.get(suite)).flatten().cloned().collect()
        };
        bed.lab.subject.progress.stage("running the tests unmutated", Some(waiting.len()));
        let trace = |(suite, backwards): &(&String, bool), worker: &Worker| {
            let (root, skip) = (roots(worker)?, skip_in(suite));
            let trace =
                harness.trace(&Trial { backwards: *backwards, ..Trial::unmutated(&root, suite, &skip, worker) });
            bed.lab.subject.progress.step();
            trace
        };
        // A worker that would be idle runs the suite backwards, which confirming a survivor is going to need.
        let both_ways = harness.sees_state() && 2 * waiting.len() <= jobs;
        let directions: &[bool] = if both_ways { &[false, true] } else { &[false] };
        let runs: Vec<_> =
            directions.iter().flat_map(|&backwards| waiting.iter().map(move |suite| (suite, backwards))).collect();
        let mut traces = workers.map(jobs, &runs, trace)?;
        let mut reversed = traces.split_off(waiting.len()).into_iter();
        if both_ways && !traces.iter().all(|trace| trace.outcome.is_green()) {
            // The two may have got in each other's way.
            jobs = 1;
            continue;
        }
        let mut red = BTreeMap::new();
        for (suite, trace) in std::mem::take(&mut waiting).into_iter().zip(traces) {
            let (skip, is_partial) = (skip_in(&suite), harness_only.contains_key(&suite));
            if trace.outcome.is_green() {
                done.outcomes.insert(suite.clone(), trace.outcome.clone());
                done.suites
                    .insert(suite, Baseline { backwards: reversed.next(), ..Baseline::new(trace, skip, is_partial) });
            } else if trace.outcome.end == End::Finished {
                red.insert(suite, trace.outcome);
            } else {
                // Either the suite is broken, or only the slow way can run it.
                let outside = bed.run(std::slice::from_ref(&suite), &[], false)?.outcomes;
                outside.iter().try_for_each(|(suite, outcome)| require_results(suite, outcome))?;
                harness.reinstall()?;
                done.suites.insert(suite, Baseline { is_partial: true, ..Baseline::default() });
            }
        }
        if red.is_empty() {
            break;
        }
        for (suite, names) in bed.explain(&red)? {
            let earlier = suspect.entry(suite.clone()).or_default();
            let twice: Vec<String> = names
                .into_iter()
                .filter(|name| earlier.take(name).is_some() || !earlier.insert(name.clone()))
                .collect();
            if !twice.is_empty() {
                harness_only.entry(suite).or_default().extend(twice);
            }
        }
        if bed.triage().change_broke_tests {
            return Ok(None);
        }
        bed.reset()?;
        harness.reinstall()?;
        done.restored_at = Some(bed.copy.now()?);
        (waiting, jobs) = (red.into_keys().collect(), 1);
    }
    // What failed once and never again is flaky.
    bed.leave_out_flaky(&suspect);
    for (suite, names) in suspect {
        done.suites.entry(suite).or_default().skip.extend(names);
    }
    Ok(Some(done))
}
