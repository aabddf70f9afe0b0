//! Mutates operators.

use touchstone_core::Operator;
use touchstone_core::language::operators::swaps;
use touchstone_core::language::{Edit, Node, Step, Syntax};

use super::equivalent;

/// `$a < $b` becomes `$a <= $b` and `$a >= $b`; `$a + $b` becomes `$a - $b`.
pub(super) fn binary(expression: Step<'_, '_>, file: &Syntax) -> Vec<Edit> {
    let Some(token) = expression.node.child_by_field_name("operator") else { return Vec::new() };
    if token.kind() == "??" {
        return null_coalescing(expression.node, file);
    }
    // Without a space, `$a+-1` would become `$a--1`.
    let next_byte = file.source[token.end_byte()];
    let gap = if b"+-*&".contains(&next_byte) { " " } else { "" };
    let mut edits = Vec::new();
    for (family, swapped) in swaps(token.kind(), file.field(expression.node, "right")) {
        if family == Operator::Boundary && equivalent::boundary_is_irrelevant(expression, file) {
            continue;
        }
        edits.push(Edit::new(token.byte_range(), family, format!("{swapped}{gap}")));
    }
    edits
}

/// `$a ?? $b` becomes `$a` and `$b`.
fn null_coalescing(expression: Node<'_>, file: &Syntax) -> Vec<Edit> {
    let value = file.field(expression, "left");
    let fallback = file.field(expression, "right");
    let mut edits = Vec::new();
    for kept in [value, fallback] {
        // `$a` has the same value as `$a ?? null`.
        let is_equivalent = fallback == "null" && kept != "null";
        if !is_equivalent {
            edits.push(Edit::new(expression.byte_range(), Operator::Logical, kept));
        }
    }
    edits
}

/// `!$done` becomes `$done`; `-$n` becomes `$n`.
pub(super) fn unary(expression: Node<'_>) -> Option<Edit> {
    let token = expression.child_by_field_name("operator")?;
    let operand = expression.child_by_field_name("argument")?;
    let range = token.byte_range();
    let edit = match token.kind() {
        // Negating twice keeps the result a boolean.
        "!" => Edit::new(range, Operator::RemoveNegation, "!!"),
        "~" => Edit::new(range, Operator::Bitwise, " "),
        "-" if !matches!(operand.kind(), "integer" | "float") => Edit::new(range, Operator::Arithmetic, " "),
        _ => return None,
    };
    Some(edit.shown_as(""))
}

/// `$a?->b` becomes `$a->b`.
pub(super) fn without_null_safety(token: Node<'_>) -> Edit {
    Edit::new(token.byte_range(), Operator::Logical, "->")
}
