//! Assignments, deleted statements and loop control.

use touchstone_core::Operator;
use touchstone_core::language::operators::swaps;
use touchstone_core::language::{Edit, Node, Step, Syntax, children};

use super::callee;
use super::expressions::is_text;
use crate::syntax::nodes::{CHOICES, FUNCTIONS, items, stands_alone};

/// Calls that give a resource back. Leaving one out leaks, which a unit test cannot see.
const RELEASES: [&str; 5] = ["Close", "Stop", "cancel", "Release", "Put"];

/// `n += 2` becomes `n -= 2`; `n++` becomes `n--`; `s += "x"` becomes `s = "x"`.
pub fn assignment(node: Node<'_>, file: &Syntax) -> Option<Edit> {
    let token = node.children(&mut node.walk()).find(|child| !child.is_named())?;
    let replacement = match (token.kind(), items(node, "right").pop()) {
        ("++", _) => "--".to_owned(),
        ("--", _) => "++".to_owned(),
        ("+=", Some(value)) if is_text(value, file) => "=".to_owned(),
        (compound, _) => format!("{}=", swaps(compound.strip_suffix('=')?, file.field(node, "right")).next()?.1),
    };
    Some(Edit::new(token.byte_range(), Operator::Assignment, replacement))
}

/// `save(x)` is never run.
pub fn deleted(step: Step<'_, '_>, file: &Syntax) -> Option<Edit> {
    let (node, called) = (step.node, callee(step.node, file).unwrap_or_default());
    let method = called.rsplit('.').next().unwrap_or_default();
    let only_discards = || {
        step.kind == "assignment_statement"
            && items(node, "left").iter().all(|target| file.text(*target) == "_")
            && items(node, "right").iter().all(|value| callee(*value, file).is_none_or(|name| name.ends_with(".Close")))
    };
    let releases = method == "Close" || (step.kind == "defer_statement" && RELEASES.contains(&method));
    if !stands_alone(step) || releases || only_discards() || (called == "panic" && must_not_finish(step)) {
        return None;
    }
    Some(
        Edit::new(node.byte_range(), Operator::DeleteStatement, format!("if false {{ {} }}", file.text(node)))
            .shown_as(""),
    )
}

/// `break` and `continue` trade places, where both would mean the same loop.
pub fn loop_control(step: Step<'_, '_>, file: &Syntax) -> Option<Edit> {
    let label = children(step.node).pop().map(|label| file.text(label));
    let target = step.outward().find(|outer| match label {
        Some(label) => outer.parent().is_some_and(|parent| file.field(parent, "label") == label),
        None => outer.kind == "for_statement" || CHOICES.contains(&outer.kind),
    });
    let target = target.filter(|target| target.kind == "for_statement")?;
    let keyword = step.node.child(0)?;
    let is_endless = || match children(target.node)[..] {
        [clause, _] => clause.kind() == "for_clause" && clause.child_by_field_name("condition").is_none(),
        _ => true,
    };
    let replacement = match keyword.kind() {
        "break" => "continue",
        _ if is_endless() && must_not_finish(target) => return None,
        _ => "break",
    };
    Some(Edit::new(keyword.byte_range(), Operator::LoopControl, replacement))
}

/// Whether the function would lack a `return` if control could pass this statement.
fn must_not_finish(statement: Step<'_, '_>) -> bool {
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
