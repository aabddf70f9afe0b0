//! The change that one call measures, split by language. What is dear to work out is worked out on first use.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use super::code::CodeChange;
use super::generated;
use super::policy::files::is_policy_file;
use super::prose::only_for_people;
use super::purpose::{Purpose, purpose};
use super::scope::Scope;
use super::selection::{LanguageFiles, Selector, is_foreign_source};
use crate::host::contained::ContainedFolder;
use crate::host::copy::PrivateCopy;
use crate::host::diff::{self, FileDiff};
use crate::host::process::Processes;
use crate::host::progress::Progress;
use crate::host::tree::Tree;
use crate::language::parsing::{DEEPEST, LARGEST_MEGABYTES};
use crate::language::text::has_generated_header;
use crate::language::{FileClass, Language, LanguageSettings, Languages, Site};
use crate::model::RepoPath;
use crate::model::{Finding, FindingKind, NotMeasured, Result, SkipReason, WAIVERS_FILE};

/// The settings that all gates share.
#[derive(Clone, Copy)]
pub(crate) struct SharedSettings<'a> {
    /// Has an entry for every language.
    pub languages: &'a BTreeMap<String, LanguageSettings>,
    /// The ignored paths that a private copy links to.
    pub linked: &'a [String],
}

pub(crate) struct ChangeSet<'a> {
    pub scope: &'a Scope,
    pub languages: &'a Languages,
    pub selector: Selector<'a>,
    pub progress: &'a dyn Progress,
    /// Only the languages in which something changed.
    pub by_language: Vec<LanguageChange<'a>>,
    pub not_measured: Vec<NotMeasured>,
    settings: SharedSettings<'a>,
    diff: OnceLock<Result<Vec<FileDiff>>>,
}

/// One language's part of the change.
pub(crate) struct LanguageChange<'a> {
    pub language: &'a dyn Language,
    pub settings: &'a LanguageSettings,
    /// Everything added, changed or removed that the language's tests might notice.
    pub touched: Vec<RepoPath>,
    scope: &'a Scope,
    /// One for each base.
    files: Vec<LanguageFiles>,
    code: OnceLock<Result<Vec<CodeChange>>>,
}

impl<'a> ChangeSet<'a> {
    pub(crate) fn new(
        scope: &'a Scope,
        selector: Selector<'a>,
        settings: SharedSettings<'a>,
        progress: &'a dyn Progress,
    ) -> Result<Self> {
        let selections = scope.bases.iter().map(|base| selector.select(&scope.tree, base));
        let mut selections = selections.collect::<Result<Vec<_>>>()?;
        let mut change = Self {
            scope,
            languages: selector.languages,
            selector,
            progress,
            by_language: Vec::new(),
            not_measured: in_all(selections.iter().map(|selection| &selection.not_measured)),
            settings,
            diff: OnceLock::new(),
        };
        for language in change.languages.iter() {
            let files: Vec<_> = selections.iter_mut().map(|selection| selection.take(language)).collect();
            // In a merge, a file that equals one parent's is not the work of this commit.
            let touched = in_all(files.iter().map(|files| &files.touched));
            if !touched.is_empty() {
                change.add_language(language, touched, files);
            }
        }
        Ok(change)
    }

    fn add_language(&mut self, language: &'a dyn Language, touched: Vec<RepoPath>, files: Vec<LanguageFiles>) {
        let settings = self.settings_of(language);
        let part = LanguageChange { language, settings, touched, scope: self.scope, files, code: OnceLock::new() };
        self.by_language.push(part);
    }

    pub(crate) fn settings_of(&self, language: &dyn Language) -> &'a LanguageSettings {
        &self.settings.languages[language.name()]
    }

    /// Adds what tests may notice although no gate measures it: exempt code, data, modes, links and submodules.
    pub(crate) fn add_test_inputs(&mut self) -> Result<()> {
        let changed = self.test_inputs();
        let prose = only_for_people(&changed, &self.scope.tree, self.languages)?;
        let languages = self.languages;
        for language in languages.iter() {
            let is_noticed = |path: &&str| match languages.owner(path) {
                Some(owner) => owner.is(language) && owner.class != FileClass::Residue,
                None => !prose.contains(path),
            };
            let touched: BTreeSet<&str> = changed.iter().copied().filter(is_noticed).collect();
            let touched: Vec<RepoPath> = touched.into_iter().map(RepoPath::from).collect();
            if let Some(part) = self.by_language.iter_mut().find(|part| part.language.name() == language.name()) {
                part.touched = touched;
            } else if !touched.is_empty() && self.has_tests(language, &touched) {
                let no_files = self.scope.bases.iter().map(|_| LanguageFiles::default()).collect();
                self.add_language(language, touched, no_files);
            }
        }
        Ok(())
    }

    /// A test that is exempt counts only if the change touches it.
    fn has_tests(&self, language: &dyn Language, touched: &[RepoPath]) -> bool {
        let is_test = |path: &RepoPath| language.classify(path) == Some(FileClass::Test);
        touched.iter().any(is_test)
            || self.scope.tree.files.keys().any(|path| is_test(path) && !self.selector.exempt.cover(path))
    }

    /// `None` where nothing changed in this language.
    pub(crate) fn part_in(&self, language: &dyn Language) -> Option<&LanguageChange<'a>> {
        self.by_language.iter().find(|part| part.language.name() == language.name())
    }

    /// The paths that are added or changed, exempt or not.
    pub(crate) fn new_paths(&self) -> Vec<&'a str> {
        self.asked_among(self.scope.tree.differing_from(self.scope.base()))
    }

    /// The paths of the base that are changed or removed, exempt or not.
    pub(crate) fn old_paths(&self) -> Vec<&'a str> {
        self.asked_among(self.scope.base().differing_from(&self.scope.tree))
    }

    /// Both of those. A changed file is listed twice.
    pub(crate) fn changed_paths(&self) -> Vec<&'a str> {
        [self.new_paths(), self.old_paths()].concat()
    }

    /// Those of them that are tests, or serve tests.
    pub(crate) fn test_paths(&self) -> Vec<&'a str> {
        let mut paths = self.changed_paths();
        paths.retain(|path| self.purpose(path) == Purpose::Test);
        paths
    }

    /// Every path that differs in any way, but for Touchstone's own files.
    pub(crate) fn test_inputs(&self) -> Vec<&'a str> {
        let Scope { tree, bases, .. } = self.scope;
        let mut paths = self.changed_paths();
        paths.extend(self.asked_among(tree.differing_in_kind_from(&bases[0])));
        paths.extend(self.asked_among(bases[0].differing_in_kind_from(tree)));
        paths.retain(|path| !is_policy_file(path));
        paths
    }

    fn asked_among(&self, mut paths: Vec<&'a str>) -> Vec<&'a str> {
        paths.retain(|path| self.selector.is_asked(path));
        paths
    }

    pub(crate) fn purpose(&self, path: &str) -> Purpose {
        purpose(path, self.languages)
    }

    /// Git's own account of every file that differs from the first base, exempt or not.
    pub(crate) fn diff(&self) -> Result<&[FileDiff]> {
        let read = || {
            let mut files = diff::files(&self.scope.git, self.scope.base(), &self.scope.tree)?;
            files.retain(|file| self.selector.is_asked(&file.path));
            Ok(files)
        };
        self.diff.get_or_init(read).as_deref().map_err(Clone::clone)
    }

    /// The number and the text of each line that the change adds to a file.
    pub(crate) fn added_lines(&self, file: &FileDiff) -> Result<Vec<(u32, String)>> {
        let old = self.scope.base().source(file.old_path.as_deref().unwrap_or(&file.path))?;
        Ok(diff::added_lines(&old, &self.scope.tree.source(&file.path)?))
    }

    pub(crate) fn is_added(&self, path: &str, line: u32) -> Result<bool> {
        let Some(file) = self.diff()?.iter().find(|file| file.path == path) else { return Ok(false) };
        Ok(self.added_lines(file)?.iter().any(|(added, _)| *added == line))
    }

    /// The changed files that a reviewer has to read closely: the product's own, unless they are generated.
    pub(crate) fn reviewed_files(&self) -> Result<Vec<&FileDiff>> {
        let is_product = |file: &&FileDiff| self.purpose(&file.path) == Purpose::Product && file.path != WAIVERS_FILE;
        let files: Vec<&FileDiff> = self.diff()?.iter().filter(is_product).collect();
        self.scope.tree.preload(files.iter().map(|file| file.path.as_str()))?;
        self.scope.base().preload(files.iter().filter_map(|file| file.old_path.as_deref()))?;
        let mut reviewed = Vec::new();
        for file in files {
            if !self.is_generated(file)? {
                reviewed.push(file);
            }
        }
        Ok(reviewed)
    }

    /// The earliest version decides, so that adding a header to a file does not hide it.
    fn is_generated(&self, file: &FileDiff) -> Result<bool> {
        let earliest = match &file.old_path {
            Some(path) => self.scope.base().source(path)?,
            None => self.scope.tree.source(&file.path)?,
        };
        Ok(match self.languages.owner(&file.path) {
            Some(owner) => owner.language.skip_reason(&earliest) == Some(SkipReason::Generated),
            None if is_foreign_source(&file.path) => generated::says_so(&file.path, &earliest),
            // Data may have no comments to say it in.
            None => has_generated_header(&earliest),
        })
    }

    /// A private copy that no other run is using. Each `job` has copies of its own.
    pub(crate) fn lease_copy(&self, job: &str) -> Result<PrivateCopy> {
        PrivateCopy::lease(&self.scope.git, job, self.settings.linked)
    }

    /// Where one language's commands run on `files`, which the copy holds.
    pub(crate) fn site<'s>(
        &'s self,
        language: &dyn Language,
        files: &'s Tree,
        copy: &ContainedFolder,
        processes: &'s Processes,
    ) -> Site<'s> {
        Site { root: copy.to_path_buf(), ..self.checkout_site(language, files, processes) }
    }

    /// The user's own checkout, only for asking which tools there are. No test or checker may run there.
    pub(crate) fn checkout_site<'s>(
        &'s self,
        language: &dyn Language,
        files: &'s Tree,
        processes: &'s Processes,
    ) -> Site<'s> {
        let git = &self.scope.git;
        Site {
            root: git.root.clone(),
            checkouts: git.checkouts().into_iter().map(|checkout| checkout.root).collect(),
            files,
            settings: self.settings_of(language),
            processes,
            git,
        }
    }
}

/// The items that every set has.
fn in_all<'s, T: Ord + Clone + 's>(sets: impl Iterator<Item = &'s BTreeSet<T>>) -> Vec<T> {
    sets.cloned().reduce(|all, set| &all & &set).unwrap_or_default().into_iter().collect()
}

impl LanguageChange<'_> {
    /// The files that differ from the first base.
    pub(crate) fn files(&self) -> &LanguageFiles {
        &self.files[0]
    }

    /// False where only exempt code or data changed.
    pub(crate) fn is_measured(&self) -> bool {
        !self.files().touched.is_empty()
    }

    pub(crate) fn changes_source(&self) -> bool {
        !self.files().new.is_empty() || !self.files().old.is_empty()
    }

    /// The changed declarations. In a merge, only those that differ from every parent.
    pub(crate) fn code(&self) -> Result<&CodeChange> {
        Ok(&self.code_against_each_base()?[0])
    }

    /// Never ask from one of rayon's threads: it might wait for work that needs that thread.
    pub(crate) fn code_against_each_base(&self) -> Result<&[CodeChange]> {
        self.code.get_or_init(|| self.compare()).as_deref().map_err(Clone::clone)
    }

    fn compare(&self) -> Result<Vec<CodeChange>> {
        let mut changes = Vec::new();
        for (files, base) in self.files.iter().zip(&self.scope.bases) {
            changes.push(CodeChange::new(self.language, files, &self.scope.tree, base)?);
        }
        if let Some((first, others)) = changes.split_first_mut() {
            for other in others {
                first.keep_shared_with(other);
            }
        }
        Ok(changes)
    }

    /// A finding for each piece of changed code that does not parse.
    pub(crate) fn unparsed(&self) -> Result<Vec<Finding>> {
        Ok(self.code()?.broken().map(|(file, part)| unparsed(&file.path, part.line, &file.source)).collect())
    }
}

/// The reason of a gate that stops at such findings.
pub(crate) const DOES_NOT_PARSE: &str = "changed code does not parse";

pub(crate) fn unparsed(path: &str, line: u32, source: &[u8]) -> Finding {
    // A file that is too large or too deep to parse is reported at its first line.
    let next = if line == 1 {
        format!(
            "Fix the syntax error, or split the file if it is over {LARGEST_MEGABYTES} MB or nests over {DEEPEST} deep."
        )
    } else {
        "Fix the syntax error.".to_owned()
    };
    let finding = Finding::new(FindingKind::Unmeasured, path, "", "syntax").at(line, source);
    finding.saying("this changed code does not parse", next)
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_a_file_that_fails_at_its_start_may_be_too_large() {
        assert!(super::unparsed("a", 1, b"").next.contains("8 MB"));
        assert_eq!(super::unparsed("a", 2, b"").next, "Fix the syntax error.");
    }
}
