//! Booleans, numbers, and the strings that steer a program.

use touchstone_core::Operator;
use touchstone_core::language::operators::{is_in_glossary, other_number, other_string};
use touchstone_core::language::{Edit, Step, Syntax, children, operator};

use crate::syntax::nodes::{FUNCTIONS, callee};

const COMPARING_CALLS: [&str; 6] =
    ["str_starts_with", "str_ends_with", "str_contains", "array_key_exists", "in_array", "strpos"];

/// `true` becomes `false`, `1` becomes `0`, any other number grows by one, and a string becomes `"mutant"`.
pub fn changed(step: Step<'_, '_>, file: &Syntax) -> Option<Edit> {
    let text = file.text(step.node);
    let is_divisor =
        step.parent().is_some_and(|parent| matches!(operator(parent), "/" | "%")) && step.is_field("right");
    let (family, replacement) = match step.kind {
        "boolean" => (Operator::Boolean, (!text.eq_ignore_ascii_case("true")).to_string()),
        "integer" | "float" => (Operator::Number, other_number(text, is_divisor)?),
        _ if steers(step, file) => (Operator::String, other_string(text).replace('"', "'")),
        _ => return None,
    };
    Some(Edit::new(step.node.byte_range(), family, replacement))
}

/// Whether a string is compared, returned or used as a key.
fn steers(string: Step<'_, '_>, file: &Syntax) -> bool {
    let Some(parent) = string.up() else { return false };
    match parent.kind {
        "binary_expression" => operator(parent.node).contains('='),
        "return_statement"
        | "case_statement"
        | "match_condition_list"
        | "match_conditional_expression"
        | "match_default_expression"
        | "subscript_expression" => true,
        "array_element_initializer" => {
            matches!(children(parent.node)[..], [key, _] if key == string.node)
                && !is_in_glossary(parent, &FUNCTIONS, file)
        }
        "argument" => parent
            .ancestors
            .iter()
            .rev()
            .nth(1)
            .and_then(|call| callee(*call, file))
            .is_some_and(|name| COMPARING_CALLS.contains(&name)),
        _ => false,
    }
}
