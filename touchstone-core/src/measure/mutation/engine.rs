//! Takes one language's mutants through its harness, and the slow way wherever the harness cannot vouch for them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;

use super::baseline::{self, Baselines};
use super::copies::Copies;
use super::judge::{Judge, Verdict};
use super::memory::Memory;
use super::plan::Planned;
use super::schedule::{Job, Schedule};
use super::slow::SlowWay;
use super::workers::Workers;
use crate::language::ContainedFolder;
use crate::language::{Harness, Placement, Worker};
use crate::measure::checked_out::mutants_on_disk;
use crate::measure::testbed::{Testbed, require_a_test};
use crate::{MutantStatus, Result};

pub struct Engine<'a, 'lab> {
    bed: &'a Testbed<'a, 'lab>,
    planned: &'a [Planned],
    workers: &'a Workers,
    memory: &'a Memory<'a>,
    parallel: usize,
    copies: Copies<'a, 'lab>,
    pub verdicts: BTreeMap<usize, Verdict>,
    /// With another environment, such a test might run and kill a survivor.
    pub any_test_skipped: bool,
}

impl<'a, 'lab> Engine<'a, 'lab> {
    pub fn new(
        bed: &'a Testbed<'a, 'lab>,
        planned: &'a [Planned],
        workers: &'a Workers,
        memory: &'a Memory<'a>,
    ) -> Self {
        let parallel = workers.count();
        let copies = Copies::new(bed, parallel);
        Self { bed, planned, workers, memory, parallel, copies, verdicts: BTreeMap::new(), any_test_skipped: false }
    }

    /// Stops without verdicts when the change broke a test.
    pub fn run(&mut self, slow_only: bool) -> Result<()> {
        let project = self.bed.project;
        let mut jobs = Vec::new();
        for (mutant, Planned { row, .. }) in self.planned.iter().enumerate() {
            match project.left_out_of_build(&row.path) {
                None => jobs.push(Job { mutant, row, suites: project.suites_for(&row.path) }),
                detail => {
                    drop(self.verdicts.insert(mutant, Verdict { detail, ..Verdict::of(MutantStatus::Uncovered) }))
                }
            }
        }
        let mut unchecked = project.suites();
        self.bed.lab.subject.progress.stage("building the mutants", None);
        self.bed.reset()?;
        let copy = &self.bed.copy.root;
        let mutants = mutants_on_disk(self.planned.iter().map(|planned| &planned.mutant), copy)?;
        if let Some(harness) = if slow_only { None } else { project.harness(&mutants, copy)? } {
            jobs = self.fast_pass(harness.as_ref(), jobs, &std::mem::take(&mut unchecked))?;
        }
        if (jobs.is_empty() && unchecked.is_empty()) || self.bed.triage().change_broke_tests {
            return Ok(());
        }
        let slow_way = SlowWay { project, mutants: &mutants };
        let Some(baselines) = self.trace(&slow_way, &jobs, &unchecked)? else { return Ok(()) };
        for (mutant, verdict) in self.schedule(&slow_way, baselines, &jobs, None)? {
            // A mutant that is only being confirmed keeps what the harness knew of the tests that ran it.
            let was_run = self.verdicts.get(&mutant).is_some_and(|first| first.status == MutantStatus::Survived);
            if !(was_run && verdict.status == MutantStatus::Survived) {
                self.verdicts.insert(mutant, verdict);
            }
        }
        Ok(())
    }

    /// Returns the jobs that are left for the slow way.
    fn fast_pass(&mut self, harness: &dyn Harness, jobs: Vec<Job<'a>>, also: &[String]) -> Result<Vec<Job<'a>>> {
        let intact_at = harness.shares_a_copy().then(|| self.bed.copy.now()).transpose()?;
        let Some(baselines) = self.trace(harness, &jobs, also)? else { return Ok(Vec::new()) };
        let intact_at = intact_at.map(|built_at| baselines.restored_at.unwrap_or(built_at));
        let unloaded = self.files_not_loaded(harness, &baselines, &jobs)?;
        let (mut fast, mut slow) = (Vec::new(), Vec::new());
        for job in jobs {
            match harness.placement(job.mutant) {
                Placement::Unviable => drop(self.verdicts.insert(job.mutant, Verdict::of(MutantStatus::Unviable))),
                Placement::Ready if !unloaded.contains(&job.row.path) => fast.push(job),
                _ => slow.push(job),
            }
        }
        let partial: BTreeSet<_> =
            baselines.suites.iter().filter(|(_, b)| b.is_partial).map(|(s, _)| s.clone()).collect();
        let verdicts = self.schedule(harness, baselines, &fast, intact_at)?;
        for mut job in fast {
            let is_alive = matches!(verdicts[&job.mutant].status, MutantStatus::Survived | MutantStatus::Uncovered);
            let escapes = is_alive && harness.escapes(job.mutant);
            job.suites.retain(|suite| escapes || (is_alive && partial.contains(suite)));
            slow.extend((!job.suites.is_empty()).then_some(job));
        }
        self.verdicts.extend(verdicts);
        Ok(slow)
    }

    fn root(&self, harness: &dyn Harness, worker: &Worker) -> Result<ContainedFolder> {
        if harness.shares_a_copy() { Ok(self.bed.copy.root.clone()) } else { self.copies.intact(worker) }
    }

    fn trace(&mut self, harness: &dyn Harness, jobs: &[Job<'_>], also: &[String]) -> Result<Option<Baselines>> {
        let suites: BTreeSet<&String> = jobs.iter().flat_map(|job| &job.suites).chain(also).collect();
        let suites: Vec<String> = suites.into_iter().cloned().collect();
        let baselines =
            baseline::trace(self.bed, harness, &suites, self.workers, &|worker| self.root(harness, worker))?;
        if let Some(baselines) = &baselines {
            require_a_test(baselines.outcomes.iter())?;
            self.any_test_skipped |= baselines.any_test_skipped();
        }
        Ok(baselines)
    }

    /// The files in which a forced failure goes unnoticed.
    fn files_not_loaded(&self, harness: &dyn Harness, baselines: &Baselines, jobs: &[Job<'_>]) -> Result<Vec<String>> {
        let mut samples = BTreeMap::new();
        for job in jobs.iter().filter(|job| harness.placement(job.mutant) == Placement::Ready) {
            let reached =
                job.suites.iter().find_map(|suite| Some((suite, baselines.suites[suite].reach.get(&job.mutant)?)));
            if let Some((suite, reach)) = reached {
                // Code that runs while the tests load may take another route into them, so it has a sample of its own.
                samples.entry((&job.row.path, reach.outside_tests)).or_insert((job.mutant, suite));
            }
        }
        let roots = |worker: &Worker| self.root(harness, worker);
        let judge = Judge::new(harness, &baselines.suites, &roots);
        let unnoticed =
            self.workers.map(self.parallel, &Vec::from_iter(samples), |&((path, _), (mutant, suite)), worker| {
                Ok((!judge.notices_crash(mutant, suite, worker)?).then(|| path.clone()))
            })?;
        Ok(unnoticed.into_iter().flatten().collect())
    }

    fn schedule(
        &mut self,
        harness: &dyn Harness,
        baselines: Baselines,
        jobs: &[Job<'_>],
        intact_at: Option<std::time::SystemTime>,
    ) -> Result<BTreeMap<usize, Verdict>> {
        let Self { bed, workers, memory, .. } = *self;
        let (baselines, intact_at) = (baselines.suites, Mutex::new(intact_at));
        let verdicts;
        (verdicts, self.parallel) =
            Schedule { bed, harness, baselines, workers, memory, copies: &self.copies, intact_at }
                .run(jobs, self.parallel)?;
        Ok(verdicts)
    }
}
