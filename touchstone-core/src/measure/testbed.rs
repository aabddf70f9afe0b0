//! One language's tests, in the private copy.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, OnceLock};
use std::time::Duration;

use super::checked_out::SpansOnDisk;
use super::subject::{Share, Subject};
use super::triage::Triage;
use crate::host::contained::ContainedFolder;
use crate::host::copy::PrivateCopy;
use crate::host::tree::Tree;
use crate::language::{End, LanguageSettings, Outcome, Project, Ran, Site, Span, TestRun, TestSets, locked};
use crate::process::{Processes, abridged};
use crate::{Error, Result};

pub const OWN_FAULT_REMEDY: &str =
    "The fault is Touchstone's, and not your project's. Please report it with this output.";

/// The private copy and a testbed for each share, set up when a gate first needs them.
pub struct Lab<'a> {
    pub subject: &'a Subject<'a>,
    pub processes: &'a Processes,
    copy: OnceLock<Result<PrivateCopy>>,
    /// The copy is known to equal the measured tree.
    pristine: AtomicBool,
    projects: Vec<OnceLock<Result<Box<dyn Project + 'a>>>>,
    triages: Vec<Mutex<Triage>>,
    /// A gate needs every test that might load the change, so a narrower run would only be an extra one.
    runs_whole: bool,
    toolchain: OnceLock<Result<String>>,
}

pub struct Testbed<'l, 'a> {
    pub lab: &'l Lab<'a>,
    pub share: &'a Share<'a>,
    pub copy: &'l PrivateCopy,
    pub project: &'l dyn Project,
    triage: &'l Mutex<Triage>,
}

impl<'a> Lab<'a> {
    pub fn new(subject: &'a Subject<'a>, processes: &'a Processes, runs_whole: bool) -> Self {
        let (projects, triages) = subject.shares.iter().map(|_| Default::default()).unzip();
        Self {
            subject,
            processes,
            copy: OnceLock::new(),
            pristine: false.into(),
            projects,
            triages,
            runs_whole,
            toolchain: OnceLock::new(),
        }
    }

    fn site<'t>(&self, share: &'a Share<'a>, tree: &'t Tree, root: &ContainedFolder) -> Site<'t>
    where
        'a: 't,
    {
        self.subject.scope.site(share.language.name(), tree, root, self.processes)
    }

    pub fn toolchain_of(&self, share: &'a Share<'a>) -> Result<String> {
        let scope = self.subject.scope;
        share.language.runner().toolchain(&scope.checkout_site(share.language.name(), &scope.tree, self.processes))
    }

    pub fn toolchain(&self) -> Result<String> {
        let each = || self.subject.shares.iter().map(|share| self.toolchain_of(share)).collect::<Result<Vec<_>>>();
        self.toolchain.get_or_init(|| Ok(each()?.join("; "))).clone()
    }

    pub fn testbed(&self, index: usize) -> Result<Testbed<'_, 'a>> {
        let (share, scope) = (&self.subject.shares[index], self.subject.scope);
        let copy = self
            .copy
            .get_or_init(|| PrivateCopy::lease(&scope.git, "tests", &scope.policy.config.link))
            .as_ref()
            .map_err(Clone::clone)?;
        let open = || {
            self.restore(copy)?;
            share.language.runner().open(self.site(share, &scope.tree, &copy.root), &share.touched)
        };
        let project = self.projects[index].get_or_init(open).as_deref().map_err(Clone::clone)?;
        Ok(Testbed { lab: self, share, copy, project, triage: &self.triages[index] })
    }

    fn restore(&self, copy: &PrivateCopy) -> Result<()> {
        if !self.pristine.load(Relaxed) {
            copy.update(&self.subject.scope.tree, self.subject.selector.languages)?;
            self.pristine.store(true, Relaxed);
        }
        Ok(())
    }
}

impl<'a> Testbed<'_, 'a> {
    /// Puts the copy back to the measured tree, for a use that may disturb it.
    pub fn reset(&self) -> Result<()> {
        self.lab.restore(self.copy)?;
        self.lab.pristine.store(false, Relaxed);
        Ok(())
    }

    pub fn triage(&self) -> MutexGuard<'_, Triage> {
        locked(self.triage)
    }

    /// Runs suites as the project would, without the tests that are left out.
    pub fn run(&self, suites: &[String], cover: &[Span], narrow: bool) -> Result<Ran> {
        self.reset()?;
        let skip = self.triage().left_out.clone();
        self.run_in(self.project, &self.lab.subject.scope.tree, suites, &skip, cover, narrow)
    }

    /// Runs those of `suites` that a base has, and those that it alone has. It borrows the copy, where the compiler's cache is warm.
    pub fn run_on(&self, base: &Tree, suites: Option<&[String]>, skip: &TestSets, cover: &[Span]) -> Result<Ran> {
        self.run_on_within(Duration::MAX, base, suites, skip, cover)
    }

    /// The same, with less time for a suite than the project allows.
    pub fn run_on_within(
        &self,
        limit: Duration,
        base: &Tree,
        suites: Option<&[String]>,
        skip: &TestSets,
        cover: &[Span],
    ) -> Result<Ran> {
        self.lab.pristine.store(false, Relaxed);
        self.copy.update(base, self.lab.subject.selector.languages)?;
        let site = self.lab.site(self.share, base, &self.copy.root);
        let test_timeout_seconds = u32::try_from(limit.min(site.settings.test_timeout()).as_secs()).ok();
        let site = Site { settings: &LanguageSettings { test_timeout_seconds, ..site.settings.clone() }, ..site };
        let covered: Vec<String> = cover.iter().map(|span| span.path.clone()).collect();
        let project =
            self.share.language.runner().open(site, if suites.is_some() { &self.share.touched } else { &covered })?;
        // A suite that the change moved is known to the base by its old name.
        let (mut chosen, today) = (project.suites(), self.project.suites());
        chosen.retain(|suite| suites.is_none() || !today.contains(suite));
        chosen
            .extend(suites.into_iter().flatten().filter(|suite| !chosen.contains(suite)).cloned().collect::<Vec<_>>());
        self.run_in(project.as_ref(), base, &chosen, skip, cover, false)
    }

    /// `tree` is the one that the copy holds.
    pub(super) fn run_in(
        &self,
        project: &dyn Project,
        tree: &Tree,
        suites: &[String],
        skip: &TestSets,
        cover: &[Span],
        narrow: bool,
    ) -> Result<Ran> {
        let worker = &self.lab.processes.worker(0)?;
        let root = &self.copy.root;
        let on_disk = SpansOnDisk::new(cover, tree, root)?;
        let ran =
            project.run(&TestRun { root, suites, skip, cover: &on_disk.spans, narrow, trial_limit: None, worker })?;
        Ok(Ran { coverage: on_disk.coverage_as_stored(ran.coverage), ..ran })
    }

    /// The outcomes of all the tests that might load the change, from the run of an earlier gate if there was one.
    pub fn whole_run(&self) -> Result<Option<BTreeMap<String, Outcome>>> {
        let known = self.triage().whole_run.clone();
        known.map_or_else(|| Ok(self.run_to_green(&[], false)?.map(|ran| ran.outcomes)), |outcomes| Ok(Some(outcomes)))
    }

    /// Runs the suites that load the change until they are green without the tests that are left out.
    /// `None` when the change broke a test; the triage has the findings.
    pub fn run_to_green(&self, cover: &[Span], narrow: bool) -> Result<Option<Ran>> {
        let ran = self.settle(cover, narrow && !self.lab.runs_whole)?;
        if let Some(whole) =
            ran.as_ref().filter(|ran| !ran.was_narrowed && ran.outcomes.values().all(Outcome::is_green))
        {
            self.triage().whole_run = Some(whole.outcomes.clone());
        }
        Ok(ran)
    }

    fn settle(&self, cover: &[Span], mut narrow: bool) -> Result<Option<Ran>> {
        let (suites, mut suspect) = (self.project.suites(), TestSets::new());
        while !self.triage().change_broke_tests {
            let ran = self.run(&suites, cover, narrow)?;
            // A test that is red, or is missing, may only need the ones that were left out.
            if ran.was_narrowed
                && ran.outcomes.values().any(|outcome| outcome.end != End::Finished || !outcome.is_green())
            {
                narrow = false;
                continue;
            }
            ran.outcomes.iter().try_for_each(|(suite, outcome)| require_results(suite, outcome))?;
            if ran.outcomes.values().all(Outcome::is_green) {
                require_a_test(ran.outcomes.iter())?;
                if !suspect.is_empty() {
                    self.leave_out_flaky(&std::mem::take(&mut suspect));
                    continue;
                }
                return Ok(Some(ran));
            }
            let failed = |outcome: &Outcome| outcome.failed().map(|test| test.name.clone()).collect();
            let red = ran.outcomes.iter().filter(|(_, o)| !o.is_green()).map(|(suite, o)| (suite.clone(), failed(o)));
            // Red, green without probes, and red again: these tests mind the probes, and what they ran still counts.
            if red.collect::<TestSets>() == suspect {
                return Ok(Some(ran));
            }
            self.leave_out_flaky(&suspect);
            suspect = self.explain(&ran.outcomes)?;
            if cover.is_empty() {
                self.leave_out_flaky(&std::mem::take(&mut suspect));
            }
        }
        Ok(None)
    }
}

/// A suite that gave no results is unmeasured.
pub fn require_results(suite: &str, outcome: &Outcome) -> Result<()> {
    let (problem, output, remedy) = match &outcome.end {
        End::Finished | End::Silent => return Ok(()),
        End::Unbuildable(output) => ("do not build", output.as_str(), "Fix the build error."),
        End::Crashed(output) => ("fail outside any test", output.as_str(), "Fix the failure in their set-up."),
        End::Broken(output) => ("could not be run", output.as_str(), "Fix what the runner reports."),
        End::OwnFault(output) => {
            let problem = format!("Touchstone's own code failed inside the tests of {suite}\n{}", abridged(output));
            return Err(Error::unmeasured(problem, OWN_FAULT_REMEDY));
        }
        End::Exceeded(_) => ("do not end", "", "Fix the test that hangs, or raise `test_timeout_seconds`."),
    };
    Err(Error::unmeasured(format!("the tests of {suite} {problem}\n{}", abridged(output)), remedy))
}

/// Code without tests is a finding, but tests that exist and never start prove nothing either way.
pub fn require_a_test<'o>(outcomes: impl Iterator<Item = (&'o String, &'o Outcome)> + Clone) -> Result<()> {
    match outcomes.clone().find(|(_, outcome)| outcome.end == End::Silent) {
        Some((suite, _)) if outcomes.into_iter().all(|(_, outcome)| outcome.tests.is_empty()) => {
            Err(Error::unmeasured(
                format!("the tests of {suite} exit without running any test"),
                "Make their set-up run the tests, or give it the environment that it waits for.",
            ))
        }
        _ => Ok(()),
    }
}
