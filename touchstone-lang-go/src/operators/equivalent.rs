//! Rewrites that are equal by construction, which no test could tell from the original.

use touchstone_core::language::operators::{Choice, compares_length_with_zero};
use touchstone_core::language::{Node, Step, Syntax, children};

use super::callee;
use crate::syntax::nodes::{enclosing_function, operator, statements};

/// Whether it makes no difference which way a comparison goes when its sides are equal.
pub fn boundary_is_moot(comparison: Step<'_, '_>, file: &Syntax) -> bool {
    let sides = ["left", "right"].map(|side| file.field(comparison.node, side));
    compares_length_with_zero(sides, &["len", "cap"])
        || choice(comparison, file).is_some_and(|choice| choice.picks_a_side(sides))
        || orders_a_sort(comparison, file)
        || follows_equality(comparison, sides, file)
}

fn choice<'f>(comparison: Step<'_, '_>, file: &'f Syntax) -> Option<Choice<'f>> {
    let choice = comparison.up().filter(|choice| choice.kind == "if_statement")?;
    let (body, alternative) = (only_statement(choice.node, "consequence")?, only_statement(choice.node, "alternative"));
    let assigned = |statement| {
        (operator(statement) == "=").then(|| (file.field(statement, "left"), file.field(statement, "right")))
    };
    if let Some((target, value)) = assigned(body) {
        return Some(Choice::Assigns { target, value, otherwise: alternative.and_then(assigned) });
    }
    // In a clamp, further guards of the same kind stand before the last return.
    let last = alternative.into_iter().chain(following(choice)).find(|next| next.kind() != "if_statement");
    Some(Choice::Returns { value: returned(body, file)?, otherwise: last.and_then(|last| returned(last, file)) })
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
