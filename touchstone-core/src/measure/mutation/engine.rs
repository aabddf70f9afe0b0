//! Takes one language's mutants through its harness, and the slow way wherever the harness cannot vouch for them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;

use super::baseline::Baselines;
use super::copies::Copies;
use super::hindrance::Obstacle;
use super::judge::{Judge, Verdict};
use super::memory::Memory;
use super::plan::Planned;
use super::schedule::{Job, Schedule};
use super::slow::SlowWay;
use super::unmutated::UnmutatedRuns;
use super::workers::Workers;
use crate::language::ContainedFolder;
use crate::language::{Harness, Placement, Worker};
use crate::measure::checked_out::mutants_on_disk;
use crate::measure::testbed::{OWN_FAULT_REMEDY, Testbed, require_a_test};
use crate::measure::triage::path_of;
use crate::process::abridged;
use crate::{Finding, FindingKind, MutantStatus, Result};

pub struct Engine<'a, 'lab> {
    bed: &'a Testbed<'a, 'lab>,
    planned: &'a [Planned],
    workers: &'a Workers,
    memory: &'a Memory<'a>,
    parallel: usize,
    copies: Copies<'a, 'lab>,
    measured: Measured,
}

#[derive(Default)]
pub struct Measured {
    /// By mutant. There are none when the change broke a test.
    pub verdicts: BTreeMap<usize, Verdict>,
    /// With another environment, such a test might run and kill a survivor.
    pub any_test_skipped: bool,
    /// What the report should say about how the mutants were run.
    pub notes: Vec<Finding>,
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
        Self { bed, planned, workers, memory, parallel, copies, measured: Measured::default() }
    }

    pub fn run(mut self, slow_only: bool) -> Result<Measured> {
        self.judge_all(slow_only)?;
        Ok(self.measured)
    }

    fn judge_all(&mut self, slow_only: bool) -> Result<()> {
        let project = self.bed.project;
        let mut jobs = Vec::new();
        for (mutant, Planned { row, .. }) in self.planned.iter().enumerate() {
            match project.left_out_of_build(&row.path) {
                None => jobs.push(Job { mutant, row, suites: project.suites_for(&row.path) }),
                detail => drop(
                    self.measured.verdicts.insert(mutant, Verdict { detail, ..Verdict::of(MutantStatus::Uncovered) }),
                ),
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
        let partial = baselines.partial_suites();
        let mut verdicts = self.schedule(&slow_way, baselines, &jobs, None)?;
        for Job { mutant, suites, .. } in &jobs {
            let Some(mut verdict) = verdicts.remove(mutant) else { continue };
            // The slow way differs from the project's own run only in being confined.
            if verdict.is_alive()
                && self.workers.confinement.mechanism.restricts()
                && let Some(suite) = suites.iter().find(|suite| partial.contains(*suite))
            {
                verdict = Verdict::hindered_by(Obstacle::unexplained(suite));
            }
            // A mutant that is only being confirmed keeps what the harness knew of the tests that ran it.
            let was_run =
                self.measured.verdicts.get(mutant).is_some_and(|first| first.status == MutantStatus::Survived);
            if !(was_run && verdict.status == MutantStatus::Survived) {
                self.measured.verdicts.insert(*mutant, verdict);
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
                Placement::Unviable => {
                    drop(self.measured.verdicts.insert(job.mutant, Verdict::of(MutantStatus::Unviable)))
                }
                Placement::Ready if !unloaded.contains(&job.row.path) => fast.push(job),
                _ => slow.push(job),
            }
        }
        let partial = baselines.partial_suites();
        let verdicts = self.schedule(harness, baselines, &fast, intact_at)?;
        for mut job in fast {
            let verdict = &verdicts[&job.mutant];
            let harness_failed = verdict.status == MutantStatus::Error && verdict.obstacle.is_none();
            let escapes = verdict.is_alive() && harness.escapes(job.mutant);
            job.suites.retain(|suite| harness_failed || escapes || (verdict.is_alive() && partial.contains(suite)));
            slow.extend((!job.suites.is_empty()).then_some(job));
        }
        self.measured.verdicts.extend(verdicts);
        Ok(slow)
    }

    fn root(&self, harness: &dyn Harness, worker: &Worker) -> Result<ContainedFolder> {
        if harness.shares_a_copy() { Ok(self.bed.copy.root.clone()) } else { self.copies.intact(worker) }
    }

    fn trace(&mut self, harness: &dyn Harness, jobs: &[Job<'_>], also: &[String]) -> Result<Option<Baselines>> {
        let suites: BTreeSet<&String> = jobs.iter().flat_map(|job| &job.suites).chain(also).collect();
        let suites: Vec<String> = suites.into_iter().cloned().collect();
        let roots = |worker: &Worker| self.root(harness, worker);
        let baselines = UnmutatedRuns::new(self.bed, harness, self.workers, &roots).run(&suites)?;
        if let Some(baselines) = &baselines {
            require_a_test(baselines.outcomes.iter())?;
            self.measured.any_test_skipped |= baselines.any_test_skipped();
            for (suite, baseline) in &baselines.suites {
                let note = baseline.hindrance.note(path_of(suite));
                // The slow way may meet what the fast path has met already.
                self.measured.notes.retain(|earlier| note.as_ref().is_none_or(|note| note.id != earlier.id));
                self.measured.notes.extend(note);
            }
            if let Some(output) = &baselines.own_fault {
                let message = "Touchstone's own code failed inside the tests, so the mutants were run the slow way";
                let note = Finding::new(FindingKind::OwnFault, "", "", message).saying(message, OWN_FAULT_REMEDY);
                self.measured.notes.push(note.showing(abridged(output)));
            }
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
