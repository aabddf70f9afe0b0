//! Takes one language's mutants through its harness, and the slow way wherever the harness cannot vouch for them.

use std::collections::{BTreeMap, BTreeSet};
use std::time::SystemTime;

use tracing::debug;

use super::baseline::{Baseline, Baselines};
use super::copies::Copies;
use super::evaluator::MutantEvaluator;
use super::hindrance::Obstacle;
use super::history::MutationHistory;
use super::plan::Planned;
use super::schedule::{Schedule, Task};
use super::slow::SlowWay;
use super::unmutated::UnmutatedRuns;
use super::verdict::MutantVerdict;
use super::workers::Workers;
use crate::host::process::abridged;
use crate::language::ContainedFolder;
use crate::model::{Finding, FindingKind, MutantStatus, Result};
use crate::testing::checked_out::mutants_on_disk;
use crate::testing::language_tests::LanguageTests;
use crate::testing::outcome::{OWN_FAULT_REMEDY, require_a_test};
use crate::testing::{Harness, Placement, Suite, Trial, Worker};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Way {
    Fast,
    Slow,
    /// The slow way, for whole lines that no harness has a place for.
    OldCode,
}

/// Why a mutant goes the slow way.
#[derive(Clone, Copy)]
enum SlowReason {
    AskedFor,
    OldCode,
    NoHarness,
    NoPlaceInHarness,
    FileNotLoaded,
    HarnessFailed,
    Escapes,
    PartialSuite,
}

impl SlowReason {
    fn log(self, task: &Task<'_>) {
        let why = match self {
            Self::AskedFor => "--slow was given",
            Self::OldCode => "it puts the old code back",
            Self::NoHarness => "its framework has no fast path for this test command or toolchain",
            Self::NoPlaceInHarness => "it cannot be switched on in a build that has the others, as in a constant",
            Self::FileNotLoaded => "the tests did not notice a crash that the harness put into its file",
            Self::HarnessFailed => "the harness failed on it",
            Self::Escapes => "it survived, and a child process or the session's end may notice it",
            Self::PartialSuite => "it survived, and some tests that might kill it pass only outside the harness",
        };
        debug!("the mutant {} at {:?}:{} goes the slow way, because {why}", task.row.id, task.row.path, task.row.line);
    }
}

#[derive(Default)]
pub(super) struct Evaluation {
    /// By mutant. There are none when the change broke a test.
    pub verdicts: BTreeMap<usize, MutantVerdict>,
    /// With another environment, such a test might run and kill a survivor.
    pub any_test_skipped: bool,
    /// What the report should say about how the mutants were run.
    pub notes: Vec<Finding>,
}

pub(super) struct Engine<'e, 'a> {
    tests: &'e LanguageTests<'e, 'a>,
    planned: &'e [Planned],
    workers: &'e Workers,
    history: &'e MutationHistory<'e>,
    /// How many workers have proved safe to run at once.
    parallel: usize,
    copies: Copies<'e, 'a>,
    evaluation: Evaluation,
}

impl<'e, 'a> Engine<'e, 'a> {
    pub(super) fn new(
        tests: &'e LanguageTests<'e, 'a>,
        planned: &'e [Planned],
        workers: &'e Workers,
        history: &'e MutationHistory<'e>,
    ) -> Self {
        let parallel = workers.count();
        let copies = Copies::new(tests, parallel);
        Self { tests, planned, workers, history, parallel, copies, evaluation: Evaluation::default() }
    }

    pub(super) fn run(mut self, way: Way) -> Result<Evaluation> {
        let suites = self.tests.suites;
        let mut tasks = self.tasks();
        // These have to be green even if no mutant needs them.
        let mut unchecked = suites.affected();
        self.tests.stage("building the mutants");
        self.tests.reset()?;
        let copy = &self.tests.copy.root;
        let mutants = mutants_on_disk(self.planned.iter().map(|planned| &planned.mutant), copy)?;
        let harness = if way == Way::Fast { suites.harness(&mutants, copy)? } else { None };
        if let Some(harness) = harness {
            tasks = self.fast_pass(harness.as_ref(), tasks, &std::mem::take(&mut unchecked))?;
        } else {
            let reason = match way {
                Way::Fast => SlowReason::NoHarness,
                Way::Slow => SlowReason::AskedFor,
                Way::OldCode => SlowReason::OldCode,
            };
            for task in &tasks {
                reason.log(task);
            }
        }
        let has_work = !tasks.is_empty() || !unchecked.is_empty();
        if has_work && !self.tests.triage().change_broke_tests {
            self.slow_pass(&SlowWay { suites, mutants: &mutants }, &tasks, &unchecked)?;
        }
        Ok(self.evaluation)
    }

    /// One for each mutant in a file that the tests can load. The others are uncovered.
    fn tasks(&mut self) -> Vec<Task<'e>> {
        let mut tasks = Vec::new();
        for (mutant, Planned { row, .. }) in self.planned.iter().enumerate() {
            if let Some(why) = self.tests.suites.left_out_of_build(&row.path) {
                self.evaluation.verdicts.insert(mutant, MutantVerdict::explained(MutantStatus::Uncovered, why));
            } else {
                tasks.push(Task { mutant, row, suites: self.tests.suites.for_file(&row.path) });
            }
        }
        tasks
    }

    /// Returns the tasks that are left for the slow way.
    fn fast_pass(&mut self, harness: &dyn Harness, tasks: Vec<Task<'e>>, also: &[Suite]) -> Result<Vec<Task<'e>>> {
        let built_at = if harness.shares_a_copy() { Some(self.tests.copy.now()?) } else { None };
        let Some(baselines) = self.baselines(harness, &tasks, also)? else { return Ok(Vec::new()) };
        let intact_at = built_at.map(|built_at| baselines.restored_at.unwrap_or(built_at));
        let unloaded = self.files_not_loaded(harness, &baselines, &tasks)?;

        let mut fast = Vec::new();
        let mut slow = Vec::new();
        for task in tasks {
            let reason = match harness.placement(task.mutant) {
                Placement::Unserved => SlowReason::NoPlaceInHarness,
                Placement::Ready if unloaded.contains(&task.row.path) => SlowReason::FileNotLoaded,
                Placement::Ready => {
                    fast.push(task);
                    continue;
                }
                Placement::Unviable => {
                    self.evaluation.verdicts.insert(task.mutant, MutantVerdict::of(MutantStatus::Unviable));
                    continue;
                }
            };
            reason.log(&task);
            slow.push(task);
        }

        let partial = baselines.partial_suites();
        let verdicts = self.schedule(harness, baselines, &fast, intact_at)?;
        for mut task in fast {
            let Some(reason) = doubt(&verdicts[&task.mutant], harness, task.mutant) else { continue };
            if matches!(reason, SlowReason::PartialSuite) {
                task.suites.retain(|suite| partial.contains(suite));
            }
            if !task.suites.is_empty() {
                reason.log(&task);
                slow.push(task);
            }
        }
        self.evaluation.verdicts.extend(verdicts);
        Ok(slow)
    }

    fn slow_pass(&mut self, slow_way: &SlowWay<'_>, tasks: &[Task<'_>], also: &[Suite]) -> Result<()> {
        let Some(baselines) = self.baselines(slow_way, tasks, also)? else { return Ok(()) };
        let mut maybe_hindered = BTreeSet::new();
        for suite in baselines.partial_suites() {
            if self.may_be_hindered(slow_way, &suite, &baselines.suites[&suite])? {
                maybe_hindered.insert(suite);
            }
        }
        let mut verdicts = self.schedule(slow_way, baselines, tasks, None)?;
        for Task { mutant, suites, .. } in tasks {
            let Some(mut verdict) = verdicts.remove(mutant) else { continue };
            if verdict.is_alive()
                && let Some(suite) = suites.iter().find(|suite| maybe_hindered.contains(*suite))
            {
                verdict = MutantVerdict::hindered_by(Obstacle::unexplained(suite));
            }
            // A survivor that is only being confirmed keeps what the harness knew of the tests that ran it.
            let survived = |verdict: &MutantVerdict| verdict.status == MutantStatus::Survived;
            if !(survived(&verdict) && self.evaluation.verdicts.get(mutant).is_some_and(survived)) {
                self.evaluation.verdicts.insert(*mutant, verdict);
            }
        }
        Ok(())
    }

    /// Where refusals cannot be seen, confinement may be what made a suite partial. It is not, if the tests that were
    /// left out fail without it too, because they read the source.
    fn may_be_hindered(&self, slow_way: &SlowWay<'_>, suite: &Suite, baseline: &Baseline) -> Result<bool> {
        let mechanism = self.workers.confinement.mechanism;
        if !mechanism.restricts() || (mechanism.observes() && !baseline.tests.is_empty()) {
            return Ok(false);
        }
        let unconfined = self.tests.session.processes.worker(0)?;
        let root = self.copies.intact(&unconfined)?;
        let outcome = slow_way.trace(&Trial::unmutated(&root, suite, &BTreeSet::new(), &unconfined))?.outcome;
        Ok(baseline.skip.is_empty() || outcome.passed().any(|test| baseline.skip.contains(&test.id)))
    }

    fn root(&self, harness: &dyn Harness, worker: &Worker) -> Result<ContainedFolder> {
        if harness.shares_a_copy() { Ok(self.tests.copy.root.clone()) } else { self.copies.intact(worker) }
    }

    /// For the suites of the tasks, and `also` for these. `None` when the change broke a test.
    fn baselines(&mut self, harness: &dyn Harness, tasks: &[Task<'_>], also: &[Suite]) -> Result<Option<Baselines>> {
        let suites: BTreeSet<&Suite> = tasks.iter().flat_map(|task| &task.suites).chain(also).collect();
        let suites = suites.into_iter().cloned().collect();
        let roots = |worker: &Worker| self.root(harness, worker);
        let Some(baselines) = UnmutatedRuns::new(self.tests, harness, self.workers, &roots).run(suites)? else {
            return Ok(None);
        };
        require_a_test(&baselines.outcomes)?;
        // Without `also`, these are only the few suites that the slow way needs.
        if !also.is_empty() && baselines.partial_suites().is_empty() {
            self.tests.require_few_left_out(&baselines.outcomes)?;
        }
        self.evaluation.any_test_skipped |= baselines.any_test_skipped();
        for note in baselines.suites.iter().filter_map(|(suite, baseline)| baseline.hindrance.note(suite)) {
            // The slow way may meet what the fast path has met already.
            self.evaluation.notes.retain(|earlier| earlier.id != note.id);
            self.evaluation.notes.push(note);
        }
        if let Some(output) = &baselines.own_fault {
            let message = "Touchstone's own code failed inside the tests, so the mutants were run the slow way";
            let note = Finding::new(FindingKind::OwnFault, "", "", message).saying(message, OWN_FAULT_REMEDY);
            self.evaluation.notes.push(note.showing(abridged(output)));
        }
        Ok(Some(baselines))
    }

    /// The files in which a forced crash goes unnoticed, so that the tests must be loading some other copy.
    fn files_not_loaded(
        &self,
        harness: &dyn Harness,
        baselines: &Baselines,
        tasks: &[Task<'_>],
    ) -> Result<Vec<String>> {
        let mut sampled = BTreeSet::new();
        let mut samples = Vec::new();
        for task in tasks.iter().filter(|task| harness.placement(task.mutant) == Placement::Ready) {
            let reach_in = |suite| Some((suite, baselines.suites[suite].reach.get(&task.mutant)?));
            let Some((suite, reach)) = task.suites.iter().find_map(reach_in) else { continue };
            // Code that runs while the tests load may take another route into them, so it has a sample of its own.
            if sampled.insert((&task.row.path, reach.outside_tests)) {
                samples.push((task, suite));
            }
        }
        let roots = |worker: &Worker| self.root(harness, worker);
        let evaluator = MutantEvaluator::new(harness, &baselines.suites, &roots);
        let noticed = self.workers.map(self.parallel, &samples, |(task, suite), worker| {
            evaluator.notices_crash(task.mutant, suite, worker)
        })?;
        let unnoticed = samples.iter().zip(noticed).filter(|(_, is_noticed)| !is_noticed);
        Ok(unnoticed.map(|((task, _), _)| task.row.path.clone()).collect())
    }

    fn schedule(
        &mut self,
        harness: &dyn Harness,
        baselines: Baselines,
        tasks: &[Task<'_>],
        intact_at: Option<SystemTime>,
    ) -> Result<BTreeMap<usize, MutantVerdict>> {
        let mut schedule = Schedule {
            tests: self.tests,
            harness,
            baselines: baselines.suites,
            workers: self.workers,
            history: self.history,
            copies: &self.copies,
            intact_at: intact_at.into(),
            parallel: self.parallel,
            is_tidying: false,
        };
        let verdicts = schedule.run(tasks)?;
        self.parallel = schedule.parallel;
        Ok(verdicts)
    }
}

/// Why the harness's verdict on a mutant may not be the slow way's.
fn doubt(verdict: &MutantVerdict, harness: &dyn Harness, mutant: usize) -> Option<SlowReason> {
    if verdict.status == MutantStatus::Error && verdict.obstacle.is_none() {
        Some(SlowReason::HarnessFailed)
    } else if !verdict.is_alive() {
        None
    } else if harness.escapes(mutant) {
        Some(SlowReason::Escapes)
    } else {
        Some(SlowReason::PartialSuite)
    }
}
