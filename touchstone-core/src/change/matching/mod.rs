//! Pairs each declaration with its earlier self, so that moving, renaming and reformatting change nothing.
//!
//! A declaration's *shape* is a hash of its words that leaves out its own name and the names of its variables.
//! Pairing goes in rounds, from the surest evidence to the weakest, and each round looks only at what is still
//! unpaired. Every pair whose names differ records a rename, which later rounds apply to the old code.
//!
//! ```text
//! before, in a.txt                     after, in b.txt
//!
//! 1  fn double(n)  return n * 2        1  fn twice(x)  return x * 2
//! 2  fn quad(n)                        2  fn fourfold(x)
//! 3      return double(double(n))      3      return twice(twice(x))
//! ```
//!
//! No symbol is the same, so the first rounds find nothing. `double` and `twice` have one shape, and are paired. With
//! that rename applied, `quad` has the shape of `fourfold`, and they are paired next. Neither has a changed line.

mod edits;
mod look_alikes;

use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};

pub(crate) use self::edits::Hunk;
use self::look_alikes::{look_alikes, unpaired_functions};
use super::outline::{Outline, Part, Word, WordKind, hash_of};
use super::pairing::best_first;
use crate::language::{file_name_of, folder_of};

/// A file's index, and a part's index in it.
pub(crate) type Place = (usize, usize);

/// From the hash of an old name, or of a qualifier and an old name, to that of the new name.
type Renames = HashMap<u64, u64>;

pub(crate) struct Matching<'a> {
    old: &'a [Outline],
    new: &'a [Outline],
    /// From the new place to the old.
    pub pairs: HashMap<Place, Place>,
    /// The old places that are in `pairs`.
    taken: HashSet<Place>,
    renames: Renames,
}

impl<'a> Matching<'a> {
    pub(crate) fn new(old: &'a [Outline], new: &'a [Outline]) -> Self {
        let mut matching = Self { old, new, pairs: HashMap::new(), taken: HashSet::new(), renames: Renames::new() };
        if old.is_empty() {
            return matching;
        }
        matching.pair_by(Same::FileSymbolAndShape);
        matching.pair_by(Same::SymbolAndShape);
        matching.pair_by(Same::FileAndSymbol);
        // A renamed function may call another, which has to be known before the first is recognised.
        while matching.pair_by(Same::Shape) > 0 {}
        matching.pair_by(Same::FolderAndSymbol);
        matching.pair_look_alikes();
        matching
    }

    /// Pairs the unpaired parts that have this in common, in source order. Returns the number of new pairs.
    fn pair_by(&mut self, same: Same) -> usize {
        let mut waiting: HashMap<u64, VecDeque<Place>> = HashMap::new();
        for old in parts_of(self.old) {
            if !self.taken.contains(&old.place)
                && let Some(key) = same.key(&old, &self.renames)
            {
                waiting.entry(key).or_default().push_back(old.place);
            }
        }
        let pairs_before = self.pairs.len();
        for new in parts_of(self.new) {
            if !self.pairs.contains_key(&new.place)
                && let Some(key) = same.key(&new, &Renames::new())
                && let Some(old_place) = waiting.get_mut(&key).and_then(VecDeque::pop_front)
            {
                self.pair(new.place, old_place);
            }
        }
        self.pairs.len() - pairs_before
    }

    fn pair(&mut self, new: Place, old: Place) {
        self.pairs.insert(new, old);
        self.taken.insert(old);
        if let Some(old_name) = part_at(self.old, old).name
            && let Some(new_name) = part_at(self.new, new).name
            && old_name != new_name
        {
            self.renames.insert(old_name, new_name);
            // Renaming `floor` in `shop.x` renames `shop.floor`, and not `math.floor`.
            for (path, part) in
                [(&self.old[old.0].path, part_at(self.old, old)), (&self.new[new.0].path, part_at(self.new, new))]
            {
                let stem = file_name_of(path).split('.').next();
                for home in stem.into_iter().chain([file_name_of(folder_of(path))]).chain(part.container()) {
                    self.renames.insert(hash_of((hash_of(home.as_bytes()), old_name)), new_name);
                }
            }
        }
    }

    /// Pairs the remaining functions that share most of their text, the most similar first.
    fn pair_look_alikes(&mut self) {
        let old_functions = unpaired_functions(self.old, |place| self.taken.contains(&place));
        let new_functions = unpaired_functions(self.new, |place| self.pairs.contains_key(&place));
        for pair in best_first(look_alikes(&old_functions, &new_functions)) {
            self.pair(pair.new, pair.old);
        }
    }

    /// The lines of a new part that were added or edited. It is `None` for a part that is the same as before, and
    /// empty for one that only lost code.
    pub(crate) fn changed_lines(&self, place: Place) -> Option<BTreeSet<u32>> {
        let new = part_at(self.new, place);
        let Some(old) = self.earlier_self(place) else {
            let (first_line, _) = new.start;
            let (last_line, _) = new.end;
            return Some((first_line..=last_line).collect());
        };
        edits::edited_lines(old, new, &self.renames)
    }

    /// The runs of lines that a part has gained, lost or replaced.
    pub(crate) fn hunks(&self, place: Place) -> Vec<Hunk> {
        self.earlier_self(place).map_or(Vec::new(), |old| edits::hunks(old, part_at(self.new, place), &self.renames))
    }

    /// `None` for a method that has moved to another class, which then behaves otherwise. That does not hold for a
    /// class that is new, as after a rename.
    fn earlier_self(&self, place: Place) -> Option<&Part> {
        let old = part_at(self.old, *self.pairs.get(&place)?);
        let Some(class) = part_at(self.new, place).container().filter(|class| old.container() != Some(class)) else {
            return Some(old);
        };
        let declares_it =
            |files: &[Outline]| files.iter().flat_map(|file| &file.parts).any(|part| part.symbol == class);
        if declares_it(self.new) && !declares_it(self.old) { Some(old) } else { None }
    }
}

struct PlacedPart<'a> {
    place: Place,
    path: &'a str,
    part: &'a Part,
}

fn parts_of(files: &[Outline]) -> Vec<PlacedPart<'_>> {
    let mut parts = Vec::new();
    for (file_index, file) in files.iter().enumerate() {
        for (part_index, part) in file.parts.iter().enumerate() {
            parts.push(PlacedPart { place: (file_index, part_index), path: &file.path, part });
        }
    }
    parts
}

fn part_at(files: &[Outline], (file, part): Place) -> &Part {
    &files[file].parts[part]
}

/// What two parts must have in common to be paired in one round.
#[derive(Clone, Copy)]
enum Same {
    FileSymbolAndShape,
    SymbolAndShape,
    FileAndSymbol,
    Shape,
    FolderAndSymbol,
}

impl Same {
    /// Parts with equal keys are paired. One without a key sits the round out.
    fn key(self, placed: &PlacedPart<'_>, renames: &Renames) -> Option<u64> {
        let PlacedPart { path, part, .. } = *placed;
        let symbol = part.base_symbol();
        match self {
            Self::FileSymbolAndShape => Some(hash_of((path, symbol, shape(part, renames)))),
            Self::SymbolAndShape => Some(hash_of((symbol, shape(part, renames)))),
            Self::Shape => Some(shape(part, renames)),
            Self::FileAndSymbol | Self::FolderAndSymbol if part.symbol.is_empty() => None,
            Self::FileAndSymbol => Some(hash_of((path, symbol))),
            Self::FolderAndSymbol => Some(hash_of((folder_of(path), symbol))),
        }
    }
}

/// A hash of the part without the spelling of its own name or of its variables.
fn shape(part: &Part, renames: &Renames) -> u64 {
    const OWN_NAME: u64 = 0;
    let mut hashes = Vec::with_capacity(part.words.len());
    for word in &part.words {
        hashes.push(match word.kind {
            WordKind::Local(number) => u64::from(number) + 1,
            _ if part.name == Some(word.hash) && word.qualifier.is_none() => OWN_NAME,
            _ => renamed(word, renames),
        });
    }
    hash_of(hashes)
}

fn renamed(word: &Word, renames: &Renames) -> u64 {
    let key = word.qualifier.map_or(word.hash, |qualifier| hash_of((qualifier, word.hash)));
    renames.get(&key).copied().unwrap_or(word.hash)
}

/// The words that are spelled out in the source.
fn written_words(part: &Part) -> impl Iterator<Item = &Word> {
    part.words.iter().filter(|word| matches!(word.kind, WordKind::Text | WordKind::Local(_)))
}

#[cfg(test)]
mod tests;
