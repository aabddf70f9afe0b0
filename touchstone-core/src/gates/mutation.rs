//! A mutant that no test notices is behaviour that no test pins down.

use std::collections::BTreeMap;

use crate::language::Mutant;
use crate::model::{clipped, counted, spaced, spelled};
use crate::{Finding, FindingKind, MutantResult, MutantStatus, Operator};

/// `detail` is the tests that ran a survivor, why an uncovered file is not built, or the runner's error.
pub fn finding(row: &MutantResult, mutant: &Mutant, detail: Option<&str>) -> Option<Finding> {
    let description = &row.description;
    let place = place_of(row);
    let new = |kind| about(row, mutant, kind);
    Some(match row.status {
        MutantStatus::Survived => new(FindingKind::Survived)
            .saying(format!("the tests still pass when {description}{place}"), advice(row.operator))
            .showing(diff(mutant) + &detail.map_or(String::new(), |tests| format!("\nran by: {tests}"))),
        MutantStatus::Uncovered => new(FindingKind::Uncovered).saying(
            format!("no test reaches the line on which {description}{place}"),
            detail.unwrap_or("Add a test that runs this line and asserts on its effect."),
        ),
        MutantStatus::Error => new(FindingKind::Unmeasured)
            .saying(format!("the tests could not be run when {description}{place}"), "Fix what the runner reports.")
            .showing(detail.unwrap_or_default()),
        _ => return None,
    })
}

/// For a mutant that confinement kept from being measured.
pub fn confined(row: &MutantResult, mutant: &Mutant, problem: &str, remedy: &str) -> Finding {
    about(row, mutant, FindingKind::Confined)
        .saying(format!("it is not known whether a test fails when {}{}", row.description, place_of(row)), remedy)
        .showing(format!("{}\n{problem}", diff(mutant)))
}

fn about(row: &MutantResult, mutant: &Mutant, kind: FindingKind) -> Finding {
    Finding { id: row.id.clone(), ..Finding::new(kind, &row.path, &row.symbol, "").at(row.line, &mutant.source) }
}

fn place_of(row: &MutantResult) -> String {
    if row.symbol.is_empty() { String::new() } else { format!(" in `{}`", row.symbol) }
}

fn advice(operator: Operator) -> &'static str {
    match operator {
        Operator::Boundary => "Assert the result for a value exactly on this boundary.",
        Operator::Negation | Operator::Condition | Operator::RemoveNegation => {
            "Assert the result both when this holds and when it does not."
        }
        Operator::Logical => "Assert the result when only one side of this condition holds.",
        Operator::Arithmetic | Operator::Bitwise | Operator::Assignment => {
            "Assert the exact result, with operands for which the two operators differ."
        }
        Operator::Boolean | Operator::Number | Operator::String => "Assert a result that depends on this exact value.",
        Operator::ReturnValue => "Assert the value that is returned here.",
        Operator::DeleteStatement => "Assert the effect of this statement.",
        Operator::LoopControl => "Assert the result when more items follow the one that gets here.",
    }
}

fn plain(mutant: &Mutant) -> &str {
    mutant.edit.plain.as_deref().unwrap_or(&mutant.edit.replacement)
}

pub fn describe(mutant: &Mutant) -> String {
    let brief = |text: &str| clipped(&spaced(text), 48);
    let original = brief(&String::from_utf8_lossy(&mutant.source[mutant.edit.range.clone()]));
    match plain(mutant) {
        "" => format!("`{original}` is removed"),
        replacement => format!("`{original}` becomes `{}`", brief(replacement)),
    }
}

fn diff(mutant: &Mutant) -> String {
    let (source, range) = (&mutant.source, &mutant.edit.range);
    let start = memchr::memrchr(b'\n', &source[..range.start]).map_or(0, |at| at + 1);
    let end = memchr::memchr(b'\n', &source[range.end..]).map_or(source.len(), |at| range.end + at);
    let after = [&source[start..range.start], plain(mutant).as_bytes(), &source[range.end..end]].concat();
    let signed = |sign: char, text: &[u8]| -> Vec<String> {
        let text = String::from_utf8_lossy(text);
        text.lines()
            .filter(|line| !line.trim().is_empty())
            .take(8)
            .map(|line| format!("{sign}{}", line.trim_end()))
            .collect()
    };
    [signed('-', &source[start..end]), signed('+', &after)].concat().join("\n")
}

pub fn summary(rows: &[MutantResult]) -> String {
    let mut counts: BTreeMap<MutantStatus, usize> = BTreeMap::new();
    rows.iter().for_each(|row| *counts.entry(row.status).or_default() += 1);
    let counts: Vec<_> = counts.iter().map(|(status, count)| format!("{count} {}", spelled(status))).collect();
    format!("{}: {}", counted(rows.len(), "mutant"), counts.join(", "))
}
