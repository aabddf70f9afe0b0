//! Recognises mutants that behave exactly like the original, which no test could kill.
//!
//! In `if a > most { most = a }`, changing `>` to `>=` only adds an assignment of the value that `most` already has.

use touchstone_core::language::operators::{Choice, compares_length_with_zero};
use touchstone_core::language::{Node, Step, Syntax, children};

use super::callee;
use crate::syntax::nodes::{enclosing_function, operator, statements};

/// Whether it makes no difference which way a comparison goes when its sides are equal.
pub(super) fn boundary_is_irrelevant(comparison: Step<'_, '_>, file: &Syntax) -> bool {
    let left = file.field(comparison.node, "left");
    let right = file.field(comparison.node, "right");
    compares_length_with_zero([left, right], &["len", "cap"])
        || choice(comparison, file).is_some_and(|choice| choice.picks_a_side([left, right]))
        || orders_a_sort(comparison, file)
        || sides_are_known_to_differ(comparison, file)
}

/// What the `if` around a comparison does, when its body is a single assignment or `return`.
fn choice<'f>(comparison: Step<'_, '_>, file: &'f Syntax) -> Option<Choice<'f>> {
    let if_statement = parent_if(comparison)?;
    let body = only_statement(if_statement, "consequence")?;
    let alternative = only_statement(if_statement, "alternative");
    if let Some((target, value)) = assigned(body, file) {
        let otherwise = alternative.and_then(|statement| assigned(statement, file));
        return Some(Choice::Assigns { target, value, otherwise });
    }
    let value = returned(body, file)?;
    // A clamp has further `if` statements before its last `return`.
    let mut later_statements = alternative.into_iter().chain(statements_after(if_statement));
    let last = later_statements.find(|statement| statement.kind() != "if_statement");
    Some(Choice::Returns { value, otherwise: last.and_then(|statement| returned(statement, file)) })
}

/// Whether the comparison is in a sort's `less` function. An unstable sort may put equal items in either order anyway.
fn orders_a_sort(comparison: Step<'_, '_>, file: &Syntax) -> bool {
    let Some(function) = enclosing_function(comparison) else { return false };
    if file.field(function, "name") == "Less" {
        return true;
    }
    let Some(function) = comparison.outward().find(|outer| outer.node == function) else { return false };
    let [.., call, _arguments] = function.ancestors else { return false };
    callee(*call, file) == Some("sort.Slice")
}

/// Whether `a < b` comes directly after `if a == b { return }`, or first inside `if a != b`.
fn sides_are_known_to_differ(comparison: Step<'_, '_>, file: &Syntax) -> bool {
    let Some(statement) = comparison.outward().find(|outer| outer.parent_kind() == "statement_list") else {
        return false;
    };
    let left = file.field(comparison.node, "left");
    let right = file.field(comparison.node, "right");
    let tests_sides = |node: Node<'_>, relation: &str| {
        node.kind() == "if_statement" && file.field(node, "condition") == format!("{left} {relation} {right}")
    };
    if let Some(previous) = statement.node.prev_named_sibling() {
        return tests_sides(previous, "==") && only_jumps_away(previous);
    }
    let [.., owner, block, _list] = *statement.ancestors else { return false };
    tests_sides(owner, "!=") && owner.child_by_field_name("consequence") == Some(block)
}

fn only_jumps_away(if_statement: Node<'_>) -> bool {
    let body = only_statement(if_statement, "consequence");
    body.is_some_and(|body| matches!(body.kind(), "return_statement" | "continue_statement"))
}

/// Whether running the body of an `if` when its condition is false would be the same as skipping it.
pub(super) fn guard_is_optional(condition: Step<'_, '_>, file: &Syntax) -> bool {
    let Some(if_statement) = parent_if(condition) else { return false };
    let Some(body) = only_statement(if_statement, "consequence") else { return false };
    if if_statement.child_by_field_name("alternative").is_some() {
        return false;
    }
    let condition = file.text(condition.node);
    match body.kind() {
        "return_statement" => {
            let next = statements_after(if_statement).next();
            next.is_some_and(|next| returns_the_same_for_nil(condition, body, next, file))
        }
        "for_statement" => only_skips_an_empty_loop(condition, body, file),
        _ => false,
    }
}

/// `if err != nil { return err }; return nil`
fn returns_the_same_for_nil(condition: &str, guarded: Node<'_>, next: Node<'_>, file: &Syntax) -> bool {
    let Some(variable) = condition.strip_suffix(" != nil") else { return false };
    next.kind() == "return_statement"
        && values_when_nil(guarded, variable, file) == values_when_nil(next, variable, file)
}

/// The values of a `return`, with `nil` in place of the variable.
fn values_when_nil<'f>(statement: Node<'_>, variable: &str, file: &'f Syntax) -> Vec<&'f str> {
    let mut values = Vec::new();
    for value in children(statement).into_iter().flat_map(children) {
        let text = file.text(value);
        values.push(if text == variable { "nil" } else { text });
    }
    values
}

/// `if len(items) > 0 { for range items {…} }`
fn only_skips_an_empty_loop(condition: &str, for_statement: Node<'_>, file: &Syntax) -> bool {
    let Some(&clause) = children(for_statement).first() else { return false };
    if clause.kind() != "range_clause" {
        return false;
    }
    let collection = file.field(clause, "right");
    condition == format!("len({collection}) > 0")
        || condition == format!("len({collection}) != 0")
        || condition == format!("{collection} != nil")
}

fn parent_if<'t>(condition: Step<'t, '_>) -> Option<Node<'t>> {
    condition.parent().filter(|parent| parent.kind() == "if_statement")
}

/// The statement in a branch that has exactly one.
fn only_statement<'t>(if_statement: Node<'t>, branch: &str) -> Option<Node<'t>> {
    match statements(if_statement.child_by_field_name(branch)?)[..] {
        [only] => Some(only),
        _ => None,
    }
}

fn statements_after(statement: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let siblings = std::iter::successors(statement.next_named_sibling(), Node::next_named_sibling);
    siblings.filter(|sibling| !sibling.is_extra())
}

/// The target and the value of a plain assignment.
fn assigned<'f>(statement: Node<'_>, file: &'f Syntax) -> Option<(&'f str, &'f str)> {
    if operator(statement) != "=" {
        return None;
    }
    Some((file.field(statement, "left"), file.field(statement, "right")))
}

fn returned<'f>(statement: Node<'_>, file: &'f Syntax) -> Option<&'f str> {
    if statement.kind() != "return_statement" {
        return None;
    }
    let values = children(statement).pop()?;
    Some(file.text(values))
}
