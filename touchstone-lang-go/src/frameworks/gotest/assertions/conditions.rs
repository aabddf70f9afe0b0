//! Turns a condition into the claims that it makes.
//!
//! `if got != 2 || err != nil { t.Fatal() }` passes only when its condition is false. So it makes two claims:
//! `got == 2` and `err == nil`.

use touchstone_core::language::{Node, Syntax, children, operator};
use touchstone_core::testing::{Claim, Mark, Strength};

use super::calls::fails_the_test;
use crate::syntax::nodes::{items, statements};

/// The claims of an `if` that fails the test in one of its branches. Any other `if` is a guard.
pub(super) fn marks_of_if<'t>(statement: Node<'t>, file: &'t Syntax) -> Vec<Mark<'t>> {
    let Some(condition) = statement.child_by_field_name("condition") else { return Vec::new() };
    let Some(body) = statement.child_by_field_name("consequence") else { return Vec::new() };
    let alternative = statement.child_by_field_name("alternative");
    let must_hold = if has_failure(body, file) {
        false
    } else if alternative.is_some_and(|block| has_failure(block, file)) {
        true
    } else {
        return vec![Mark::Guard(body)];
    };
    let initial_values = match statement.child_by_field_name("initializer") {
        Some(initializer) => items(initializer, "right"),
        None => Vec::new(),
    };
    let mut marks = Vec::new();
    for claim in claims(condition, must_hold, file) {
        marks.push(Mark::Claim(with_initial_values(claim, &initial_values, file)));
    }
    marks
}

fn has_failure(block: Node<'_>, file: &Syntax) -> bool {
    statements(block).into_iter().any(|statement| fails_the_test(statement, file))
}

/// `if got := f(1); got != 2` is about `f(1)` too. `if diff := cmp.Diff(want, got); diff != ""` is about the
/// arguments of `Diff` alone.
fn with_initial_values<'t>(mut claim: Claim<'t>, values: &[Node<'t>], file: &Syntax) -> Claim<'t> {
    if let [call] = *values
        && file.field(call, "function").ends_with("Diff")
    {
        return Claim::new(items(call, "arguments"), Some(0), (claim.strength, claim.relation));
    }
    claim.operands.extend(values.iter().filter(|value| value.kind() == "call_expression"));
    claim
}

/// What a condition demands, when the test passes only if its value is `must_hold`.
pub(super) fn claims<'t>(condition: Node<'t>, must_hold: bool, file: &'t Syntax) -> Vec<Claim<'t>> {
    let operands = children(condition);
    if condition.kind() == "parenthesized_expression" {
        return claims_of_each(operands, must_hold, file);
    }
    if condition.kind() == "call_expression" && must_hold && tests_equality(condition, file) {
        return vec![Claim::of_verb("equal", items(condition, "arguments"), 1)];
    }
    match operator(condition) {
        "!" => claims_of_each(operands, !must_hold, file),
        "&&" if must_hold => claims_of_each(operands, must_hold, file),
        "||" if !must_hold => claims_of_each(operands, must_hold, file),
        "&&" | "||" => vec![claim_of_either(operands)],
        sign => {
            let comparison = Claim::of_comparison(sign, operands, must_hold);
            let mut claim = comparison.unwrap_or_else(|| Claim::of_truth(condition, must_hold));
            claim.is_plumbing = only_rules_out_an_error(&claim, file);
            vec![claim]
        }
    }
}

fn claims_of_each<'t>(operands: Vec<Node<'t>>, must_hold: bool, file: &'t Syntax) -> Vec<Claim<'t>> {
    operands.into_iter().flat_map(|operand| claims(operand, must_hold, file)).collect()
}

/// A claim that either operand is enough to satisfy. With a constant operand, as in `ok || true`, it is vacuous.
fn claim_of_either(operands: Vec<Node<'_>>) -> Claim<'_> {
    let has_constant = operands.iter().any(|operand| matches!(operand.kind(), "true" | "false"));
    let strength = if has_constant { Strength::Vacuous } else { Strength::Loose };
    Claim::new(operands, None, (strength, ""))
}

/// A call such as `reflect.DeepEqual` or `errors.Is`.
fn tests_equality(call: Node<'_>, file: &Syntax) -> bool {
    let callee = file.field(call, "function");
    callee.contains("Equal") || callee.contains(".Is")
}

/// Whether the claim is `err == nil`.
fn only_rules_out_an_error(claim: &Claim<'_>, file: &Syntax) -> bool {
    let [left, right, ..] = claim.operands[..] else { return false };
    claim.strength == Strength::Exact && file.text(left).to_lowercase().contains("err") && right.kind() == "nil"
}
