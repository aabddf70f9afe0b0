//! What an `assert`, or a call such as `assertEqual` or `pytest.raises`, demands, and how strongly.

use touchstone_core::language::text::words;
use touchstone_core::language::{Node, Syntax, children, operator};
use touchstone_core::testing::{Claim, Strength};

use crate::syntax::nodes::arguments;

/// The exceptions that catch a failed assertion.
const ANY_EXCEPTION: [&str; 3] = ["Exception", "BaseException", "AssertionError"];

/// What a condition has to come to for the test to pass.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Outcome {
    True,
    False,
}

impl Outcome {
    fn opposite(self) -> Self {
        match self {
            Self::True => Self::False,
            Self::False => Self::True,
        }
    }
}

pub(super) fn of_condition<'t>(condition: Node<'t>, outcome: Outcome, file: &'t Syntax) -> Vec<Claim<'t>> {
    let holds = outcome == Outcome::True;
    match condition.kind() {
        "parenthesized_expression" => of_each_operand(condition, outcome, file),
        "not_operator" => of_each_operand(condition, outcome.opposite(), file),
        "boolean_operator" => match (operator(condition), outcome) {
            ("and", Outcome::True) | ("or", Outcome::False) => of_each_operand(condition, outcome, file),
            _ => vec![of_alternatives(children(condition))],
        },
        // A tuple is always true.
        "tuple" => vec![Claim::new(children(condition), None, (Strength::Vacuous, ""))],
        "call" if file.field(condition, "function") == "isinstance" => {
            let verb = if holds { "instance" } else { "notinstance" };
            vec![Claim::of_verb(verb, arguments(condition), 1)]
        }
        "comparison_operator" => vec![of_comparison(condition, outcome, file)],
        _ => vec![Claim::of_truth(condition, holds)],
    }
}

fn of_each_operand<'t>(expression: Node<'t>, outcome: Outcome, file: &'t Syntax) -> Vec<Claim<'t>> {
    children(expression).into_iter().flat_map(|operand| of_condition(operand, outcome, file)).collect()
}

/// Either operand is enough to pass, so with a constant among them nothing can fail.
fn of_alternatives(operands: Vec<Node<'_>>) -> Claim<'_> {
    let has_constant = operands.iter().any(|operand| matches!(operand.kind(), "true" | "integer" | "string"));
    let strength = if has_constant { Strength::Vacuous } else { Strength::Loose };
    Claim::new(operands, None, (strength, ""))
}

fn of_comparison<'t>(comparison: Node<'t>, outcome: Outcome, file: &'t Syntax) -> Claim<'t> {
    let holds = outcome == Outcome::True;
    let sign = comparison.child_by_field_name("operators").map_or("", |sign| sign.kind());
    let sides = children(comparison);
    let is_approximate =
        sides.iter().any(|side| file.field(*side, "function").ends_with("approx") || file.text(*side).ends_with("ANY"));
    let mut claim = Claim::of_comparison(sign, sides, holds).unwrap_or(Claim::of_truth(comparison, holds));
    if is_approximate {
        claim.strength = claim.strength.min(Strength::Partial);
    }
    claim
}

/// What an assertion's name says it checks, in lower case: `equal` for `assertEqual`. `None` for any other function.
pub(super) fn verb_of(name: &str) -> Option<String> {
    match name {
        "raises" | "warns" | "deprecated_call" => Some(name.to_owned()),
        _ => name.strip_prefix("assert").map(str::to_lowercase),
    }
}

pub(super) fn of_assertion_call<'t>(
    call: Node<'t>,
    verb: &str,
    arguments: Vec<Node<'t>>,
    file: &'t Syntax,
) -> Vec<Claim<'t>> {
    let expects_exception = verb.starts_with("raises") || verb.starts_with("warns");
    let is_of_mock = verb.starts_with('_') && (verb.contains("call") || verb.contains("await"));
    match &arguments[..] {
        [condition, ..] if verb == "true" => of_condition(*condition, Outcome::True, file),
        [condition, ..] if verb == "false" => of_condition(*condition, Outcome::False, file),
        [class, rest @ ..] if expects_exception => of_exception(verb, *class, rest, file),
        _ if is_of_mock => vec![of_mock(call, verb, arguments)],
        _ => {
            // The expected value comes second, except in `assertIn(member, container)`.
            let expected = if verb.ends_with("in") { 0 } else { 1 };
            vec![Claim::of_verb(verb, arguments, expected)]
        }
    }
}

/// One claim for the exception's class, and one for its message where a pattern is given.
fn of_exception<'t>(verb: &str, class: Node<'t>, other_arguments: &[Node<'t>], file: &'t Syntax) -> Vec<Claim<'t>> {
    let class_name = file.text(class);
    let accepts_any = names_any_exception(class_name) && !class_name.contains("Assertion");
    let strength = if accepts_any { Strength::Loose } else { Strength::Exact };
    let mut claims = vec![Claim::new(vec![class], Some(0), (strength, ""))];

    let pattern = if verb.contains("regex") || verb.contains("message") {
        other_arguments.first()
    } else {
        other_arguments.iter().find(|argument| file.field(**argument, "name") == "match")
    };
    if let Some(&pattern) = pattern {
        let value = pattern.child_by_field_name("value").unwrap_or(pattern);
        claims.push(Claim::new(vec![value], Some(0), (Strength::Partial, "")));
    }
    claims
}

/// A call such as `send.assert_called_once_with(1)`. The mock itself is its last operand.
fn of_mock<'t>(call: Node<'t>, verb: &str, mut operands: Vec<Node<'t>>) -> Claim<'t> {
    let is_negated = verb.contains("not");
    let strength = if verb.contains("with") || verb.contains("has") || is_negated {
        Strength::Exact
    } else if verb.contains("once") {
        Strength::Partial
    } else {
        Strength::Loose
    };
    if let Some(method) = call.child_by_field_name("function")
        && let Some(mock) = method.child_by_field_name("object")
    {
        operands.push(mock);
    }
    let relation = if is_negated { "not" } else { "" };
    Claim::new(operands, None, (strength, relation))
}

/// Whether the code names an exception that catches a failed assertion.
pub(super) fn names_any_exception(code: &str) -> bool {
    words(code.as_bytes()).any(|(_, word)| ANY_EXCEPTION.iter().any(|name| name.as_bytes() == word))
}
