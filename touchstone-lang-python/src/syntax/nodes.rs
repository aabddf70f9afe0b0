//! Questions about Python's syntax that more than one job asks.

use std::collections::HashSet;

use touchstone_core::language::{Node, Step, Syntax, children, walk};

/// The `def` or `class` itself, without its decorators.
pub fn undecorated(node: Node<'_>) -> Node<'_> {
    node.child_by_field_name("definition").unwrap_or(node)
}

/// What each decorator names, without its arguments.
pub fn decorators<'f>(node: Node<'_>, file: &'f Syntax) -> Vec<&'f str> {
    let written = children(node).into_iter().filter(|child| child.kind() == "decorator").map(|child| file.text(child));
    written.map(|text| text.trim_start_matches('@').split(['(', '#']).next().unwrap_or_default().trim()).collect()
}

pub fn is_docstring(statement: Node<'_>) -> bool {
    statement.kind() == "expression_statement"
        && statement.child_count() == 1
        && statement.child(0).is_some_and(is_string)
}

pub fn is_string(node: Node<'_>) -> bool {
    matches!(node.kind(), "string" | "concatenated_string")
}

/// The text between a string's quotes.
pub fn string_content<'f>(string: Node<'_>, file: &'f Syntax) -> &'f str {
    let parts = children(string);
    parts
        .first()
        .zip(parts.last())
        .map_or("", |(start, end)| file.slice(start.end_byte()..end.start_byte().max(start.end_byte())))
}

/// Whether the node is a statement of a module or of a block.
pub fn is_statement(step: Step<'_, '_>) -> bool {
    matches!(step.parent_kind(), "block" | "module")
        && step.node.is_named()
        && !step.node.is_extra()
        && step.kind != "case_clause"
}

pub fn is_compound(statement: Node<'_>) -> bool {
    let kind = statement.kind();
    kind.ends_with("_definition")
        || ["if", "for", "while", "try", "with", "match"].contains(&kind.trim_end_matches("_statement"))
}

/// A body of nothing but a docstring, `pass`, `...` or `raise NotImplementedError`.
pub fn is_stub(function: Node<'_>, file: &Syntax) -> bool {
    let is_empty = |statement: Node<'_>| {
        is_docstring(statement)
            || matches!(file.text(statement), "pass" | "...")
            || file.text(statement).starts_with("raise NotImplementedError")
    };
    undecorated(function).child_by_field_name("body").is_none_or(|body| children(body).into_iter().all(is_empty))
}

/// What a call or a call statement invokes, as written.
pub fn callee<'f>(node: Node<'_>, file: &'f Syntax) -> Option<&'f str> {
    match node.kind() {
        "call" => Some(file.field(node, "function")),
        "expression_statement" | "await" => callee(children(node).pop()?, file),
        _ => None,
    }
}

/// Whether this identifier is given a value where it stands.
pub fn is_bound(name: Step<'_, '_>) -> bool {
    let is_pattern = |step: &Step<'_, '_>| {
        matches!(
            step.parent_kind(),
            "pattern_list" | "tuple_pattern" | "list_pattern" | "list_splat_pattern" | "dictionary_splat_pattern"
        )
    };
    name.outward().find(|step| !is_pattern(step)).is_some_and(|target| match target.parent_kind() {
        "parameters" | "lambda_parameters" | "typed_parameter" | "as_pattern_target" => true,
        "default_parameter" | "typed_default_parameter" | "named_expression" => target.is_field("name"),
        "assignment" | "for_statement" | "for_in_clause" => target.is_field("left"),
        _ => false,
    })
}

/// The parameters and variables of a function and of everything in it.
pub fn bound_names<'f>(function: Node<'_>, file: &'f Syntax, enters_scopes: bool) -> HashSet<&'f str> {
    let (mut names, mut global) = (HashSet::new(), HashSet::new());
    walk(undecorated(function), |step| {
        match step.kind {
            "identifier" if step.parent_kind() == "global_statement" => global.extend([file.text(step.node)]),
            "identifier" if is_bound(step) => names.extend([file.text(step.node)]),
            _ => {}
        }
        let opens_scope = matches!(step.kind, "function_definition" | "class_definition" | "lambda" | "for_in_clause");
        enters_scopes || !opens_scope || step.ancestors.is_empty()
    });
    &names - &global
}

/// Visits each `def` and `class` that is in no function, with the names of the classes around it.
pub fn each_definition<'t>(file: &'t Syntax, mut visit: impl FnMut(Step<'t, '_>, &[&'t str])) {
    walk(file.tree.root_node(), |step| {
        if step.kind.ends_with("_definition") && step.parent_kind() != "decorated_definition" {
            let classes = step.ancestors.iter().filter(|outer| outer.kind() == "class_definition");
            visit(step, &classes.map(|class| file.field(*class, "name")).collect::<Vec<_>>());
        }
        let holds_statements =
            matches!(step.kind, "module" | "block") || step.kind.ends_with("_clause") || is_compound(step.node);
        holds_statements && step.kind != "function_definition"
    });
}
