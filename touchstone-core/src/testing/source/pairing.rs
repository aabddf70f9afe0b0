//! Finds what became of each unit of the old test files. A test that was moved or renamed is still the same test.

use std::collections::HashSet;

use super::{Unit, Words};
use crate::change::pairing::{Candidate, best_first};

/// The share of their words that two tests must have in common to be one test, renamed.
const ALIKE: f64 = 0.6;

/// From 0, for no word in common, to 1.
pub(crate) fn likeness(one: &Words, other: &Words) -> f64 {
    2.0 * one.intersection(other).count() as f64 / (one.len() + other.len()).max(1) as f64
}

/// The rules for what makes two units the same, in the order in which they are tried.
#[derive(Clone, Copy)]
enum Rule {
    SamePlace,
    SameSymbol,
    SameName,
    AlikeWords,
}

impl Rule {
    fn fit(self, old: &Unit, new: &Unit) -> Option<f64> {
        let likeness = || likeness(&old.words, &new.words);
        match self {
            Self::SamePlace if old.symbol == new.symbol && old.path == new.path => Some(1.0),
            Self::SameSymbol if old.symbol == new.symbol => Some(likeness()),
            Self::SameName if old.name == new.name => Some(likeness()),
            Self::AlikeWords if likeness() >= ALIKE => Some(likeness()),
            _ => None,
        }
    }
}

pub(crate) struct TestPairing<'a> {
    pub old: &'a [Unit],
    pub new: &'a [Unit],
    /// For each old unit, the index of its successor.
    pub pairs: Vec<Option<usize>>,
}

impl<'a> TestPairing<'a> {
    pub(crate) fn new(old: &'a [Unit], new: &'a [Unit]) -> Self {
        let mut pairing = Self { old, new, pairs: vec![None; old.len()] };
        for rule in [Rule::SamePlace, Rule::SameSymbol, Rule::SameName, Rule::AlikeWords] {
            for pair in best_first(pairing.candidates(rule)) {
                pairing.pairs[pair.old] = Some(pair.new);
            }
        }
        pairing
    }

    fn candidates(&self, rule: Rule) -> Vec<Candidate<usize>> {
        let unpaired_new = self.unpaired_new();
        let mut candidates = Vec::new();
        for old in (0..self.old.len()).filter(|&old| self.pairs[old].is_none()) {
            for &new in unpaired_new.iter().filter(|&&new| self.new[new].is_test == self.old[old].is_test) {
                candidates.extend(rule.fit(&self.old[old], &self.new[new]).map(|fit| Candidate { fit, old, new }));
            }
        }
        candidates
    }

    fn unpaired_new(&self) -> Vec<usize> {
        let taken: HashSet<usize> = self.pairs.iter().flatten().copied().collect();
        (0..self.new.len()).filter(|new| !taken.contains(new)).collect()
    }

    /// The index of the old unit that has become this new one.
    pub(crate) fn predecessor_of(&self, new: usize) -> Option<usize> {
        self.pairs.iter().position(|successor| *successor == Some(new))
    }

    /// The indexes of the tests that are new.
    pub(crate) fn added_tests(&self) -> Vec<usize> {
        self.unpaired_new().into_iter().filter(|&new| self.new[new].is_test).collect()
    }
}
