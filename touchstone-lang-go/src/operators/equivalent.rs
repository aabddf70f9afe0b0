//! Rewrites that are equal by construction, which no test could tell from the original.

use touchstone_core::language::{Node, Step, Syntax, children};

use super::callee;
use crate::syntax::nodes::{enclosing_function, operator, statements};

/// `x * 1` and `x / 1` are the same, and so are `x + 0` and `x - 0`.
pub fn is_identity(operator: &str, right: &str) -> bool {
    matches!((operator, right), ("*" | "/", "1" | "1.0" | "-1") | ("+" | "-" | "<<" | ">>", "0" | "0.0"))
}

/// Whether it makes no difference which way a comparison goes when its sides are equal.
pub fn boundary_is_moot(comparison: Step<'_, '_>, file: &Syntax) -> bool {
    let sides = ["left", "right"].map(|side| file.field(comparison.node, side));
    let is_length = |side: &str| side.starts_with("len(") || side.starts_with("cap(");
    let against_empty = (is_length(sides[0]) && sides[1] == "0") || (sides[0] == "0" && is_length(sides[1]));
    against_empty
        || picks_a_side(comparison, sides, file)
        || orders_a_sort(comparison, file)
        || follows_equality(comparison, sides, file)
}

/// A minimum, a maximum, a clamp or an absolute value.
fn picks_a_side(comparison: Step<'_, '_>, sides: [&str; 2], file: &Syntax) -> bool {
    let Some(choice) = comparison.up().filter(|choice| choice.kind == "if_statement") else { return false };
    let other = |side: &str| sides.iter().position(|known| *known == side).map(|index| sides[1 - index]);
    let negated = format!("-{}", sides[0]);
    let Some(body) = only_statement(choice.node, "consequence") else { return false };
    match body.kind() {
        "assignment_statement" if operator(body) == "=" => {
            let (target, value) = (file.field(body, "left"), file.field(body, "right"));
            let otherwise =
                only_statement(choice.node, "alternative").map(|s| (file.field(s, "left"), file.field(s, "right")));
            other(target) == Some(value)
                || (sides == [target, "0"] && value == negated)
                || other(value).is_some_and(|other| otherwise == Some((target, other)))
        }
        "return_statement" => {
            let Some(value) = returned(body, file) else { return false };
            let equal = if sides[1] == "0" && value == negated { Some(sides[0]) } else { other(value) };
            // In a clamp, further guards of the same kind stand before the last return.
            let mut later = only_statement(choice.node, "alternative").into_iter().chain(following(choice));
            equal.is_some()
                && later.find(|next| next.kind() != "if_statement").and_then(|last| returned(last, file)) == equal
        }
        _ => false,
    }
}

/// An unstable sort may put equal items in either order anyway.
fn orders_a_sort(comparison: Step<'_, '_>, file: &Syntax) -> bool {
    let Some(function) = enclosing_function(comparison) else { return false };
    let call = comparison.outward().find(|outer| outer.node == function).and_then(|function| function.up()?.parent());
    file.field(function, "name") == "Less" || call.and_then(|call| callee(call, file)) == Some("sort.Slice")
}

/// `a < b` directly inside `if a != b`, or directly after `if a == b { return }`.
fn follows_equality(comparison: Step<'_, '_>, [left, right]: [&str; 2], file: &Syntax) -> bool {
    let tests = |choice: Node<'_>, relation: &str| {
        choice.kind() == "if_statement" && file.field(choice, "condition") == format!("{left} {relation} {right}")
    };
    let Some(statement) = comparison.outward().find(|outer| outer.parent_kind() == "statement_list") else {
        return false;
    };
    let leaves = |choice| {
        only_statement(choice, "consequence")
            .is_some_and(|s| matches!(s.kind(), "return_statement" | "continue_statement"))
    };
    match (statement.node.prev_named_sibling(), statement.ancestors) {
        (Some(before), _) => tests(before, "==") && leaves(before),
        (None, [.., choice, block, _]) => {
            tests(*choice, "!=") && choice.child_by_field_name("consequence") == Some(*block)
        }
        _ => false,
    }
}

/// Whether the body of an `if` would do the same as skipping it, in the cases where the condition is false.
pub fn guard_is_optional(condition: Step<'_, '_>, file: &Syntax) -> bool {
    let Some(choice) = condition.up().filter(|choice| choice.kind == "if_statement") else { return false };
    let Some(body) = only_statement(choice.node, "consequence") else { return false };
    let text = file.text(condition.node);
    if choice.node.child_by_field_name("alternative").is_some() {
        return false;
    }
    match body.kind() {
        // `if err != nil { return err }; return nil`
        "return_statement" => text.strip_suffix(" != nil").zip(following(choice).next()).is_some_and(|(name, next)| {
            let values = |statement: Node<'_>| -> Vec<&str> {
                let values = children(statement).into_iter().flat_map(children).map(|value| file.text(value));
                values.map(|value| if value == name { "nil" } else { value }).collect()
            };
            next.kind() == "return_statement" && values(body) == values(next)
        }),
        // `if len(items) > 0 { for range items {…} }`
        "for_statement" => {
            children(body).first().filter(|clause| clause.kind() == "range_clause").is_some_and(|clause| {
                let ranged = file.field(*clause, "right");
                [format!("len({ranged}) > 0"), format!("len({ranged}) != 0"), format!("{ranged} != nil")]
                    .iter()
                    .any(|guard| guard == text)
            })
        }
        _ => false,
    }
}

fn only_statement<'t>(choice: Node<'t>, branch: &str) -> Option<Node<'t>> {
    match statements(choice.child_by_field_name(branch)?)[..] {
        [only] => Some(only),
        _ => None,
    }
}

fn following<'t>(statement: Step<'t, '_>) -> impl Iterator<Item = Node<'t>> {
    std::iter::successors(statement.node.next_named_sibling(), Node::next_named_sibling).filter(|next| !next.is_extra())
}

fn returned<'f>(statement: Node<'_>, file: &'f Syntax) -> Option<&'f str> {
    children(statement).pop().filter(|_| statement.kind() == "return_statement").map(|values| file.text(values))
}
