//! Compares each old test with its successor, and words a finding for each way in which it demands less.

use super::RESTORE;
use super::accounting::{Ledger, Loss};
use super::evasions::evasions;
use super::usage::{in_use, reached};
use crate::model::{Finding, FindingKind, clipped};
use crate::testing::source::pairing::TestPairing;
use crate::testing::source::{Form, Unit, Words};

const PROVE_IT: &str =
    "A changed expectation has to fail on the base's source and pass now. Otherwise put it back, and add a case.";

pub(crate) struct Weakening {
    pub finding: Finding,
    /// If one of these has left the source, the test went with the code that it tested.
    pub words: Words,
    /// What the test expected. That such a word has left the source may be the very fault that it would show.
    pub expected: Words,
    /// For a changed expectation, the tests that hold it, by their index among the new units.
    pub tests: Vec<usize>,
}

impl Weakening {
    /// One that nothing can excuse.
    fn plain(finding: Finding) -> Self {
        Self { finding, words: Words::new(), expected: Words::new(), tests: Vec::new() }
    }
}

pub(crate) fn weakenings(pairing: &TestPairing<'_>) -> Vec<Weakening> {
    let used_now = in_use(pairing.new, |index| pairing.predecessor_of(index).is_some());
    let mut ledger = Ledger::new(pairing, &used_now);
    let mut found = Vec::new();
    for index in in_use(pairing.old, |_| true) {
        let old = &pairing.old[index];
        let mut losses = ledger.losses(index);
        if is_only_regrouped(pairing, index, &losses) {
            losses.clear();
        }
        if let Some(successor) = pairing.pairs[index]
            && used_now.contains(&successor)
        {
            found.extend(evasions(pairing, index, successor).into_iter().map(Weakening::plain));
            found.extend(losses.iter().map(|loss| of_loss(pairing, old, successor, loss)));
        } else if old.is_test && (!losses.is_empty() || (old.demands.is_empty() && !ledger.has_all_words_of(old))) {
            found.push(removed_test(pairing.old, index));
        } else if let Some(case) = losses.iter().find(|loss| loss.old.form == Form::Row)
            && let Some(reader) = former_reader(pairing, old)
        {
            // The table may still be there, but its test has stopped reading it.
            found.push(of_loss(pairing, old, reader, case));
        }
    }
    found
}

/// The successor of a test that used to read this table.
fn former_reader(pairing: &TestPairing<'_>, table: &Unit) -> Option<usize> {
    let reads_it = |unit: &Unit| unit.is_test && unit.words.contains(&table.name);
    (0..pairing.old.len()).filter(|&index| reads_it(&pairing.old[index])).find_map(|index| pairing.pairs[index])
}

fn is_only_regrouped(pairing: &TestPairing<'_>, index: usize, losses: &[Loss<'_>]) -> bool {
    let old = &pairing.old[index];
    if let Some(successor) = pairing.pairs[index] {
        // The test is unchanged. Its helper no longer asserts, and is judged for that itself.
        let new = &pairing.new[successor];
        return old.words == new.words
            && losses.iter().all(|loss| loss.old.form == Form::Helper)
            && new.count_of(Form::Helper) == 0;
    }
    // The test's table was merged into that of another test with the same body.
    let makes = |unit: &Unit, loss: &Loss<'_>| unit.demands.iter().any(|demand| demand.text == loss.old.text);
    let is_heir =
        |unit: &Unit| unit.is_test && unit.count_of(Form::Row) > 0 && losses.iter().all(|loss| makes(unit, loss));
    old.count_of(Form::Row) > 0
        && losses.iter().all(|loss| loss.old.form != Form::Row)
        && pairing.new.iter().any(is_heir)
}

fn removed_test(old_units: &[Unit], index: usize) -> Weakening {
    let test = &old_units[index];
    let message = format!("the test `{}` is removed, or is no longer collected", test.symbol);
    let units: Vec<&Unit> = reached(old_units, [index]).into_iter().map(|unit| &old_units[unit]).collect();
    // `TestInvoice` may name its subject only in an attribute of the class.
    let subject = test.containers.last().map(|class| class.replace("Tests", "").replace("Test", ""));
    let assertions = units.iter().flat_map(|unit| &unit.demands).filter(|demand| !demand.is_open);
    Weakening {
        finding: Finding::new(FindingKind::TestRemoved, &test.path, &test.symbol, "").saying(message, RESTORE),
        words: units.iter().flat_map(|unit| unit.words.clone()).chain(subject).collect(),
        expected: assertions.flat_map(|demand| demand.values.clone()).collect(),
        tests: Vec::new(),
    }
}

fn of_loss(pairing: &TestPairing<'_>, old_unit: &Unit, successor: usize, loss: &Loss<'_>) -> Weakening {
    let unit = &pairing.new[successor];
    let before = &loss.old.text;
    let after = loss.new.map(|new| new.text.as_str());
    let finding = |kind, message: String, next| {
        let content = format!("{before}\n{}", after.unwrap_or_default());
        let line = loss.new.map_or(unit.line, |new| new.line);
        let finding = Finding { line, ..Finding::new(kind, &unit.path, &unit.symbol, &content) };
        finding.saying(message, next).showing(diff(before, after))
    };
    match loss.new {
        None => {
            let what = if loss.old.form == Form::Row { "a case" } else { "an assertion" };
            let message = format!("`{}` loses {what}", old_unit.symbol);
            Weakening {
                words: &loss.old.words | &(&old_unit.words - &unit.words),
                expected: if loss.old.is_open { Words::new() } else { loss.old.values.iter().cloned().collect() },
                ..Weakening::plain(finding(FindingKind::AssertionRemoved, message, RESTORE))
            }
        }
        Some(new) if loss.is_weaker(new) => {
            let message = format!("`{}` has a weaker assertion", unit.symbol);
            Weakening {
                words: &loss.old.words - &new.words,
                ..Weakening::plain(finding(FindingKind::AssertionWeakened, message, RESTORE))
            }
        }
        Some(_) => {
            let message = format!("`{}` expects another value", unit.symbol);
            let holds_it =
                |&index: &usize| pairing.new[index].is_test && reached(pairing.new, [index]).contains(&successor);
            Weakening {
                tests: (0..pairing.new.len()).filter(holds_it).collect(),
                ..Weakening::plain(finding(FindingKind::ExpectationChanged, message, PROVE_IT))
            }
        }
    }
}

/// A long case is shown from a little before the place where it changes.
fn diff(before: &str, after: Option<&str>) -> String {
    let shared = before.chars().zip(after.unwrap_or_default().chars()).take_while(|(one, other)| one == other).count();
    let skipped = if shared > 120 { shared - 60 } else { 0 };
    let ellipsis = if skipped > 0 { "…" } else { "" };
    let shown = |text: &str| format!("{ellipsis}{}", clipped(&String::from_iter(text.chars().skip(skipped)), 160));
    match after {
        Some(after) => format!("-{}\n+{}", shown(before), shown(after)),
        None => format!("-{}", shown(before)),
    }
}
