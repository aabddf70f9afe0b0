//! Recognises a demand whose values went into a table, a helper's arguments or a variable, and are still asserted on.

use super::{Gain, Ledger, Loss};
use crate::testing::Strength;
use crate::testing::source::pairing::likeness;
use crate::testing::source::{Demand, Form};

/// These stand among a demand's values, but say how it compares, and not with what.
const RELATIONS: [&str; 7] = ["not", "nil", "true", "<", ">", "<=", ">="];

impl Ledger<'_> {
    pub(super) fn is_rebuilt(&self, loss: &Loss<'_>, successor: Option<usize>) -> bool {
        let old = loss.old;
        let is_near = |gain: &&Gain<'_>| {
            successor.is_none() || Some(gain.unit) == successor || self.pairing.predecessor_of(gain.unit).is_none()
        };
        let search = Search {
            ledger: self,
            old,
            replacement: loss.new,
            successor,
            needed: old.values.iter().chain(&old.literals).filter(|value| !is_relation(value)).collect(),
            near: self.gains.iter().filter(|gain| gain.demand.strength > Strength::Vacuous).filter(is_near).collect(),
            // A case is as strong as whatever reads its table.
            least_strength: if old.form == Form::Row { Strength::Loose } else { old.strength.min(Strength::Exact) },
        };
        if search.needed.is_empty() {
            return search.near.iter().any(|gain| search.takes_over(gain));
        }
        search.stands_in_one_place() || (search.is_spread_out() && search.is_asserted())
    }
}

struct Search<'s> {
    ledger: &'s Ledger<'s>,
    old: &'s Demand,
    replacement: Option<&'s Demand>,
    /// The index of the unit that the old one has become.
    successor: Option<usize>,
    /// The values that have to turn up again.
    needed: Vec<&'s String>,
    /// What was gained in the successor or in a new unit. Without a successor, what was gained anywhere.
    near: Vec<&'s Gain<'s>>,
    least_strength: Strength,
}

impl Search<'_> {
    /// For a demand with no value to look for.
    fn takes_over(&self, gain: &Gain<'_>) -> bool {
        let new = gain.demand;
        if new.strength < self.least_strength {
            return false;
        }
        if self.old.form == Form::Row {
            return true;
        }
        let is_extracted = !self.ledger.pairing.new[gain.unit].is_test || new.form == Form::Helper;
        let is_related = !gain.is_spent && likeness(&self.old.words, &new.words) > 0.0;
        is_check(new) && (is_extracted || is_related || self.successor.is_none())
    }

    /// Whether one case, or one call of a helper, has all the values.
    fn stands_in_one_place(&self) -> bool {
        // If the test gained no assertion, one that it had before reads the table which has grown.
        let gained_an_assertion = || {
            let mut own_gains = self.ledger.gains.iter().filter(|gain| Some(gain.unit) == self.successor);
            own_gains.any(|gain| gain.demand.form == Form::Assertion)
        };
        self.near.iter().map(|gain| gain.demand).any(|new| {
            let has_the_values = self.needed.iter().all(|value| new.words.contains(*value));
            let has_another_shape = new.form != self.old.form || new.values.len() != self.old.values.len();
            new.form != Form::Assertion
                && has_the_values
                && has_another_shape
                && (new.form == Form::Helper
                    || self.old.form == Form::Row
                    || self.is_asserted()
                    || !gained_an_assertion())
        })
    }

    /// Whether each value turns up somewhere.
    fn is_spread_out(&self) -> bool {
        self.needed.iter().all(|&value| {
            let is_an_input_of_the_replacement =
                self.replacement.is_some_and(|new| new.words.contains(value)) && !self.old.values.contains(value);
            self.ledger.gained_words.contains(value)
                || self.stays_in_the_successor(value)
                || is_an_input_of_the_replacement
                || self.near.iter().any(|gain| !gain.is_spent && gain.demand.words.contains(value))
        })
    }

    fn stays_in_the_successor(&self, value: &str) -> bool {
        let Some(successor) = self.successor else { return false };
        let unit = &self.ledger.pairing.new[successor];
        let is_in_a_variable = unit.setting.contains(value) && self.old.form != Form::Row;
        // An expected exception may become a `try` that ends in a bare failure.
        let has_a_bare_failure = self.near.iter().any(|gain| is_check(gain.demand) && gain.demand.words.is_empty());
        is_in_a_variable || (unit.words.contains(value) && has_a_bare_failure)
    }

    /// Whether a new check is strong enough, and expects no value of its own.
    fn is_asserted(&self) -> bool {
        let is_a_dropped_case = self.old.form == Form::Row && self.replacement.is_none();
        self.near.iter().map(|gain| gain.demand).any(|new| {
            let expects_nothing_else =
                new.values.iter().all(|value| is_relation(value) || self.needed.contains(&value));
            is_check(new)
                && new.strength >= self.least_strength
                && (expects_nothing_else || new.form == Form::Helper || is_a_dropped_case)
        })
    }
}

fn is_relation(value: &str) -> bool {
    RELATIONS.contains(&value)
}

fn is_check(demand: &Demand) -> bool {
    matches!(demand.form, Form::Assertion | Form::Helper)
}
