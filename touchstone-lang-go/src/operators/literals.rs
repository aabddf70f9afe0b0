//! Booleans, numbers, and the strings that steer a program.

use touchstone_core::Operator;
use touchstone_core::language::operators::{is_in_glossary, other_number, other_string};
use touchstone_core::language::{Edit, Step, Syntax};

use crate::syntax::nodes::{FUNCTIONS, is_comparison, operator};

const COMPARING_CALLS: [&str; 4] = ["strings.HasPrefix", "strings.HasSuffix", "strings.Contains", "strings.EqualFold"];

/// `true` becomes `false`, `1` becomes `0`, any other number grows by one, and a string becomes `"mutant"`.
pub fn changed(step: Step<'_, '_>, file: &Syntax) -> Option<Edit> {
    let text = file.text(step.node);
    let (family, replacement) = match step.kind {
        "true" => (Operator::Boolean, "false".to_owned()),
        "false" => (Operator::Boolean, "true".to_owned()),
        "int_literal" | "float_literal" => (Operator::Number, other_number(text, is_divisor(step))?),
        _ if !steers(step, file) => return None,
        _ => (Operator::String, other_string(text).to_owned()),
    };
    Some(Edit::new(step.node.byte_range(), family, replacement))
}

fn is_divisor(step: Step<'_, '_>) -> bool {
    step.parent().is_some_and(|parent| matches!(operator(parent), "/" | "%")) && step.is_field("right")
}

/// Whether a string is compared, returned or used as a key.
fn steers(step: Step<'_, '_>, file: &Syntax) -> bool {
    let Some(parent) = step.up() else { return false };
    match parent.kind {
        "binary_expression" => is_comparison(operator(parent.node)),
        "index_expression" => step.is_field("index"),
        "literal_element" => {
            parent.is_field("key") && !parent.up().is_some_and(|entry| is_in_glossary(entry, &FUNCTIONS, file))
        }
        "expression_list" => matches!(parent.parent_kind(), "return_statement" | "expression_case"),
        "argument_list" => parent.parent().is_some_and(|call| COMPARING_CALLS.contains(&file.field(call, "function"))),
        _ => false,
    }
}
