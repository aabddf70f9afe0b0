//! The ignored files that the tests do not get, because it is the commit that is measured.
//!
//! Tests may need what git ignores, such as `.env` or generated code. But if a change starts to import `lib/rules.py`,
//! and `.gitignore` swallows `lib/`, a fresh clone cannot run it. And an ignored `pytest.ini` must not leave tests out.

use std::collections::BTreeSet;
use std::fs;

use super::session::TestSession;
use crate::change::outline::{Detail, Outline};
use crate::host::copy::CopyRules;
use crate::host::copy::inputs::IgnoredFile;
use crate::host::tree::{Files, Tree};
use crate::language::text::{contains, mentions};
use crate::language::{FileClass, Language, Languages, Owner};
use crate::model::{Finding, FindingKind, Result, file_name_of, folder_of};

/// A folder with more ignored source than this was written by some tool.
const MOST_SOURCE_FILES: usize = 500;
const HEADER_BYTES: usize = 1024;

/// A note for each file.
#[derive(Default)]
pub(super) struct Withheld(pub Vec<Finding>);

/// What a copy for tests is given.
pub(super) struct TestCopyRules<'r> {
    pub languages: &'r Languages,
    pub withheld: &'r Withheld,
}

impl CopyRules for TestCopyRules<'_> {
    fn leaves_out(&self, path: &str) -> bool {
        self.languages.leaves_out(path) || self.withheld.0.iter().any(|note| note.path == path)
    }

    fn holds_packages(&self, folder: &str) -> bool {
        self.languages.holds_packages(folder)
    }

    fn outside_paths(&self, tree: &Tree) -> Result<BTreeSet<String>> {
        self.languages.outside_paths(tree)
    }
}

impl Withheld {
    pub(super) fn among(ignored: &[IgnoredFile], session: &TestSession<'_>) -> Result<Self> {
        let mut notes = Vec::new();
        let mut source_files = 0;
        for IgnoredFile { path, original } in ignored {
            let Some(Owner { language, class }) = session.change.languages.owner(path) else { continue };
            let content = || fs::read(original).unwrap_or_default();
            let note =
                |message: &str, next: &str| Finding::new(FindingKind::IgnoredFile, path, "", "").saying(message, next);
            if class == FileClass::Source && source_files < MOST_SOURCE_FILES {
                source_files += 1;
                if is_newly_needed(path, &content(), language, session)? {
                    let message = "the change uses this file, but git ignores it, so the tests ran without it";
                    notes.push(note(message, "Commit it, and correct .gitignore."));
                }
            } else if class == FileClass::Support && narrows_the_tests(path, &content(), language, session)? {
                let message = "git ignores this file, and it leaves tests out, so the tests ran without it";
                notes.push(note(message, "Take its exclusions out, or commit them."));
            }
        }
        Ok(Self(notes))
    }
}

fn is_newly_needed(path: &str, source: &[u8], language: &dyn Language, session: &TestSession<'_>) -> Result<bool> {
    let header = source[..source.len().min(HEADER_BYTES)].to_ascii_lowercase();
    if contains(&header, "generated") {
        return Ok(false);
    }
    let scope = session.change.scope;
    let module = IgnoredModule::new(path, source, language);
    let is_named_in = |tree: &Tree, mut paths: Vec<&str>| -> Result<bool> {
        paths.retain(|path| language.classify(path).is_some_and(FileClass::is_code));
        tree.preload(paths.iter().copied())?;
        Ok(paths.iter().any(|path| tree.source(path).is_ok_and(|source| module.is_named_by(path, &source))))
    };
    let has_a_base = scope.base_commit().is_some();
    Ok(has_a_base
        && is_named_in(&scope.tree, session.change.new_paths())?
        && !is_named_in(scope.base(), scope.base().paths())?)
}

/// The words by which other code would load an ignored file.
struct IgnoredModule<'p> {
    folder: &'p str,
    stem: &'p str,
    declared: Vec<String>,
}

impl<'p> IgnoredModule<'p> {
    fn new(path: &'p str, source: &[u8], language: &dyn Language) -> Self {
        let parts = Outline::new(language, path, source.into(), Detail::Counts).parts;
        let declared = parts.into_iter().map(|part| part.symbol).filter(|symbol| !symbol.is_empty()).collect();
        let stem = file_name_of(path).split('.').next().unwrap_or_default();
        Self { folder: folder_of(path), stem, declared }
    }

    fn is_named_by(&self, path: &str, source: &[u8]) -> bool {
        let finds_the_folder =
            self.folder.is_empty() || folder_of(path) == self.folder || mentions(source, file_name_of(self.folder));
        finds_the_folder && (mentions(source, self.stem) || self.declared.iter().any(|name| mentions(source, name)))
    }
}

/// Whether these settings have an exclusion that the tracked ones beside them lack.
fn narrows_the_tests(path: &str, source: &[u8], language: &dyn Language, session: &TestSession<'_>) -> Result<bool> {
    let tree = &session.change.scope.tree;
    let mut tests = tree.paths();
    tests.retain(|path| language.classify(path) == Some(FileClass::Test));
    for syntax in session.frameworks.syntaxes(language) {
        let mut exclusions = syntax.exclusions(path, source, &tests).unwrap_or_default();
        let is_settings_beside =
            |other: &&str| folder_of(other) == folder_of(path) && language.classify(other) == Some(FileClass::Support);
        for other in tree.paths().into_iter().filter(is_settings_beside) {
            exclusions = &exclusions - &syntax.exclusions(other, &tree.source(other)?, &tests).unwrap_or_default();
        }
        if !exclusions.is_empty() {
            return Ok(true);
        }
    }
    Ok(false)
}
