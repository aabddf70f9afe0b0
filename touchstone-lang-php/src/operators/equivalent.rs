//! Recognises mutants that behave exactly like the original, which no test could kill.
//!
//! In `$a > $b ? $a : $b`, changing `>` to `>=` only picks the other of two equal values.

use touchstone_core::language::operators::{Choice, compares_length_with_zero};
use touchstone_core::language::{Node, Step, Syntax};

const LENGTH_CALLS: [&str; 4] = ["count", "strlen", "\\count", "\\strlen"];

/// Whether it makes no difference which way a comparison goes when its sides are equal.
pub(super) fn boundary_is_irrelevant(comparison: Step<'_, '_>, file: &Syntax) -> bool {
    let sides = [file.field(comparison.node, "left"), file.field(comparison.node, "right")];
    compares_length_with_zero(sides, &LENGTH_CALLS)
        || choice(comparison, file).is_some_and(|choice| choice.picks_a_side(sides))
}

/// What the `?:` or the `if` around a comparison does, when that is a single value, assignment or `return`.
fn choice<'f>(comparison: Step<'_, '_>, file: &'f Syntax) -> Option<Choice<'f>> {
    let owner = *comparison.ancestors.iter().rfind(|outer| outer.kind() != "parenthesized_expression")?;
    if owner.kind() == "conditional_expression" {
        let value = file.field(owner, "body");
        return Some(Choice::Returns { value, otherwise: Some(file.field(owner, "alternative")) });
    }
    let statement = only_statement(file.field(owner, "body"))?;
    if let Some(value) = statement.strip_prefix("return ") {
        return Some(Choice::Returns { value, otherwise: returned_after(owner, file) });
    }
    let (target, value) = statement.split_once(" = ")?;
    Some(Choice::Assigns { target, value, otherwise: None })
}

/// The statement in a body that has exactly one, without braces or its semicolon.
fn only_statement(body: &str) -> Option<&str> {
    let statement = body.trim_matches(['{', '}']).trim().strip_suffix(';')?;
    if statement.contains(';') { None } else { Some(statement) }
}

/// The value of the `return` that directly follows a statement.
fn returned_after<'f>(statement: Node<'_>, file: &'f Syntax) -> Option<&'f str> {
    let next = statement.next_named_sibling()?;
    file.text(next).strip_prefix("return ")?.strip_suffix(';')
}
