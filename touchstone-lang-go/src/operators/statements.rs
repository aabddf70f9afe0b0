//! Mutates assignments and loop control, and deletes statements.

use touchstone_core::Operator;
use touchstone_core::language::operators::swaps;
use touchstone_core::language::{Edit, Node, Step, Syntax, children};

use super::expressions::is_string;
use super::{callee, unqualified};
use crate::syntax::nodes::{CHOICES, FUNCTIONS, items, stands_alone};

/// Calls that give a resource back. Leaving one out causes a leak, which a unit test cannot see.
const RELEASES: [&str; 5] = ["Close", "Stop", "cancel", "Release", "Put"];

/// `n += 2` becomes `n -= 2`; `n++` becomes `n--`; `s += "x"` becomes `s = "x"`.
pub(super) fn assignment(statement: Node<'_>, file: &Syntax) -> Option<Edit> {
    let token = statement.children(&mut statement.walk()).find(|child| !child.is_named())?;
    let replacement = match token.kind() {
        "++" => "--".to_owned(),
        "--" => "++".to_owned(),
        "+=" if items(statement, "right").pop().is_some_and(|value| is_string(value, file)) => "=".to_owned(),
        compound => {
            let binary_operator = compound.strip_suffix('=')?;
            let (_, swapped) = swaps(binary_operator, file.field(statement, "right")).next()?;
            format!("{swapped}=")
        }
    };
    Some(Edit::new(token.byte_range(), Operator::Assignment, replacement))
}

/// `save(x)` becomes `if false { save(x) }`.
pub(super) fn deleted(statement: Step<'_, '_>, file: &Syntax) -> Option<Edit> {
    if !stands_alone(statement) || releases_a_resource(statement, file) || only_discards(statement, file) {
        return None;
    }
    if callee(statement.node, file) == Some("panic") && must_terminate(statement) {
        return None;
    }
    let replacement = format!("if false {{ {} }}", file.text(statement.node));
    Some(Edit::new(statement.node.byte_range(), Operator::DeleteStatement, replacement).shown_as(""))
}

fn releases_a_resource(statement: Step<'_, '_>, file: &Syntax) -> bool {
    let Some(name) = callee(statement.node, file) else { return false };
    let method = unqualified(name);
    method == "Close" || (statement.kind == "defer_statement" && RELEASES.contains(&method))
}

/// `_ = unused` or `_ = file.Close()`.
fn only_discards(statement: Step<'_, '_>, file: &Syntax) -> bool {
    if statement.kind != "assignment_statement" {
        return false;
    }
    let is_blank = |target| file.text(target) == "_";
    let does_no_work = |value| callee(value, file).is_none_or(|name| name.ends_with(".Close"));
    items(statement.node, "left").into_iter().all(is_blank)
        && items(statement.node, "right").into_iter().all(does_no_work)
}

/// `break` and `continue` trade places, where both would mean the same loop.
pub(super) fn loop_control(jump: Step<'_, '_>, file: &Syntax) -> Option<Edit> {
    let target = jump_target(jump, file)?;
    if target.kind != "for_statement" {
        return None;
    }
    let keyword = jump.node.child(0)?;
    if keyword.kind() == "break" {
        return Some(Edit::new(keyword.byte_range(), Operator::LoopControl, "continue"));
    }
    // With a `break` in it the loop could end, and the compiler would ask for a `return` after it.
    if is_endless(target.node) && must_terminate(target) {
        return None;
    }
    Some(Edit::new(keyword.byte_range(), Operator::LoopControl, "break"))
}

/// The statement that a `break` in this place would leave.
fn jump_target<'t, 'w>(jump: Step<'t, 'w>, file: &Syntax) -> Option<Step<'t, 'w>> {
    let Some(label) = children(jump.node).pop() else {
        return jump.outward().find(|outer| outer.kind == "for_statement" || CHOICES.contains(&outer.kind));
    };
    let has_label = |node| file.field(node, "label") == file.text(label);
    jump.outward().find(|outer| outer.parent().is_some_and(has_label))
}

fn is_endless(for_statement: Node<'_>) -> bool {
    match children(for_statement)[..] {
        [header, _body] => header.kind() == "for_clause" && header.child_by_field_name("condition").is_none(),
        _ => true,
    }
}

/// Whether the function would lack a `return` if control could pass this statement.
fn must_terminate(statement: Step<'_, '_>) -> bool {
    for step in statement.outward() {
        let Some(parent) = step.parent() else { break };
        match parent.kind() {
            "statement_list" if children(parent).last() != Some(&step.node) => return false,
            "for_statement" => return false,
            kind if FUNCTIONS.contains(&kind) => return parent.child_by_field_name("result").is_some(),
            _ => {}
        }
    }
    false
}
