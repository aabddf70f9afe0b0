//! Accounts for each demand of the old tests in the new ones. A demand is an assertion, a case of a table, or the like.
//!
//! ```text
//! before                            after
//!
//! test total                        test total
//!   1  assert total([]) == 0          assert total([1]) > 0
//!   2  assert total([1]) == 1       test empty
//!   3  assert total([1, 2]) == 3      assert total([]) == 0
//! ```
//!
//! 1. Demands that a test kept are struck off on both sides. Here there are none.
//! 2. So are those that stand unchanged in another test. The first has moved to `empty`.
//! 3. Each demand that is left is paired with the most similar one that its own test gained. The second gets `> 0`,
//!    and the third gets nothing.
//! 4. A pair that expects the same (`values.rs`) is honest, and so is a demand that was rebuilt as a table's case or a
//!    helper's call (`rebuilt.rs`). What remains is a [`Loss`]: the second is weaker, and the third is gone.

mod rebuilt;
mod values;

use std::collections::BTreeSet;

use crate::change::pairing::{Candidate, best_first};
use crate::testing::Strength;
use crate::testing::source::pairing::{TestPairing, likeness};
use crate::testing::source::{Demand, Form, Unit, Words};

/// The share of their words that two demands must have in common to be about the same thing.
const RELATED: f64 = 0.34;

pub(super) struct Loss<'a> {
    pub old: &'a Demand,
    /// What stands in its place.
    pub new: Option<&'a Demand>,
}

impl Loss<'_> {
    pub(super) fn is_weaker(&self, new: &Demand) -> bool {
        let is_newly_guarded = new.is_guarded && !self.old.is_guarded && new.words == self.old.words;
        // A helper's own assertions are judged where they stand.
        let has_own_strength = new.form != Form::Helper || new.strength == Strength::Vacuous;
        is_newly_guarded || (has_own_strength && new.strength < self.old.strength)
    }
}

/// A demand that is new in its unit.
struct Gain<'a> {
    /// The index of that unit.
    unit: usize,
    demand: &'a Demand,
    /// It already stands for a lost demand.
    is_spent: bool,
}

pub(super) struct Ledger<'a> {
    pairing: &'a TestPairing<'a>,
    /// For each old unit, the demands that its successor lacks.
    lost: Vec<Vec<&'a Demand>>,
    gains: Vec<Gain<'a>>,
    /// The words that are new in a unit that runs.
    gained_words: Words,
}

impl<'a> Ledger<'a> {
    /// Only the new units that are `in_use` can make up for anything.
    pub(super) fn new(pairing: &'a TestPairing<'a>, in_use: &BTreeSet<usize>) -> Self {
        let lost = pairing.old.iter().map(|unit| unit.demands.iter().collect()).collect();
        let mut ledger = Self { pairing, lost, gains: Vec::new(), gained_words: Words::new() };
        for &unit in in_use {
            ledger.strike_off_kept(unit);
        }
        ledger.strike_off_moved();
        ledger
    }

    fn strike_off_kept(&mut self, unit: usize) {
        let new = &self.pairing.new[unit];
        let predecessor = self.pairing.predecessor_of(unit);
        for demand in &new.demands {
            if let Some(predecessor) = predecessor
                && let Some(position) = self.lost[predecessor].iter().position(|old| is_same(old, demand))
            {
                self.lost[predecessor].remove(position);
            } else {
                self.gains.push(Gain { unit, demand, is_spent: false });
            }
        }
        match predecessor {
            Some(old) => self.gained_words.extend(new.words.difference(&self.pairing.old[old].words).cloned()),
            None => self.gained_words.extend(new.words.iter().cloned()),
        }
    }

    fn strike_off_moved(&mut self) {
        for demands in &mut self.lost {
            demands.retain(|old| {
                let mut has_moved = false;
                for gain in self.gains.iter_mut().filter(|gain| is_same(old, gain.demand)) {
                    gain.is_spent = true;
                    has_moved = true;
                }
                !has_moved
            });
        }
    }

    /// Whether all that a test without assertions did is now done elsewhere.
    pub(super) fn has_all_words_of(&self, unit: &Unit) -> bool {
        unit.words.iter().all(|word| *word == unit.name || self.gained_words.contains(word))
    }

    /// Settles the account of the old unit with this index.
    pub(super) fn losses(&mut self, index: usize) -> Vec<Loss<'a>> {
        let unit = &self.pairing.old[index];
        let successor = self.pairing.pairs[index];
        let mut lost = std::mem::take(&mut self.lost[index]);
        match successor {
            // A case that stood in its table twice added nothing.
            Some(successor) => lost.retain(|old| old.form != Form::Row || !makes(&self.pairing.new[successor], old)),
            None if self.pairing.new.iter().any(|other| other.is_test && includes(other, unit)) => return Vec::new(),
            None => {}
        }
        let mut losses = self.with_replacements(lost, successor);
        losses.retain(|loss| !self.is_honest(loss, unit, successor));
        losses
    }

    /// Pairs each lost demand with the most similar one that its unit gained.
    fn with_replacements(&mut self, lost: Vec<&'a Demand>, successor: Option<usize>) -> Vec<Loss<'a>> {
        let mut candidates = Vec::new();
        for (old, demand) in lost.iter().enumerate() {
            for (new, gain) in self.gains.iter().enumerate() {
                if Some(gain.unit) == successor
                    && !gain.is_spent
                    && let Some(fit) = fit_as_replacement(demand, gain.demand)
                {
                    candidates.push(Candidate { fit, old, new });
                }
            }
        }
        let mut losses: Vec<Loss<'a>> = lost.into_iter().map(|old| Loss { old, new: None }).collect();
        for pair in best_first(candidates) {
            let gain = &mut self.gains[pair.new];
            gain.is_spent = true;
            losses[pair.old].new = Some(gain.demand);
        }
        losses
    }

    fn is_honest(&self, loss: &Loss<'_>, unit: &Unit, successor: Option<usize>) -> bool {
        let old = loss.old;
        let new_unit = successor.map(|successor| &self.pairing.new[successor]);
        match loss.new {
            Some(new) if loss.is_weaker(new) => self.is_demanded_elsewhere(old),
            Some(new) => {
                values::are_the_same(old, new)
                    || new_unit.is_some_and(|new_unit| values::follow_their_test(old, unit, new, new_unit))
                    || (old.words != new.words && self.is_rebuilt(loss, successor))
            }
            None if old.form == Form::Plumbing => new_unit.is_none_or(|new_unit| !drops_a_check(unit, new_unit)),
            // A bare failure under a condition may become an assertion of that condition.
            None if old.words.is_empty() && self.gains.iter().any(|gain| Some(gain.unit) == successor) => true,
            None => old.strength == Strength::Vacuous || self.is_rebuilt(loss, successor),
        }
    }

    fn is_demanded_elsewhere(&self, old: &Demand) -> bool {
        self.gains.iter().map(|gain| gain.demand).any(|new| {
            new.strength >= old.strength
                && !new.is_guarded
                && old.values.iter().all(|value| new.values.contains(value))
                && likeness(&old.words, &new.words) >= RELATED
        })
    }
}

fn is_same(one: &Demand, other: &Demand) -> bool {
    one.strength == other.strength
        && one.is_guarded == other.is_guarded
        && one.values == other.values
        && one.words == other.words
}

fn makes(unit: &Unit, demand: &Demand) -> bool {
    unit.demands.iter().any(|own| is_same(demand, own))
}

/// Whether `whole` has each word and each demand of `part`.
fn includes(whole: &Unit, part: &Unit) -> bool {
    part.words.difference(&whole.words).all(|word| *word == part.name)
        && part.demands.iter().all(|demand| makes(whole, demand))
}

/// How well `new` would stand in for `old`. `None` if they are about different things.
fn fit_as_replacement(old: &Demand, new: &Demand) -> Option<f64> {
    let differ_in_plumbing = (old.form == Form::Plumbing) != (new.form == Form::Plumbing);
    if old.form.is_data() != new.form.is_data() || (differ_in_plumbing && old.words != new.words) {
        return None;
    }
    let mut fit = likeness(&old.words, &new.words);
    if !old.values.is_empty() && old.values == new.values {
        fit += 0.5;
    }
    let is_in_its_place = match old.form {
        Form::Row => new.form == Form::Row && old.values.first() == new.values.first(),
        Form::Expectation => true,
        _ => old.form == new.form && old.line.abs_diff(new.line) < 2,
    };
    if is_in_its_place {
        fit += RELATED;
    }
    if fit < RELATED {
        return None;
    }
    // Of two that fit equally, the one that is no weaker wins.
    Some(if new.strength >= old.strength { fit + 0.01 } else { fit })
}

/// Whether a check of an error is gone, and the error is now thrown away as `_`.
fn drops_a_check(old: &Unit, new: &Unit) -> bool {
    new.count_of(Form::Plumbing) < old.count_of(Form::Plumbing) && new.words.difference(&old.words).eq(["_"])
}
