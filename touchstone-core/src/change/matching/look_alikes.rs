//! The last round of matching: functions that were both renamed and edited, known by the text that they share.

use std::collections::HashSet;

use super::{Place, PlacedPart, parts_of, written_words};
use crate::change::outline::{Outline, hash_of};
use crate::change::pairing::Candidate;
use crate::language::Role;

/// The share of their word pairs that two functions must have in common to be one function, renamed and edited.
const LEAST_SIMILARITY: f64 = 0.6;
/// Tiny functions all look alike, so one with fewer word pairs than this must keep its symbol.
const FEWEST_WORD_PAIRS: usize = 20;
/// The search for look-alikes is quadratic, so it stops after this many comparisons.
const MOST_COMPARISONS: usize = 250_000;

pub(super) struct UnpairedFunction<'a> {
    place: Place,
    symbol: &'a str,
    /// A hash of each two words that follow one another.
    word_pairs: HashSet<u64>,
}

pub(super) fn unpaired_functions(files: &[Outline], is_paired: impl Fn(Place) -> bool) -> Vec<UnpairedFunction<'_>> {
    let mut functions = Vec::new();
    for PlacedPart { place, part, .. } in parts_of(files) {
        if part.role == Role::Other || is_paired(place) {
            continue;
        }
        let hashes: Vec<u64> = written_words(part).map(|word| word.hash).collect();
        let word_pairs = hashes.windows(2).map(hash_of).collect();
        functions.push(UnpairedFunction { place, symbol: &part.symbol, word_pairs });
    }
    functions
}

pub(super) fn look_alikes(
    old_functions: &[UnpairedFunction<'_>],
    new_functions: &[UnpairedFunction<'_>],
) -> Vec<Candidate<Place>> {
    let mut found = Vec::new();
    let mut comparisons = 0;
    for new in new_functions {
        for old in old_functions {
            if comparisons == MOST_COMPARISONS {
                return found;
            }
            comparisons += 1;
            let similarity = dice_coefficient(&new.word_pairs, &old.word_pairs);
            let is_distinctive = new.symbol == old.symbol || new.word_pairs.len() >= FEWEST_WORD_PAIRS;
            if similarity >= LEAST_SIMILARITY && is_distinctive {
                found.push(Candidate { fit: similarity, old: old.place, new: new.place });
            }
        }
    }
    found
}

/// From 0 for sets with nothing in common to 1 for equal sets.
fn dice_coefficient(one: &HashSet<u64>, other: &HashSet<u64>) -> f64 {
    let shared = one.intersection(other).count();
    2.0 * shared as f64 / (one.len() + other.len()) as f64
}
