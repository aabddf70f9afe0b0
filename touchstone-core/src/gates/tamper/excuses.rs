//! Sets aside the weakenings that honest work brings with it.

use std::collections::HashSet;

use super::weakenings::Weakening;
use crate::change::change_set::ChangeSet;
use crate::change::matching::Matching;
use crate::change::outline::{Detail, Outline};
use crate::host::tree::{Files, Tree};
use crate::language::text::mentions;
use crate::language::{FileClass, Language};
use crate::model::{FindingKind, Result};
use crate::testing::session::TestSession;
use crate::testing::source::{Unit, Words};

/// A shorter word may leave the source by chance.
const SHORTEST_WORD: usize = 4;

/// Removing a test loses nothing if an unchanged file has the same test.
pub(super) fn drop_tests_that_have_a_copy(
    session: &TestSession<'_>,
    language: &dyn Language,
    old: &[Unit],
    found: &mut Vec<Weakening>,
) -> Result<()> {
    let removed = found.iter().map(|weakening| &weakening.finding).filter(|it| it.kind == FindingKind::TestRemoved);
    let names: Vec<&str> = removed.map(|finding| finding.symbol.as_str()).collect();
    let unchanged = session.unchanged_tests(language, &names)?;
    let has_a_copy = |test: &Unit| unchanged.iter().any(|other| other.is_test && other.words == test.words);
    found.retain(|Weakening { finding, .. }| {
        !old.iter().any(|test| test.path == *finding.path && test.symbol == finding.symbol && has_a_copy(test))
    });
    Ok(())
}

/// A test, or an assertion, may go with the code that it tested.
pub(super) fn drop_tests_of_deleted_code(
    change: &ChangeSet<'_>,
    language: &dyn Language,
    found: &mut Vec<Weakening>,
) -> Result<()> {
    let words: Words = found.iter().flat_map(|weakening| weakening.words.iter().cloned()).collect();
    if !words.is_empty() {
        let gone = naming_deleted_code(change, language, words)?;
        found.retain(|Weakening { words, expected, .. }| {
            words.is_disjoint(&gone.declarations) && (words - expected).is_disjoint(&gone.words)
        });
    }
    Ok(())
}

struct Gone {
    /// The names of declarations that the branch deletes.
    declarations: Words,
    /// Words that have left the source altogether, such as a route or an option.
    words: Words,
}

/// Those of `words` that name what the branch deletes.
fn naming_deleted_code(change: &ChangeSet<'_>, language: &dyn Language, mut words: Words) -> Result<Gone> {
    let tree = &change.scope.tree;
    let base = change.scope.base();
    let is_source = |path: &&str| language.classify(path) == Some(FileClass::Source);
    let outlines = |tree: &Tree, other: &Tree| -> Result<Vec<Outline>> {
        let paths = tree.differing_from(other).into_iter().filter(is_source);
        paths.map(|path| Ok(Outline::new(language, path, tree.source(path)?, Detail::Words))).collect()
    };
    let old = outlines(base, tree)?;
    let new = outlines(tree, base)?;
    let names = DeclaredNames::of(&old, &new);
    words.retain(|word| !word.is_empty() && !names.surviving.contains(word));

    let is_in = |files: &[Outline], word: &str| files.iter().any(|file| mentions(&file.source, word));
    let mut vanished = words.clone();
    vanished.retain(|word| word.len() >= SHORTEST_WORD && is_in(&old, word) && !is_in(&new, word));
    if !vanished.is_empty() {
        let all_source: Vec<&str> = tree.paths().into_iter().filter(is_source).collect();
        tree.preload(all_source.iter().copied())?;
        for path in all_source {
            let source = tree.source(path)?;
            vanished.retain(|word| !mentions(&source, word));
        }
    }
    Ok(Gone { declarations: &words & &names.deleted, words: vanished })
}

/// The names that the changed files declared on the base. A declaration that was renamed or moved survives.
#[derive(Default)]
struct DeclaredNames {
    deleted: Words,
    surviving: Words,
}

impl DeclaredNames {
    fn of(old: &[Outline], new: &[Outline]) -> Self {
        let kept: HashSet<_> = Matching::new(old, new).pairs.into_values().collect();
        let mut names = Self::default();
        for (file, outline) in old.iter().enumerate() {
            for (index, part) in outline.parts.iter().enumerate() {
                let name = part.own_name().to_owned();
                if kept.contains(&(file, index)) {
                    names.surviving.insert(name);
                } else {
                    names.deleted.insert(name);
                }
            }
        }
        names
    }
}
