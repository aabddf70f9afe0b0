//! Booleans, numbers, and the strings that steer a program.

use touchstone_core::Operator;
use touchstone_core::language::operators::{is_in_glossary, other_number, other_string};
use touchstone_core::language::{Edit, Step, Syntax, children, operator};

use crate::syntax::nodes::callee;

/// Methods whose first argument is compared or is a key.
const STEERING_METHODS: [&str; 5] = [".startswith", ".endswith", ".get", ".pop", ".setdefault"];

/// `True` becomes `False`, `1` becomes `0`, any other number grows by one, and a string becomes `"mutant"`.
pub fn changed(step: Step<'_, '_>, file: &Syntax) -> Option<Edit> {
    let text = file.text(step.node);
    let (family, replacement) = match step.kind {
        "true" => (Operator::Boolean, "False".to_owned()),
        "false" => (Operator::Boolean, "True".to_owned()),
        "string" if steers(step, file) && !text.contains("yield") => {
            let prefix = text.split(['"', '\'']).next().unwrap_or_default().to_lowercase();
            // Before Python 3.12, a string inside an f-string needs other quotes than those around it.
            let quote = text[prefix.len()..].chars().next().unwrap_or('"').to_string();
            (
                Operator::String,
                format!("{}{}", if prefix.contains('b') { "b" } else { "" }, other_string(text).replace('"', &quote)),
            )
        }
        "string" => return None,
        _ => {
            let is_divisor = step.parent().is_some_and(|parent| matches!(operator(parent), "/" | "//" | "%"))
                && step.is_field("right");
            (Operator::Number, other_number(text, is_divisor)?)
        }
    };
    Some(Edit::new(step.node.byte_range(), family, replacement))
}

/// Whether a string is compared, returned or used as a key.
fn steers(string: Step<'_, '_>, file: &Syntax) -> bool {
    let is_grouping = |step: &Step<'_, '_>| {
        matches!(step.parent_kind(), "parenthesized_expression" | "conditional_expression" | "union_pattern")
    };
    let Some(value) = string.outward().find(|step| !is_grouping(step)) else { return false };
    let Some(parent) = value.up() else { return false };
    match parent.kind {
        "comparison_operator" | "return_statement" | "case_pattern" => true,
        "subscript" => value.is_field("subscript") && !file.field(parent.node, "value").ends_with("Literal"),
        "pair" => value.is_field("key") && !is_in_glossary(parent, &["function_definition", "lambda"], file),
        "tuple" | "list" | "set" => parent.parent_kind() == "comparison_operator",
        "argument_list" => {
            let name = parent.parent().and_then(|call| callee(call, file)).unwrap_or_default();
            children(parent.node)[0] == value.node && STEERING_METHODS.iter().any(|method| name.ends_with(method))
        }
        _ => false,
    }
}
