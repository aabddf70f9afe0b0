//! Accounts for each demand of the old tests in the new ones.

use std::collections::BTreeSet;

use crate::analysis::suite::{Demand, Form, Unit, Words};
use crate::language::Strength;

/// The share of their words that two demands must have in common to be about the same thing.
const RELATED: f64 = 0.34;

pub struct Loss<'a> {
    pub old: &'a Demand,
    /// What stands in its place.
    pub new: Option<&'a Demand>,
}

impl Loss<'_> {
    pub fn is_weaker(&self, new: &Demand) -> bool {
        let is_idle = new.is_guarded && !self.old.is_guarded && new.words == self.old.words;
        // A helper's own assertions are judged where they stand.
        is_idle || (new.strength < self.old.strength && (new.form != Form::Helper || new.strength == Strength::Vacuous))
    }
}

pub fn likeness(one: &Words, other: &Words) -> f64 {
    2.0 * one.intersection(other).count() as f64 / (one.len() + other.len()).max(1) as f64
}

/// Whether `text` is `template` with something in each `{}`.
fn fills(template: &str, text: &str) -> bool {
    let pieces: Vec<&str> = template.split("{}").collect();
    let is_specific = pieces.len() > 1 && 2 * pieces.concat().len() > text.len();
    is_specific
        && text.ends_with(pieces[pieces.len() - 1])
        && text.starts_with(pieces[0])
        && pieces.iter().try_fold(text, |rest, piece| Some(rest.split_once(piece)?.1)).is_some()
}

fn is_same(one: &Demand, other: &Demand) -> bool {
    (one.strength, one.is_guarded, &one.values, &one.words)
        == (other.strength, other.is_guarded, &other.values, &other.words)
}

pub struct Pool<'a> {
    old: &'a [Unit],
    new: &'a [Unit],
    pairs: &'a [Option<usize>],
    /// For each old unit, the demands that its new self lacks.
    lost: Vec<Vec<&'a Demand>>,
    /// The demands that are new in their unit, each with that unit and whether it has been spent on a loss.
    gained: Vec<(usize, &'a Demand, bool)>,
    /// The words that are new in a unit that runs.
    gained_words: Words,
}

impl<'a> Pool<'a> {
    pub fn new(old: &'a [Unit], new: &'a [Unit], pairs: &'a [Option<usize>], is_used: &BTreeSet<usize>) -> Self {
        let mut lost: Vec<Vec<&Demand>> = old.iter().map(|unit| unit.demands.iter().collect()).collect();
        let (mut gained, mut gained_words) = (Vec::new(), Words::new());
        for &index in is_used {
            let before = pairs.iter().position(|twin| *twin == Some(index));
            for demand in &new[index].demands {
                let kept = before.and_then(|before| {
                    lost[before].iter().position(|old| is_same(old, demand)).map(|at| lost[before].remove(at))
                });
                gained.extend(kept.is_none().then_some((index, demand, false)));
            }
            gained_words.extend(
                new[index]
                    .words
                    .iter()
                    .filter(|word| before.is_none_or(|before| !old[before].words.contains(*word)))
                    .cloned(),
            );
        }
        // What only moved to another unit.
        for demands in &mut lost {
            demands.retain(|old| {
                gained.iter_mut().filter(|(_, new, _)| is_same(old, new)).map(|(.., spent)| *spent = true).count() == 0
            });
        }
        Self { old, new, pairs, lost, gained, gained_words }
    }

    /// Whether all that a test without assertions did is now done elsewhere.
    pub fn has_all_of(&self, unit: &Unit) -> bool {
        unit.words.iter().all(|word| word == unit.name() || self.gained_words.contains(word))
    }

    pub fn losses(&mut self, index: usize) -> Vec<Loss<'a>> {
        let (unit, twin) = (&self.old[index], self.pairs[index]);
        let mut lost = std::mem::take(&mut self.lost[index]);
        // A repeated demand adds nothing.
        lost.retain(|old| {
            old.form != Form::Row
                || !twin.is_some_and(|twin| self.new[twin].demands.iter().any(|new| is_same(old, new)))
        });
        if twin.is_none()
            && self.new.iter().any(|other| {
                other.is_test
                    && unit.words.difference(&other.words).all(|word| word == unit.name())
                    && unit.demands.iter().all(|old| other.demands.iter().any(|new| is_same(old, new)))
            })
        {
            return Vec::new();
        }
        let mut losses = Vec::new();
        for (old, new) in self.replacements(lost, twin) {
            let loss = Loss { old, new };
            let is_honest = match new {
                Some(new) if loss.is_weaker(new) => self.is_demanded_elsewhere(old),
                Some(new) => {
                    self.expects_the_same(old, new, unit, twin)
                        || (old.words != new.words && self.is_rebuilt(old, Some(new), twin))
                }
                None if old.form == Form::Plumbing => twin.is_none_or(|twin| !drops_a_check(unit, &self.new[twin])),
                // A bare failure under a condition may become an assertion of that condition.
                None if old.words.is_empty() && self.gained.iter().any(|(unit, ..)| Some(*unit) == twin) => true,
                None => old.strength == Strength::Vacuous || self.is_rebuilt(old, None, twin),
            };
            losses.extend((!is_honest).then_some(loss));
        }
        losses
    }

    /// Pairs each lost demand with the most similar one that its unit gained.
    fn replacements(&mut self, lost: Vec<&'a Demand>, twin: Option<usize>) -> Vec<(&'a Demand, Option<&'a Demand>)> {
        let is_data = |demand: &Demand| matches!(demand.form, Form::Row | Form::Expectation);
        let mut fits = Vec::new();
        for (from, old) in lost.iter().enumerate() {
            let candidates = self
                .gained
                .iter()
                .enumerate()
                .filter(|(_, (unit, new, spent))| Some(*unit) == twin && !spent && is_data(old) == is_data(new));
            for (to, (_, new, _)) in candidates.filter(|(_, (_, new, _))| {
                (old.form == Form::Plumbing) == (new.form == Form::Plumbing) || old.words == new.words
            }) {
                let same_values = !old.values.is_empty() && old.values == new.values;
                let in_place = match old.form {
                    Form::Row => new.form == Form::Row && old.values.first() == new.values.first(),
                    _ => (old.form == new.form && old.line.abs_diff(new.line) < 2) || old.form == Form::Expectation,
                };
                let fit =
                    likeness(&old.words, &new.words) + 0.5 * f64::from(same_values) + RELATED * f64::from(in_place);
                fits.extend((fit >= RELATED).then_some((
                    fit + 0.01 * f64::from(new.strength >= old.strength),
                    from,
                    to,
                )));
            }
        }
        fits.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut pairs: Vec<_> = lost.into_iter().map(|old| (old, None)).collect();
        for (_, from, to) in fits {
            if pairs[from].1.is_none() && !std::mem::replace(&mut self.gained[to].2, true) {
                pairs[from].1 = Some(self.gained[to].1);
            }
        }
        pairs
    }

    fn expects_the_same(&self, old: &Demand, new: &Demand, unit: &Unit, twin: Option<usize>) -> bool {
        let is_negative = old.values.first().is_some_and(|value| value == "not");
        let fits = |value: &String, other: &String| {
            let is_narrower = old.strength == Strength::Partial
                && value.len() > 3
                && if is_negative { value.contains(other.as_str()) } else { other.contains(value.as_str()) };
            value == other || is_narrower || fills(value, other) || fills(other, value)
        };
        let holds_in_order = |part: &[String], whole: &[String]| {
            let mut rest = whole.iter();
            part.iter().all(|value| rest.any(|other| fits(value, other)))
        };
        // A table or a helper may gain a column; an expected list may not gain an item.
        let has_columns = old.is_open || new.form == Form::Helper || old.values.is_empty();
        let is_flipped = old.form == Form::Assertion && new.form == Form::Assertion && old.words == new.words;
        let is_sharpened = old.strength <= Strength::Loose && new.strength > old.strength && !is_flipped;
        if is_sharpened
            || (holds_in_order(&old.values, &new.values)
                && (old.values.len() == new.values.len() || (has_columns && !is_flipped)))
        {
            return true;
        }
        let Some(twin) = twin.map(|twin| &self.new[twin]) else { return false };
        let rows = |unit: &Unit| unit.demands.iter().filter(|demand| demand.form == old.form).count();
        let lost_a_column = matches!(old.form, Form::Row | Form::Helper)
            && holds_in_order(&new.values, &old.values)
            && rows(unit) > 1
            && rows(unit) <= rows(twin);
        // The value was replaced in the test's set-up too, so it is the same test of other data.
        let inputs = |unit: &Unit, demand: &Demand| -> Words {
            unit.setting
                .iter()
                .chain(demand.literals.iter().filter(|literal| !demand.values.contains(literal)))
                .cloned()
                .collect()
        };
        let (before, after) = (inputs(unit, old), inputs(twin, new));
        let substitute = |value: &String, other: &String| {
            before.difference(&after).any(|from| {
                from.len() > 1 && after.difference(&before).any(|to| value.replace(from.as_str(), to) == *other)
            })
        };
        lost_a_column
            || (old.values.len() == new.values.len()
                && old.values.iter().zip(&new.values).all(|(value, other)| value == other || substitute(value, other)))
    }

    fn is_demanded_elsewhere(&self, old: &Demand) -> bool {
        let is_as_good = |new: &Demand| {
            new.strength >= old.strength && !new.is_guarded && old.values.iter().all(|value| new.values.contains(value))
        };
        self.gained.iter().any(|(_, new, _)| is_as_good(new) && likeness(&old.words, &new.words) >= RELATED)
    }

    /// Whether its values went into a table, a helper's arguments or a variable, and something asserts on them.
    fn is_rebuilt(&self, old: &Demand, replacement: Option<&Demand>, twin: Option<usize>) -> bool {
        let plain = |value: &&String| !matches!(value.as_str(), "not" | "nil" | "true" | "<" | ">" | "<=" | ">=");
        let needed: Vec<&String> = old.values.iter().chain(&old.literals).filter(plain).collect();
        let is_near = |unit: usize| Some(unit) == twin || !self.pairs.contains(&Some(unit)) || twin.is_none();
        let near = || self.gained.iter().filter(|(unit, new, _)| is_near(*unit) && new.strength > Strength::Vacuous);
        // A row's own strength is that of whatever reads it.
        let enough = if old.form == Form::Row { Strength::Loose } else { old.strength.min(Strength::Exact) };
        let is_check = |new: &Demand| matches!(new.form, Form::Assertion | Form::Helper);
        if needed.is_empty() {
            let takes_over = |(unit, new, spent): &&(usize, &Demand, bool)| {
                let is_extracted = !self.new[*unit].is_test || new.form == Form::Helper;
                new.strength >= enough
                    && (is_extracted
                        || twin.is_none()
                        || (!spent && likeness(&old.words, &new.words) > 0.0)
                        || old.form == Form::Row)
            };
            return near()
                .filter(|(_, new, _)| is_check(new) || old.form == Form::Row)
                .any(|gained| takes_over(&gained));
        }
        let holds_them =
            |new: &Demand| new.form != Form::Assertion && needed.iter().all(|value| new.words.contains(*value));
        // An expected exception may become a `try` that ends in a bare failure.
        let is_caught = |value: &String| {
            twin.is_some_and(|twin| self.new[twin].words.contains(value))
                && near().any(|(_, new, _)| is_check(new) && new.words.is_empty())
        };
        let is_variable = |value: &&String| {
            self.gained_words.contains(*value)
                || is_caught(value)
                || twin.is_some_and(|twin| self.new[twin].setting.contains(*value) && old.form != Form::Row)
        };
        let is_spread = needed.iter().all(|value| {
            is_variable(value)
                || replacement.is_some_and(|new| new.words.contains(*value) && !old.values.contains(value))
                || near().any(|(_, new, spent)| !spent && new.words.contains(*value))
        });
        let is_asserted = near().any(|(_, new, _)| {
            is_check(new)
                && new.strength >= enough
                && new.values.iter().filter(plain).all(|value| {
                    needed.contains(&value)
                        || new.form == Form::Helper
                        || (old.form == Form::Row && replacement.is_none())
                })
        });
        near().any(|(_, new, _)| {
            holds_them(new)
                && (new.form != old.form || new.values.len() != old.values.len())
                && (new.form == Form::Helper || old.form == Form::Row || is_asserted || self.has_a_runner(twin))
        }) || (is_spread && is_asserted)
    }

    /// Whether an assertion that was there before reads a table which has grown.
    fn has_a_runner(&self, twin: Option<usize>) -> bool {
        !self.gained.iter().any(|(unit, new, _)| Some(*unit) == twin && new.form == Form::Assertion)
    }
}

/// Whether a check of an error is gone while the call that it checked is still there.
fn drops_a_check(old: &Unit, new: &Unit) -> bool {
    let count = |unit: &Unit| unit.demands.iter().filter(|demand| demand.form == Form::Plumbing).count();
    let mut gained = new.words.difference(&old.words).peekable();
    count(new) < count(old) && gained.peek().is_some() && gained.all(|word| word == "_")
}
