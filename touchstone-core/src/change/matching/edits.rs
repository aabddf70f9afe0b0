//! The lines in which a part differs from its earlier self, apart from renames.

use std::collections::BTreeSet;
use std::ops::Range;

use similar::{Algorithm, DiffOp, capture_diff_slices};

use super::{Renames, renamed, shape};
use crate::change::outline::{Part, Word, WordKind, hash_of};

/// `known` are the renames of other declarations. It is `None` where nothing but names has changed.
pub(super) fn edited_lines(old: &Part, new: &Part, known: &Renames) -> Option<BTreeSet<u32>> {
    // The renamed word may mean something else here, so the old code is always tried without the renames too.
    let no_renames = Renames::new();
    let new_shape = shape(new, &no_renames);
    if shape(old, known) == new_shape || shape(old, &no_renames) == new_shape {
        return None;
    }

    let variables = Variables { old: variables_of(old), new: variables_of(new) };
    let mut renames = known.clone();
    renames.extend(variables.renames());
    let new_lines = Lines::of(new, &no_renames);
    let added_with_renames = new_lines.added_since(&Lines::of(old, &renames));
    let added_without_renames = new_lines.added_since(&Lines::of(old, &no_renames));
    let mut changed = &added_with_renames & &added_without_renames;

    // Parameters that trade places change the meaning of each line that uses them.
    let swapped = variables.swapped_parameters(new);
    for word in &new.words {
        if swapped.contains(&word.hash) {
            changed.insert(word.line);
        }
    }
    Some(changed)
}

/// Lines of an old part, and those that stand in their place now. Either may be empty.
#[derive(Clone)]
pub(crate) struct Hunk {
    pub old: Range<u32>,
    pub new: Range<u32>,
}

pub(super) fn hunks(old: &Part, new: &Part, known: &Renames) -> Vec<Hunk> {
    let mut renames = known.clone();
    renames.extend(Variables { old: variables_of(old), new: variables_of(new) }.renames());
    let old_lines = Lines::of(old, &renames);
    let new_lines = Lines::of(new, &Renames::new());
    let mut hunks = Vec::new();
    for edit in capture_diff_slices(Algorithm::Patience, &old_lines.hashes, &new_lines.hashes) {
        let mut pairs = vec![(edit.old_range(), edit.new_range())];
        if edit.old_range().len() == edit.new_range().len() {
            // Each of these lines was edited by itself, and one's mutants say nothing of the next.
            pairs = edit.old_range().zip(edit.new_range()).map(|(old, new)| (old..old + 1, new..new + 1)).collect();
        }
        if !matches!(edit, DiffOp::Equal { .. }) {
            let hunk = |(old_range, new_range)| Hunk {
                old: old_lines.in_file(old_range, old),
                new: new_lines.in_file(new_range, new),
            };
            hunks.extend(pairs.into_iter().map(hunk));
        }
    }
    hunks
}

/// The lines of a part that have code on them.
struct Lines {
    numbers: Vec<u32>,
    /// Of each line's words and of how deeply it is nested.
    hashes: Vec<u64>,
}

impl Lines {
    fn of(part: &Part, renames: &Renames) -> Self {
        let words: Vec<&Word> = part.words.iter().filter(|word| word.kind != WordKind::Structure).collect();
        let mut lines = Self { numbers: Vec::new(), hashes: Vec::new() };
        for line in words.chunk_by(|a, b| a.line == b.line) {
            let hash = |word: &&Word| match word.kind {
                WordKind::Grouping(kind) => u64::from(kind),
                _ => renamed(word, renames),
            };
            let hashes: Vec<u64> = line.iter().map(hash).collect();
            lines.numbers.push(line[0].line);
            lines.hashes.push(hash_of((line[0].depth, hashes)));
        }
        lines
    }

    /// The lines of the file from the first of these up to the next that has code, with any closing brackets between.
    fn in_file(&self, indexes: Range<usize>, part: &Part) -> Range<u32> {
        let number = |index: usize| self.numbers.get(index).copied().unwrap_or(part.end.0 + 1);
        number(indexes.start)..number(indexes.end)
    }

    /// The numbers of the lines that a diff from `old` inserts or replaces.
    fn added_since(&self, old: &Self) -> BTreeSet<u32> {
        let mut added = BTreeSet::new();
        for edit in capture_diff_slices(Algorithm::Patience, &old.hashes, &self.hashes) {
            if !matches!(edit, DiffOp::Equal { .. }) {
                added.extend(edit.new_range().map(|index| self.numbers[index]));
            }
        }
        added
    }
}

/// The variables of two versions of a part, each in the order in which they first appear.
struct Variables {
    old: Vec<u64>,
    new: Vec<u64>,
}

impl Variables {
    /// Each old variable with the new one at its position.
    fn by_position(&self) -> impl Iterator<Item = (u64, u64)> {
        self.old.iter().copied().zip(self.new.iter().copied())
    }

    /// A variable was renamed if it is gone and one that was not there before has its position.
    fn renames(&self) -> impl Iterator<Item = (u64, u64)> {
        self.by_position().filter(|(old, new)| !self.new.contains(old) && !self.old.contains(new))
    }

    /// The parameters that have traded positions with another variable.
    fn swapped_parameters(&self, new_part: &Part) -> Vec<u64> {
        let is_parameter = |name| new_part.words.iter().any(|word| word.hash == name && word.line == new_part.line);
        let mut swapped = Vec::new();
        for (old, new) in self.by_position() {
            if old != new && is_parameter(new) && self.by_position().any(|pair| pair == (new, old)) {
                swapped.push(new);
            }
        }
        swapped
    }
}

fn variables_of(part: &Part) -> Vec<u64> {
    let mut names = Vec::new();
    for word in &part.words {
        let is_first_use = word.kind == WordKind::Local(names.len() as u16);
        if is_first_use {
            names.push(word.hash);
        }
    }
    names
}
