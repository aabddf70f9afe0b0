//! Runs one tree's tests on another tree's code.
//!
//! The user has never run that combination. If a branch teaches `reset()` to honour a variable, and its test points the
//! variable at a temporary folder, the old `reset()` deletes the real one. So such a run is confined like a mutant.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use super::language_tests::{LanguageTests, OtherTreeRun};
use super::{Outcomes, RunEnd, Suite, TestId, TestSets, Worker};
use crate::host::confinement::{Cell, Confinement, RunKind};
use crate::host::tree::Tree;
use crate::model::{Error, Result};

/// Each round opens one more place, and there are few to open.
const MOST_WIDENINGS: usize = 8;

/// The part of the suites that holds some tests.
#[derive(Default)]
pub(crate) struct Excerpt {
    suites: Vec<Suite>,
    skip: TestSets,
    time_limit: Duration,
}

impl Excerpt {
    /// The wanted tests of a whole run with their neighbours, since a test may need the ones before it in its file or
    /// class. The suites in `also` are part of it even with no such test. Tests that the run lacks are never skipped.
    pub(crate) fn around(whole_run: &Outcomes, is_wanted: impl Fn(&Suite, &TestId) -> bool, also: &[Suite]) -> Self {
        let mut excerpt = Self::default();
        for (suite, outcome) in whole_run {
            let ids = || outcome.tests.iter().map(|result| &result.id);
            let groups: BTreeSet<_> = ids().filter(|id| is_wanted(suite, id)).map(|id| id.function().group()).collect();
            if groups.is_empty() && !also.contains(suite) {
                continue;
            }
            let others = ids().filter(|id| !groups.contains(&id.function().group())).cloned().collect();
            excerpt.skip.insert(suite.clone(), others);
            excerpt.suites.push(suite.clone());
            // The test of a fix for a hang hangs on the base.
            excerpt.time_limit = excerpt.time_limit.max(Duration::from_secs(10) + 10 * outcome.elapsed);
        }
        excerpt
    }

    pub(crate) fn suites(&self) -> &[Suite] {
        &self.suites
    }
}

pub(crate) struct MixedOutcomes {
    pub outcomes: Outcomes,
    /// The branch's own outcomes in the same confinement, if that may have caused a failure.
    pub on_branch: Option<Outcomes>,
}

pub(crate) struct MixedRuns<'r, 's, 'a> {
    tests: &'r LanguageTests<'s, 'a>,
    pub excerpt: Excerpt,
    confinement: Arc<Confinement>,
    worker: Worker,
}

impl<'r, 's, 'a> MixedRuns<'r, 's, 'a> {
    pub(crate) fn new(tests: &'r LanguageTests<'s, 'a>, excerpt: Excerpt) -> Result<Self> {
        let confinement = tests.confinement().map_err(|cause| Error::unmeasured(cause.to_string(), cause.remedy()))?;
        let worker = tests.session.processes.confined_worker(0, &confinement)?;
        Ok(Self { tests, excerpt, confinement, worker })
    }

    /// If confinement seems to be in the way, this opens what the branch's own tests use, and runs the tree again.
    pub(crate) fn run_tree(&self, tree: &Tree) -> Result<MixedOutcomes> {
        let outcomes = self.run(tree, RunKind::Mutant)?;
        if !self.may_be_hindered(&outcomes) {
            return Ok(MixedOutcomes { outcomes, on_branch: None });
        }
        let on_branch = self.learn_from_the_branch()?;
        let outcomes = self.run_again(tree)?;
        let on_branch = if self.may_be_hindered(&outcomes) { Some(on_branch) } else { None };
        Ok(MixedOutcomes { outcomes, on_branch })
    }

    /// A tree whose tests cannot even be set up gives no outcomes.
    fn run(&self, tree: &Tree, kind: RunKind) -> Result<Outcomes> {
        let Excerpt { suites, skip, time_limit } = &self.excerpt;
        let run = OtherTreeRun { time_limit: *time_limit, ..OtherTreeRun::of_suites(tree, suites, skip) };
        if let Some(cell) = &self.worker.cell {
            cell.begin_run(&self.tests.copy.root, kind);
        }
        let mut outcomes = match self.tests.run_on_with(&run, &self.worker) {
            Err(Error::Unmeasured { .. } | Error::Setup { .. }) => Outcomes::new(),
            ran => ran?.outcomes,
        };
        if let Some(cell) = &self.worker.cell {
            let refused = cell.end_run(outcomes.values().flat_map(|outcome| outcome.failure_texts()));
            for outcome in outcomes.values_mut() {
                outcome.refused.clone_from(&refused);
            }
        }
        Ok(outcomes)
    }

    fn may_be_hindered(&self, outcomes: &Outcomes) -> bool {
        let mechanism = self.confinement.mechanism;
        let may_miss_refusals = mechanism.restricts() && !mechanism.observes();
        outcomes.values().any(|outcome| !outcome.is_green() && (may_miss_refusals || !outcome.refused.is_empty()))
    }

    /// Opens the servers and the spare places that the same tests use on the branch, and gives their outcomes there.
    fn learn_from_the_branch(&self) -> Result<Outcomes> {
        let branch = &self.tests.session.change.scope.tree;
        let mut outcomes = self.run(branch, RunKind::Unmutated)?;
        for _ in 0..MOST_WIDENINGS {
            let is_wider = self.confinement.widen_for(outcomes.values().flat_map(|outcome| &outcome.refused))
                || (self.may_be_hindered(&outcomes) && self.confinement.widen_by_guessing());
            if !is_wider {
                break;
            }
            outcomes = self.run(branch, RunKind::Unmutated)?;
        }
        Ok(outcomes)
    }

    fn run_again(&self, tree: &Tree) -> Result<Outcomes> {
        let can_pretend = self.worker.cell.as_ref().is_some_and(Cell::can_pretend);
        let outcomes = self.run(tree, if can_pretend { RunKind::Pretending } else { RunKind::Mutant })?;
        // The toolchain may have to download what only the base depends on. Then writing alone stays confined.
        if outcomes.values().any(|outcome| matches!(outcome.end, RunEnd::Broken(_))) {
            return self.run(tree, RunKind::Unmutated);
        }
        Ok(outcomes)
    }
}
