//! Runs the branch's tests on the base's code.

use std::collections::BTreeSet;

use super::Outcomes;
use super::language_tests::LanguageTests;
use super::mixed::{Excerpt, MixedOutcomes, MixedRuns};
use super::source::Unit;
use super::verdicts::TestVerdict;
use crate::host::snapshot::overlaid;
use crate::language::FileClass;
use crate::model::{Error, Result};

/// One file that does not build can stop a whole suite, so this many are then tried one by one.
const MOST_FILES_APART: usize = 8;

impl LanguageTests<'_, '_> {
    /// One for each test.
    pub(crate) fn verdicts_on_base(&self, tests: &[&Unit]) -> Result<Vec<TestVerdict>> {
        let test_paths = self.session.change.test_paths();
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
        let whole_run = self.whole_run()?.unwrap_or_default();
        let excerpt = Excerpt::around(&whole_run, |suite, id| tests.iter().any(|test| test.is_run_as(suite, id)), &[]);
        let MixedOutcomes { outcomes, on_branch } = MixedRuns::new(self, excerpt)?.run_tree(&tree)?;
        if let Some(on_branch) = on_branch {
            self.require_unhindered(tests, &outcomes, &on_branch)?;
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
