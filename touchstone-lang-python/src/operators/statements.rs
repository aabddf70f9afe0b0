//! Mutants of assignments, returns and loop control, and deleted statements.

use touchstone_core::Operator;
use touchstone_core::language::operators::swaps;
use touchstone_core::language::{Edit, Node, Step, Syntax, children, walk};

use super::expressions::{is_no_number, spaced};
use crate::syntax::nodes::{callee, is_bound};

/// `n += 2` becomes `n -= 2`; `s += "x"` becomes `s = "x"`.
pub(super) fn assignment(node: Node<'_>, file: &Syntax) -> Option<Edit> {
    let token = node.child_by_field_name("operator")?;
    let value = node.child_by_field_name("right")?;
    if is_no_number(value, file) {
        return Some(Edit::new(token.byte_range(), Operator::Assignment, "="));
    }
    let old = token.kind().strip_suffix('=')?;
    let (_, new) = swaps(old, file.text(value)).next()?;
    Some(Edit::new(token.byte_range(), Operator::Assignment, format!("{new}=")))
}

/// `return total` becomes `return None`. Literals have an operator of their own.
pub(super) fn returned(statement: Node<'_>, file: &Syntax) -> Option<Edit> {
    let value = children(statement).pop()?;
    let is_literal = matches!(value.kind(), "none" | "true" | "false" | "integer" | "float" | "string");
    // Most callers take an empty collection and `None` alike.
    let is_empty = matches!(file.text(value), "[]" | "{}" | "()");
    if is_literal || is_empty || may_yield(value, file) {
        return None;
    }
    Some(Edit::new(value.byte_range(), Operator::ReturnValue, spaced(value, "None", file)))
}

/// `save(x)` becomes `pass`.
pub(super) fn deleted(step: Step<'_, '_>, file: &Syntax) -> Option<Edit> {
    if !has_effect(step, file) || may_yield(step.node, file) {
        return None;
    }
    Some(Edit::new(step.node.byte_range(), Operator::DeleteStatement, "pass").shown_as(""))
}

/// `break` and `continue` trade places.
pub(super) fn loop_control(step: Step<'_, '_>) -> Edit {
    let other = if step.kind == "break_statement" { "continue" } else { "break" };
    Edit::new(step.node.byte_range(), Operator::LoopControl, other)
}

/// Removing a `yield` could turn a generator into an ordinary function.
fn may_yield(node: Node<'_>, file: &Syntax) -> bool {
    file.text(node).contains("yield")
}

fn has_effect(statement: Step<'_, '_>, file: &Syntax) -> bool {
    let Some(inner) = statement.node.child(0) else { return false };
    match inner.kind() {
        "raise" | "augmented_assignment" => true,
        // Forgetting a plain variable early only frees memory.
        "del" => file.text(statement.node).contains(['[', '.']),
        "assignment" => overwrites_something(inner, statement, file),
        _ => callee(statement.node, file).is_some_and(|name| !name.ends_with(".close")),
    }
}

/// Deleting a name's first assignment only causes a `NameError`, which any test would notice.
fn overwrites_something(assignment: Node<'_>, statement: Step<'_, '_>, file: &Syntax) -> bool {
    let Some(target) = assignment.child_by_field_name("left") else { return false };
    let is_only_annotation = assignment.child_by_field_name("right").is_none();
    if is_only_annotation {
        return false;
    }
    match target.kind() {
        "attribute" | "subscript" => true,
        "identifier" => {
            let function = statement.ancestors.iter().rfind(|outer| outer.kind() == "function_definition");
            function.is_some_and(|function| is_bound_earlier(target, *function, file))
        }
        _ => false,
    }
}

fn is_bound_earlier(name: Node<'_>, function: Node<'_>, file: &Syntax) -> bool {
    let mut was_bound = false;
    walk(function, |step| {
        if step.node.start_byte() >= name.start_byte() {
            return false;
        }
        if step.kind == "identifier" && file.text(step.node) == file.text(name) {
            let is_from_outside = matches!(step.parent_kind(), "global_statement" | "nonlocal_statement");
            was_bound |= is_from_outside || is_bound(step);
        }
        // A block that has ended is another branch, whose assignments may not have run.
        let is_other_branch = step.kind == "block" && step.node.end_byte() <= name.start_byte();
        !is_other_branch
    });
    was_bound
}
