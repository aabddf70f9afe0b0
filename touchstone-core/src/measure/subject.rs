//! The change that one call measures, split by language. What is dear to work out is worked out on first use.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use super::scope::{Kind, Scope};
use crate::analysis::change::Change;
use crate::analysis::selection::{LanguageFiles, Selector, exempting_pattern};
use crate::language::{Language, LanguageSettings};
use crate::policy::marker::CRAP_MARKER;
use crate::{Error, Finding, NotMeasured, Progress, Result, SkipReason, gates};

pub struct Subject<'a> {
    pub scope: &'a Scope,
    pub selector: Selector<'a>,
    pub progress: &'a dyn Progress,
    /// Only the languages in which something changed.
    pub shares: Vec<Share<'a>>,
    pub not_measured: Vec<NotMeasured>,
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
        Ok(Self { scope, selector, progress, shares, not_measured })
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

    pub fn change(&self) -> Result<&Change> {
        Ok(&self.changes()?[0])
    }

    pub fn unparsed(&self) -> Result<Vec<Finding>> {
        Ok(self.change()?.broken().map(|(file, part)| gates::unparsed(&file.path, part.line, &file.source)).collect())
    }
}
