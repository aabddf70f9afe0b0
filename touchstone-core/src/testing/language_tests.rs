//! Runs one language's tests in the session's copy, with the project's own command.

use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use super::checked_out::SpansOnDisk;
use super::outcome::{require_a_test, require_results};
use super::session::{Extent, TestSession};
use super::triage::Triage;
use super::{Outcome, Outcomes, Ran, RunEnd, Span, Suite, TestRun, TestSets, TestSuites, Worker};
use crate::change::change_set::LanguageChange;
use crate::host::confinement::{Confinement, Mechanism, Places};
use crate::host::copy::PrivateCopy;
use crate::host::tree::Tree;
use crate::language::{LanguageSettings, Site};
use crate::model::{Result, locked};

/// The reason of a gate that stops because [`Triage::change_broke_tests`].
pub(crate) const BREAKS_A_TEST: &str = "the change breaks a test";

pub(crate) struct LanguageTests<'s, 'a> {
    pub session: &'s TestSession<'a>,
    pub part: &'a LanguageChange<'a>,
    pub copy: &'s PrivateCopy,
    pub suites: &'s dyn TestSuites,
    pub(super) triage: &'s Mutex<Triage>,
}

/// What to run, in whichever tree.
#[derive(Clone, Copy)]
pub(crate) struct Selection<'r> {
    pub suites: &'r [Suite],
    pub skip: &'r TestSets,
    pub cover: &'r [Span],
    pub extent: Extent,
}

/// A run on another tree than the measured one.
pub(crate) struct OtherTreeRun<'r> {
    pub tree: &'r Tree,
    /// `None` for the suites that load the functions in `cover`.
    pub suites: Option<&'r [Suite]>,
    pub skip: &'r TestSets,
    pub cover: &'r [Span],
    /// For each suite, if that is less than the project allows.
    pub time_limit: Duration,
}

impl<'r> OtherTreeRun<'r> {
    pub(crate) fn of_suites(tree: &'r Tree, suites: &'r [Suite], skip: &'r TestSets) -> Self {
        Self { tree, suites: Some(suites), skip, cover: &[], time_limit: Duration::MAX }
    }
}

impl LanguageTests<'_, '_> {
    /// Puts the copy back to the measured tree, for a use that may disturb it.
    pub(crate) fn reset(&self) -> Result<()> {
        self.session.restore(self.copy)?;
        self.session.note_copy_disturbed();
        Ok(())
    }

    pub(crate) fn triage(&self) -> MutexGuard<'_, Triage> {
        locked(self.triage)
    }

    pub(crate) fn stage(&self, name: &str) {
        self.session.change.progress.stage(name, None);
    }

    /// What holds tests that run other code than the user's own, such as a mutant.
    pub(crate) fn confinement(&self) -> Result<Arc<Confinement>> {
        let TestSession { change, processes, confinement, .. } = self.session;
        let git = &change.scope.git;
        let mechanism = Mechanism::choose(confinement.setting, processes.scratch())?;
        let mut own = self.suites.caches()?;
        own.push(processes.scratch().to_owned());
        Ok(Confinement::new(mechanism, Places::new(git, &git.cache()?.copies, &own, confinement.writable)))
    }

    /// Runs whole suites as the project would, without the tests that are left out.
    pub(crate) fn run(&self, suites: &[Suite]) -> Result<Outcomes> {
        Ok(self.run_covering(suites, &[], Extent::Whole)?.outcomes)
    }

    fn run_covering(&self, suites: &[Suite], cover: &[Span], extent: Extent) -> Result<Ran> {
        self.reset()?;
        let skip = &self.triage().left_out.clone();
        self.run_as_it_is(Selection { suites, skip, cover, extent })
    }

    /// Runs the measured tree's suites in the copy, with whatever has been written there.
    pub(super) fn run_as_it_is(&self, selection: Selection<'_>) -> Result<Ran> {
        let TestSession { change, processes, .. } = self.session;
        let ran = self.run_in_copy(self.suites, &change.scope.tree, selection, &processes.worker(0)?)?;
        if ran.outcomes.values().any(Outcome::has_a_skip) {
            self.session.note_skip();
        }
        Ok(ran)
    }

    /// Borrows the copy for another tree, because the compiler's cache is warm only there.
    pub(crate) fn run_on(&self, run: &OtherTreeRun<'_>) -> Result<Ran> {
        self.run_on_with(run, &self.session.processes.worker(0)?)
    }

    pub(super) fn run_on_with(&self, run: &OtherTreeRun<'_>, worker: &Worker) -> Result<Ran> {
        let TestSession { change, processes, .. } = self.session;
        self.session.note_copy_disturbed();
        self.session.fill(self.copy, run.tree)?;

        let time_limit = run.time_limit.min(self.part.settings.test_timeout());
        let test_timeout_seconds = u32::try_from(time_limit.as_secs()).ok();
        let settings = &LanguageSettings { test_timeout_seconds, ..self.part.settings.clone() };
        let site = Site { settings, ..change.site(self.part.language, run.tree, &self.copy.root, processes) };
        let changed = match run.suites {
            Some(_) => self.part.touched.clone(),
            None => run.cover.iter().map(|span| span.path.clone()).collect(),
        };
        let opened = self.session.choose(self.part.language, run.tree)?.open(&site, &changed)?;

        let mut suites = opened.affected();
        if let Some(asked) = run.suites {
            // A suite that the change moved has another name there, so those that only the other tree has run too.
            let measured = self.suites.affected();
            suites.retain(|suite| !measured.contains(suite) && !asked.contains(suite));
            suites.extend_from_slice(asked);
        }
        let selection = Selection { suites: &suites, skip: run.skip, cover: run.cover, extent: Extent::Whole };
        self.run_in_copy(opened.as_ref(), run.tree, selection, worker)
    }

    /// `tree` is the one that the copy holds.
    fn run_in_copy(
        &self,
        opened: &dyn TestSuites,
        tree: &Tree,
        selection: Selection<'_>,
        worker: &Worker,
    ) -> Result<Ran> {
        let root = &self.copy.root;
        let on_disk = SpansOnDisk::new(selection.cover, tree, root)?;
        let ran = opened.run(&TestRun {
            root,
            suites: selection.suites,
            skip: selection.skip,
            cover: &on_disk.spans,
            may_narrow: selection.extent == Extent::Likely,
            trial_limit: None,
            worker,
        })?;
        Ok(Ran { coverage: on_disk.coverage_as_stored(ran.coverage), ..ran })
    }

    /// The outcomes of all the tests that might load the change, from the run of an earlier gate if there was one.
    /// `None` when the change broke a test.
    pub(crate) fn whole_run(&self) -> Result<Option<Outcomes>> {
        if let Some(outcomes) = &self.triage().whole_run {
            return Ok(Some(outcomes.clone()));
        }
        Ok(self.run_to_green(&[], Extent::Whole)?.map(|ran| ran.outcomes))
    }

    /// Runs the suites that load the change until they are green without the tests that are left out.
    /// `None` when the change broke a test; the triage has the findings.
    pub(crate) fn run_to_green(&self, cover: &[Span], extent: Extent) -> Result<Option<Ran>> {
        let extent = if self.session.extent == Extent::Whole { Extent::Whole } else { extent };
        let Some(ran) = self.settle(cover, extent)? else { return Ok(None) };
        if !ran.was_narrowed {
            self.require_few_left_out(&ran.outcomes)?;
        }
        if !ran.was_narrowed && ran.outcomes.values().all(Outcome::is_green) {
            self.triage().whole_run = Some(ran.outcomes.clone());
        }
        Ok(Some(ran))
    }

    fn settle(&self, cover: &[Span], mut extent: Extent) -> Result<Option<Ran>> {
        let suites = self.suites.affected();
        // These failed with the coverage probes in, and then passed without them.
        let mut suspect = TestSets::new();
        while !self.triage().change_broke_tests {
            let ran = self.run_covering(&suites, cover, extent)?;
            let is_clean = |outcome: &Outcome| outcome.end == RunEnd::Finished && outcome.is_green();
            if ran.was_narrowed && !ran.outcomes.values().all(is_clean) {
                // A test that is red, or is missing, may only need the ones that were left out.
                extent = Extent::Whole;
                continue;
            }
            require_results(&ran.outcomes)?;
            let red = red_tests(&ran.outcomes);
            if red.is_empty() {
                require_a_test(&ran.outcomes)?;
            }
            // If the same tests are red a second time, they only mind the probes, and what they ran still counts.
            if red == suspect {
                return Ok(Some(ran));
            }
            self.leave_out_flaky(&std::mem::take(&mut suspect));
            if red.is_empty() {
                continue;
            }
            suspect = self.triage_red_tests(&ran.outcomes)?;
            if cover.is_empty() {
                self.leave_out_flaky(&std::mem::take(&mut suspect));
            }
        }
        Ok(None)
    }
}

fn red_tests(outcomes: &Outcomes) -> TestSets {
    let red_suites = outcomes.iter().filter(|(_, outcome)| !outcome.is_green());
    red_suites.map(|(suite, outcome)| (suite.clone(), outcome.failed_ids())).collect()
}
