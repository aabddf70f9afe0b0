//! The change that one call measures, split by language. What is dear to work out is worked out on first use.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use super::scope::{Kind, Scope};
use crate::analysis::change::Change;
use crate::analysis::paths::is_for_hosts;
use crate::analysis::prose::only_for_people;
use crate::analysis::selection::{LanguageFiles, Selector, differing, exempting_pattern};
use crate::host::diff::{self, FileDiff};
use crate::language::{FileClass, Language, LanguageSettings};
use crate::policy::marker::CRAP_MARKER;
use crate::{Error, Finding, NotMeasured, Progress, Result, SkipReason, gates};

pub struct Subject<'a> {
    pub scope: &'a Scope,
    pub selector: Selector<'a>,
    pub progress: &'a dyn Progress,
    /// Only the languages in which something changed.
    pub shares: Vec<Share<'a>>,
    pub not_measured: Vec<NotMeasured>,
    diff: OnceLock<Result<Vec<FileDiff>>>,
}

/// One language's share of the change.
pub struct Share<'a> {
    pub language: &'a dyn Language,
    pub settings: &'a LanguageSettings,
    pub touched: Vec<String>,
    scope: &'a Scope,
    /// Against each base.
    pub files: Vec<LanguageFiles>,
    changes: OnceLock<Result<Vec<Change>>>,
}

impl<'a> Subject<'a> {
    pub fn new(
        scope: &'a Scope,
        languages: &'a [Box<dyn Language>],
        paths: &'a [String],
        progress: &'a dyn Progress,
    ) -> Result<Self> {
        let selector = Selector { languages, exempt: scope.policy.exemptions(), paths };
        let selections = scope.bases.iter().map(|base| selector.select(&scope.tree, base));
        let mut selections = selections.collect::<Result<Vec<_>>>()?;
        let not_measured = common(selections.iter().map(|selection| &selection.not_measured));
        let mut shares = Vec::new();
        for (index, language) in languages.iter().enumerate() {
            let files: Vec<_> = selections.iter_mut().map(|s| std::mem::take(&mut s.by_language[index])).collect();
            let touched = common(files.iter().map(|files| &files.touched));
            if !touched.is_empty() {
                let (language, settings) = (language.as_ref(), scope.policy.settings(language.name()));
                shares.push(Share { language, settings, touched, scope, files, changes: OnceLock::new() });
            }
        }
        Ok(Self { scope, selector, progress, shares, not_measured, diff: OnceLock::new() })
    }

    /// Adds what tests may notice although no gate measures it: exempt code, and data.
    pub fn widen(&mut self) -> Result<()> {
        let (scope, languages) = (self.scope, self.selector.languages);
        let mut changed = [differing(&scope.tree, &scope.bases[0]), differing(&scope.bases[0], &scope.tree)].concat();
        changed.retain(|path| self.selector.is_asked(path));
        let prose = only_for_people(&changed, &scope.tree, languages)?;
        for (index, language) in languages.iter().enumerate() {
            let is_noticed = |path: &&&str| match self.selector.classify(path) {
                Some((owner, class)) => owner == index && class != FileClass::Residue,
                None => !is_for_hosts(path) && !prose.contains(path),
            };
            let touched: BTreeSet<String> = changed.iter().filter(is_noticed).map(|path| (*path).to_owned()).collect();
            let has_tests =
                || {
                    scope.tree.files.keys().any(|path| {
                        language.classify(path) == Some(FileClass::Test) && !self.selector.exempt.cover(path)
                    }) || touched.iter().any(|path| language.classify(path) == Some(FileClass::Test))
                };
            match self.shares.iter_mut().find(|share| share.language.name() == language.name()) {
                Some(share) => share.touched = touched.into_iter().collect(),
                None if !touched.is_empty() && has_tests() => {
                    let (language, files) =
                        (language.as_ref(), scope.bases.iter().map(|_| LanguageFiles::default()).collect());
                    let (settings, touched) = (scope.policy.settings(language.name()), touched.into_iter().collect());
                    self.shares.push(Share { language, settings, touched, scope, files, changes: OnceLock::new() });
                }
                None => {}
            }
        }
        Ok(())
    }

    /// Every file that differs from the first base, exempt or not.
    pub fn diff(&self) -> Result<&[FileDiff]> {
        let read = || {
            Ok(diff::files(&self.scope.git, &self.scope.bases[0], &self.scope.tree)?
                .into_iter()
                .filter(|file| self.selector.is_asked(&file.path))
                .collect())
        };
        self.diff.get_or_init(read).as_deref().map_err(Clone::clone)
    }

    pub fn added_lines(&self, file: &FileDiff) -> Result<Vec<(u32, String)>> {
        let old = self.scope.bases[0].source(file.old_path.as_deref().unwrap_or(&file.path))?;
        Ok(diff::added_lines(&old, &self.scope.tree.source(&file.path)?))
    }

    pub fn is_added(&self, path: &str, line: u32) -> Result<bool> {
        let Some(file) = self.diff()?.iter().find(|file| file.path == path) else { return Ok(false) };
        Ok(self.added_lines(file)?.iter().any(|(added, _)| *added == line))
    }

    /// An opted-in repository must not look gated while its source changes unmeasured.
    pub fn refuse_unsupported(&self) -> Result<()> {
        let unsupported = self.not_measured.iter().filter(|file| file.reason == SkipReason::UnsupportedLanguage);
        let paths: Vec<&str> = unsupported.map(|file| file.path.as_str()).collect();
        if paths.is_empty() || self.scope.policy.opted_in().is_empty() || self.scope.kind == Kind::Everything {
            return Ok(());
        }
        let patterns: BTreeSet<String> = paths.iter().map(|path| format!("`{}`", exempting_pattern(path))).collect();
        let patterns = Vec::from_iter(patterns).join(" and ");
        let mut remedy = format!("To leave it unmeasured, add {patterns} to {CRAP_MARKER}, one pattern to a line.");
        for note in self.scope.looser.iter().filter(|note| note.waiver.as_ref().is_none_or(|waiver| waiver.proposed)) {
            remedy += &format!(" Note that {}. {}", note.message, note.next);
        }
        let more = if paths.len() > 1 { format!(" (and {} more)", paths.len() - 1) } else { String::new() };
        Err(Error::setup(format!("{}{more} is in a language that Touchstone cannot measure", paths[0]), remedy))
    }
}

fn common<'s, T: Ord + Clone + 's>(sets: impl Iterator<Item = &'s BTreeSet<T>>) -> Vec<T> {
    sets.cloned().reduce(|all, set| &all & &set).unwrap_or_default().into_iter().collect()
}

impl Share<'_> {
    /// Against each base. The first holds only what differs from all of them.
    /// Never ask from one of rayon's threads: it might wait for work that needs that thread.
    pub fn changes(&self) -> Result<&[Change]> {
        let compare = || {
            let pairs = self.files.iter().zip(&self.scope.bases);
            let changes = pairs.map(|(files, base)| Change::new(self.language, files, &self.scope.tree, base));
            let mut changes = changes.collect::<Result<Vec<_>>>()?;
            if let Some((first, others)) = changes.split_first_mut() {
                others.iter().for_each(|other| first.keep_shared_with(other));
            }
            Ok(changes)
        };
        self.changes.get_or_init(compare).as_deref().map_err(Clone::clone)
    }

    /// False where only exempt code or data changed.
    pub fn is_measured(&self) -> bool {
        !self.files[0].touched.is_empty()
    }

    pub fn change(&self) -> Result<&Change> {
        Ok(&self.changes()?[0])
    }

    pub fn unparsed(&self) -> Result<Vec<Finding>> {
        Ok(self.change()?.broken().map(|(file, part)| gates::unparsed(&file.path, part.line, &file.source)).collect())
    }
}
