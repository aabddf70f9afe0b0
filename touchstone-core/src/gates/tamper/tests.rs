//! The accounting of `tamper`, tried on a toy language.

use super::weakenings::weakenings;
use crate::model::FindingKind;
use crate::testing::Strength;
use crate::testing::source::pairing::TestPairing;
use crate::testing::source::{Demand, Form, Skip, Unit, Words};

/// Reads a toy language, in which spaces part the words. `test NAME` or `helper NAME` starts a unit. A line in it
/// is `skip`, `exit`, `row VALUES`, `WORDS == VALUE`, `WORDS > VALUE`, or any other words.
fn units(source: &str) -> Vec<Unit> {
    let mut units: Vec<Unit> = Vec::new();
    for (line, text) in (1..).zip(source.trim().lines().map(str::trim)) {
        let words: Vec<&str> = text.split(' ').collect();
        if let [kind @ ("test" | "helper"), name] = words[..] {
            units.push(empty_unit(name, kind == "test", line));
            continue;
        }
        let unit = units.last_mut().unwrap();
        let demand = |form, strength, values: &[&str]| Demand {
            form,
            line,
            text: text.to_owned(),
            words: words.iter().filter(|word| !["row", "==", ">"].contains(word)).map(|&word| word.into()).collect(),
            literals: words.iter().filter(|word| word.parse::<u32>().is_ok()).map(|&word| word.into()).collect(),
            values: values.iter().map(|&value| value.to_owned()).collect(),
            is_open: form == Form::Row,
            strength,
            is_guarded: false,
        };
        match words[..] {
            ["skip"] => unit.skips.push(Skip { line, is_conditional: false }),
            ["exit"] => unit.exits.push(line),
            ["row", ..] => unit.demands.push(demand(Form::Row, Strength::Exact, &words[1..])),
            [.., "==", value] if value.parse::<u32>().is_err() => {
                unit.demands.push(demand(Form::Assertion, Strength::Exact, &[]));
            }
            [.., "==", value] => unit.demands.push(demand(Form::Assertion, Strength::Exact, &[value])),
            [.., ">", value] => unit.demands.push(demand(Form::Assertion, Strength::Partial, &[">", value])),
            _ => {}
        }
        unit.words.extend(words.iter().map(|&word| word.to_owned()));
    }
    units
}

fn empty_unit(name: &str, is_test: bool, line: u32) -> Unit {
    Unit {
        path: "tests".into(),
        containers: Vec::new(),
        name: name.to_owned(),
        symbol: name.to_owned(),
        line,
        is_test,
        is_shared: false,
        words: Words::from([name.to_owned()]),
        setting: Words::new(),
        demands: Vec::new(),
        skips: Vec::new(),
        exits: Vec::new(),
    }
}

const BEFORE: &str = "
    test total
        sum none == 0
        sum one == 1
        sum both == 3";

#[track_caller]
fn check(old: &str, new: &str, expected: &[&str]) {
    let found = weakenings(&TestPairing::new(&units(old), &units(new)));
    let messages: Vec<&str> = found.iter().map(|weakening| weakening.finding.message.as_str()).collect();
    assert_eq!(messages, expected);
}

#[test]
fn one_demand_moves_one_is_weaker_and_one_is_gone() {
    let after = "
        test total
            sum one > 0
        test empty
            sum none == 0";
    check(BEFORE, after, &["`total` has a weaker assertion", "`total` loses an assertion"]);
}

#[test]
fn renaming_reordering_and_adding_weaken_nothing() {
    let after = "
        test adds_up
            sum both == 3
            sum many == 9
            sum one == 1
            sum none == 0";
    check(BEFORE, after, &[]);
}

#[test]
fn assertions_may_become_a_table_but_each_needs_its_case() {
    let table = "
        test total
            row none 0
            row one 1
            row both 3
            sum given == wanted";
    check(BEFORE, table, &[]);
    check(table, &table.replace("row one 1", "nothing"), &["`total` loses a case"]);
}

#[test]
fn a_changed_value_names_the_tests_that_could_prove_it() {
    let before = "
        test unrelated
            other == 1
        test total
            verify
        helper verify
            sum both == 3";
    let found = weakenings(&TestPairing::new(&units(before), &units(&before.replace('3', "4"))));
    let [weakening] = &found[..] else { panic!("{} findings", found.len()) };
    assert_eq!(weakening.finding.kind, FindingKind::ExpectationChanged);
    assert_eq!(weakening.finding.detail.as_deref(), Some("-sum both == 3\n+sum both == 4"));
    assert_eq!(weakening.tests, [1]);
}

#[test]
fn a_helper_takes_over_assertions_only_if_a_test_uses_it() {
    let extracted =
        |call: &str| format!("test total\n{call}\n{}", BEFORE.replace("test total", "helper verify").trim());
    check(BEFORE, &extracted("verify"), &[]);
    check(BEFORE, &extracted("nothing"), &["`total` loses an assertion"; 3]);
}

#[test]
fn a_skip_counts_in_the_test_or_in_its_helper_and_so_does_an_exit() {
    let skipped = ["`total` can now be skipped, or may fail unnoticed"];
    check(BEFORE, &format!("{BEFORE}\nskip"), &skipped);
    check(BEFORE, &format!("{BEFORE}\nprepare\nhelper prepare\nskip"), &skipped);
    check(BEFORE, &format!("{BEFORE}\nhelper unused\nskip"), &[]);
    check(BEFORE, &format!("{BEFORE}\nexit"), &["`total` can now leave before its assertions"]);
}

#[test]
fn a_removed_test_is_one_finding() {
    check(BEFORE, "test other\nprice == 7", &["the test `total` is removed, or is no longer collected"]);
}
