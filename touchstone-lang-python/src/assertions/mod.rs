//! What pytest's and unittest's tests demand.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use touchstone_core::language::{
    Claim, Mark, Node, Step, Strength, Syntax, TestSyntax, TestUnit, children, names_a_label, names_an_expectation,
    operator, text,
};

use crate::Python;
use crate::classify::holds_tests;
use crate::syntax::nodes::{each_definition, is_docstring, string_content, undecorated};

const ANY_EXCEPTION: [&str; 3] = ["Exception", "BaseException", "AssertionError"];

impl TestSyntax for Python {
    fn units<'t>(&self, file: &'t Syntax) -> Vec<TestUnit<'t>> {
        let (root, mut units) = (file.tree.root_node(), Vec::<TestUnit<'t>>::new());
        each_definition(file, |step, classes| {
            let definition = undecorated(step.node);
            let (name, around) = (
                file.field(definition, "name"),
                step.ancestors.iter().filter(|outer| outer.kind() == "class_definition"),
            );
            let is_collected = |class: &Node<'_>| {
                let (name, bases) = (file.field(*class, "name"), file.field(*class, "superclasses"));
                // A mixin's tests run in the classes that inherit them.
                name.starts_with("Test")
                    || !matches!(bases, "" | "(object)")
                    || ["Mixin", "Base", "Tests"].iter().any(|word| name.contains(word))
            };
            if definition.kind() == "function_definition" {
                let is_fixture = file.slice(step.node.start_byte()..definition.start_byte()).contains("fixture");
                let is_test = name.starts_with("test")
                    && !is_fixture
                    && (holds_tests(&file.path) || !classes.is_empty())
                    && around.clone().all(is_collected);
                let mut outer_skips: Vec<bool> =
                    around.chain([&root]).filter(|_| is_test).flat_map(|scope| skips_of(*scope, file)).collect();
                // In a file that is not collected, it runs only where a class inherits it.
                outer_skips.extend((is_test && !holds_tests(&file.path)).then_some(true));
                let symbol = [classes, &[name]].concat().join("::");
                // A later definition of the same name takes its place.
                units.retain(|unit| unit.symbol != symbol);
                units.push(TestUnit { symbol, node: step.node, is_test, outer_skips });
            }
        });
        for node in children(root)
            .into_iter()
            .filter_map(|statement| statement.child(0))
            .filter(|node| node.kind() == "assignment")
        {
            let symbol = file.field(node, "left").to_owned();
            units.extend((symbol != "pytestmark").then_some(TestUnit {
                symbol,
                node,
                is_test: false,
                outer_skips: Vec::new(),
            }));
        }
        units
    }

    fn marks<'t>(&self, step: Step<'t, '_>, file: &'t Syntax) -> Vec<Mark<'t>> {
        let node = step.node;
        let mut marks = Vec::from_iter(row(step, file));
        match step.kind {
            "assert_statement" => marks.extend(
                children(node)
                    .first()
                    .map_or(Vec::new(), |claimed| claims(*claimed, true, file))
                    .into_iter()
                    .map(Mark::Claim),
            ),
            "call" => marks.extend(call(step, file)),
            "decorator" if !file.text(node).contains('(') => marks.extend(
                skip(file.text(node).trim_start_matches('@'), None).map(|is_conditional| Mark::Skip { is_conditional }),
            ),
            "attribute" if step.parent_kind() == "keyword_argument" => {
                marks.extend(skip(file.text(node), None).map(|is_conditional| Mark::Skip { is_conditional }))
            }
            "if_statement" | "elif_clause" => marks.extend(node.child_by_field_name("consequence").map(Mark::Guard)),
            "for_statement" | "while_statement" => marks.push(Mark::Loop),
            "return_statement" | "continue_statement" | "break_statement" => {
                let depth = step.ancestors.iter().filter(|outer| outer.kind() == "function_definition").count();
                marks.extend(
                    (depth == 1 && children(node).iter().all(|value| value.kind() == "none")).then_some(Mark::Exit),
                );
            }
            "raise_statement" if file.text(node).starts_with("raise AssertionError") => {
                marks.push(Mark::Claim(Claim::failure()))
            }
            "try_statement" if children(node).into_iter().any(|clause| swallows(clause, file)) => {
                marks.extend(node.child_by_field_name("body").map(Mark::Swallow))
            }
            "with_statement"
                if file
                    .text(node)
                    .lines()
                    .next()
                    .is_some_and(|head| head.contains("suppress(") && names_any_exception(head)) =>
            {
                marks.extend(node.child_by_field_name("body").map(Mark::Swallow));
            }
            "assignment" if names_an_expectation(file.field(node, "left")) => {
                marks.extend(node.child_by_field_name("right").map(Mark::Expectation))
            }
            _ => {}
        }
        marks
    }

    fn literal(&self, node: Node<'_>, file: &Syntax) -> Option<String> {
        match node.kind() {
            "string" if node.parent().is_some_and(is_docstring) => Some(String::new()),
            "string" => Some(template(node, file)),
            "concatenated_string" => Some(children(node).into_iter().map(|part| template(part, file)).collect()),
            "integer" | "float" | "true" | "false" | "none" => Some(file.text(node).replace('_', "").to_lowercase()),
            _ => None,
        }
    }

    fn exclusions(&self, path: &str, source: &[u8], tests: &[&str]) -> Option<BTreeSet<String>> {
        crate::runner::selection::exclusions(path, &String::from_utf8_lossy(source), tests)
    }

    fn lacks_code(&self, output: &str) -> bool {
        let last = output.lines().rfind(|line| line.starts_with("E ")).unwrap_or_default();
        ["ImportError", "ModuleNotFoundError", "AttributeError: module", "unexpected keyword argument"]
            .iter()
            .any(|sign| last.contains(sign))
    }
}

/// A string's text, with `{}` for each thing that is filled in.
fn template(string: Node<'_>, file: &Syntax) -> String {
    static FIELD: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\{\w*(![rs])?\}").expect("it is valid"));
    let filled = children(string).into_iter().filter(|part| part.kind() == "interpolation");
    FIELD
        .replace_all(
            &filled.fold(string_content(string, file).to_owned(), |text, part| text.replace(file.text(part), "{}")),
            "{}",
        )
        .into_owned()
}

/// Whether it has a condition, if this name, with this first argument, skips a test or lets it fail.
fn skip(callee: &str, first: Option<Node<'_>>) -> Option<bool> {
    let is_computed = first
        .is_some_and(|first| !matches!(first.kind(), "true" | "false" | "integer" | "string" | "keyword_argument"));
    let (owner, name) = callee.trim().rsplit_once('.').unwrap_or(("", callee.trim()));
    match name {
        _ if !matches!(owner, "" | "pytest" | "pytest.mark" | "mark" | "unittest" | "self")
            || (owner == "self" && name != "skipTest") =>
        {
            None
        }
        "skip" | "skipTest" | "SkipTest" | "expectedFailure" => Some(false),
        "skipif" | "skipIf" | "skipUnless" | "xfail" => Some(is_computed),
        "importorskip" => Some(true),
        _ => None,
    }
}

/// The skips that a class or a module puts on all of its tests.
fn skips_of(scope: Node<'_>, file: &Syntax) -> Vec<bool> {
    let decorators = scope.parent().map_or(Vec::new(), children).into_iter().filter(|node| node.kind() == "decorator");
    let statements = children(scope.child_by_field_name("body").unwrap_or(scope))
        .into_iter()
        .filter(|node| !node.kind().ends_with("_definition"));
    let mut found = Vec::new();
    for part in decorators.chain(statements) {
        let text = file.text(part);
        found.extend((text.replace(' ', "") == "__test__=False").then_some(false));
        // A mark that is only given a name skips nothing yet.
        if part.child(0).is_some_and(|first| first.kind() == "assignment")
            && !text.starts_with("pytestmark")
            && !text.contains("importorskip")
            || part.kind().starts_with("import")
        {
            continue;
        }
        touchstone_core::language::walk(part, |step| {
            let first = step
                .parent()
                .filter(|_| step.is_field("function"))
                .and_then(|call| children(call.child_by_field_name("arguments")?).first().copied());
            let is_name = matches!(step.kind, "attribute" | "identifier");
            found.extend(skip(file.text(step.node), first).filter(|_| is_name).map(|is_conditional| {
                is_conditional || part.kind() != "decorator" && part.kind() != "expression_statement"
            }));
            !is_name
        });
    }
    found
}

fn claims<'t>(node: Node<'t>, holds: bool, file: &'t Syntax) -> Vec<Claim<'t>> {
    let sides = children(node);
    match node.kind() {
        "parenthesized_expression" | "not_operator" => {
            sides.into_iter().flat_map(|inner| claims(inner, holds == (node.kind() != "not_operator"), file)).collect()
        }
        "boolean_operator" if (operator(node) == "and") == holds => {
            sides.into_iter().flat_map(|side| claims(side, holds, file)).collect()
        }
        "boolean_operator" => {
            let is_constant = sides.iter().any(|side| matches!(side.kind(), "true" | "integer" | "string"));
            vec![Claim::new(sides, None, (if is_constant { Strength::Vacuous } else { Strength::Loose }, ""))]
        }
        // A tuple is always true.
        "tuple" => vec![Claim::new(sides, None, (Strength::Vacuous, ""))],
        "call" if file.field(node, "function") == "isinstance" => {
            vec![Claim::of_verb(if holds { "instance" } else { "notinstance" }, arguments(node), 1)]
        }
        "comparison_operator" => {
            let sign = node.child_by_field_name("operators").map_or("", |sign| sign.kind());
            let mut claim = Claim::of_comparison(sign, sides.clone(), holds).unwrap_or(Claim::of_truth(node, holds));
            let is_near = sides
                .iter()
                .any(|side| file.field(*side, "function").ends_with("approx") || file.text(*side).ends_with("ANY"));
            claim.strength = if is_near { claim.strength.min(Strength::Partial) } else { claim.strength };
            vec![claim]
        }
        _ => vec![Claim::of_truth(node, holds)],
    }
}

fn arguments(call: Node<'_>) -> Vec<Node<'_>> {
    call.child_by_field_name("arguments").map_or(Vec::new(), children)
}

fn call<'t>(step: Step<'t, '_>, file: &'t Syntax) -> Vec<Mark<'t>> {
    let (callee, mut given) = (file.field(step.node, "function"), arguments(step.node));
    let name = callee.rsplit('.').next().unwrap_or(callee);
    given.retain(|argument| file.field(*argument, "name") != "msg");
    if let Some(is_conditional) = skip(callee, given.first().copied()) {
        return vec![Mark::Skip { is_conditional }];
    }
    let verb = name.strip_prefix("assert").or(["raises", "warns", "deprecated_call"].contains(&name).then_some(name));
    let claims = match (verb.map(str::to_lowercase).as_deref(), &given[..]) {
        (None, _)
            if matches!(callee, "sys.exit" | "os._exit" | "pytest.exit")
                && step.ancestors.iter().filter(|outer| outer.kind() == "function_definition").count() == 1 =>
        {
            return vec![Mark::Exit];
        }
        (None, _) if matches!(callee, "pytest.fail" | "self.fail") => {
            vec![Claim::failure()]
        }
        (None, _) => return vec![Mark::Call { name, arguments: given }],
        (Some(verb @ ("true" | "false")), [claimed, ..]) => claims(*claimed, verb == "true", file),
        (Some(verb), [kind, rest @ ..]) if verb.starts_with("raises") || verb.starts_with("warns") => {
            let pattern = rest.iter().find(|argument| {
                verb.contains("regex") || verb.contains("message") || file.field(**argument, "name") == "match"
            });
            let strength = if names_any_exception(file.text(*kind)) && !file.text(*kind).contains("Assertion") {
                Strength::Loose
            } else {
                Strength::Exact
            };
            let message = pattern.map(|pattern| {
                Claim::new(
                    vec![pattern.child_by_field_name("value").unwrap_or(*pattern)],
                    Some(0),
                    (Strength::Partial, ""),
                )
            });
            [Claim::new(vec![*kind], Some(0), (strength, ""))].into_iter().chain(message).collect()
        }
        (Some(verb), _) if verb.starts_with('_') && ["call", "await"].iter().any(|word| verb.contains(word)) => {
            let strength = if verb.contains("with") || verb.contains("has") || verb.contains("not") {
                Strength::Exact
            } else if verb.contains("once") {
                Strength::Partial
            } else {
                Strength::Loose
            };
            given.extend(
                step.node.child_by_field_name("function").and_then(|method| method.child_by_field_name("object")),
            );
            vec![Claim::new(given, None, (strength, if verb.contains("not") { "not" } else { "" }))]
        }
        (Some(verb), _) => vec![Claim::of_verb(verb, given, usize::from(!verb.ends_with("in")))],
    };
    claims.into_iter().map(Mark::Claim).collect()
}

fn names_any_exception(code: &str) -> bool {
    text::words(code.as_bytes()).any(|(_, word)| ANY_EXCEPTION.iter().any(|name| name.as_bytes() == word))
}

fn swallows(clause: Node<'_>, file: &Syntax) -> bool {
    let (head, body) = file.text(clause).split_once(':').unwrap_or_default();
    clause.kind() == "except_clause"
        && (head.trim() == "except" || names_any_exception(head))
        && !["raise", "fail", "assert"].iter().any(|word| body.contains(word))
}

/// An item of a list that `parametrize` or a loop goes through.
fn row<'t>(step: Step<'t, '_>, file: &'t Syntax) -> Option<Mark<'t>> {
    let table = step
        .up()
        .filter(|table| matches!(table.kind, "list" | "tuple") && step.node.is_named() && !step.node.is_extra())?;
    let owner = table.up()?;
    let call = owner.outward().take(3).find(|outer| outer.kind == "call").map(|call| call.node);
    let is_read = match owner.kind {
        "for_statement" => table.is_field("right"),
        "argument_list" => call.is_some_and(|call| {
            file.field(call, "function").ends_with("parametrize") && arguments(call).get(1) == Some(&table.node)
        }),
        "keyword_argument" => {
            matches!(file.field(owner.node, "name"), "argvalues" | "params")
                && owner.ancestors.iter().any(|outer| outer.kind() == "decorator")
        }
        "assignment" => {
            let is_used =
                |form: &str| text::contains(&file.source, &form.replace("{}", file.field(owner.node, "left")));
            // A decorator cannot see a function's own variable.
            let is_local = owner.ancestors.iter().any(|outer| outer.kind() == "function_definition");
            is_used(" in {}:") || (!is_local && ["\", {})", "', {})", "), {})", "\", {},"].into_iter().any(is_used))
        }
        _ => false,
    };
    let cells = match step.kind {
        "call" if file.field(step.node, "function").ends_with("param") => {
            arguments(step.node).into_iter().filter(|cell| cell.kind() != "keyword_argument").collect()
        }
        "dictionary" => {
            children(step.node).into_iter().filter(|pair| !names_a_label(file.field(*pair, "key"))).collect()
        }
        "tuple" | "list" => children(step.node),
        _ => vec![step.node],
    };
    (is_read && step.kind != "list_splat").then_some(Mark::Row(cells))
}
