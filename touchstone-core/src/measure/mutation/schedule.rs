//! Runs mutants in parallel, and runs them again when the tests turn out to be flaky or to get in each other's way.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;
use std::time::{Duration, SystemTime};

use super::baseline::Baseline;
use super::copies::Copies;
use super::judge::{Judge, Verdict};
use super::memory::Memory;
use super::trials::{Stop, Trials, Unsteady};
use super::workers::Workers;
use crate::host::copy::writes::touched_since;
use crate::language::ContainedFolder;
use crate::language::locked;
use crate::language::{Harness, TestSets, Worker};
use crate::measure::testbed::{Testbed, require_results};
use crate::{Error, MutantResult, Result};

/// Each upset leaves out a test or gives up parallelism, so this is reached only by a suite that is mostly noise.
const MOST_UPSETS: usize = 25;
/// A suite whose tests killed something runs again unmutated: at least once, and while it is this cheap.
const STEADINESS_BUDGET: Duration = Duration::from_millis(30);
const MOST_STEADINESS_RUNS: u32 = 8;

/// A mutant to judge, and the suites that might notice it.
pub struct Job<'a> {
    pub mutant: usize,
    pub row: &'a MutantResult,
    pub suites: Vec<String>,
}

pub struct Schedule<'a, 'lab> {
    pub bed: &'a Testbed<'a, 'lab>,
    pub harness: &'a dyn Harness,
    pub baselines: BTreeMap<String, Baseline>,
    pub workers: &'a Workers,
    pub memory: &'a Memory<'a>,
    pub copies: &'a Copies<'a, 'lab>,
    /// When the copy that all the workers share was last known to be intact. `None` where each has its own.
    pub intact_at: Mutex<Option<SystemTime>>,
}

enum Upset {
    /// Something wrote to the shared copy, where another worker's tests may have read it.
    Written,
    Unsteady(Unsteady),
}

impl Schedule<'_, '_> {
    /// Returns the verdicts by mutant, and the number of workers that proved safe.
    pub fn run(&mut self, jobs: &[Job<'_>], mut parallel: usize) -> Result<(BTreeMap<usize, Verdict>, usize)> {
        let resumed = jobs.iter().filter_map(|job| Some((job.mutant, self.memory.resumed(job.row)?)));
        let mut verdicts: BTreeMap<usize, Verdict> = resumed.collect();
        let mut tidying = self.is_written();
        for _ in 0..MOST_UPSETS {
            parallel = if tidying { 1 } else { parallel };
            verdicts.retain(|_, verdict| self.still_holds(verdict));
            let Some(upset) = self.round(jobs, &mut verdicts, parallel, tidying)? else {
                return Ok((verdicts, parallel));
            };
            self.memory.discard_verdicts();
            match upset {
                Upset::Unsteady(run) if parallel == 1 => self.leave_out(&run)?,
                Upset::Unsteady(run) => match self.fails_alone(&run)? {
                    Some(again) => self.leave_out(&again)?,
                    None => (parallel, verdicts) = (1, BTreeMap::new()),
                },
                Upset::Written => (tidying, verdicts) = (true, BTreeMap::new()),
            }
        }
        Err(Error::unmeasured("too many tests both pass and fail on the same code", "Repair the flaky tests."))
    }

    fn still_holds(&self, verdict: &Verdict) -> bool {
        verdict.killer.as_ref().is_none_or(|killer| {
            let baseline = self.baselines.get(&killer.suite);
            baseline.is_none_or(|baseline| killer.test.as_ref().is_none_or(|test| !baseline.skip.contains(test)))
        })
    }

    fn is_written(&self) -> bool {
        let intact_at = *locked(&self.intact_at);
        intact_at.is_some_and(|moment| touched_since(&self.bed.copy.root, moment))
    }

    /// The copy for a worker. When `tidying`, what the last run wrote to a shared one is undone first.
    fn root(&self, worker: &Worker, tidying: bool) -> Result<ContainedFolder> {
        if !self.harness.shares_a_copy() {
            return self.copies.intact(worker);
        }
        if tidying && self.is_written() {
            self.bed.reset()?;
            self.harness.reinstall()?;
            *locked(&self.intact_at) = Some(self.bed.copy.now()?);
        }
        Ok(self.bed.copy.root.clone())
    }

    fn round(
        &self,
        jobs: &[Job<'_>],
        verdicts: &mut BTreeMap<usize, Verdict>,
        parallel: usize,
        tidying: bool,
    ) -> Result<Option<Upset>> {
        let roots = |worker: &Worker| self.root(worker, tidying);
        let judge = Judge::new(self.harness, &self.baselines, &roots);
        let upset = Mutex::new(None);
        let unless_upset = |work: &dyn Fn() -> Result<(), Stop>| {
            let is_upset = locked(&upset).is_some();
            match if is_upset { Ok(()) } else { work() } {
                Err(Stop::Failed(error)) => return Err(error),
                Err(Stop::Unsteady(run)) => *locked(&upset) = Some(Upset::Unsteady(*run)),
                Ok(()) => {}
            }
            Ok(())
        };
        let is_sound = || {
            let is_written = !tidying && self.is_written();
            if is_written {
                *locked(&upset) = Some(Upset::Written);
            }
            !is_written
        };
        let waiting: Vec<&Job<'_>> = jobs.iter().filter(|job| !verdicts.contains_key(&job.mutant)).collect();
        let progress = self.bed.lab.subject.progress;
        progress.stage("running mutants", Some(waiting.len()));
        let verdicts = Mutex::new(verdicts);
        self.workers.map(parallel, &waiting, |job, worker| {
            unless_upset(&|| {
                let verdict = judge.verdict(job.mutant, &job.suites, &self.memory.likely_killers(job.row), worker)?;
                self.memory.note(job.row, &verdict, is_sound)?;
                locked(&verdicts).insert(job.mutant, verdict);
                progress.step();
                Ok(())
            })
        })?;
        // On as many workers at once as could have met, so that a collision shows.
        let together = parallel.min(waiting.len()).max(1);
        let relied_on = self.killers_by_suite(jobs, &locked(&verdicts));
        for (suite, killers) in relied_on {
            let control = |worker: &Worker| {
                (0..self.repeats(&suite)).try_for_each(|_| judge.require_steady(&suite, &killers, worker))
            };
            self.workers.map(together, &vec![(); together], |(), worker| unless_upset(&|| control(worker)))?;
        }
        is_sound();
        Ok(locked(&upset).take())
    }

    fn killers_by_suite(&self, jobs: &[Job<'_>], verdicts: &BTreeMap<usize, Verdict>) -> TestSets {
        let mut by_suite = TestSets::new();
        let killers = jobs.iter().filter_map(|job| verdicts.get(&job.mutant)?.killer.as_ref());
        for killer in killers.filter(|killer| self.baselines.contains_key(&killer.suite)) {
            by_suite.entry(killer.suite.clone()).or_default().extend(killer.test.clone());
        }
        by_suite
    }

    fn repeats(&self, suite: &str) -> u32 {
        let affordable = STEADINESS_BUDGET.div_duration_f64(self.baselines[suite].elapsed) as u32;
        if self.harness.shares_a_copy() { affordable.clamp(1, MOST_STEADINESS_RUNS) } else { 1 }
    }

    /// Tells a flaky test from a collision between workers.
    fn fails_alone(&self, Unsteady { suite, tests, .. }: &Unsteady) -> Result<Option<Unsteady>> {
        let roots = |worker: &Worker| self.root(worker, true);
        let trials = Trials::new(self.harness, &self.baselines, &roots);
        match (0..3 * self.repeats(suite))
            .try_for_each(|_| trials.require_green(suite, tests.as_deref(), self.workers.first()))
        {
            Ok(()) => Ok(None),
            Err(Stop::Unsteady(again)) => Ok(Some(*again)),
            Err(Stop::Failed(error)) => Err(error),
        }
    }

    fn leave_out(&mut self, Unsteady { suite, outcome, .. }: &Unsteady) -> Result<()> {
        require_results(suite, outcome)?;
        let flaky: BTreeSet<String> = outcome.failed().map(|test| test.name.clone()).collect();
        self.bed.leave_out_flaky(&TestSets::from([(suite.to_owned(), flaky.clone())]));
        self.baselines.entry(suite.to_owned()).or_default().skip.extend(flaky);
        Ok(())
    }
}
