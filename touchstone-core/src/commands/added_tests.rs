//! Reads and runs the tests that a working tree adds, for a caller that wants a defect shown before it is fixed.

use std::sync::Arc;

use super::Touchstone;
use crate::change::purpose::Purpose;
use crate::change::scope::{Scope, ScopeKind};
use crate::gates::tamper::weakenings::weakenings;
use crate::host::git::Git;
use crate::host::tree::Tree;
use crate::model::{CommitId, Error, Finding, Result};
use crate::testing::session::{Extent, TestSession};
use crate::testing::source::Unit;
use crate::testing::source::changed::{ChangedTests, TestFiles};
use crate::testing::source::pairing::TestPairing;
use crate::testing::verdicts::TestAttempt;

pub struct AddedTests<'a>(TestSession<'a>);

#[derive(Default)]
pub struct TestComparison {
    pub added: Vec<Unit>,
    /// The changed tests that do not parse, and the old ones that are weakened.
    pub problems: Vec<Finding>,
}

impl Touchstone {
    /// Lends `work` the working tree, compared with `base`.
    pub fn with_added_tests<T>(
        &self,
        git: &Git,
        base: CommitId,
        work: impl FnOnce(&AddedTests<'_>) -> Result<T>,
    ) -> Result<T> {
        let gated = self.gated(Scope::new(git, ScopeKind::WorkingTree, &git.snapshot(&["."])?, &[base])?)?;
        let mut change = self.whole_change(&gated)?;
        change.add_test_inputs()?;
        let processes = self.processes()?;
        work(&AddedTests(self.test_session(&gated, &change, &processes, Extent::Likely)))
    }

    /// The units of one test file. There are none where no framework can read it.
    pub fn tests_in_file(&self, git: &Git, tree: &Tree, path: &str) -> Result<Vec<Unit>> {
        let Some(language) = self.languages.language_of_code(path) else { return Ok(Vec::new()) };
        let policy = self.working_policy(git)?;
        let choice = self.frameworks.choose(language, tree, &policy.config.languages[language.name()])?;
        Ok(TestFiles::read(language, &choice, tree, &[path])?.units)
    }
}

impl AddedTests<'_> {
    /// The first changed file that is neither a test nor a test's data.
    pub fn other_change(&self) -> Result<Option<&str>> {
        let change = self.0.change;
        Ok(change.diff()?.iter().map(|file| file.path.as_str()).find(|path| change.purpose(path) != Purpose::Test))
    }

    pub fn compare(&self) -> Result<TestComparison> {
        let mut comparison = TestComparison::default();
        for part in &self.0.change.by_language {
            let Some(ChangedTests { old, new, unparsed }) = self.0.changed_tests(part.language)? else { continue };
            let pairing = TestPairing::new(&old, &new);
            comparison.problems.extend(unparsed);
            comparison.problems.extend(weakenings(&pairing).into_iter().map(|weakening| weakening.finding));
            comparison.added.extend(pairing.added_tests().into_iter().map(|index| new[index].clone()));
        }
        Ok(comparison)
    }

    /// The text of the file that holds a test.
    pub fn source_of(&self, test: &Unit) -> Result<Arc<[u8]>> {
        self.0.change.scope.tree.source(&test.path)
    }

    /// Runs a test in a private copy, in which its file has this text.
    pub fn run(&self, test: &Unit, source: &[u8]) -> Result<TestAttempt> {
        let change = self.0.change;
        let part = change.languages.language_of_code(&test.path).and_then(|language| change.part_in(language));
        let unchanged =
            || Error::unmeasured(format!("{} is not among the changed tests", test.path), "Name an added test.");
        self.0.tests_of(part.ok_or_else(unchanged)?)?.try_test(test, source)
    }
}
