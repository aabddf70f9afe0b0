//! Questions about PHP's syntax tree that more than one module asks.

use touchstone_core::language::{Node, Step, Syntax, children};

pub(crate) const CLASSES: [&str; 4] =
    ["class_declaration", "trait_declaration", "enum_declaration", "interface_declaration"];
pub(crate) const FUNCTIONS: [&str; 5] =
    ["function_definition", "method_declaration", "property_hook", "anonymous_function", "arrow_function"];
pub(crate) const CALLS: [&str; 4] =
    ["function_call_expression", "member_call_expression", "nullsafe_member_call_expression", "scoped_call_expression"];
pub(crate) const LOOPS: [&str; 4] = ["for_statement", "foreach_statement", "while_statement", "do_statement"];

/// What the grammar calls a statement, but does nothing itself.
const STRUCTURAL_STATEMENTS: [&str; 6] = [
    "compound_statement",
    "case_statement",
    "default_statement",
    "empty_statement",
    "declare_statement",
    "named_label_statement",
];

/// What a call, or a statement that is a call, invokes, as the source spells it: `$cart->total` for `$cart->total();`.
pub(crate) fn callee<'f>(node: Node<'_>, file: &'f Syntax) -> Option<&'f str> {
    if matches!(node.kind(), "expression_statement" | "error_suppression_expression") {
        return callee(children(node).pop()?, file);
    }
    if !CALLS.contains(&node.kind()) {
        return None;
    }
    let arguments = node.child_by_field_name("arguments")?;
    let written = file.slice(node.start_byte()..arguments.start_byte());
    Some(written.trim_start_matches('\\').trim_end())
}

/// Whether the node is a statement that runs.
pub(crate) fn is_statement(step: Step<'_, '_>) -> bool {
    step.kind.ends_with("_statement") && !STRUCTURAL_STATEMENTS.contains(&step.kind)
}

pub(crate) fn is_string(node: Node<'_>) -> bool {
    matches!(node.kind(), "string" | "encapsed_string")
}

/// The nearest ancestor of one of these kinds.
pub(crate) fn enclosing<'t>(step: Step<'t, '_>, kinds: &[&str]) -> Option<Node<'t>> {
    step.ancestors.iter().rfind(|outer| kinds.contains(&outer.kind())).copied()
}

pub(crate) fn child_of_kind<'t>(node: Node<'t>, kind: &str) -> Option<Node<'t>> {
    children(node).into_iter().find(|child| child.kind() == kind)
}

/// The comment that stands directly before a declaration.
pub(crate) fn comment_before(node: Node<'_>) -> Option<Node<'_>> {
    node.prev_sibling().filter(|previous| previous.kind() == "comment")
}

/// A declaration's name as reports show it: `Cart::total`, `Cart::$size::get`, or a function's own name.
pub(crate) fn symbol(step: Step<'_, '_>, file: &Syntax) -> String {
    let name = match step.kind {
        "property_hook" => hook_name(step, file),
        "anonymous_function" | "arrow_function" => "{closure}".to_owned(),
        _ => file.field(step.node, "name").to_owned(),
    };
    match enclosing(step, &CLASSES) {
        Some(class) => format!("{}::{name}", file.field(class, "name")),
        None => name,
    }
}

/// `$size::get`
fn hook_name(hook: Step<'_, '_>, file: &Syntax) -> String {
    let property = match enclosing(hook, &["property_declaration", "property_promotion_parameter"]) {
        Some(declaration) => {
            // A promoted parameter has the name itself.
            let named = child_of_kind(declaration, "property_element").unwrap_or(declaration);
            file.field(named, "name")
        }
        None => "",
    };
    let accessor = child_of_kind(hook.node, "name").map_or("", |name| file.text(name));
    format!("{property}::{accessor}")
}
