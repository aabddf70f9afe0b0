//! Reads what PHPUnit's tests demand, so that two versions of a test can be compared.

mod calls;
mod units;

use std::collections::BTreeSet;

use touchstone_core::language::{Node, Step, Syntax, children};
use touchstone_core::testing::{Claim, Mark, TestSyntax, TestUnit, names_a_label, names_an_expectation};

use super::PhpUnit;
use crate::syntax::nodes::{CALLS, LOOPS, enclosing};

/// The classes that a failed assertion is an instance of.
const CATCH_ALL: [&str; 4] = ["Throwable", "Exception", "AssertionFailedError", "ExpectationFailedException"];
/// Words which show that a `catch` does something about what it caught.
const SIGNS_OF_HANDLING: [&str; 3] = ["throw", "fail", "assert"];

impl TestSyntax for PhpUnit {
    fn units<'t>(&self, file: &'t Syntax) -> Vec<TestUnit<'t>> {
        units::of_file(file)
    }

    fn marks<'t>(&self, step: Step<'t, '_>, file: &'t Syntax) -> Vec<Mark<'t>> {
        if CALLS.contains(&step.kind) {
            return calls::marks_of_call(step.node, file);
        }
        Vec::from_iter(mark_of_other(step, file))
    }

    fn literal(&self, node: Node<'_>, file: &Syntax) -> Option<String> {
        let text = file.text(node);
        // The names of types, such as `string` and `float`, are unnamed nodes of the same kinds.
        match node.kind() {
            "string" | "encapsed_string" if node.is_named() => Some(text.get(1..text.len() - 1)?.to_owned()),
            "heredoc" | "nowdoc" => Some(file.field(node, "value").trim_start_matches('\n').to_owned()),
            "integer" | "float" | "boolean" | "null" if node.is_named() => Some(text.to_lowercase()),
            _ => None,
        }
    }

    fn exclusions(&self, path: &str, source: &[u8], tests: &[&str]) -> Option<BTreeSet<String>> {
        super::selection::exclusions(path, &String::from_utf8_lossy(source), tests)
    }

    fn lacks_code(&self, output: &str) -> bool {
        output.starts_with("Call to undefined ")
            || output.starts_with("Undefined constant")
            || (output.starts_with("Class \"") && output.contains("\" not found"))
    }

    fn mentions<'t>(&self, unit: Node<'t>, file: &'t Syntax) -> Vec<&'t str> {
        units::data_providers(unit, file)
    }
}

/// The mark of a node that is not a call.
fn mark_of_other<'t>(step: Step<'t, '_>, file: &'t Syntax) -> Option<Mark<'t>> {
    let node = step.node;
    match step.kind {
        kind if LOOPS.contains(&kind) => Some(Mark::Loop),
        "if_statement" | "else_if_clause" => node.child_by_field_name("body").map(Mark::Guard),
        "return_statement" | "continue_statement" | "exit_statement"
            if node.named_child_count() == 0 && !is_in_closure(step) =>
        {
            Some(Mark::Exit)
        }
        "throw_expression" if fails_the_test(step) => Some(Mark::Claim(Claim::failure())),
        "try_statement" if children(node).into_iter().any(|clause| swallows_failures(clause, file)) => {
            node.child_by_field_name("body").map(Mark::Swallow)
        }
        "assignment_expression" if names_an_expectation(file.field(node, "left")) => {
            node.child_by_field_name("right").map(Mark::Expectation)
        }
        "array_creation_expression" if is_row(step, file) => Some(Mark::Row(cells(node, file))),
        _ => None,
    }
}

/// Whether the node is in a closure or an anonymous class, and so does not run as part of the test itself.
fn is_in_closure(step: Step<'_, '_>) -> bool {
    enclosing(step, &["anonymous_function", "anonymous_class"]).is_some()
}

/// Whether a `throw` is the test's own way to assert: it has a condition, and nothing in the test catches it.
fn fails_the_test(throw: Step<'_, '_>) -> bool {
    !is_in_closure(throw)
        && enclosing(throw, &["if_statement"]).is_some()
        && enclosing(throw, &["arrow_function", "try_statement"]).is_none()
}

fn swallows_failures(clause: Node<'_>, file: &Syntax) -> bool {
    if clause.kind() != "catch_clause" {
        return false;
    }
    let catches_failures = file.field(clause, "type").split('|').any(is_catch_all);
    let body = file.field(clause, "body");
    catches_failures && !SIGNS_OF_HANDLING.iter().any(|sign| body.contains(sign))
}

fn is_catch_all(class: &str) -> bool {
    let unqualified = class.trim().rsplit('\\').next().unwrap_or_default();
    CATCH_ALL.contains(&unqualified)
}

/// Whether an array is one case: a provider yields it or returns it in a list, a loop goes through a list of them, or
/// `TestWith` gives it.
fn is_row(array: Step<'_, '_>, file: &Syntax) -> bool {
    let outward: Vec<&str> = array.ancestors.iter().rev().take(3).map(Node::kind).collect();
    match outward[..] {
        ["array_element_initializer", "yield_expression", ..] => true,
        ["array_element_initializer", "array_creation_expression", owner] => {
            matches!(owner, "return_statement" | "foreach_statement" | "yield_expression")
        }
        ["argument", "arguments", "attribute"] => {
            enclosing(array, &["attribute"]).is_some_and(|attribute| file.text(attribute).contains("TestWith"))
        }
        _ => false,
    }
}

/// The values in a row, without its label.
fn cells<'t>(row: Node<'t>, file: &Syntax) -> Vec<Node<'t>> {
    let mut cells = Vec::new();
    for element in children(row) {
        match children(element)[..] {
            [key, _, ..] if names_a_label(file.text(key)) => {}
            [.., value] => cells.push(value),
            [] => {}
        }
    }
    cells
}
