//! Reads the test files of one language, each with the syntax of its project's framework.

use rayon::prelude::*;

use super::{Unit, function_in_plan, reader};
use crate::change::change_set::unparsed;
use crate::host::tree::Tree;
use crate::language::parsing::FILES_PER_TASK;
use crate::language::text::contains;
use crate::language::{Broken, FileClass, Language, Syntax};
use crate::model::{Finding, Result, SkipReason, folder_of};
use crate::testing::choice::Choice;
use crate::testing::session::TestSession;

/// The units of the changed test files, before and after.
#[derive(Default)]
pub(crate) struct ChangedTests {
    pub old: Vec<Unit>,
    pub new: Vec<Unit>,
    /// The changed tests that do not parse.
    pub unparsed: Vec<Finding>,
}

#[derive(Default)]
pub(crate) struct TestFiles {
    files: Vec<Syntax>,
    pub units: Vec<Unit>,
}

impl TestFiles {
    /// Passes over generated files, and over those whose framework has no syntax.
    pub(crate) fn read(language: &dyn Language, choice: &Choice<'_>, tree: &Tree, paths: &[&str]) -> Result<Self> {
        let framework_of = |path: &str| choice.for_folder(folder_of(path));
        tree.preload(paths.iter().copied())?;
        let parsed =
            paths.par_iter().with_max_len(FILES_PER_TASK).map(|path| Ok(language.parse(path, tree.source(path)?)));
        let mut waiting = parsed.collect::<Result<Vec<Syntax>>>()?;
        waiting.retain(|file| language.skip_reason(&file.source) != Some(SkipReason::Generated));

        let mut read = Self::default();
        while let Some(first) = waiting.first() {
            let framework = framework_of(&first.path);
            let own: Vec<Syntax> =
                waiting.extract_if(.., |file| framework_of(&file.path).name() == framework.name()).collect();
            if let Some(syntax) = framework.syntax() {
                read.units.extend(reader::units(syntax, &own));
                read.files.extend(own);
            }
        }
        Ok(read)
    }

    /// Whether this tree has the same piece that does not parse.
    fn has_too(&self, file: &Syntax, broken: &Broken) -> bool {
        let text = file.source[broken.range.clone()].trim_ascii();
        self.files.iter().any(|own| own.path == file.path && memchr::memmem::find(&own.source, text).is_some())
    }
}

impl TestSession<'_> {
    /// `None` where no framework of the language can read its tests.
    pub(crate) fn changed_tests(&self, language: &dyn Language) -> Result<Option<ChangedTests>> {
        if self.frameworks.syntaxes(language).is_empty() {
            return Ok(None);
        }
        let change = self.change;
        let read = |tree: &Tree, mut paths: Vec<&str>| {
            paths.retain(|path| language.classify(path) == Some(FileClass::Test));
            TestFiles::read(language, &self.choose(language, tree)?, tree, &paths)
        };
        let (old, new) = rayon::join(
            || read(change.scope.base(), change.old_paths()),
            || read(&change.scope.tree, change.new_paths()),
        );
        let old = old?;
        let new = new?;
        let mut findings = Vec::new();
        for file in &new.files {
            let newly_broken = file.broken.iter().filter(|broken| !old.has_too(file, broken));
            findings.extend(newly_broken.map(|broken| unparsed(&file.path, broken.line, &file.source)));
        }
        Ok(Some(ChangedTests { old: old.units, new: new.units, unparsed: findings }))
    }

    /// The units of the unchanged test files that mention one of these tests, which are named as in a plan.
    pub(crate) fn unchanged_tests(&self, language: &dyn Language, names: &[&str]) -> Result<Vec<Unit>> {
        if names.is_empty() {
            return Ok(Vec::new());
        }
        let scope = self.change.scope;
        let tree = &scope.tree;
        let mut paths = Vec::new();
        for (path, blob) in &tree.files {
            if scope.base().files.get(path) == Some(blob) && language.classify(path) == Some(FileClass::Test) {
                paths.push(path.as_str());
            }
        }
        tree.preload(paths.iter().copied())?;
        let mentions_one = |source: &[u8]| names.iter().any(|name| contains(source, function_in_plan(name)));
        paths.retain(|path| tree.source(path).is_ok_and(|source| mentions_one(&source)));
        Ok(TestFiles::read(language, &self.choose(language, tree)?, tree, &paths)?.units)
    }
}
