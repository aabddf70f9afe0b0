//! Questions about Go's syntax tree that more than one module asks.

use touchstone_core::language::{Node, Step, Syntax, children, walk};
pub(crate) use touchstone_core::language::{fields, operator};

pub(crate) const FUNCTIONS: [&str; 3] = ["function_declaration", "method_declaration", "func_literal"];
/// The statements that choose one of several clauses.
pub(crate) const CHOICES: [&str; 3] = ["expression_switch_statement", "type_switch_statement", "select_statement"];
pub(crate) const CLAUSES: [&str; 4] = ["expression_case", "type_case", "communication_case", "default_case"];

const TEST_PARAMETER_TYPES: [&str; 4] = ["*testing.T", "*testing.B", "*testing.F", "testing.TB"];

/// The items of a field that is a list, such as a call's `arguments`.
pub(crate) fn items<'t>(node: Node<'t>, field: &str) -> Vec<Node<'t>> {
    node.child_by_field_name(field).map_or(Vec::new(), children)
}

/// The statements of a block or of a clause.
pub(crate) fn statements(owner: Node<'_>) -> Vec<Node<'_>> {
    let list = children(owner).into_iter().find(|child| child.kind() == "statement_list");
    list.map_or(Vec::new(), children)
}

pub(crate) fn is_comparison(operator: &str) -> bool {
    matches!(operator, "==" | "!=" | "<" | "<=" | ">" | ">=")
}

pub(crate) fn is_exported(name: &str) -> bool {
    name.starts_with(char::is_uppercase)
}

pub(crate) fn package_name(file: &Syntax) -> Option<&str> {
    let root = file.tree.root_node();
    let clause = root.named_children(&mut root.walk()).find(|node| node.kind() == "package_clause")?;
    let name = children(clause).pop()?;
    Some(file.text(name))
}

pub(crate) fn is_program(file: &Syntax) -> bool {
    package_name(file) == Some("main")
}

/// The specs of a `const`, `var`, `type` or `import` declaration: `a = 1` and `b = 2` in `const (a = 1; b = 2)`.
pub(crate) fn specs(declaration: Node<'_>) -> Vec<Node<'_>> {
    let mut specs = Vec::new();
    walk(declaration, |step| {
        let is_spec = step.kind.ends_with("_spec") || step.kind == "type_alias";
        if is_spec {
            specs.push(step.node);
        }
        !is_spec
    });
    specs
}

/// The name of a method's type, without its star and its type parameters.
pub(crate) fn receiver_type<'t>(method: Node<'_>, file: &'t Syntax) -> Option<&'t str> {
    let receiver = *items(method, "receiver").first()?;
    let mut words = file.field(receiver, "type").split(|c: char| !c.is_alphanumeric() && c != '_');
    words.find(|word| !word.is_empty())
}

/// A function's name as reports show it: `Cart.Total` for a method.
pub(crate) fn symbol(function: Node<'_>, file: &Syntax) -> String {
    let name = file.field(function, "name");
    match receiver_type(function, file) {
        Some(owner) => format!("{owner}.{name}"),
        None => name.to_owned(),
    }
}

/// Whether a function has a parameter such as `t *testing.T`.
pub(crate) fn takes_a_test(function: Node<'_>, file: &Syntax) -> bool {
    let parameters = items(function, "parameters");
    parameters.into_iter().any(|parameter| TEST_PARAMETER_TYPES.contains(&file.field(parameter, "type")))
}

/// The names in one of a function's lists: `receiver`, `parameters` or `result`.
pub(crate) fn parameter_names<'t>(function: Node<'t>, field: &str) -> Vec<Node<'t>> {
    let mut names = Vec::new();
    if let Some(list) = function.child_by_field_name(field)
        && list.kind() == "parameter_list"
    {
        for parameter in children(list) {
            names.extend(fields(parameter, "name"));
        }
    }
    names
}

/// The type of each value that a function returns.
pub(crate) fn result_types<'t>(function: Node<'_>, file: &'t Syntax) -> Vec<&'t str> {
    let Some(result) = function.child_by_field_name("result") else { return Vec::new() };
    if result.kind() != "parameter_list" {
        return vec![file.text(result)];
    }
    let mut types = Vec::new();
    for group in children(result) {
        // `(x, y int)` is two values, and `(int)` is one.
        let count = fields(group, "name").len().max(1);
        types.extend(std::iter::repeat_n(file.field(group, "type"), count));
    }
    types
}

/// The variables and constants that this node itself declares, leaving out those of the nodes inside it.
pub(crate) fn declared(node: Node<'_>) -> Vec<Node<'_>> {
    match node.kind() {
        "short_var_declaration" => items(node, "left"),
        "range_clause" | "receive_statement" if has_token(node, ":=") => items(node, "left"),
        "type_switch_statement" => items(node, "alias"),
        "var_spec" | "const_spec" => fields(node, "name"),
        kind if FUNCTIONS.contains(&kind) => {
            let mut names = parameter_names(node, "receiver");
            names.extend(parameter_names(node, "parameters"));
            names.extend(parameter_names(node, "result"));
            names
        }
        _ => Vec::new(),
    }
}

fn has_token(node: Node<'_>, token: &str) -> bool {
    node.children(&mut node.walk()).any(|child| child.kind() == token)
}

/// Whether the node is the whole condition of an `if`, a `for`, or a case of a `switch` that has no tag.
pub(crate) fn is_condition(step: Step<'_, '_>) -> bool {
    match step.ancestors {
        [.., parent] if matches!(parent.kind(), "if_statement" | "for_clause") => step.is_field("condition"),
        // In `for ok {}` the grammar gives the condition no field.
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
pub(crate) fn stands_alone(step: Step<'_, '_>) -> bool {
    matches!(step.parent_kind(), "statement_list" | "labeled_statement") && step.kind != "label_name"
}

pub(crate) fn enclosing_function<'t>(step: Step<'t, '_>) -> Option<Node<'t>> {
    step.ancestors.iter().rfind(|node| FUNCTIONS.contains(&node.kind())).copied()
}
