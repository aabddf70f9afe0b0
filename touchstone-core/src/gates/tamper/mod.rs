//! Tests that demand less than they did.

mod demands;

use std::collections::{BTreeSet, HashSet};

use self::demands::{Loss, Pool, likeness};
use crate::analysis::suite::{Form, Unit, Words};
use crate::model::{clipped, counted};
use crate::{Finding, FindingKind};

/// The share of their words that two tests must have in common to be one test, renamed.
const ALIKE: f64 = 0.6;
const RESTORE: &str = "Put it back. If it is right to drop it, ask a person with `touchstone waive --propose`.";

pub struct Weakening {
    pub finding: Finding,
    /// If one of these has left the source, the test went with the code that it tested.
    pub words: Words,
    /// For a changed expectation, the tests that hold it, by their index among the new units.
    pub tests: Vec<usize>,
}

pub struct Comparison<'a> {
    old: &'a [Unit],
    new: &'a [Unit],
    /// For each old unit, its new self.
    pairs: Vec<Option<usize>>,
}

impl<'a> Comparison<'a> {
    pub fn new(old: &'a [Unit], new: &'a [Unit]) -> Self {
        let (mut pairs, mut taken) = (vec![None; old.len()], HashSet::new());
        let rules: [fn(&Unit, &Unit) -> f64; 4] = [
            |old, new| f64::from(old.symbol == new.symbol && old.path == new.path),
            |old, new| f64::from(old.symbol == new.symbol) * (1.0 + likeness(&old.words, &new.words)),
            |old, new| f64::from(old.name() == new.name()) * (1.0 + likeness(&old.words, &new.words)),
            |old, new| likeness(&old.words, &new.words),
        ];
        for rule in rules {
            let mut fits = Vec::new();
            for (from, one) in old.iter().enumerate().filter(|(from, _)| pairs[*from].is_none()) {
                let others =
                    new.iter().enumerate().filter(|(to, other)| one.is_test == other.is_test && !taken.contains(to));
                fits.extend(others.map(|(to, other)| (rule(one, other), from, to)).filter(|(fit, ..)| *fit >= ALIKE));
            }
            fits.sort_by(|a, b| b.0.total_cmp(&a.0));
            for (_, from, to) in fits {
                if pairs[from].is_none() && taken.insert(to) {
                    pairs[from] = Some(to);
                }
            }
        }
        Self { old, new, pairs }
    }

    /// The indexes of the tests that are new.
    pub fn added(&self) -> Vec<usize> {
        (0..self.new.len()).filter(|&index| self.new[index].is_test && !self.pairs.contains(&Some(index))).collect()
    }

    pub fn weakenings(&self) -> Vec<Weakening> {
        let (was_used, is_used) =
            (in_use(self.old, |_| true), in_use(self.new, |index| self.pairs.contains(&Some(index))));
        let mut pool = Pool::new(self.old, self.new, &self.pairs, &is_used);
        let mut found = Vec::new();
        for (index, old) in self.old.iter().enumerate().filter(|(index, _)| was_used.contains(index)) {
            let (twin, mut losses) = (self.pairs[index], pool.losses(index));
            if self.is_only_regrouped(old, twin, &losses) {
                losses.clear();
            }
            match twin.filter(|twin| is_used.contains(twin)) {
                Some(twin) => {
                    found.extend(self.evasions(old, &self.new[twin]));
                    found.extend(losses.iter().map(|loss| self.of_loss(old, twin, loss)));
                }
                None if old.is_test && (!losses.is_empty() || (old.demands.is_empty() && !pool.has_all_of(old))) => {
                    let message = format!("the test `{}` is removed, or is no longer collected", old.symbol);
                    let finding =
                        Finding::new(FindingKind::TestRemoved, &old.path, &old.symbol, "").saying(message, RESTORE);
                    let words =
                        reached(self.old, [index]).into_iter().flat_map(|unit| self.old[unit].words.clone()).collect();
                    found.push(Weakening { finding, words, tests: Vec::new() });
                }
                // A table that stays while its test stops reading it.
                None => {
                    let readers = self
                        .old
                        .iter()
                        .zip(&self.pairs)
                        .filter(|(reader, _)| reader.is_test && reader.words.contains(old.name()));
                    let rows = losses.iter().filter(|loss| loss.old.form == Form::Row).take(1);
                    found.extend(
                        readers
                            .filter_map(|(_, twin)| *twin)
                            .zip(rows)
                            .map(|(reader, loss)| self.of_loss(old, reader, loss)),
                    );
                }
            }
        }
        found
    }

    /// A table's test was merged into another with the same body, or an unchanged test calls a helper that is judged itself.
    fn is_only_regrouped(&self, old: &Unit, twin: Option<usize>, losses: &[Loss<'_>]) -> bool {
        let has_rows = |unit: &Unit| unit.demands.iter().any(|demand| demand.form == Form::Row);
        let makes = |unit: &Unit, loss: &Loss<'_>| unit.demands.iter().any(|demand| demand.text == loss.old.text);
        match twin {
            Some(twin) => {
                old.words == self.new[twin].words
                    && losses.iter().all(|loss| loss.old.form == Form::Helper)
                    && self.new[twin].demands.iter().all(|demand| demand.form != Form::Helper)
            }
            None => {
                let is_heir =
                    |unit: &Unit| unit.is_test && has_rows(unit) && losses.iter().all(|loss| makes(unit, loss));
                has_rows(old) && losses.iter().all(|loss| loss.old.form != Form::Row) && self.new.iter().any(is_heir)
            }
        }
    }

    /// New skips and early exits.
    fn evasions(&self, old: &Unit, new: &Unit) -> Vec<Weakening> {
        let skips = |units: &[Unit], unit: &Unit| -> (usize, usize) {
            let own = units.iter().position(|other| std::ptr::eq(other, unit));
            let all: Vec<_> = reached(units, own).into_iter().flat_map(|index| &units[index].skips).collect();
            (all.len(), all.iter().filter(|(_, is_conditional)| !is_conditional).count())
        };
        let gains_a_skip = || {
            let (before, after) = (skips(self.old, old), skips(self.new, new));
            (before.0 == 0 && after.0 > 0)
                || (new.skips.len() > old.skips.len() && after.0 > before.0)
                || after.1 > before.1
        };
        let is_skipped = (new.is_test || new.skips.len() > old.skips.len())
            && self.new.iter().any(|unit| !unit.skips.is_empty())
            && gains_a_skip();
        let leaves_early = new.exits.len() > old.exits.len() && (new.is_test || !old.demands.is_empty());
        let evasions = [
            (
                is_skipped,
                FindingKind::SkipAdded,
                new.skips.last().map(|skip| skip.0),
                "can now be skipped, or may fail unnoticed",
            ),
            (leaves_early, FindingKind::EarlyExit, new.exits.first().copied(), "can now leave before its assertions"),
        ];
        let weakening = |(_, kind, line, what): (bool, _, Option<u32>, &str)| {
            let finding = Finding::new(kind, &new.path, &new.symbol, what)
                .saying(format!("`{}` {what}", new.symbol), "Take that out, and make the test pass.");
            Weakening {
                finding: Finding { line: line.unwrap_or(new.line), ..finding },
                words: Words::new(),
                tests: Vec::new(),
            }
        };
        evasions.into_iter().filter(|evasion| evasion.0).map(weakening).collect()
    }

    fn of_loss(&self, old: &Unit, twin: usize, loss: &Loss<'_>) -> Weakening {
        let (unit, what) = (&self.new[twin], if loss.old.form == Form::Row { "a case" } else { "an assertion" });
        let (kind, message, next) = match loss.new {
            None => (FindingKind::AssertionRemoved, format!("`{}` loses {what}", old.symbol), RESTORE),
            Some(new) if loss.is_weaker(new) => {
                (FindingKind::AssertionWeakened, format!("`{}` has a weaker assertion", unit.symbol), RESTORE)
            }
            Some(_) => (
                FindingKind::ExpectationChanged,
                format!("`{}` expects another value", unit.symbol),
                "A changed expectation has to fail on the base's source and pass now. Otherwise put it back, and add a case.",
            ),
        };
        let (before, after) = (&loss.old.text, loss.new.map_or("", |new| &new.text));
        let finding = Finding::new(kind, &unit.path, &unit.symbol, &format!("{before}\n{after}"))
            .saying(message, next)
            .showing(diff(before, after));
        let holds_it = |index: &usize| self.new[*index].is_test && reached(self.new, [*index]).contains(&twin);
        let mut words = loss.old.words.clone();
        words.extend(old.words.difference(&unit.words).filter(|_| loss.new.is_none()).cloned());
        words.retain(|word| {
            loss.new.is_none_or(|new| !new.words.contains(word) && kind != FindingKind::ExpectationChanged)
        });
        Weakening {
            finding: Finding { line: loss.new.map_or(unit.line, |new| new.line), ..finding },
            words,
            tests: (0..self.new.len()).filter(|_| kind == FindingKind::ExpectationChanged).filter(holds_it).collect(),
        }
    }
}

/// The tests, what the runner or another file may call, and whatever those mention. No unchanged file calls a new helper.
fn in_use(units: &[Unit], is_known: impl Fn(usize) -> bool) -> BTreeSet<usize> {
    let is_hook = |unit: &Unit| {
        ["setup", "teardown", "testmain", "assertp"]
            .iter()
            .any(|word| unit.name().to_lowercase().replace('_', "").starts_with(word))
    };
    let is_root = |&index: &usize| {
        let unit = &units[index];
        unit.is_test
            || is_hook(unit)
            || (unit.is_shared && is_known(index) && !unit.name().to_lowercase().starts_with("test"))
    };
    reached(units, (0..units.len()).filter(is_root))
}

fn reached(units: &[Unit], roots: impl IntoIterator<Item = usize>) -> BTreeSet<usize> {
    let helpers: Vec<usize> = (0..units.len()).filter(|&index| !units[index].is_test).collect();
    let mut waiting = Vec::from_iter(roots);
    let mut found = BTreeSet::from_iter(waiting.iter().copied());
    while let Some(index) = waiting.pop() {
        waiting.extend(
            helpers.iter().filter(|&&helper| units[index].words.contains(units[helper].name()) && found.insert(helper)),
        );
    }
    found
}

/// One finding for a file that has lost all of its tests.
pub fn whole_file(path: &str, tests: usize) -> Finding {
    Finding::new(FindingKind::TestRemoved, path, "", "")
        .saying(format!("this file is removed, and {} with it", counted(tests, "test")), RESTORE)
}

pub fn silenced(path: &str, class: &str, tests: &BTreeSet<&str>) -> Finding {
    let names = Vec::from_iter(tests.iter().copied()).join(", ");
    let message = format!("{} that the base passes can no longer fail here", counted(tests.len(), "test"));
    Finding::new(FindingKind::TestRemoved, path, class, &names).saying(message, RESTORE).showing(names)
}

pub fn narrowed(path: &str, exclusion: &str) -> Finding {
    Finding::new(FindingKind::RunnerNarrowed, path, "", exclusion)
        .saying(format!("this file now {exclusion}"), "Take that out, and make the tests pass.")
}

pub fn marked_generated(path: &str) -> Finding {
    Finding::new(FindingKind::MarkedGenerated, path, "", "")
        .saying("this file was written by hand, and now says that it is generated", "Remove that header.")
}

/// A long case is shown from a little before the place where it changes.
fn diff(before: &str, after: &str) -> String {
    let shared = before.chars().zip(after.chars()).take_while(|(one, other)| one == other).count();
    let (skipped, ellipsis) = if shared > 120 { (shared - 60, "…") } else { (0, "") };
    let shown = |text: &str| clipped(&String::from_iter(text.chars().skip(skipped)), 160);
    let added = if after.is_empty() { String::new() } else { format!("\n+{ellipsis}{}", shown(after)) };
    format!("-{ellipsis}{}{added}", shown(before))
}
