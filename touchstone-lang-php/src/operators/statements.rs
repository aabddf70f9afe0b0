//! Mutates assignments, returned values and loop control, and deletes statements.

use touchstone_core::Operator;
use touchstone_core::language::operators::swaps;
use touchstone_core::language::{Edit, Node, Step, Syntax, children};

use crate::syntax::nodes::{FUNCTIONS, LOOPS, callee, enclosing, is_string};

/// `$n += 2` becomes `$n -= 2`; `$n++` becomes `$n--`; `.=` and `??=` become `=`.
pub(super) fn assignment(expression: Node<'_>, file: &Syntax) -> Option<Edit> {
    let token = expression.child_by_field_name("operator")?;
    let replacement = match token.kind() {
        "++" => "--".to_owned(),
        "--" => "++".to_owned(),
        ".=" | "??=" => "=".to_owned(),
        compound => {
            let binary_operator = compound.strip_suffix('=')?;
            let (_, swapped) = swaps(binary_operator, file.field(expression, "right")).next()?;
            format!("{swapped}=")
        }
    };
    Some(Edit::new(token.byte_range(), Operator::Assignment, replacement))
}

/// A returned value becomes the emptiest that its declared type allows.
pub(super) fn returned(statement: Step<'_, '_>, file: &Syntax) -> Vec<Edit> {
    let Some(value) = children(statement.node).pop() else { return Vec::new() };
    let Some(function) = enclosing(statement, &FUNCTIONS) else { return Vec::new() };
    if is_constant(value, file) || has_yield(value, file) {
        return Vec::new();
    }
    let mut edits = Vec::new();
    for &replacement in replacements_for(function, file) {
        // The space keeps `return$x` from becoming one word.
        let edit = Edit::new(value.byte_range(), Operator::ReturnValue, format!(" {replacement}"));
        edits.push(edit.shown_as(replacement));
    }
    edits
}

/// Constants are left to the mutations of literals.
fn is_constant(value: Node<'_>, file: &Syntax) -> bool {
    is_string(value) || matches!(value.kind(), "null" | "boolean" | "integer" | "float") || file.text(value) == "[]"
}

/// Removing a `yield` could turn a generator into an ordinary function.
fn has_yield(node: Node<'_>, file: &Syntax) -> bool {
    file.text(node).contains("yield")
}

fn replacements_for(function: Node<'_>, file: &Syntax) -> &'static [&'static str] {
    let Some(return_type) = function.child_by_field_name("return_type") else { return &["null"] };
    match file.text(return_type) {
        "bool" => &["true", "false"],
        "int" | "float" => &["0"],
        "string" => &["''"],
        "array" | "iterable" => &["[]"],
        "mixed" => &["null"],
        nullable if nullable.starts_with('?') || nullable.contains("null") => &["null"],
        _ => &[],
    }
}

/// `save($x);` becomes `;`.
pub(super) fn deleted(statement: Step<'_, '_>, file: &Syntax) -> Option<Edit> {
    let node = statement.node;
    // A statement may also end with `?>`.
    if !is_worth_deleting(statement, file) || !file.text(node).ends_with(';') || has_yield(node, file) {
        return None;
    }
    Some(Edit::new(node.byte_range(), Operator::DeleteStatement, ";").shown_as(""))
}

fn is_worth_deleting(statement: Step<'_, '_>, file: &Syntax) -> bool {
    let Some(inner) = statement.node.named_child(0) else { return false };
    if statement.kind == "echo_statement" {
        return true;
    }
    if statement.kind == "unset_statement" {
        // Forgetting a variable early only frees memory.
        return inner.kind() != "variable_name";
    }
    match inner.kind() {
        "throw_expression" | "augmented_assignment_expression" | "update_expression" => true,
        // Without a variable's first assignment there is only a warning, which says nothing about the tests.
        "assignment_expression" => {
            inner.child_by_field_name("left").is_some_and(|target| !may_define_a_variable(target, statement, file))
        }
        // Leaving out a `close` causes a leak, which a unit test cannot see.
        _ => callee(statement.node, file).is_some_and(|name| !name.ends_with("close")),
    }
}

/// Whether an assignment's target is a list of variables, or a variable that its function has not mentioned before.
fn may_define_a_variable(target: Node<'_>, statement: Step<'_, '_>, file: &Syntax) -> bool {
    if target.kind() != "variable_name" {
        return target.kind() == "list_literal";
    }
    let Some(function) = enclosing(statement, &FUNCTIONS) else { return true };
    let earlier_code = file.slice(function.start_byte()..statement.node.start_byte());
    let variable = file.text(target);
    let mut words = earlier_code.split(|c: char| !c.is_alphanumeric() && c != '$' && c != '_');
    !words.any(|word| word == variable)
}

/// `break` and `continue` trade places in a loop. In a `switch` they mean the same.
pub(super) fn loop_control(jump: Step<'_, '_>) -> Option<Edit> {
    let target =
        jump.ancestors.iter().rfind(|outer| LOOPS.contains(&outer.kind()) || outer.kind() == "switch_statement")?;
    let has_level = !children(jump.node).is_empty();
    if target.kind() == "switch_statement" || has_level {
        return None;
    }
    let keyword = jump.node.child(0)?;
    let replacement = if jump.kind == "break_statement" { "continue" } else { "break" };
    Some(Edit::new(keyword.byte_range(), Operator::LoopControl, replacement))
}
