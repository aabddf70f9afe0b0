//! What one node of a test does: it asserts, skips, leaves, loops, guards or swallows a failure.

use touchstone_core::language::{Node, Step, Syntax, children};
use touchstone_core::testing::{Claim, Mark, names_an_expectation};

use super::claims::{self, Outcome, names_any_exception};
use super::skips::Skip;
use crate::syntax::nodes::{arguments, function_depth, last_name};

pub(super) fn of_node<'t>(step: Step<'t, '_>, file: &'t Syntax) -> Vec<Mark<'t>> {
    match step.kind {
        "assert_statement" => match children(step.node).first() {
            Some(&condition) => marks_of(claims::of_condition(condition, Outcome::True, file)),
            None => Vec::new(),
        },
        "call" => of_call(step, file),
        _ => Vec::from_iter(single_mark(step, file)),
    }
}

fn marks_of(claims: Vec<Claim<'_>>) -> Vec<Mark<'_>> {
    claims.into_iter().map(Mark::Claim).collect()
}

fn of_call<'t>(call: Step<'t, '_>, file: &'t Syntax) -> Vec<Mark<'t>> {
    let callee = file.field(call.node, "function");
    let mut arguments = arguments(call.node);
    arguments.retain(|argument| file.field(*argument, "name") != "msg");
    if let Some(skip) = Skip::named(callee, arguments.first().copied()) {
        return vec![skip.mark()];
    }
    let name = last_name(callee);
    if let Some(verb) = claims::verb_of(name) {
        return marks_of(claims::of_assertion_call(call.node, &verb, arguments, file));
    }
    let mark = match callee {
        "sys.exit" | "os._exit" | "pytest.exit" if is_in_outermost_function(call) => Mark::Exit,
        "pytest.fail" | "self.fail" => Mark::Claim(Claim::failure()),
        _ => Mark::Call { name, arguments },
    };
    vec![mark]
}

fn single_mark<'t>(step: Step<'t, '_>, file: &'t Syntax) -> Option<Mark<'t>> {
    let node = step.node;
    match step.kind {
        // A decorator with arguments is read when its call is reached.
        "decorator" if !file.text(node).contains('(') => {
            Skip::named(file.text(node).trim_start_matches('@'), None).map(Skip::mark)
        }
        // As in `pytest.param(1, marks=pytest.mark.skip)`.
        "attribute" if step.parent_kind() == "keyword_argument" => Skip::named(file.text(node), None).map(Skip::mark),
        "if_statement" | "elif_clause" => node.child_by_field_name("consequence").map(Mark::Guard),
        "for_statement" | "while_statement" => Some(Mark::Loop),
        "return_statement" | "continue_statement" | "break_statement" if leaves_test(step) => Some(Mark::Exit),
        "raise_statement" if file.text(node).starts_with("raise AssertionError") => Some(Mark::Claim(Claim::failure())),
        "try_statement" if children(node).into_iter().any(|clause| swallows_failures(clause, file)) => {
            node.child_by_field_name("body").map(Mark::Swallow)
        }
        "with_statement" if suppresses_failures(node, file) => node.child_by_field_name("body").map(Mark::Swallow),
        "assignment" if names_an_expectation(file.field(node, "left")) => {
            node.child_by_field_name("right").map(Mark::Expectation)
        }
        _ => None,
    }
}

fn is_in_outermost_function(step: Step<'_, '_>) -> bool {
    function_depth(step) == 1
}

/// A jump in a nested function does not leave the test, and one that returns a value is a helper's.
fn leaves_test(jump: Step<'_, '_>) -> bool {
    is_in_outermost_function(jump) && children(jump.node).iter().all(|value| value.kind() == "none")
}

/// Whether this is an `except` that catches a failed assertion and does not fail in its turn.
fn swallows_failures(clause: Node<'_>, file: &Syntax) -> bool {
    if clause.kind() != "except_clause" {
        return false;
    }
    let Some((head, body)) = file.text(clause).split_once(':') else { return false };
    let catches_failures = head.trim() == "except" || names_any_exception(head);
    let fails_again = ["raise", "fail", "assert"].iter().any(|word| body.contains(word));
    catches_failures && !fails_again
}

/// As `with contextlib.suppress(Exception):` does.
fn suppresses_failures(with: Node<'_>, file: &Syntax) -> bool {
    let Some(head) = file.text(with).lines().next() else { return false };
    head.contains("suppress(") && names_any_exception(head)
}
