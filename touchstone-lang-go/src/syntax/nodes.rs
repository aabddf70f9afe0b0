//! Questions about Go's syntax that more than one job asks.

use touchstone_core::language::{Node, Step, Syntax, children, walk};
pub use touchstone_core::language::{fields, operator};

pub const FUNCTIONS: [&str; 3] = ["function_declaration", "method_declaration", "func_literal"];
pub const CHOICES: [&str; 3] = ["expression_switch_statement", "type_switch_statement", "select_statement"];
pub const CLAUSES: [&str; 4] = ["expression_case", "type_case", "communication_case", "default_case"];

/// The items of a field that is a list.
pub fn items<'t>(node: Node<'t>, name: &str) -> Vec<Node<'t>> {
    node.child_by_field_name(name).map_or(Vec::new(), children)
}

/// The statements of a block or of a clause.
pub fn statements(owner: Node<'_>) -> Vec<Node<'_>> {
    children(owner).into_iter().find(|child| child.kind() == "statement_list").map_or(Vec::new(), children)
}

pub fn is_comparison(operator: &str) -> bool {
    matches!(operator, "==" | "!=" | "<" | "<=" | ">" | ">=")
}

pub fn is_exported(name: &str) -> bool {
    name.starts_with(char::is_uppercase)
}

pub fn package_name(file: &Syntax) -> Option<Node<'_>> {
    let root = file.tree.root_node();
    let clause = root.named_children(&mut root.walk()).find(|node| node.kind() == "package_clause");
    clause.and_then(|clause| children(clause).pop())
}

pub fn is_program(file: &Syntax) -> bool {
    package_name(file).is_some_and(|name| file.text(name) == "main")
}

/// The specs of a `const`, `var`, `type` or `import` declaration.
pub fn specs(declaration: Node<'_>) -> Vec<Node<'_>> {
    let mut specs = Vec::new();
    walk(declaration, |step| {
        let is_spec = step.kind.ends_with("_spec") || step.kind == "type_alias";
        specs.extend(is_spec.then_some(step.node));
        !is_spec
    });
    specs
}

/// The name of a method's type, without its star and its type parameters.
pub fn receiver_type<'t>(method: Node<'_>, file: &'t Syntax) -> Option<&'t str> {
    let written = file.field(*items(method, "receiver").first()?, "type");
    written.split(|c: char| !c.is_alphanumeric() && c != '_').find(|word| !word.is_empty())
}

pub fn symbol(function: Node<'_>, file: &Syntax) -> String {
    let name = file.field(function, "name");
    receiver_type(function, file).map_or(name.to_owned(), |owner| format!("{owner}.{name}"))
}

pub fn takes_a_test(function: Node<'_>, file: &Syntax) -> bool {
    let types = items(function, "parameters").into_iter().map(|parameter| file.field(parameter, "type"));
    types.into_iter().any(|written| matches!(written, "*testing.T" | "*testing.B" | "*testing.F" | "testing.TB"))
}

/// The names in one of a function's lists: `receiver`, `parameters` or `result`.
pub fn parameter_names<'t>(function: Node<'t>, list: &str) -> Vec<Node<'t>> {
    let list = function.child_by_field_name(list).filter(|list| list.kind() == "parameter_list");
    list.into_iter().flat_map(children).flat_map(|parameter| fields(parameter, "name")).collect()
}

/// The type of each value that a function returns.
pub fn result_types<'t>(function: Node<'_>, file: &'t Syntax) -> Vec<&'t str> {
    let repeated = |result| std::iter::repeat_n(file.field(result, "type"), fields(result, "name").len().max(1));
    match function.child_by_field_name("result") {
        Some(list) if list.kind() == "parameter_list" => children(list).into_iter().flat_map(repeated).collect(),
        result => result.map(|result| file.text(result)).into_iter().collect(),
    }
}

/// The variables and constants that this very node declares.
pub fn declared(node: Node<'_>) -> Vec<Node<'_>> {
    let defines = || node.children(&mut node.walk()).any(|child| child.kind() == ":=");
    match node.kind() {
        "short_var_declaration" => items(node, "left"),
        "range_clause" | "receive_statement" if defines() => items(node, "left"),
        "type_switch_statement" => items(node, "alias"),
        "var_spec" | "const_spec" => fields(node, "name"),
        kind if FUNCTIONS.contains(&kind) => {
            ["receiver", "parameters", "result"].map(|l| parameter_names(node, l)).concat()
        }
        _ => Vec::new(),
    }
}

/// Whether the node is the whole condition of an `if`, a `for`, or a case of a `switch` that has no tag.
pub fn is_condition(step: Step<'_, '_>) -> bool {
    match step.ancestors {
        [.., parent] if matches!(parent.kind(), "if_statement" | "for_clause") => step.is_field("condition"),
        [.., parent] if parent.kind() == "for_statement" => {
            step.node.is_named() && !matches!(step.kind, "block" | "for_clause" | "range_clause" | "comment")
        }
        [.., switch, case, list] if list.kind() == "expression_list" && case.kind() == "expression_case" => {
            step.node.is_named() && !step.node.is_extra() && switch.child_by_field_name("value").is_none()
        }
        _ => false,
    }
}

/// Whether the node is a statement of its own, and not part of another's header.
pub fn stands_alone(step: Step<'_, '_>) -> bool {
    matches!(step.parent_kind(), "statement_list" | "labeled_statement") && step.kind != "label_name"
}

pub fn enclosing_function<'t>(step: Step<'t, '_>) -> Option<Node<'t>> {
    step.ancestors.iter().rfind(|node| FUNCTIONS.contains(&node.kind())).copied()
}
