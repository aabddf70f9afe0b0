//! Reads what Go's tests demand, so that two versions of a test can be compared.
//!
//! With the standard library, an assertion is an `if` that fails the test. With testify and its like, it is a call.

mod calls;
mod conditions;
mod tables;
mod test_main;
mod units;

use std::collections::BTreeSet;

use touchstone_core::language::{Node, Step, Syntax, fields};
use touchstone_core::testing::{Mark, TestSyntax, TestUnit, names_an_expectation};

use super::GoTest;
use crate::syntax::nodes::items;

/// Text which shows that a deferred function does something with the panic that it recovers from.
const SIGNS_OF_HANDLING: [&str; 4] = ["t.", "assert", "require", "= recover()"];

impl TestSyntax for GoTest {
    fn units<'t>(&self, file: &'t Syntax) -> Vec<TestUnit<'t>> {
        units::of_file(file)
    }

    fn marks<'t>(&self, step: Step<'t, '_>, file: &'t Syntax) -> Vec<Mark<'t>> {
        let node = step.node;
        match step.kind {
            "if_statement" => conditions::marks_of_if(node, file),
            "call_expression" => calls::marks_of_call(node, file),
            "for_statement" => vec![Mark::Loop],
            "return_statement" if node.named_child_count() == 0 && leaves_the_test(step, file) => vec![Mark::Exit],
            "continue_statement" => vec![Mark::Exit],
            "defer_statement" if swallows_panics(node, file) => Vec::from_iter(step.parent().map(Mark::Swallow)),
            "literal_element" | "keyed_element" => Vec::from_iter(tables::row(step, file)),
            "short_var_declaration" | "assignment_statement" => {
                expectations(items(node, "left"), items(node, "right"), file)
            }
            "var_spec" | "const_spec" => expectations(fields(node, "name"), items(node, "value"), file),
            "comment" if is_example_output(node, file) => vec![Mark::Expectation(node)],
            _ => Vec::new(),
        }
    }

    fn literal(&self, node: Node<'_>, file: &Syntax) -> Option<String> {
        let text = file.text(node);
        let value = match node.kind() {
            "interpreted_string_literal" | "raw_string_literal" | "rune_literal" => text.get(1..text.len() - 1)?,
            "int_literal" | "float_literal" | "true" | "false" | "nil" => text,
            "comment" if is_example_output(node, file) => text.trim_start_matches('/').trim(),
            _ => return None,
        };
        Some(value.to_owned())
    }

    fn exclusions(&self, path: &str, source: &[u8], _: &[&str]) -> Option<BTreeSet<String>> {
        if !path.ends_with("_test.go") {
            return None;
        }
        Some(BTreeSet::from_iter(test_main::exclusion(path, source)))
    }
}

/// The values that are assigned to a variable with a name such as `want`.
fn expectations<'t>(names: Vec<Node<'t>>, values: Vec<Node<'t>>, file: &Syntax) -> Vec<Mark<'t>> {
    let mut marks = Vec::new();
    for (name, value) in names.into_iter().zip(values) {
        if names_an_expectation(file.text(name)) {
            marks.push(Mark::Expectation(value));
        }
    }
    marks
}

/// Whether a comment is an example's `// Output:` line, or one of the comments that follow it.
fn is_example_output(comment: Node<'_>, file: &Syntax) -> bool {
    let mut current = Some(comment);
    while let Some(node) = current
        && node.kind() == "comment"
    {
        let text = file.text(node);
        if text.starts_with("// Output:") || text.starts_with("// Unordered output:") {
            return true;
        }
        current = node.prev_sibling();
    }
    false
}

/// Whether a `return` leaves a test or a subtest, and not just some other closure.
fn leaves_the_test(statement: Step<'_, '_>, file: &Syntax) -> bool {
    match statement.ancestors.iter().rfind(|outer| outer.kind() == "func_literal") {
        Some(&closure) => file.field(closure, "parameters").contains("testing."),
        None => true,
    }
}

fn swallows_panics(deferred: Node<'_>, file: &Syntax) -> bool {
    let text = file.text(deferred);
    if !text.contains("recover()") {
        return false;
    }
    let without_discards = text.replace("_ = recover()", "");
    !SIGNS_OF_HANDLING.iter().any(|sign| without_discards.contains(sign))
}
