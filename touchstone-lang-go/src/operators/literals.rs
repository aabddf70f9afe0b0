//! Booleans, numbers, and the strings that steer a program.

use touchstone_core::Operator;
use touchstone_core::language::{Edit, Step, Syntax};

use crate::syntax::nodes::{is_comparison, operator};

const COMPARING_CALLS: [&str; 4] = ["strings.HasPrefix", "strings.HasSuffix", "strings.Contains", "strings.EqualFold"];

/// `true` becomes `false`, `1` becomes `0`, any other number grows by one, and a string becomes `"mutant"`.
pub fn changed(step: Step<'_, '_>, file: &Syntax) -> Option<Edit> {
    let text = file.text(step.node);
    let (family, replacement) = match step.kind {
        "true" => (Operator::Boolean, "false".to_owned()),
        "false" => (Operator::Boolean, "true".to_owned()),
        "int_literal" => (Operator::Number, next_integer(&text.replace('_', "").to_lowercase(), is_divisor(step))?),
        "float_literal" => (Operator::Number, next_float(text.replace('_', "").parse().ok()?)?),
        _ if !steers(step, file) => return None,
        _ => (Operator::String, if text.contains("mutant") { r#""""# } else { r#""mutant""# }.to_owned()),
    };
    Some(Edit::new(step.node.byte_range(), family, replacement))
}

fn is_divisor(step: Step<'_, '_>) -> bool {
    step.parent().is_some_and(|parent| matches!(operator(parent), "/" | "%")) && step.is_field("right")
}

fn next_integer(text: &str, is_divisor: bool) -> Option<String> {
    let next = |value: u128| if value == 1 && !is_divisor { 0 } else { value + 1 };
    // A mask of all ones is often the most that its type can hold.
    let next = |value: u128| if value >= 0x7f && (value + 1).is_power_of_two() { value - 1 } else { next(value) };
    Some(match text.split_at(text.len().min(2)) {
        ("0x", digits) => format!("{:#x}", next(u64::from_str_radix(digits, 16).ok()?.into())),
        ("0b", digits) => format!("{:#b}", next(u64::from_str_radix(digits, 2).ok()?.into())),
        // Octal is how file modes are written, and one more than a mode means nothing.
        _ if text.len() > 1 && text.starts_with('0') => return None,
        _ => next(text.parse::<u64>().ok()?.into()).to_string(),
    })
}

fn next_float(value: f64) -> Option<String> {
    (value + 1.0 != value).then(|| format!("{:?}", value + 1.0))
}

/// Whether a string is compared, returned or used as a key.
fn steers(step: Step<'_, '_>, file: &Syntax) -> bool {
    let Some(parent) = step.up() else { return false };
    match parent.kind {
        "binary_expression" => is_comparison(operator(parent.node)),
        "index_expression" => step.is_field("index"),
        "literal_element" => parent.is_field("key"),
        "expression_list" => matches!(parent.parent_kind(), "return_statement" | "expression_case"),
        "argument_list" => parent.parent().is_some_and(|call| COMPARING_CALLS.contains(&file.field(call, "function"))),
        _ => false,
    }
}
