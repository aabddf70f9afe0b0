//! Joins a result of the base's tests to the source that it came from, and to what the branch has made of that.

use std::collections::BTreeSet;

use crate::change::scope::Scope;
use crate::gates::tamper::weakenings::weakenings;
use crate::language::FileClass;
use crate::model::{FindingKind, file_name_of, joined};
use crate::testing::language_tests::LanguageTests;
use crate::testing::source::Unit;
use crate::testing::source::changed::ChangedTests;
use crate::testing::source::pairing::TestPairing;
use crate::testing::{Suite, TestFunction, TestId};

pub(super) enum Fate<'l> {
    /// Its text is gone from a changed file. `tamper` says whether that is honest.
    Removed,
    /// It is written in a changed file, and has become this test.
    Became(&'l Unit),
    /// No changed file has its text. It may be inherited or generated.
    Untouched,
}

pub(super) struct Lineage<'l> {
    pub source: &'l ChangedTests,
    pairing: TestPairing<'l>,
    /// The changed files that serve tests and hold none: helpers, data, snapshots and golden files.
    pub changed_helpers: BTreeSet<&'l str>,
    scope: &'l Scope,
    /// The test files of the base.
    test_files: Vec<&'l str>,
    /// The tests whose text shows that they demand less: the kind of each finding, its path and its symbol.
    weakened: Vec<(FindingKind, String, String)>,
}

impl<'l> Lineage<'l> {
    pub(super) fn new<'a: 'l>(tests: &LanguageTests<'_, 'a>, source: &'l ChangedTests) -> Self {
        let change = tests.session.change;
        let pairing = TestPairing::new(&source.old, &source.new);
        let paths = change.scope.base().files.keys().map(|path| path.as_str());
        let test_files = paths.filter(|path| tests.part.language.classify(path) == Some(FileClass::Test)).collect();
        let found = weakenings(&pairing).into_iter().map(|weakening| weakening.finding);
        let weakened = found.map(|finding| (finding.kind, finding.path, finding.symbol)).collect();
        let units = || source.old.iter().chain(&source.new);
        let holds_a_test = |path: &&str| units().any(|unit| unit.is_test && unit.path == *path);
        let changed_helpers = change.test_paths().into_iter().filter(|path| !holds_a_test(path)).collect();
        Self { source, pairing, changed_helpers, scope: change.scope, test_files, weakened }
    }

    pub(super) fn fate(&self, suite: &Suite, id: &TestId) -> Fate<'l> {
        let mut old = self.source.old.iter();
        let Some(index) = old.position(|unit| unit.is_run_as(suite, id) && is_in_its_own_class(unit, id)) else {
            return Fate::Untouched;
        };
        match self.pairing.pairs[index] {
            Some(successor) => Fate::Became(&self.source.new[successor]),
            None => Fate::Removed,
        }
    }

    /// Each old unit whose words have changed, with what it has become.
    pub(super) fn edited(&self) -> impl Iterator<Item = (&'l Unit, &'l Unit)> {
        let pairs = self.source.old.iter().zip(&self.pairing.pairs);
        let paired = pairs.filter_map(|(old, successor)| Some((old, &self.source.new[(*successor)?])));
        paired.filter(|(old, new)| old.words != new.words)
    }

    /// What an edited unit was.
    pub(super) fn before_its_edit(&self, unit: &Unit) -> Option<&'l Unit> {
        self.edited().find(|(_, new)| std::ptr::eq(*new, unit)).map(|(old, _)| old)
    }

    /// The kinds of finding that `tamper` makes of this new test's text.
    pub(super) fn weakenings_of(&self, test: &Unit) -> impl Iterator<Item = FindingKind> {
        let own = self.weakened.iter().filter(|(_, path, symbol)| test.path == path.as_str() && test.symbol == *symbol);
        own.map(|(kind, ..)| *kind)
    }

    /// Whether a class in a changed file defined a test of this name, which others may inherit, and none does now.
    pub(super) fn is_undefined_now(&self, name: &str) -> bool {
        let defines_it = |units: &[Unit]| units.iter().any(|unit| unit.name == name && !unit.containers.is_empty());
        defines_it(&self.source.old) && !defines_it(&self.source.new)
    }

    /// The file of the base that holds a test. Where the runner tells none, that is the one named after its class.
    pub(super) fn file_of(&self, suite: &Suite, test: &TestFunction) -> Option<&'l str> {
        let mut in_the_suite = self.test_files.iter().copied().filter(|path| suite.holds(path));
        match (&test.file, test.containers.last()) {
            (Some(file), _) => match self.scope.base().files.get_key_value(&*joined(suite.folder(), file)) {
                Some((path, _)) => Some(path.as_str()),
                None => in_the_suite.find(|path| format!("/{path}").ends_with(&format!("/{file}"))),
            },
            (None, Some(class)) => in_the_suite.find(|path| file_name_of(path).split('.').next() == Some(class)),
            (None, None) => None,
        }
    }

    pub(super) fn is_changed(&self, path: &str) -> bool {
        self.scope.base().files.get(path) != self.scope.tree.files.get(path)
    }
}

/// A class that inherits a test reports it as its own.
fn is_in_its_own_class(unit: &Unit, id: &TestId) -> bool {
    unit.containers.last() == id.function().containers.last()
}
