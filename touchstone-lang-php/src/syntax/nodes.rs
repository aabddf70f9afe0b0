//! Questions about PHP's syntax that more than one job asks.

use touchstone_core::language::{Node, Step, Syntax, children};

pub const CLASSES: [&str; 4] = ["class_declaration", "trait_declaration", "enum_declaration", "interface_declaration"];
pub const FUNCTIONS: [&str; 5] =
    ["function_definition", "method_declaration", "property_hook", "anonymous_function", "arrow_function"];
pub const CALLS: [&str; 4] =
    ["function_call_expression", "member_call_expression", "nullsafe_member_call_expression", "scoped_call_expression"];
pub const LOOPS: [&str; 4] = ["for_statement", "foreach_statement", "while_statement", "do_statement"];

/// What a call or a call statement invokes, as written.
pub fn callee<'f>(node: Node<'_>, file: &'f Syntax) -> Option<&'f str> {
    match node.kind() {
        "expression_statement" | "error_suppression_expression" => callee(children(node).pop()?, file),
        kind if CALLS.contains(&kind) => Some(
            file.slice(node.start_byte()..node.child_by_field_name("arguments")?.start_byte())
                .trim_start_matches('\\')
                .trim_end(),
        ),
        _ => None,
    }
}

/// Whether the node is a statement that runs.
pub fn is_statement(step: Step<'_, '_>) -> bool {
    let is_inert = ["compound", "case", "default", "empty", "declare", "named_label"]
        .iter()
        .any(|kind| step.kind.strip_suffix("_statement") == Some(kind));
    step.kind.ends_with("_statement") && !is_inert
}

pub fn is_string(node: Node<'_>) -> bool {
    matches!(node.kind(), "string" | "encapsed_string")
}

pub fn enclosing<'t>(step: Step<'t, '_>, kinds: &[&str]) -> Option<Node<'t>> {
    step.ancestors.iter().rfind(|outer| kinds.contains(&outer.kind())).copied()
}

/// As reports show it: `Cart::total`, `Cart::$size::get`, or a function's own name.
pub fn symbol(step: Step<'_, '_>, file: &Syntax) -> String {
    let own = match step.kind {
        "property_hook" => {
            let property = enclosing(step, &["property_declaration", "property_promotion_parameter"]);
            let element = property.map(|outer| {
                children(outer).into_iter().find(|child| child.kind() == "property_element").unwrap_or(outer)
            });
            let hook = children(step.node).into_iter().find(|child| child.kind() == "name");
            format!(
                "{}::{}",
                element.map_or("", |element| file.field(element, "name")),
                hook.map_or("", |hook| file.text(hook))
            )
        }
        "anonymous_function" | "arrow_function" => "{closure}".to_owned(),
        _ => file.field(step.node, "name").to_owned(),
    };
    enclosing(step, &CLASSES).map_or(own.clone(), |class| format!("{}::{own}", file.field(class, "name")))
}
