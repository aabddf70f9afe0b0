//! The names that a change replaces, so that text from one side can be read by the other.

use std::collections::BTreeMap;

use super::change_set::{ChangeSet, LanguageChange};
use super::code::PairedPart;
use super::outline::{Outline, Part};
use crate::language::splice::{Splice, spliced};
use crate::language::text::words;
use crate::model::Result;

/// From each old word to the new one.
#[derive(Default)]
pub(crate) struct Renames(BTreeMap<String, String>);

impl Renames {
    /// Those of declarations, and of the modules and packages that hold them.
    pub(crate) fn of(change: &ChangeSet<'_>, part: &LanguageChange<'_>) -> Result<Self> {
        let mut renames = BTreeMap::new();
        if !part.changes_source() {
            return Ok(Self(renames));
        }
        let code = part.code()?;
        for PairedPart { old_file, old, file, new } in code.pairs() {
            if old.own_name() != new.own_name() && !code.declares(old.own_name()) {
                renames.insert(old.own_name().to_owned(), new.own_name().to_owned());
            }
            if !change.scope.tree.contains(&old_file.path)
                && let Some((old_word, new_word)) = only_difference(&old_file.path, &file.path)
            {
                renames.insert(old_word.to_owned(), new_word.to_owned());
            }
        }
        // A short function that is both renamed and edited has no pair. It is likely the one that took its place.
        let deleted = code.deleted();
        let added = code.added();
        for file in &code.files {
            let old_names = functions_in(&file.path, &deleted);
            let new_names = functions_in(&file.path, &added);
            if old_names.len() == new_names.len() {
                let guesses = old_names.into_iter().zip(new_names).filter(|(old, _)| !code.declares(old));
                renames.extend(guesses.map(|(old, new)| (old.to_owned(), new.to_owned())));
            }
        }
        renames.retain(|old, new| !old.is_empty() && !new.is_empty());
        Ok(Self(renames))
    }

    pub(crate) fn reversed(&self) -> Self {
        Self(self.0.iter().map(|(old, new)| (new.clone(), old.clone())).collect())
    }

    pub(crate) fn applied_to(&self, text: &[u8]) -> Vec<u8> {
        let mut splices = Vec::new();
        for (start, word) in words(text) {
            if let Some(new) = str::from_utf8(word).ok().and_then(|word| self.0.get(word)) {
                splices.push(Splice { range: start..start + word.len(), text: new.clone() });
            }
        }
        spliced(text, 0..text.len(), &mut splices)
    }
}

fn functions_in<'p>(path: &str, parts: &[(&Outline, &'p Part)]) -> Vec<&'p str> {
    let own = parts.iter().filter(|(file, part)| file.path == path && part.role.is_function());
    own.map(|(_, part)| part.own_name()).collect()
}

/// The one folder or stem in which two paths differ.
fn only_difference<'p>(old: &'p str, new: &'p str) -> Option<(&'p str, &'p str)> {
    let parts = |path: &'p str| path.split(['/', '.']).collect::<Vec<_>>();
    let old = parts(old);
    let new = parts(new);
    let differing: Vec<_> = old.iter().zip(&new).filter(|(one, other)| one != other).collect();
    match differing[..] {
        [(one, other)] if old.len() == new.len() => Some((one, other)),
        _ => None,
    }
}
