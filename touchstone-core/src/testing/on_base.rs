//! Runs the branch's tests on the base's code.
//!
//! The user has never run that combination. If a branch teaches `reset()` to honour a variable, and its test points the
//! variable at a temporary folder, the old `reset()` deletes the real one. So the old code is confined like a mutant.

use std::collections::BTreeSet;
use std::time::Duration;

use super::language_tests::{LanguageTests, OtherTreeRun};
use super::source::Unit;
use super::verdicts::TestVerdict;
use super::{Outcomes, RunEnd, Suite, TestSets, Worker};
use crate::change::purpose::Purpose;
use crate::host::confinement::{Cell, Confinement, RunKind};
use crate::host::snapshot::overlaid;
use crate::host::tree::Tree;
use crate::language::FileClass;
use crate::model::{Error, Result};

/// One file that does not build can stop a whole suite, so this many are then tried one by one.
const MOST_FILES_APART: usize = 8;
/// Each round opens one more place, and there are few to open.
const MOST_WIDENINGS: usize = 8;

/// The part of the suites that holds some tests.
struct Excerpt {
    suites: Vec<Suite>,
    skip: TestSets,
    time_limit: Duration,
}

impl Excerpt {
    /// A test may need the ones before it in its file or class, but hardly any others.
    fn around(tests: &[&Unit], whole_run: Outcomes) -> Self {
        let mut excerpt = Self { suites: Vec::new(), skip: TestSets::new(), time_limit: Duration::ZERO };
        for (suite, outcome) in whole_run {
            let ids = || outcome.tests.iter().map(|result| &result.id);
            let wanted = ids().filter(|id| tests.iter().any(|test| test.is_run_as(&suite, id)));
            let groups: BTreeSet<_> = wanted.map(|id| id.function().group()).collect();
            if groups.is_empty() {
                continue;
            }
            let others = ids().filter(|id| !groups.contains(&id.function().group())).cloned().collect();
            excerpt.skip.insert(suite.clone(), others);
            excerpt.suites.push(suite);
            // The test of a fix for a hang hangs on the base.
            excerpt.time_limit = excerpt.time_limit.max(Duration::from_secs(10) + 10 * outcome.elapsed);
        }
        excerpt
    }
}

impl LanguageTests<'_, '_> {
    /// One for each test.
    pub(crate) fn verdicts_on_base(&self, tests: &[&Unit]) -> Result<Vec<TestVerdict>> {
        let change = self.session.change;
        let mut test_paths = change.changed_paths();
        test_paths.retain(|path| change.purpose(path) == Purpose::Test);
        let mut verdicts = self.verdicts_with(tests, &test_paths)?;

        let files: BTreeSet<&str> = tests.iter().map(|test| test.path.as_str()).collect();
        let unbuilt = verdicts.iter().filter(|verdict| **verdict == TestVerdict::Unbuilt).count();
        if files.len() < 2 || unbuilt < 2 {
            return Ok(verdicts);
        }
        for file in files.iter().take(MOST_FILES_APART) {
            let is_another_files = |path: &&str| {
                path != file && files.contains(path) && self.part.language.classify(path) == Some(FileClass::Test)
            };
            let own_paths: Vec<&str> = test_paths.iter().copied().filter(|path| !is_another_files(path)).collect();
            for (index, verdict) in self.verdicts_with(tests, &own_paths)?.into_iter().enumerate() {
                if tests[index].path == *file {
                    verdicts[index] = verdict;
                }
            }
        }
        Ok(verdicts)
    }

    /// The verdicts on the base, with these paths as the branch has them.
    fn verdicts_with(&self, tests: &[&Unit], paths: &[&str]) -> Result<Vec<TestVerdict>> {
        let scope = self.session.change.scope;
        self.stage("running the new tests on the base");
        let tree = overlaid(&scope.git, scope.base(), &scope.tree, paths)?;
        let excerpt = Excerpt::around(tests, self.whole_run()?.unwrap_or_default());
        let confinement = self.confinement().map_err(|cause| Error::unmeasured(cause.to_string(), cause.remedy()))?;
        let worker = self.session.processes.confined_worker(0, &confinement)?;
        let runs = ConfinedRuns { tests: self, excerpt, confinement: &confinement, worker };

        let mut outcomes = runs.run(&tree, RunKind::Mutant)?;
        if runs.may_be_hindered(&outcomes) {
            let on_branch = runs.learn_from_the_branch()?;
            outcomes = runs.run_again(&tree)?;
            if runs.may_be_hindered(&outcomes) {
                self.require_unhindered(tests, &outcomes, &on_branch)?;
            }
        }
        // Nothing is said of a test if the base has no project there yet, or cannot load the test's file.
        Ok(tests.iter().map(|test| self.verdict(test, &outcomes).unwrap_or(TestVerdict::Unbuilt)).collect())
    }

    /// A test that is red on the base shows a difference only if the branch passes it in the same confinement.
    fn require_unhindered(&self, tests: &[&Unit], on_base: &Outcomes, on_branch: &Outcomes) -> Result<()> {
        let unconfined = self.whole_run()?.unwrap_or_default();
        let passes = |test: &Unit, outcomes: &Outcomes| self.verdict(test, outcomes) == Some(TestVerdict::Green);
        let is_hindered =
            |test: &&&Unit| passes(test, &unconfined) && !passes(test, on_branch) && !passes(test, on_base);
        let Some(test) = tests.iter().find(is_hindered) else { return Ok(()) };
        let why = match on_branch.values().find_map(|outcome| outcome.refused.first()) {
            Some(refusal) => format!("the tests {refusal}"),
            None => "it fails when it is confined".to_owned(),
        };
        Err(Error::unmeasured(
            format!("`{}` cannot be tried on the base's code, which runs confined: {why}", test.symbol),
            "Have the tests write to their temporary folder. Or a person can add the place to `writable` in \
             touchstone.toml, or pass --unconfined.",
        ))
    }
}

struct ConfinedRuns<'r, 's, 'a> {
    tests: &'r LanguageTests<'s, 'a>,
    excerpt: Excerpt,
    confinement: &'r Confinement,
    worker: Worker,
}

impl ConfinedRuns<'_, '_, '_> {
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
