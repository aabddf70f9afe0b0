//! Assignments, returns, deleted statements and loop control.

use touchstone_core::Operator;
use touchstone_core::language::operators::swaps;
use touchstone_core::language::{Edit, Node, Step, Syntax, children};

use crate::syntax::nodes::{FUNCTIONS, LOOPS, callee, enclosing, is_string};

/// `$n += 2` becomes `$n -= 2`; `$n++` becomes `$n--`; `.=` and `??=` become `=`.
pub fn assignment(node: Node<'_>, file: &Syntax) -> Option<Edit> {
    let token = node.child_by_field_name("operator")?;
    let replacement = match token.kind() {
        "++" => "--".to_owned(),
        "--" => "++".to_owned(),
        ".=" | "??=" => "=".to_owned(),
        compound => format!("{}=", swaps(compound.strip_suffix('=')?, file.field(node, "right")).next()?.1),
    };
    Some(Edit::new(token.byte_range(), Operator::Assignment, replacement))
}

/// A returned value becomes the emptiest that its declared type allows. Literals have an operator of their own.
pub fn returned(statement: Step<'_, '_>, file: &Syntax) -> Vec<Edit> {
    let (Some(value), Some(function)) = (children(statement.node).pop(), enclosing(statement, &FUNCTIONS)) else {
        return Vec::new();
    };
    let text = file.text(value);
    let stand_ins: &[&str] = match file.field(function, "return_type") {
        _ if is_string(value)
            || matches!(value.kind(), "null" | "boolean" | "integer" | "float")
            || text == "[]"
            || text.contains("yield") =>
        {
            &[]
        }
        "bool" => &["true", "false"],
        "int" | "float" => &["0"],
        "string" => &["''"],
        "array" | "iterable" => &["[]"],
        declared if matches!(declared, "" | "mixed") || declared.starts_with('?') || declared.contains("null") => {
            &["null"]
        }
        _ => &[],
    };
    stand_ins
        .iter()
        .map(|other| Edit::new(value.byte_range(), Operator::ReturnValue, format!(" {other}")).shown_as(*other))
        .collect()
}

/// `save($x);` becomes `;`.
pub fn deleted(step: Step<'_, '_>, file: &Syntax) -> Option<Edit> {
    let (inner, text) = (step.node.named_child(0)?, file.text(step.node));
    let has_effect = match inner.kind() {
        _ if step.kind == "echo_statement" => true,
        // Forgetting a variable early only frees memory.
        _ if step.kind == "unset_statement" => inner.kind() != "variable_name",
        "throw_expression" | "augmented_assignment_expression" | "update_expression" => true,
        // Without a variable's first assignment there is only a warning, which says nothing of the tests.
        "assignment_expression" => inner.child_by_field_name("left").is_some_and(|target| {
            let before = enclosing(step, &FUNCTIONS)
                .map_or("", |function| file.slice(function.start_byte()..step.node.start_byte()));
            let is_repeated = || {
                before
                    .split(|c: char| !c.is_alphanumeric() && c != '$' && c != '_')
                    .any(|word| word == file.text(target))
            };
            target.kind() != "list_literal" && (target.kind() != "variable_name" || is_repeated())
        }),
        _ => callee(step.node, file).is_some_and(|name| !name.ends_with("close")),
    };
    (has_effect && text.ends_with(';') && !text.contains("yield"))
        .then(|| Edit::new(step.node.byte_range(), Operator::DeleteStatement, ";").shown_as(""))
}

/// `break` and `continue` trade places in a loop. In a `switch` they mean the same.
pub fn loop_control(step: Step<'_, '_>) -> Option<Edit> {
    let target =
        step.ancestors.iter().rfind(|outer| LOOPS.contains(&outer.kind()) || outer.kind() == "switch_statement")?;
    let replacement = if step.kind == "break_statement" { "continue" } else { "break" };
    let is_plain = target.kind() != "switch_statement" && children(step.node).is_empty();
    is_plain.then_some(Edit::new(step.node.child(0)?.byte_range(), Operator::LoopControl, replacement))
}
