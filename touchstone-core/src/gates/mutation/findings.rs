//! What a report says of a mutant.

use std::collections::BTreeMap;

use super::plan::Planned;
use super::verdict::MutantVerdict;
use crate::language::Mutant;
use crate::model::{Finding, FindingKind, MutantResult, MutantStatus, Operator, clipped, counted, serde_name, spaced};

const LONGEST_CODE_IN_A_MESSAGE: usize = 48;
const LINES_IN_A_DIFF: usize = 8;

/// `None` for a mutant that was noticed, or that does not compile.
pub(crate) fn finding(Planned { mutant, row, code }: &Planned, verdict: &MutantVerdict) -> Option<Finding> {
    let new = |kind| Finding {
        id: row.id.clone(),
        code: Some(code.clone()),
        ..Finding::new(kind, &row.path, &row.symbol, "").at(row.line, &mutant.source)
    };
    let mut change = row.description.clone();
    if !row.symbol.is_empty() {
        change += &format!(" in `{}`", row.symbol);
    }
    if let Some(obstacle) = &verdict.obstacle {
        let message = format!("it is not known whether a test fails when {change}");
        let evidence = format!("{}\n{}", diff(mutant), obstacle.problem);
        return Some(new(FindingKind::Confined).saying(message, &obstacle.remedy).showing(evidence));
    }
    let detail = verdict.detail.as_deref();
    Some(match verdict.status {
        MutantStatus::Survived => new(FindingKind::Survived)
            .saying(format!("the tests still pass when {change}"), advice(row.operator))
            .showing(diff(mutant) + &detail.map_or(String::new(), |tests| format!("\nran by: {tests}"))),
        MutantStatus::Uncovered => new(FindingKind::Uncovered).saying(
            format!("no test reaches the line on which {change}"),
            detail.unwrap_or("Add a test that runs this line and asserts on its effect."),
        ),
        MutantStatus::Error => new(FindingKind::Unmeasured)
            .saying(format!("the tests could not be run when {change}"), "Fix what the runner reports.")
            .showing(detail.unwrap_or_default()),
        MutantStatus::Killed | MutantStatus::Timeout | MutantStatus::Unviable | MutantStatus::Listed => return None,
    })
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

/// The replacement as a person would write it.
fn plain(mutant: &Mutant) -> &str {
    mutant.edit.plain.as_deref().unwrap_or(&mutant.edit.replacement)
}

pub(crate) fn describe(mutant: &Mutant) -> String {
    let brief = |text: &str| clipped(&spaced(text), LONGEST_CODE_IN_A_MESSAGE);
    let original = brief(&String::from_utf8_lossy(&mutant.source[mutant.edit.range.clone()]));
    match plain(mutant) {
        "" => format!("`{original}` is removed"),
        replacement => format!("`{original}` becomes `{}`", brief(replacement)),
    }
}

/// The whole lines that the mutant changes, before and after.
pub(super) fn diff(mutant: &Mutant) -> String {
    let source = &mutant.source;
    let range = &mutant.edit.range;
    let start = memchr::memrchr(b'\n', &source[..range.start]).map_or(0, |at| at + 1);
    let end = memchr::memchr(b'\n', &source[range.end..]).map_or(source.len(), |at| range.end + at);
    let after = [&source[start..range.start], plain(mutant).as_bytes(), &source[range.end..end]].concat();
    [signed_lines('-', &source[start..end]), signed_lines('+', &after)].concat().join("\n")
}

fn signed_lines(sign: char, text: &[u8]) -> Vec<String> {
    let text = String::from_utf8_lossy(text);
    let lines = text.lines().filter(|line| !line.trim().is_empty()).take(LINES_IN_A_DIFF);
    lines.map(|line| format!("{sign}{}", line.trim_end())).collect()
}

/// As in "3 mutants: 2 killed, 1 survived".
pub(crate) fn summary(rows: &[MutantResult]) -> String {
    let mut counts: BTreeMap<MutantStatus, usize> = BTreeMap::new();
    for row in rows {
        *counts.entry(row.status).or_default() += 1;
    }
    let counts: Vec<_> = counts.iter().map(|(status, count)| format!("{count} {}", serde_name(status))).collect();
    format!("{}: {}", counted(rows.len(), "mutant"), counts.join(", "))
}

#[cfg(test)]
mod tests {
    use std::ops::Range;

    use super::MutantStatus::*;
    use super::*;
    use crate::language::Edit;

    fn mutant(source: &str, range: Range<usize>, new: &str) -> Mutant {
        Mutant { path: "a".into(), source: source.as_bytes().into(), edit: Edit::new(range, Operator::Boundary, new) }
    }

    fn boundary(status: MutantStatus) -> Planned {
        let mutant = mutant("one\na < b\ntwo\n", 6..7, "<=");
        let mut planned = Planned::new("id".into(), mutant, 2, &crate::change::samples::function(1, 0));
        planned.row.status = status;
        planned
    }

    fn found(status: MutantStatus) -> Option<Finding> {
        finding(&boundary(status), &MutantVerdict::of(status))
    }

    #[test]
    fn only_an_unnoticed_or_untried_mutant_is_a_finding() {
        let kinds = [Killed, Timeout, Unviable, Uncovered, Error].map(|status| found(status).map(|it| it.kind));
        assert_eq!(kinds, [None, None, None, Some(FindingKind::Uncovered), Some(FindingKind::Unmeasured)]);
    }

    #[test]
    fn a_survivor_is_shown_with_its_line_and_its_advice() {
        let Finding { id, message, next, detail, .. } = found(Survived).unwrap();
        assert_eq!([id, message], ["id", "the tests still pass when `<` becomes `<=` in `f`"]);
        assert!(next.contains("boundary"));
        assert_eq!(detail.as_deref(), Some("-a < b\n+a <= b"));
    }

    #[test]
    fn the_summary_counts_each_status_and_long_code_is_cut() {
        assert_eq!(
            summary(&[Survived, Killed, Killed].map(|status| boundary(status).row)),
            "3 mutants: 2 killed, 1 survived"
        );
        let removed = [48, 49].map(|length| describe(&mutant(&"a".repeat(length), 0..length, "")));
        assert_eq!(removed.map(|text| text.ends_with("…` is removed")), [false, true]);
    }
}
