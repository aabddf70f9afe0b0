//! Runs each suite unmutated in a harness until it is green there, and so finds its baseline.

use std::collections::{BTreeMap, BTreeSet};

use tracing::debug;

use super::baseline::{Baseline, Baselines};
use super::hindrance::Hindrance;
use super::trials::{Roots, trace_confined};
use super::workers::Workers;
use crate::model::{Error, Result};
use crate::testing::language_tests::LanguageTests;
use crate::testing::outcome::require_results;
use crate::testing::{Direction, Harness, Outcome, Outcomes, RunEnd, Suite, TestId, TestSets, Trace, Trial, Worker};

/// Each round widens the confinement or leaves a test out, so only a suite that is mostly noise needs more.
const MOST_ROUNDS: usize = 25;

pub(super) struct UnmutatedRuns<'a, 'session> {
    tests: &'a LanguageTests<'a, 'session>,
    harness: &'a dyn Harness,
    workers: &'a Workers,
    roots: Roots<'a>,
    done: Baselines,
    /// Tests that have failed in the harness once, and passed outside it.
    suspect: TestSets,
    /// Tests that have done so twice.
    harness_only: TestSets,
    hindrances: BTreeMap<Suite, Hindrance>,
}

/// One suite's unmutated runs.
struct Traced {
    suite: Suite,
    forwards: Trace,
    backwards: Option<Trace>,
}

impl<'a, 'session> UnmutatedRuns<'a, 'session> {
    pub(super) fn new(
        tests: &'a LanguageTests<'a, 'session>,
        harness: &'a dyn Harness,
        workers: &'a Workers,
        roots: Roots<'a>,
    ) -> Self {
        Self {
            tests,
            harness,
            workers,
            roots,
            done: Baselines::default(),
            suspect: TestSets::new(),
            harness_only: TestSets::new(),
            hindrances: BTreeMap::new(),
        }
    }

    /// `None` when the change broke a test.
    pub(super) fn run(mut self, mut waiting: Vec<Suite>) -> Result<Option<Baselines>> {
        let mut jobs = self.workers.count();
        let mut rounds = 0;
        while !waiting.is_empty() {
            rounds += 1;
            if rounds > MOST_ROUNDS {
                let problem = format!("other tests of {} fail each time that they run unmutated", waiting[0]);
                return Err(Error::unmeasured(
                    problem,
                    "Repair the flaky tests, and give each test a name that stays.",
                ));
            }
            let traced = self.trace_each(&waiting, jobs)?;
            if self.adapt_confinement(&traced)? {
                self.restore()?;
                waiting.retain(|suite| !self.done.suites.contains_key(suite));
                continue;
            }
            if traced.iter().any(|run| run.backwards.is_some() && !run.forwards.outcome.is_green()) {
                // The two directions may have got in each other's way.
                jobs = 1;
                continue;
            }
            let red = self.accept(traced)?;
            if red.is_empty() {
                break;
            }
            self.note_harness_failures(self.tests.triage_red_tests(&red)?);
            if self.tests.triage().change_broke_tests {
                return Ok(None);
            }
            self.restore()?;
            waiting = red.into_keys().collect();
            jobs = 1;
        }
        // What failed once and never again is flaky.
        self.tests.leave_out_flaky(&self.suspect);
        for (suite, names) in self.suspect {
            self.done.suites.entry(suite).or_default().skip.extend(names);
        }
        Ok(Some(self.done))
    }

    fn skipped_in(&self, suite: &Suite) -> BTreeSet<TestId> {
        let mut skipped = self.tests.triage().left_out.get(suite).cloned().unwrap_or_default();
        skipped.extend(self.harness_only.get(suite).into_iter().flatten().cloned());
        skipped.extend(self.hindrances.get(suite).into_iter().flat_map(|hindrance| hindrance.tests.clone()));
        skipped
    }

    fn trace(&self, suite: &Suite, direction: Direction, worker: &Worker) -> Result<Trace> {
        let root = (self.roots)(worker)?;
        let skip = self.skipped_in(suite);
        let trial = Trial { direction, ..Trial::unmutated(&root, suite, &skip, worker) };
        trace_confined(self.harness, &trial)
    }

    fn trace_each(&self, suites: &[Suite], jobs: usize) -> Result<Vec<Traced>> {
        let progress = self.tests.session.change.progress;
        progress.stage("running the tests unmutated", Some(suites.len()));
        // A worker that would be idle runs the suite backwards, which confirming a survivor is going to need.
        let mut runs: Vec<_> = suites.iter().map(|suite| (suite, Direction::Forwards)).collect();
        if self.harness.sees_state() && 2 * suites.len() <= jobs {
            runs.extend(suites.iter().map(|suite| (suite, Direction::Backwards)));
        }
        let mut traces = self.workers.map(jobs, &runs, |(suite, direction), worker| {
            let trace = self.trace(suite, *direction, worker);
            progress.step();
            trace
        })?;
        let mut reversed = traces.split_off(suites.len()).into_iter();
        let pair =
            |(suite, forwards): (&Suite, Trace)| Traced { suite: suite.clone(), forwards, backwards: reversed.next() };
        Ok(suites.iter().zip(traces).map(pair).collect())
    }

    /// Widens the confinement, or leaves out the tests that it hinders. Says whether the suites have to run again.
    fn adapt_confinement(&mut self, traced: &[Traced]) -> Result<bool> {
        let confinement = &self.workers.confinement;
        if confinement.widen_for(traced.iter().flat_map(|run| &run.forwards.outcome.refused)) {
            return Ok(true);
        }
        let mut runs_again = false;
        for Traced { suite, forwards, .. } in traced {
            if !self.may_be_hindered(&forwards.outcome) {
                continue;
            }
            self.restore()?;
            let unconfined = self.trace(suite, Direction::Forwards, &self.tests.session.processes.worker(0)?)?;
            let hindrance = Hindrance::between(suite, forwards, &unconfined);
            if !hindrance.tests.is_empty() && confinement.widen_by_guessing() {
                return Ok(true);
            }
            runs_again |= !hindrance.tests.is_empty();
            let passes = unconfined.outcome.passed().count();
            let stops_every_test = passes > 0 && hindrance.tests.len() == passes;
            let hindrance = hindrance.and(self.hindrances.remove(suite));
            if stops_every_test {
                self.done.suites.insert(suite.clone(), Baseline { hindrance, ..Baseline::default() });
            } else {
                self.hindrances.insert(suite.clone(), hindrance);
            }
        }
        Ok(runs_again)
    }

    fn may_be_hindered(&self, outcome: &Outcome) -> bool {
        let mechanism = self.workers.confinement.mechanism;
        let may_miss_refusals = mechanism.restricts() && !mechanism.observes();
        !outcome.refused.is_empty() || (may_miss_refusals && !outcome.is_green())
    }

    /// Takes the baseline of each suite that needs no further run, and returns the outcomes of the others.
    fn accept(&mut self, traced: Vec<Traced>) -> Result<Outcomes> {
        let mut red = BTreeMap::new();
        for Traced { suite, forwards, backwards } in traced {
            if forwards.outcome.is_green() {
                self.workers.confinement.call_harmless(&forwards.outcome.refused);
                self.done.outcomes.insert(suite.clone(), forwards.outcome.clone());
                let baseline = Baseline {
                    backwards,
                    skip: self.skipped_in(&suite),
                    is_partial: self.harness_only.contains_key(&suite),
                    hindrance: self.hindrances.get(&suite).cloned().unwrap_or_default(),
                    ..Baseline::new(forwards)
                };
                self.done.suites.insert(suite, baseline);
            } else if forwards.outcome.end == RunEnd::Finished {
                red.insert(suite, forwards.outcome);
            } else {
                // Either the suite is broken, or only the slow way can run it.
                require_results(&self.tests.run(std::slice::from_ref(&suite))?)?;
                debug!("mutation: the tests of {suite} cannot run in the harness: {:?}", forwards.outcome.end);
                self.harness.reinstall()?;
                if let RunEnd::OwnFault(output) = forwards.outcome.end {
                    self.done.own_fault = Some(output);
                }
                self.done.suites.insert(suite, Baseline { is_partial: true, ..Baseline::default() });
            }
        }
        Ok(red)
    }

    /// These tests failed in the harness, and then passed outside it.
    fn note_harness_failures(&mut self, tests: TestSets) {
        for (suite, names) in tests {
            let suspect = self.suspect.entry(suite.clone()).or_default();
            for name in names {
                if suspect.remove(&name) {
                    debug!("mutation: {:?} in {suite} passes only outside the harness", name.spelling());
                    self.harness_only.entry(suite.clone()).or_default().insert(name);
                } else {
                    suspect.insert(name);
                }
            }
        }
    }

    /// Undoes what the runs so far have written into the session's copy.
    fn restore(&mut self) -> Result<()> {
        self.tests.reset()?;
        self.harness.reinstall()?;
        self.done.restored_at = Some(self.tests.copy.now()?);
        Ok(())
    }
}
