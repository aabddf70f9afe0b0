//! Assignments, returns, deleted statements and loop control.

use touchstone_core::Operator;
use touchstone_core::language::operators::swaps;
use touchstone_core::language::{Edit, Node, Step, Syntax, children, walk};

use super::expressions::{is_no_number, spaced};
use crate::syntax::nodes::{callee, is_bound};

/// `n += 2` becomes `n -= 2`; `s += "x"` becomes `s = "x"`.
pub fn assignment(node: Node<'_>, file: &Syntax) -> Option<Edit> {
    let (token, value) = (node.child_by_field_name("operator")?, node.child_by_field_name("right")?);
    let swapped =
        if is_no_number(value, file) { "" } else { swaps(token.kind().strip_suffix('=')?, file.text(value)).next()?.1 };
    Some(Edit::new(token.byte_range(), Operator::Assignment, format!("{swapped}=")))
}

/// `return total` becomes `return None`. Literals have an operator of their own.
pub fn returned(statement: Node<'_>, file: &Syntax) -> Option<Edit> {
    let value = children(statement).pop()?;
    let is_literal = matches!(value.kind(), "none" | "true" | "false" | "integer" | "float" | "string");
    // Most callers take an empty collection and `None` alike.
    let is_empty = matches!(file.text(value), "[]" | "{}" | "()");
    (!is_literal && !is_empty && !file.text(value).contains("yield"))
        .then(|| Edit::new(value.byte_range(), Operator::ReturnValue, spaced(value, "None", file)))
}

/// `save(x)` becomes `pass`.
pub fn deleted(step: Step<'_, '_>, file: &Syntax) -> Option<Edit> {
    let inner = step.node.child(0)?;
    let has_effect = match inner.kind() {
        "raise" | "augmented_assignment" => true,
        // Forgetting a variable early only frees memory.
        "del" => file.text(step.node).contains(['[', '.']),
        "assignment" => {
            inner.child_by_field_name("right").is_some()
                && inner.child_by_field_name("left").is_some_and(|target| changes_something(target, step, file))
        }
        _ => callee(step.node, file).is_some_and(|name| !name.ends_with(".close")),
    };
    (has_effect && !file.text(step.node).contains("yield"))
        .then(|| Edit::new(step.node.byte_range(), Operator::DeleteStatement, "pass").shown_as(""))
}

/// Without a name's first assignment there is only a `NameError`, which any test would notice.
fn changes_something(target: Node<'_>, statement: Step<'_, '_>, file: &Syntax) -> bool {
    let function = statement.ancestors.iter().rfind(|outer| outer.kind() == "function_definition");
    let Some(&function) = function.filter(|_| target.kind() == "identifier") else {
        return matches!(target.kind(), "attribute" | "subscript");
    };
    let mut was_bound = false;
    walk(function, |step| {
        let is_earlier = step.node.start_byte() < target.start_byte();
        let is_shared = matches!(step.parent_kind(), "global_statement" | "nonlocal_statement");
        was_bound |= is_earlier
            && step.kind == "identifier"
            && file.text(step.node) == file.text(target)
            && (is_shared || is_bound(step));
        // An assignment in another branch does not come before this one.
        is_earlier && (step.kind != "block" || step.node.end_byte() > target.start_byte())
    });
    was_bound
}

/// `break` and `continue` trade places.
pub fn loop_control(step: Step<'_, '_>) -> Option<Edit> {
    Some(Edit::new(
        step.node.byte_range(),
        Operator::LoopControl,
        if step.kind == "break_statement" { "continue" } else { "break" },
    ))
}
