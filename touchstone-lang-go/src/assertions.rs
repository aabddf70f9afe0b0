//! What Go's tests demand: with the standard library, an `if` that fails the test; otherwise testify and its like.

use std::collections::BTreeSet;

use touchstone_core::language::{
    Claim, Mark, Node, Step, Strength, Syntax, TestSyntax, TestUnit, children, fields, names_a_label,
    names_an_expectation, operator, walk,
};

use crate::Go;
use crate::syntax::nodes::{is_exported, items, specs, statements};
use crate::syntax::parse;

const FAILURES: [&str; 6] = ["Error", "Errorf", "Fatal", "Fatalf", "Fail", "FailNow"];
const LIBRARIES: [&str; 8] = ["assert", "require", "is", "qt", "must", "test", "s", "suite"];
const CHECKING_WORDS: [&str; 7] = ["check", "assert", "verify", "expect", "compare", "ensure", "equal"];

impl TestSyntax for Go {
    fn units<'t>(&self, file: &'t Syntax) -> Vec<TestUnit<'t>> {
        let top = children(file.tree.root_node());
        let header = file.slice(0..top.first().map_or(0, Node::start_byte));
        let constraint =
            header.lines().find_map(|line| line.strip_prefix("//go:build ").or(line.strip_prefix("// +build ")));
        // A lower bound on Go's version leaves nobody out for long.
        let mut outer_skips =
            Vec::from_iter(constraint.filter(|tags| !tags.starts_with("go1.")).map(|tags| tags.trim() != "ignore"));
        outer_skips.extend(is_for_one_platform(&file.path).then_some(true));
        let unit = |symbol: &str, node, is_test| TestUnit {
            symbol: symbol.to_owned(),
            node,
            is_test,
            outer_skips: if is_test { outer_skips.clone() } else { Vec::new() },
        };
        let mut units = Vec::new();
        for node in top {
            match node.kind() {
                "function_declaration" | "method_declaration" => {
                    units.push(unit(file.field(node, "name"), node, is_test(node, file)))
                }
                "var_declaration" | "const_declaration" => {
                    units.extend(specs(node).into_iter().map(|spec| unit(file.field(spec, "name"), spec, false)))
                }
                _ => {}
            }
        }
        units
    }

    fn marks<'t>(&self, step: Step<'t, '_>, file: &'t Syntax) -> Vec<Mark<'t>> {
        let node = step.node;
        match step.kind {
            "if_statement" => conditional(node, file),
            "call_expression" => Vec::from_iter(call(step, file)),
            "for_statement" => vec![Mark::Loop],
            "return_statement" if node.named_child_count() == 0 && leaves_the_test(step, file) => vec![Mark::Exit],
            "continue_statement" => vec![Mark::Exit],
            "defer_statement" if swallows(node, file) => Vec::from_iter(step.parent().map(Mark::Swallow)),
            "literal_element" | "keyed_element" => Vec::from_iter(row(step, file)),
            "short_var_declaration" | "assignment_statement" | "var_spec" | "const_spec" => {
                let (names, values) = if step.kind.ends_with("_spec") {
                    (fields(node, "name"), items(node, "value"))
                } else {
                    (items(node, "left"), items(node, "right"))
                };
                names
                    .into_iter()
                    .zip(values)
                    .filter(|(name, _)| names_an_expectation(file.text(*name)))
                    .map(|(_, value)| Mark::Expectation(value))
                    .collect()
            }
            "comment" if is_example_output(node, file) => vec![Mark::Expectation(node)],
            _ => Vec::new(),
        }
    }

    fn literal(&self, node: Node<'_>, file: &Syntax) -> Option<String> {
        let text = file.text(node);
        match node.kind() {
            "interpreted_string_literal" | "raw_string_literal" | "rune_literal" => {
                text.get(1..text.len() - 1).map(Into::into)
            }
            "int_literal" | "float_literal" | "true" | "false" | "nil" => Some(text.to_owned()),
            "comment" if is_example_output(node, file) => Some(text.trim_start_matches('/').trim().to_owned()),
            _ => None,
        }
    }

    fn exclusions(&self, path: &str, source: &[u8], _: &[&str]) -> Option<BTreeSet<String>> {
        let has_main = touchstone_core::language::text::contains(source, "func TestMain(");
        let file = path.ends_with("_test.go").then(|| parse(path, if has_main { source } else { b"" }.into()))?;
        let main = children(file.tree.root_node()).into_iter().find(|node| file.field(*node, "name") == "TestMain");
        let mut found = BTreeSet::new();
        if let Some((body, parameter)) =
            main.and_then(|main| main.child_by_field_name("body").zip(items(main, "parameters").pop()))
        {
            let (name, mut uses, mut exits_green) = (file.field(parameter, "name"), 0, false);
            walk(body, |step| {
                uses += usize::from(
                    step.kind == "identifier"
                        && file.text(step.node) == name
                        && !file.text(step.parent().unwrap_or(body)).starts_with('_'),
                );
                exits_green |= step.kind == "call_expression" && file.text(step.node) == "os.Exit(0)";
                exits_green |= step.kind == "return_statement" && uses == 0;
                true
            });
            let folder = touchstone_core::language::folder_of(path);
            found.extend((uses == 0).then(|| format!("has a TestMain that never runs the tests of ./{folder}")));
            found.extend(
                (uses > 0 && exits_green)
                    .then(|| format!("has a TestMain that can succeed whatever the tests of ./{folder} do")),
            );
        }
        Some(found)
    }
}

/// The go command reads a name such as `a_windows_test.go` as a build constraint.
fn is_for_one_platform(path: &str) -> bool {
    const PLATFORMS: &str = "aix android darwin dragonfly freebsd hurd illumos ios js linux nacl netbsd openbsd plan9 \
        solaris wasip1 windows zos 386 amd64 amd64p32 arm armbe arm64 arm64be loong64 mips mipsle mips64 mips64le \
        mips64p32 mips64p32le ppc ppc64 ppc64le riscv riscv64 s390 s390x sparc sparc64 wasm";
    let suffix = path.trim_end_matches("_test.go").rsplit_once('_').map(|(_, suffix)| suffix);
    PLATFORMS.split_whitespace().any(|platform| suffix == Some(platform))
}

fn is_test(function: Node<'_>, file: &Syntax) -> bool {
    let name = file.field(function, "name");
    let starts = |prefix: &str| name.strip_prefix(prefix).is_some_and(|rest| !rest.starts_with(char::is_lowercase));
    let has_output = || file.text(function).to_lowercase().contains("output:");
    name != "TestMain" && (starts("Test") || starts("Fuzz") || (starts("Example") && has_output()))
}

fn is_example_output(comment: Node<'_>, file: &Syntax) -> bool {
    let mut earlier =
        std::iter::successors(Some(comment), Node::prev_sibling).take_while(|node| node.kind() == "comment");
    earlier.any(|node| ["// Output:", "// Unordered output:"].iter().any(|start| file.text(node).starts_with(start)))
}

/// The receiver, the name and the arguments of a call.
fn parts<'t>(call: Node<'t>, file: &'t Syntax) -> (&'t str, &'t str, Vec<Node<'t>>) {
    let callee = file.field(call, "function");
    let (receiver, name) = callee.rsplit_once('.').unwrap_or(("", callee));
    (receiver, name, items(call, "arguments"))
}

fn is_failure(statement: Node<'_>, file: &Syntax) -> bool {
    let call = children(statement)
        .pop()
        .filter(|call| statement.kind() == "expression_statement" && call.kind() == "call_expression");
    call.map(|call| parts(call, file)).is_some_and(|(receiver, name, _)| {
        FAILURES.contains(&name) && !LIBRARIES[..2].contains(&receiver) && receiver != "http"
    })
}

fn conditional<'t>(node: Node<'t>, file: &'t Syntax) -> Vec<Mark<'t>> {
    let (Some(condition), Some(body)) =
        (node.child_by_field_name("condition"), node.child_by_field_name("consequence"))
    else {
        return Vec::new();
    };
    let fails = |block: Node<'_>| statements(block).into_iter().any(|statement| is_failure(statement, file));
    let holds = match node.child_by_field_name("alternative") {
        _ if fails(body) => false,
        Some(other) if fails(other) => true,
        _ => return vec![Mark::Guard(body)],
    };
    let mut claims = claims(condition, holds, file);
    // `if got := f(1); got != 2` is about `f(1)`.
    let prepared = node.child_by_field_name("initializer").map_or(Vec::new(), |start| items(start, "right"));
    for claim in &mut claims {
        match prepared[..] {
            [call] if file.field(call, "function").ends_with("Diff") => {
                *claim = Claim::new(items(call, "arguments"), Some(0), (claim.strength, claim.relation))
            }
            _ => claim.operands.extend(prepared.iter().filter(|value| value.kind() == "call_expression")),
        }
    }
    claims.into_iter().map(Mark::Claim).collect()
}

/// What a condition demands, when it has to be `holds`.
fn claims<'t>(node: Node<'t>, holds: bool, file: &'t Syntax) -> Vec<Claim<'t>> {
    let sides = children(node);
    match (node.kind(), operator(node)) {
        ("parenthesized_expression", _) | ("unary_expression", "!") => sides
            .into_iter()
            .flat_map(|inner| claims(inner, holds == (node.kind() != "unary_expression"), file))
            .collect(),
        (_, joiner @ ("&&" | "||")) if (joiner == "&&") == holds => {
            sides.into_iter().flat_map(|side| claims(side, holds, file)).collect()
        }
        (_, "&&" | "||") => {
            let is_constant = sides.iter().any(|side| matches!(side.kind(), "true" | "false"));
            vec![Claim::new(sides, None, (if is_constant { Strength::Vacuous } else { Strength::Loose }, ""))]
        }
        ("call_expression", _)
            if holds && ["Equal", ".Is"].iter().any(|word| file.field(node, "function").contains(word)) =>
        {
            vec![Claim::of_verb("equal", items(node, "arguments"), 1)]
        }
        (_, sign) => {
            let mut claim = Claim::of_comparison(sign, sides.clone(), holds).unwrap_or(Claim::of_truth(node, holds));
            claim.is_plumbing = claim.strength == Strength::Exact
                && file.text(sides[0]).to_lowercase().contains("err")
                && sides[1].kind() == "nil";
            vec![claim]
        }
    }
}

fn call<'t>(step: Step<'t, '_>, file: &'t Syntax) -> Option<Mark<'t>> {
    let (receiver, name, mut arguments) = parts(step.node, file);
    let takes_the_test = arguments.first().is_some_and(|first| {
        matches!(file.text(*first), "t" | "tb" | "tt" | "b") || file.text(*first).ends_with(".T()")
    });
    arguments.drain(..usize::from(takes_the_test));
    let is_library = LIBRARIES.contains(&receiver) || receiver.ends_with("Require()") || receiver.ends_with("Assert()");
    let is_verb = || {
        takes_the_test
            || ["Equal", "Err", "Nil", "True", "False", "Contains", "Len", "Empty"]
                .iter()
                .any(|word| name.contains(word))
    };
    Some(match name {
        "Skip" | "Skipf" | "SkipNow" if receiver.len() <= 2 || receiver.ends_with(".T()") => {
            Mark::Skip { is_conditional: false }
        }
        "Exit" | "Goexit" if receiver == "os" || receiver == "runtime" => Mark::Exit,
        _ if is_library && is_exported(name) && is_verb() && name != "Run" => {
            let verb = name.strip_suffix('f').filter(|_| !name.ends_with("Of")).unwrap_or(name);
            let is_plumbing = matches!(verb, "NoError" | "NoErr" | "NilError");
            let expected =
                usize::from(["Contains", "Len", "Error", "Greater", "Less"].iter().any(|word| verb.contains(word)));
            match (verb, &arguments[..]) {
                ("True" | "False", [condition, ..]) => {
                    Mark::Claim(claims(*condition, verb == "True", file).swap_remove(0))
                }
                _ => Mark::Claim(Claim {
                    is_plumbing,
                    ..Claim::of_verb(if is_plumbing { "noerror" } else { verb }, arguments, expected)
                }),
            }
        }
        _ if takes_the_test && CHECKING_WORDS.iter().any(|word| name.to_lowercase().contains(word)) => {
            Mark::Claim(Claim::new(arguments, None, (Strength::Exact, "")))
        }
        _ => Mark::Call { name, arguments },
    })
}

fn leaves_the_test(step: Step<'_, '_>, file: &Syntax) -> bool {
    let closure = step.ancestors.iter().rfind(|outer| outer.kind() == "func_literal");
    closure.is_none_or(|closure| file.field(*closure, "parameters").contains("testing."))
}

fn swallows(deferred: Node<'_>, file: &Syntax) -> bool {
    let text = file.text(deferred);
    text.contains("recover()")
        && !["t.", "assert", "require", "= recover()"]
            .iter()
            .any(|word| text.replace("_ = recover()", "").contains(word))
}

/// An element of a slice or a map that a loop ranges over.
fn row<'t>(step: Step<'t, '_>, file: &'t Syntax) -> Option<Mark<'t>> {
    let table = step.up()?.up().filter(|table| table.kind == "composite_literal")?;
    let is_collection =
        file.field(table.node, "type").starts_with('[') || file.field(table.node, "type").starts_with("map[");
    let declaration = table.up()?.up().filter(|_| table.parent_kind() == "expression_list");
    let name = declaration.map_or("", |outer| {
        [file.field(outer.node, "left"), file.field(outer.node, "name")].into_iter().max().unwrap_or_default()
    });
    let ranged =
        |ending: &str| touchstone_core::language::text::contains(&file.source, &format!("range {name}{ending}"));
    if !is_collection || !(table.parent_kind() == "range_clause" || (!name.is_empty() && ranged(" {"))) {
        return None;
    }
    let value = if step.kind == "keyed_element" { children(step.node).pop()? } else { step.node };
    let inner = children(value).pop()?;
    let Some(body) = Some(inner).filter(|inner| inner.kind() == "literal_value").or(inner.child_by_field_name("body"))
    else {
        return Some(Mark::Row(vec![step.node]));
    };
    let cell = |cell: Node<'t>| match &children(cell)[..] {
        [key, value] if cell.kind() == "keyed_element" => (!names_a_label(file.text(*key))).then_some(*value),
        _ => Some(cell),
    };
    // A row without keys begins with its label, if the table's first field is one.
    let first_field = file
        .field(table.node, "type")
        .split_once('{')
        .and_then(|(_, fields)| fields.split([' ', ',', '\t', '\n']).find(|word| !word.is_empty()));
    let is_labelled = first_field.is_some_and(names_a_label)
        && children(body).first().is_some_and(|cell| cell.kind() != "keyed_element");
    Some(Mark::Row(children(body).into_iter().skip(usize::from(is_labelled)).filter_map(cell).collect()))
}
