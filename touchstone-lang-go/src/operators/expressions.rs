//! Mutates operators and conditions.

use touchstone_core::Operator;
use touchstone_core::language::operators::swaps;
use touchstone_core::language::{Edit, Node, Step, Syntax};

use super::equivalent;
use crate::syntax::nodes::{is_condition, operator};

/// Common calls that give a string.
const STRING_CALLS: [&str; 6] =
    ["string", "fmt.Sprintf", "fmt.Sprint", "strconv.Itoa", "strings.Join", "strings.Repeat"];

/// `a < b` becomes `a <= b` and `a >= b`; `a + b` becomes `a - b`.
pub(super) fn binary(expression: Step<'_, '_>, file: &Syntax) -> Vec<Edit> {
    let Some(token) = expression.node.child_by_field_name("operator") else { return Vec::new() };
    // Without a space, `a+-b` would become `a--b` and `a**p` would open a comment.
    let next_byte = file.source[token.end_byte()];
    let gap = if b"+-*&^<".contains(&next_byte) { " " } else { "" };
    let mut edits = Vec::new();
    for (family, swapped) in swaps(token.kind(), file.field(expression.node, "right")) {
        let is_pointless = match family {
            Operator::Boundary => equivalent::boundary_is_irrelevant(expression, file),
            Operator::Arithmetic => joins_strings(expression, file),
            _ => false,
        };
        if !is_pointless {
            edits.push(Edit::new(token.byte_range(), family, format!("{swapped}{gap}")));
        }
    }
    edits
}

/// Whether the expression is part of a chain of `+` that has a string anywhere in it.
fn joins_strings(expression: Step<'_, '_>, file: &Syntax) -> bool {
    let whole_sum = expression.outward().take_while(|outer| operator(outer.node) == "+").last();
    whole_sum.is_some_and(|sum| is_string(sum.node, file))
}

/// Whether an expression is plainly a string, for which `-` would not compile.
pub(super) fn is_string(expression: Node<'_>, file: &Syntax) -> bool {
    let mut terms = vec![expression];
    while let Some(term) = terms.pop() {
        if term.kind().ends_with("string_literal") || is_string_call(term, file) {
            return true;
        }
        if operator(term) == "+" {
            terms.extend(term.child_by_field_name("left"));
            terms.extend(term.child_by_field_name("right"));
        }
    }
    false
}

fn is_string_call(expression: Node<'_>, file: &Syntax) -> bool {
    if expression.kind() != "call_expression" {
        return false;
    }
    let callee = file.field(expression, "function");
    STRING_CALLS.contains(&callee) || callee.ends_with(".String")
}

/// `!done` becomes `done`; `-n` becomes `n`.
pub(super) fn unary(expression: Node<'_>) -> Option<Edit> {
    let token = expression.child_by_field_name("operator")?;
    let operand = expression.child_by_field_name("operand")?;
    let family = match token.kind() {
        "!" => Operator::RemoveNegation,
        "-" if !operand.kind().ends_with("_literal") => Operator::Arithmetic,
        _ => return None,
    };
    // The space keeps `return-n` from becoming one word.
    Some(Edit::new(token.byte_range(), family, " ").shown_as(""))
}

/// `if a < b` becomes `if true` and `if false`. A loop's condition only becomes `false`, so that the loop still ends.
pub(super) fn forced_conditions(step: Step<'_, '_>, file: &Syntax) -> Vec<Edit> {
    if !is_condition(step) || matches!(step.kind, "true" | "false") {
        return Vec::new();
    }
    let mut edits = Vec::new();
    let is_loop = step.parent_kind().starts_with("for");
    if !is_loop && !equivalent::guard_is_optional(step, file) {
        edits.push(short_circuit(step.node, "true ||", file).shown_as("true"));
    }
    edits.push(short_circuit(step.node, "false &&", file).shown_as("false"));
    edits
}

/// Puts a prefix before a condition, so that the condition is never evaluated but its names are still used.
fn short_circuit(condition: Node<'_>, prefix: &str, file: &Syntax) -> Edit {
    // In `if(ok)` the keyword would otherwise run into the prefix.
    let previous_byte = file.source[condition.start_byte() - 1];
    let gap = if previous_byte.is_ascii_alphabetic() { " " } else { "" };
    let replacement = format!("{gap}{prefix} ({})", file.text(condition));
    Edit::new(condition.byte_range(), Operator::Condition, replacement)
}
