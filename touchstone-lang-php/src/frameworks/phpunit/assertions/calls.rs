//! Says what a call in a test does: it may assert, skip the test, or call a helper.

use touchstone_core::language::{Node, Syntax, children, operator};
use touchstone_core::testing::{Claim, Mark, Strength};

use super::CATCH_ALL;

pub(super) fn marks_of_call<'t>(call: Node<'t>, file: &'t Syntax) -> Vec<Mark<'t>> {
    let name = callee_name(call, file);
    if matches!(name, "markTestSkipped" | "markTestIncomplete") {
        return vec![Mark::Skip { is_conditional: false }];
    }
    let arguments = argument_values(call);
    if matches!(name, "assertTrue" | "assertFalse")
        && let Some(&condition) = arguments.first()
    {
        let must_hold = name == "assertTrue";
        return claims(condition, must_hold).into_iter().map(Mark::Claim).collect();
    }
    let claim = match arguments[..] {
        [class] if name == "expectException" => claim_of_exception(class, file),
        [times] if name == "expects" => claim_of_mock(times, file),
        _ if name == "fail" && is_on_the_test(call, file) => Claim::failure(),
        [_, ..] if name.starts_with("expect") && is_on_the_test(call, file) => {
            Claim::new(arguments, Some(0), (Strength::Exact, ""))
        }
        // `assertIsArray` and its like check a type. Any further argument is a message.
        _ if name.starts_with("assertIs") => Claim::of_verb("instance", arguments.into_iter().take(1).collect(), 1),
        // `assert` alone is PHP's own.
        _ if name.starts_with("assert") && name != "assert" => Claim::of_verb(&name["assert".len()..], arguments, 0),
        _ => return vec![Mark::Call { name, arguments }],
    };
    vec![Mark::Claim(claim)]
}

/// The name of the method or the function, without its object or class.
fn callee_name<'t>(call: Node<'_>, file: &'t Syntax) -> &'t str {
    let field = if call.kind() == "function_call_expression" { "function" } else { "name" };
    file.field(call, field)
}

/// The arguments of a call, without the labels of named ones.
fn argument_values(call: Node<'_>) -> Vec<Node<'_>> {
    let Some(arguments) = call.child_by_field_name("arguments") else { return Vec::new() };
    children(arguments).into_iter().filter_map(|argument| children(argument).pop()).collect()
}

fn is_on_the_test(call: Node<'_>, file: &Syntax) -> bool {
    let receiver = call.child_by_field_name("object").or_else(|| call.child_by_field_name("scope"));
    receiver.is_some_and(|receiver| matches!(file.text(receiver), "$this" | "self" | "static" | "parent"))
}

/// `$this->expectException(Foo::class)`
fn claim_of_exception<'t>(class: Node<'t>, file: &Syntax) -> Claim<'t> {
    let name = file.text(class).trim_start_matches('\\').trim_end_matches("::class");
    let strength = if CATCH_ALL.contains(&name) { Strength::Loose } else { Strength::Exact };
    Claim::new(vec![class], Some(0), (strength, ""))
}

/// `$mock->expects($this->once())`
fn claim_of_mock<'t>(times: Node<'t>, file: &Syntax) -> Claim<'t> {
    let text = file.text(times);
    let strength = if text.contains("any(") {
        Strength::Vacuous
    } else if text.contains("atLeast") {
        Strength::Loose
    } else {
        Strength::Exact
    };
    Claim::new(vec![times], Some(0), (strength, ""))
}

/// What a condition demands, when the test passes only if its value is `must_hold`.
fn claims(condition: Node<'_>, must_hold: bool) -> Vec<Claim<'_>> {
    let operands = children(condition);
    if condition.kind() == "parenthesized_expression" {
        return claims_of_each(operands, must_hold);
    }
    match operator(condition) {
        "!" => claims_of_each(operands, !must_hold),
        "&&" if must_hold => claims_of_each(operands, must_hold),
        "||" if !must_hold => claims_of_each(operands, must_hold),
        "&&" | "||" => vec![claim_of_either(operands)],
        "instanceof" => {
            let verb = if must_hold { "instance" } else { "notinstance" };
            vec![Claim::of_verb(verb, operands, 1)]
        }
        sign => {
            let comparison = Claim::of_comparison(sign, operands, must_hold);
            vec![comparison.unwrap_or_else(|| Claim::of_truth(condition, must_hold))]
        }
    }
}

fn claims_of_each(operands: Vec<Node<'_>>, must_hold: bool) -> Vec<Claim<'_>> {
    operands.into_iter().flat_map(|operand| claims(operand, must_hold)).collect()
}

/// A claim that either operand is enough to satisfy. With a constant operand, as in `$ok || true`, it is vacuous.
fn claim_of_either(operands: Vec<Node<'_>>) -> Claim<'_> {
    let has_constant = operands.iter().any(|operand| operand.kind() == "boolean");
    let strength = if has_constant { Strength::Vacuous } else { Strength::Loose };
    Claim::new(operands, None, (strength, ""))
}
