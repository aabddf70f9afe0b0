//! Mutates booleans, numbers, and the strings that affect what a program does.

use touchstone_core::Operator;
use touchstone_core::language::operators::{is_in_glossary, other_number, other_string};
use touchstone_core::language::{Edit, Step, Syntax, children, operator};

use crate::syntax::nodes::{FUNCTIONS, callee};

const COMPARING_CALLS: [&str; 6] =
    ["str_starts_with", "str_ends_with", "str_contains", "array_key_exists", "in_array", "strpos"];

/// `true` and `false` trade places.
pub(super) fn boolean(literal: Step<'_, '_>, file: &Syntax) -> Edit {
    let opposite = if file.text(literal.node).eq_ignore_ascii_case("true") { "false" } else { "true" };
    Edit::new(literal.node.byte_range(), Operator::Boolean, opposite)
}

/// `1` becomes `0`, and any other number grows by one.
pub(super) fn number(literal: Step<'_, '_>, file: &Syntax) -> Option<Edit> {
    let replacement = other_number(file.text(literal.node), is_divisor(literal))?;
    Some(Edit::new(literal.node.byte_range(), Operator::Number, replacement))
}

/// A string that affects behaviour becomes `'mutant'`.
pub(super) fn string(literal: Step<'_, '_>, file: &Syntax) -> Option<Edit> {
    if !affects_behaviour(literal, file) {
        return None;
    }
    let replacement = other_string(file.text(literal.node)).replace('"', "'");
    Some(Edit::new(literal.node.byte_range(), Operator::String, replacement))
}

fn is_divisor(number: Step<'_, '_>) -> bool {
    number.parent().is_some_and(|parent| matches!(operator(parent), "/" | "%")) && number.is_field("right")
}

/// Whether a string is compared, returned or used as a key.
fn affects_behaviour(string: Step<'_, '_>, file: &Syntax) -> bool {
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
            let is_key = matches!(children(parent.node)[..], [key, _] if key == string.node);
            is_key && !is_in_glossary(parent, &FUNCTIONS, file)
        }
        "argument" => {
            let [.., call, _arguments] = *parent.ancestors else { return false };
            callee(call, file).is_some_and(|name| COMPARING_CALLS.contains(&name))
        }
        _ => false,
    }
}
