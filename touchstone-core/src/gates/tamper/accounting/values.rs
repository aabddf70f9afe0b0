//! Whether a demand that was rewritten still expects the same values.

use crate::testing::Strength;
use crate::testing::source::{Demand, Form, Unit, Words};

pub(super) fn are_the_same(old: &Demand, new: &Demand) -> bool {
    // With the same words, only the relation can differ, as when `==` becomes `!=`.
    let is_flipped = old.form == Form::Assertion && new.form == Form::Assertion && old.words == new.words;
    let is_sharpened = old.strength <= Strength::Loose && new.strength > old.strength;
    if is_sharpened && !is_flipped {
        return true;
    }
    // A table or a helper may gain a column, but an expected list may not gain an item.
    let may_gain_values = (old.is_open || new.form == Form::Helper || old.values.is_empty()) && !is_flipped;
    stand_in_order(&old.values, &new.values, old) && (old.values.len() == new.values.len() || may_gain_values)
}

/// Whether the values changed only along with the rest of their test.
pub(super) fn follow_their_test(old: &Demand, old_unit: &Unit, new: &Demand, new_unit: &Unit) -> bool {
    let cases_before = old_unit.count_of(old.form);
    let lost_a_column = matches!(old.form, Form::Row | Form::Helper)
        && stand_in_order(&new.values, &old.values, old)
        && cases_before > 1
        && cases_before <= new_unit.count_of(old.form);
    if lost_a_column {
        return true;
    }
    // If a value was replaced in the test's inputs too, this is the same test of other data.
    let old_inputs = inputs(old_unit, old);
    let new_inputs = inputs(new_unit, new);
    let is_substituted = |old_value: &str, new_value: &str| {
        let mut dropped = old_inputs.difference(&new_inputs).filter(|input| input.len() > 1);
        dropped.any(|from| new_inputs.difference(&old_inputs).any(|to| old_value.replace(from, to) == new_value))
    };
    old.values.len() == new.values.len()
        && old.values.iter().zip(&new.values).all(|(before, after)| before == after || is_substituted(before, after))
}

/// The literals that a test feeds to the code.
fn inputs(unit: &Unit, demand: &Demand) -> Words {
    let arguments = demand.literals.iter().filter(|literal| !demand.values.contains(literal));
    unit.setting.iter().chain(arguments).cloned().collect()
}

/// Whether each value of `part` has its match in `whole`, in the same order.
fn stand_in_order(part: &[String], whole: &[String], old: &Demand) -> bool {
    let mut rest = whole.iter();
    part.iter().all(|value| rest.any(|other| is_match(value, other, old)))
}

fn is_match(value: &str, other: &str, old: &Demand) -> bool {
    // To contain a longer text is to demand more. So is not to contain a shorter one.
    let is_negated = old.values.first().is_some_and(|first| first == "not");
    let demands_more = if is_negated { value.contains(other) } else { other.contains(value) };
    let is_narrower = old.strength == Strength::Partial && value.len() > 3 && demands_more;
    value == other || is_narrower || fills(value, other) || fills(other, value)
}

/// Whether `text` is `template` with something in each `{}`.
fn fills(template: &str, text: &str) -> bool {
    let pieces: Vec<&str> = template.split("{}").collect();
    // A template that is mostly holes would fit anything.
    let is_specific = pieces.len() > 1 && 2 * pieces.concat().len() > text.len();
    if !is_specific || !text.starts_with(pieces[0]) || !text.ends_with(pieces[pieces.len() - 1]) {
        return false;
    }
    let mut rest = text;
    for piece in pieces {
        let Some((_, after)) = rest.split_once(piece) else { return false };
        rest = after;
    }
    true
}
