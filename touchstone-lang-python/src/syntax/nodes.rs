//! Questions about Python's syntax that several modules ask.

use std::collections::HashSet;

use touchstone_core::language::{Node, Step, Syntax, children, walk};

/// The `def` or `class` itself, without its decorators.
pub(crate) fn undecorated(node: Node<'_>) -> Node<'_> {
    node.child_by_field_name("definition").unwrap_or(node)
}

/// What each decorator names, without its arguments.
pub(crate) fn decorators<'f>(node: Node<'_>, file: &'f Syntax) -> Vec<&'f str> {
    let mut names = Vec::new();
    for child in children(node) {
        if child.kind() == "decorator" {
            let text = file.text(child).trim_start_matches('@');
            let name_end = text.find(['(', '#']).unwrap_or(text.len());
            names.push(text[..name_end].trim());
        }
    }
    names
}

/// `c` for `a.b.c`.
pub(crate) fn last_name(dotted: &str) -> &str {
    dotted.rsplit('.').next().unwrap_or(dotted)
}

/// The arguments of a call.
pub(crate) fn arguments(call: Node<'_>) -> Vec<Node<'_>> {
    call.child_by_field_name("arguments").map(children).unwrap_or_default()
}

/// How many functions a node is in, counted from the start of the walk.
pub(crate) fn function_depth(step: Step<'_, '_>) -> usize {
    step.ancestors.iter().filter(|outer| outer.kind() == "function_definition").count()
}

/// Whether a statement is nothing but a string, wherever it stands.
pub(crate) fn is_docstring(statement: Node<'_>) -> bool {
    statement.kind() == "expression_statement"
        && statement.child_count() == 1
        && statement.child(0).is_some_and(is_string)
}

pub(crate) fn is_string(node: Node<'_>) -> bool {
    matches!(node.kind(), "string" | "concatenated_string")
}

/// The text between a string's quotes.
pub(crate) fn string_content<'f>(string: Node<'_>, file: &'f Syntax) -> &'f str {
    let parts = children(string);
    let Some(opening_quote) = parts.first() else { return "" };
    let closing_quote = parts[parts.len() - 1];
    let start = opening_quote.end_byte();
    file.slice(start..closing_quote.start_byte().max(start))
}

/// Whether the node is a statement of a module or of a block.
pub(crate) fn is_statement(step: Step<'_, '_>) -> bool {
    matches!(step.parent_kind(), "block" | "module")
        && step.node.is_named()
        && !step.node.is_extra()
        && step.kind != "case_clause"
}

/// Whether a statement has a block of its own.
pub(crate) fn is_compound(statement: Node<'_>) -> bool {
    let kind = statement.kind();
    kind.ends_with("_definition")
        || ["if", "for", "while", "try", "with", "match"].contains(&kind.trim_end_matches("_statement"))
}

/// A body of nothing but a docstring, `pass`, `...` or `raise NotImplementedError`.
pub(crate) fn is_stub(function: Node<'_>, file: &Syntax) -> bool {
    let is_empty = |statement: Node<'_>| {
        is_docstring(statement)
            || matches!(file.text(statement), "pass" | "...")
            || file.text(statement).starts_with("raise NotImplementedError")
    };
    undecorated(function).child_by_field_name("body").is_none_or(|body| children(body).into_iter().all(is_empty))
}

/// What a call or a call statement invokes, as written.
pub(crate) fn callee<'f>(node: Node<'_>, file: &'f Syntax) -> Option<&'f str> {
    match node.kind() {
        "call" => Some(file.field(node, "function")),
        "expression_statement" | "await" => callee(children(node).pop()?, file),
        _ => None,
    }
}

/// Whether this identifier is given a value where it stands.
pub(crate) fn is_bound(name: Step<'_, '_>) -> bool {
    let is_in_pattern = |step: &Step<'_, '_>| {
        matches!(
            step.parent_kind(),
            "pattern_list" | "tuple_pattern" | "list_pattern" | "list_splat_pattern" | "dictionary_splat_pattern"
        )
    };
    let Some(target) = name.outward().find(|step| !is_in_pattern(step)) else { return false };
    match target.parent_kind() {
        "parameters" | "lambda_parameters" | "typed_parameter" | "as_pattern_target" => true,
        "default_parameter" | "typed_default_parameter" | "named_expression" => target.is_field("name"),
        "assignment" | "for_statement" | "for_in_clause" => target.is_field("left"),
        _ => false,
    }
}

/// What to do with the functions, classes, lambdas and comprehensions inside a function.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum InnerScopes {
    Enter,
    Skip,
}

/// The parameters and variables of a function, without those that it declares `global`.
pub(crate) fn bound_names<'f>(function: Node<'_>, file: &'f Syntax, inner_scopes: InnerScopes) -> HashSet<&'f str> {
    let mut names = HashSet::new();
    let mut globals = HashSet::new();
    walk(undecorated(function), |step| {
        if step.kind == "identifier" {
            if step.parent_kind() == "global_statement" {
                globals.insert(file.text(step.node));
            } else if is_bound(step) {
                names.insert(file.text(step.node));
            }
        }
        let opens_scope = matches!(step.kind, "function_definition" | "class_definition" | "lambda" | "for_in_clause");
        let is_inner_scope = opens_scope && !step.ancestors.is_empty();
        !is_inner_scope || inner_scopes == InnerScopes::Enter
    });
    &names - &globals
}

/// Visits each `def` and `class` that is in no function, with the names of the classes around it. The visited node
/// includes the decorators.
pub(crate) fn each_definition<'t>(file: &'t Syntax, mut visit: impl FnMut(Step<'t, '_>, &[&'t str])) {
    walk(file.tree.root_node(), |step| {
        if step.kind.ends_with("_definition") && step.parent_kind() != "decorated_definition" {
            let classes = step.ancestors.iter().filter(|outer| outer.kind() == "class_definition");
            let class_names: Vec<&str> = classes.map(|class| file.field(*class, "name")).collect();
            visit(step, &class_names);
        }
        let holds_statements =
            matches!(step.kind, "module" | "block") || step.kind.ends_with("_clause") || is_compound(step.node);
        holds_statements && step.kind != "function_definition"
    });
}
