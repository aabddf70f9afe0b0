//! Runs mutants in parallel, and runs them again when the tests turn out to be flaky or to get in each other's way.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;
use std::time::{Duration, SystemTime};

use tracing::debug;

use super::baseline::Baseline;
use super::copies::Copies;
use super::evaluator::MutantEvaluator;
use super::history::MutationHistory;
use super::trials::{Run, Stop, Trials, Unsteady};
use super::verdict::MutantVerdict;
use super::workers::Workers;
use crate::host::copy::writes::touched_since;
use crate::language::ContainedFolder;
use crate::model::{Error, MutantResult, Result, locked, serde_name};
use crate::testing::language_tests::LanguageTests;
use crate::testing::{Harness, Suite, TestSets, Worker};

/// Each retry leaves out a test or gives up parallelism, so this is reached only by a suite that is mostly noise.
const MOST_RETRIES: usize = 25;
/// A suite whose tests killed something runs again unmutated: at least once, and more often while it is this cheap.
const STEADINESS_BUDGET: Duration = Duration::from_millis(30);
const MOST_STEADINESS_RUNS: u32 = 8;

/// By mutant.
type Verdicts = BTreeMap<usize, MutantVerdict>;

/// A mutant to evaluate, and the suites that might notice it.
pub(super) struct Task<'a> {
    pub mutant: usize,
    pub row: &'a MutantResult,
    pub suites: Vec<Suite>,
}

pub(super) struct Schedule<'s, 'a> {
    pub tests: &'s LanguageTests<'s, 'a>,
    pub harness: &'s dyn Harness,
    pub baselines: BTreeMap<Suite, Baseline>,
    pub workers: &'s Workers,
    pub history: &'s MutationHistory<'s>,
    pub copies: &'s Copies<'s, 'a>,
    /// When the copy that all the workers share was last known to be intact. `None` where each has its own.
    pub intact_at: Mutex<Option<SystemTime>>,
    /// How many workers run at once. It drops to 1 if they get in each other's way.
    pub parallel: usize,
    /// The tests write to the shared copy, so it is restored before each run.
    pub is_tidying: bool,
}

enum RetryReason {
    /// Something wrote to the shared copy, where another worker's tests may have read it.
    Written,
    Unsteady(Unsteady),
}

/// The first reason to retry that any worker meets. After that, the workers do nothing more.
#[derive(Default)]
struct Retry(Mutex<Option<RetryReason>>);

impl Retry {
    fn unless_needed(&self, work: impl FnOnce() -> Result<(), Stop>) -> Result<()> {
        if locked(&self.0).is_some() {
            return Ok(());
        }
        match work() {
            Ok(()) => {}
            Err(Stop::Unsteady(run)) => self.ask_for(RetryReason::Unsteady(*run)),
            Err(Stop::Failed(error)) => return Err(error),
        }
        Ok(())
    }

    fn ask_for(&self, reason: RetryReason) {
        *locked(&self.0) = Some(reason);
    }
}

impl Schedule<'_, '_> {
    pub(super) fn run(&mut self, tasks: &[Task<'_>]) -> Result<Verdicts> {
        let resumed = tasks.iter().filter_map(|task| Some((task.mutant, self.history.resumed(task.row)?)));
        let mut verdicts: Verdicts = resumed.collect();
        if self.is_written() {
            self.start_tidying();
        }
        for _ in 0..MOST_RETRIES {
            verdicts.retain(|_, verdict| self.still_holds(verdict));
            let Some(reason) = self.round(tasks, &mut verdicts)? else { return Ok(verdicts) };
            self.history.discard_verdicts();
            match reason {
                RetryReason::Written => {
                    self.start_tidying();
                    verdicts.clear();
                }
                RetryReason::Unsteady(run) if self.parallel == 1 => self.leave_out(&run)?,
                RetryReason::Unsteady(run) => {
                    if let Some(again) = self.fails_alone(&run)? {
                        self.leave_out(&again)?;
                    } else {
                        debug!("mutation: one worker from here on, because the tests of {} collide", run.suite);
                        self.parallel = 1;
                        verdicts.clear();
                    }
                }
            }
        }
        Err(Error::unmeasured("too many tests both pass and fail on the same code", "Repair the flaky tests."))
    }

    fn start_tidying(&mut self) {
        debug!("mutation: one worker from here on, because the tests write to the copy that the workers share");
        self.is_tidying = true;
        self.parallel = 1;
    }

    /// False if the verdict rests on a test that has been left out since.
    fn still_holds(&self, verdict: &MutantVerdict) -> bool {
        let Some(killer) = &verdict.killer else { return true };
        let Some(test) = &killer.test else { return true };
        self.baselines.get(&killer.suite).is_none_or(|baseline| !baseline.skip.contains(test.as_str()))
    }

    fn is_written(&self) -> bool {
        let intact_at = *locked(&self.intact_at);
        intact_at.is_some_and(|moment| touched_since(&self.tests.copy.root, moment))
    }

    /// The worker's copy. A shared one is left as it is, because other workers are in it.
    fn root(&self, worker: &Worker) -> Result<ContainedFolder> {
        if self.harness.shares_a_copy() { Ok(self.tests.copy.root.clone()) } else { self.copies.intact(worker) }
    }

    /// The same for a worker that runs alone. What the last run wrote to a shared copy is undone.
    fn tidy_root(&self, worker: &Worker) -> Result<ContainedFolder> {
        if self.is_written() {
            self.tests.reset()?;
            self.harness.reinstall()?;
            *locked(&self.intact_at) = Some(self.tests.copy.now()?);
        }
        self.root(worker)
    }

    /// Evaluates the mutants that have no verdict yet.
    fn round(&self, tasks: &[Task<'_>], verdicts: &mut Verdicts) -> Result<Option<RetryReason>> {
        let roots = |worker: &Worker| if self.is_tidying { self.tidy_root(worker) } else { self.root(worker) };
        let evaluator = MutantEvaluator::new(self.harness, &self.baselines, &roots);
        let retry = Retry::default();
        let is_sound = || {
            let is_written = !self.is_tidying && self.is_written();
            if is_written {
                retry.ask_for(RetryReason::Written);
            }
            !is_written
        };
        let waiting: Vec<&Task<'_>> = tasks.iter().filter(|task| !verdicts.contains_key(&task.mutant)).collect();
        let progress = self.tests.session.change.progress;
        progress.stage("running mutants", Some(waiting.len()));
        let shared_verdicts = Mutex::new(&mut *verdicts);
        self.workers.map(self.parallel, &waiting, |task, worker| {
            retry.unless_needed(|| {
                let verdict =
                    evaluator.verdict(task.mutant, &task.suites, &self.history.likely_killers(task.row), worker)?;
                debug!("the mutant {} is {}", task.row.id, serde_name(&verdict.status));
                self.history.note(task.row, &verdict, is_sound)?;
                locked(&shared_verdicts).insert(task.mutant, verdict);
                progress.step();
                Ok(())
            })
        })?;

        // The killers run unmutated on as many workers at once as could have met, so that a collision shows.
        let together = self.parallel.min(waiting.len()).max(1);
        for (suite, killers) in self.killers_by_suite(verdicts) {
            let control = |worker: &Worker| {
                (0..self.steadiness_runs(suite)).try_for_each(|_| evaluator.require_steady(suite, &killers, worker))
            };
            self.workers.map(together, &vec![(); together], |(), worker| retry.unless_needed(|| control(worker)))?;
        }
        is_sound();
        Ok(locked(&retry.0).take())
    }

    /// The spellings of the tests that the verdicts rest on.
    fn killers_by_suite<'v>(&self, verdicts: &'v Verdicts) -> BTreeMap<&'v Suite, BTreeSet<&'v str>> {
        let mut by_suite: BTreeMap<&Suite, BTreeSet<&str>> = BTreeMap::new();
        for killer in verdicts.values().filter_map(|verdict| verdict.killer.as_ref()) {
            if self.baselines.contains_key(&killer.suite) {
                by_suite.entry(&killer.suite).or_default().extend(killer.test.as_deref());
            }
        }
        by_suite
    }

    fn steadiness_runs(&self, suite: &Suite) -> u32 {
        let affordable = STEADINESS_BUDGET.div_duration_f64(self.baselines[suite].elapsed) as u32;
        if self.harness.shares_a_copy() { affordable.clamp(1, MOST_STEADINESS_RUNS) } else { 1 }
    }

    /// Tells a flaky test, which fails with no other worker running too, from a collision between workers.
    fn fails_alone(&self, Unsteady { suite, tests, .. }: &Unsteady) -> Result<Option<Unsteady>> {
        let roots = |worker: &Worker| self.tidy_root(worker);
        let trials = Trials::new(self.harness, &self.baselines, &roots);
        let run = Run::unmutated(suite, &self.baselines[suite], tests.as_deref(), self.workers.first());
        match (0..3 * self.steadiness_runs(suite)).try_for_each(|_| trials.require_green(run)) {
            Ok(()) => Ok(None),
            Err(Stop::Unsteady(again)) => Ok(Some(*again)),
            Err(Stop::Failed(error)) => Err(error),
        }
    }

    fn leave_out(&mut self, Unsteady { suite, outcome, .. }: &Unsteady) -> Result<()> {
        outcome.require_results(suite)?;
        self.tests.leave_out_flaky(&TestSets::from([(suite.clone(), outcome.failed_ids())]));
        self.baselines.entry(suite.clone()).or_default().skip.extend(outcome.failed_ids());
        Ok(())
    }
}
