//! What PHPUnit's tests demand.

use std::collections::BTreeSet;

use touchstone_core::language::{
    Claim, Mark, Node, Step, Strength, Syntax, TestSyntax, TestUnit, children, names_a_label, names_an_expectation,
    operator, walk,
};

use crate::Php;
use crate::syntax::nodes::{CALLS, LOOPS, enclosing, symbol};

const CATCH_ALL: [&str; 4] = ["Throwable", "Exception", "AssertionFailedError", "ExpectationFailedException"];

impl TestSyntax for Php {
    fn units<'t>(&self, file: &'t Syntax) -> Vec<TestUnit<'t>> {
        let mut units = Vec::new();
        walk(file.tree.root_node(), |step| {
            let is_unit = matches!(step.kind, "method_declaration" | "function_definition");
            if is_unit {
                let class = enclosing(step, &["class_declaration"]);
                let is_concrete = class.is_some_and(|class| !header(class, file).contains("abstract "));
                let (own, name) = (header(step.node, file), file.field(step.node, "name"));
                let is_marked = name.starts_with("test")
                    || own.contains("@test\n")
                    || own.contains("@test ")
                    || own.contains("Test]");
                let is_hidden = own.contains("private ")
                    || own.contains("protected ")
                    || (is_concrete && !file.path.ends_with("Test.php"));
                let is_test = step.kind == "method_declaration" && is_marked && !is_hidden;
                let set_up = children(step.parent().unwrap_or(step.node))
                    .into_iter()
                    .filter(|other| file.field(*other, "name").starts_with("setUp"));
                let mut outer_skips: Vec<bool> = set_up
                    .filter(|method| file.text(*method).contains("markTest"))
                    .map(|method| file.text(method).contains("if"))
                    .collect();
                outer_skips.extend(
                    class
                        .into_iter()
                        .chain([step.node])
                        .filter(|node| {
                            ["@requires", "#[Requires"].iter().any(|word| header(*node, file).contains(word))
                        })
                        .map(|_| true),
                );
                outer_skips.retain(|_| is_test);
                units.push(TestUnit { symbol: symbol(step, file), node: step.node, is_test, outer_skips });
            }
            !is_unit
        });
        units
    }

    fn marks<'t>(&self, step: Step<'t, '_>, file: &'t Syntax) -> Vec<Mark<'t>> {
        let node = step.node;
        let is_own = || enclosing(step, &["anonymous_function", "anonymous_class"]).is_none();
        Vec::from_iter(match step.kind {
            kind if CALLS.contains(&kind) => return call(node, file),
            kind if LOOPS.contains(&kind) => Some(Mark::Loop),
            "if_statement" | "else_if_clause" => node.child_by_field_name("body").map(Mark::Guard),
            "return_statement" | "continue_statement" | "exit_statement"
                if node.named_child_count() == 0 && is_own() =>
            {
                Some(Mark::Exit)
            }
            "throw_expression"
                if is_own()
                    && enclosing(step, &["if_statement"]).is_some()
                    && enclosing(step, &["arrow_function", "try_statement"]).is_none() =>
            {
                Some(Mark::Claim(Claim::failure()))
            }
            "try_statement" if children(node).into_iter().any(|clause| swallows(clause, file)) => {
                node.child_by_field_name("body").map(Mark::Swallow)
            }
            "assignment_expression" if names_an_expectation(file.field(node, "left")) => {
                node.child_by_field_name("right").map(Mark::Expectation)
            }
            "array_creation_expression" if is_row(step, file) => {
                let cells = children(node)
                    .into_iter()
                    .map(children)
                    .filter(|parts| parts.len() < 2 || !names_a_label(file.text(parts[0])));
                Some(Mark::Row(cells.filter_map(|mut parts| parts.pop()).collect()))
            }
            _ => None,
        })
    }

    fn literal(&self, node: Node<'_>, file: &Syntax) -> Option<String> {
        let text = file.text(node);
        match node.kind() {
            "string" | "encapsed_string" if node.is_named() => text.get(1..text.len() - 1).map(Into::into),
            "heredoc" | "nowdoc" => Some(file.field(node, "value").trim_start_matches('\n').to_owned()),
            "integer" | "float" | "boolean" | "null" if node.is_named() => Some(text.to_lowercase()),
            _ => None,
        }
    }

    fn exclusions(&self, path: &str, source: &[u8], tests: &[&str]) -> Option<BTreeSet<String>> {
        crate::runner::selection::exclusions(path, &String::from_utf8_lossy(source), tests)
    }

    fn lacks_code(&self, output: &str) -> bool {
        output.starts_with("Call to undefined ")
            || output.starts_with("Undefined constant")
            || (output.starts_with("Class \"") && output.contains("\" not found"))
    }

    fn mentions<'t>(&self, unit: Node<'t>, file: &'t Syntax) -> Vec<&'t str> {
        header(unit, file)
            .split("@dataProvider")
            .skip(1)
            .filter_map(|rest| rest.split_whitespace().next()?.trim_end_matches("()").rsplit(':').next())
            .collect()
    }
}

/// A declaration's comment, attributes and modifiers.
fn header<'t>(node: Node<'_>, file: &'t Syntax) -> &'t str {
    let start = node.prev_sibling().filter(|before| before.kind() == "comment").unwrap_or(node).start_byte();
    file.slice(start..node.child_by_field_name("name").unwrap_or(node).start_byte())
}

fn call<'t>(node: Node<'t>, file: &'t Syntax) -> Vec<Mark<'t>> {
    let name = [file.field(node, "name"), file.field(node, "function")].into_iter().max().unwrap_or_default();
    let given = node.child_by_field_name("arguments").map_or(Vec::new(), children);
    let arguments: Vec<Node<'t>> = given.into_iter().filter_map(|argument| children(argument).pop()).collect();
    let is_on_the_test = matches!(
        [file.field(node, "object"), file.field(node, "scope")].concat().as_str(),
        "$this" | "self" | "static" | "parent"
    );
    let claims = match (name, &arguments[..]) {
        ("markTestSkipped" | "markTestIncomplete", _) => return vec![Mark::Skip { is_conditional: false }],
        ("assertTrue" | "assertFalse", [claimed, ..]) => claims(*claimed, name == "assertTrue"),
        ("expectException", [class]) => {
            let is_any = CATCH_ALL.contains(&file.text(*class).trim_start_matches('\\').trim_end_matches("::class"));
            vec![Claim::new(arguments, Some(0), (if is_any { Strength::Loose } else { Strength::Exact }, ""))]
        }
        ("expects", [times]) => vec![Claim::new(
            arguments.clone(),
            Some(0),
            (
                if ["any(", "atLeast"].iter().any(|word| file.text(*times).contains(word)) {
                    Strength::Vacuous
                } else {
                    Strength::Exact
                },
                "",
            ),
        )],
        ("fail", _) if is_on_the_test => vec![Claim::failure()],
        (_, [_, ..]) if is_on_the_test && name.starts_with("expect") => {
            vec![Claim::new(arguments, Some(0), (Strength::Exact, ""))]
        }
        _ if name.starts_with("assertIs") => {
            vec![Claim::of_verb("instance", arguments.into_iter().take(1).collect(), 1)]
        }
        _ if name.starts_with("assert") && name != "assert" => {
            vec![Claim::of_verb(&name["assert".len()..], arguments, 0)]
        }
        _ => return vec![Mark::Call { name, arguments }],
    };
    claims.into_iter().map(Mark::Claim).collect()
}

fn claims(node: Node<'_>, holds: bool) -> Vec<Claim<'_>> {
    let sides = children(node);
    match (node.kind(), operator(node)) {
        ("parenthesized_expression", _) | (_, "!") => {
            sides.into_iter().flat_map(|inner| claims(inner, holds == (operator(node) != "!"))).collect()
        }
        (_, joiner @ ("&&" | "||")) if (joiner == "&&") == holds => {
            sides.into_iter().flat_map(|side| claims(side, holds)).collect()
        }
        (_, "&&" | "||") => {
            let is_constant = sides.iter().any(|side| side.kind() == "boolean");
            vec![Claim::new(sides, None, (if is_constant { Strength::Vacuous } else { Strength::Loose }, ""))]
        }
        (_, "instanceof") => vec![Claim::of_verb(if holds { "instance" } else { "notinstance" }, sides, 1)],
        (_, sign) => vec![Claim::of_comparison(sign, sides, holds).unwrap_or(Claim::of_truth(node, holds))],
    }
}

fn swallows(clause: Node<'_>, file: &Syntax) -> bool {
    let catches_all = file
        .field(clause, "type")
        .split('|')
        .any(|class| CATCH_ALL.contains(&class.trim().rsplit('\\').next().unwrap_or_default()));
    clause.kind() == "catch_clause"
        && catches_all
        && !["throw", "fail", "assert"].iter().any(|word| file.field(clause, "body").contains(word))
}

/// An array that a provider yields or returns in a list, that a loop goes through, or that `TestWith` gives.
fn is_row(step: Step<'_, '_>, file: &Syntax) -> bool {
    let kinds: Vec<&str> = step.ancestors.iter().rev().take(3).map(Node::kind).collect();
    match kinds[..] {
        ["array_element_initializer", "yield_expression", ..]
        | [
            "array_element_initializer",
            "array_creation_expression",
            "return_statement" | "foreach_statement" | "yield_expression",
        ] => true,
        ["argument", "arguments", "attribute"] => {
            enclosing(step, &["attribute"]).is_some_and(|attribute| file.text(attribute).contains("TestWith"))
        }
        _ => false,
    }
}
