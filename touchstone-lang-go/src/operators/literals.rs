//! Mutates booleans, numbers, and the strings that affect what a program does.

use touchstone_core::Operator;
use touchstone_core::language::operators::{is_in_glossary, other_number, other_string};
use touchstone_core::language::{Edit, Step, Syntax};

use crate::syntax::nodes::{FUNCTIONS, is_comparison, operator};

const COMPARING_CALLS: [&str; 4] = ["strings.HasPrefix", "strings.HasSuffix", "strings.Contains", "strings.EqualFold"];

/// `true` and `false` trade places.
pub(super) fn boolean(literal: Step<'_, '_>) -> Edit {
    let opposite = if literal.kind == "true" { "false" } else { "true" };
    Edit::new(literal.node.byte_range(), Operator::Boolean, opposite)
}

/// `1` becomes `0`, and any other number grows by one.
pub(super) fn number(literal: Step<'_, '_>, file: &Syntax) -> Option<Edit> {
    let replacement = other_number(file.text(literal.node), is_divisor(literal))?;
    Some(Edit::new(literal.node.byte_range(), Operator::Number, replacement))
}

/// A string that affects behaviour becomes `"mutant"`.
pub(super) fn string(literal: Step<'_, '_>, file: &Syntax) -> Option<Edit> {
    if !affects_behaviour(literal, file) {
        return None;
    }
    let replacement = other_string(file.text(literal.node));
    Some(Edit::new(literal.node.byte_range(), Operator::String, replacement))
}

fn is_divisor(number: Step<'_, '_>) -> bool {
    number.parent().is_some_and(|parent| matches!(operator(parent), "/" | "%")) && number.is_field("right")
}

/// Whether a string is compared, returned or used as a key.
fn affects_behaviour(string: Step<'_, '_>, file: &Syntax) -> bool {
    let Some(parent) = string.up() else { return false };
    match parent.kind {
        "binary_expression" => is_comparison(operator(parent.node)),
        "index_expression" => string.is_field("index"),
        "literal_element" => {
            parent.is_field("key") && !parent.up().is_some_and(|entry| is_in_glossary(entry, &FUNCTIONS, file))
        }
        "expression_list" => matches!(parent.parent_kind(), "return_statement" | "expression_case"),
        "argument_list" => parent.parent().is_some_and(|call| COMPARING_CALLS.contains(&file.field(call, "function"))),
        _ => false,
    }
}
