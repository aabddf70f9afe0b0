//! Mutants of booleans, of numbers, and of the strings that affect what a program does.

use touchstone_core::Operator;
use touchstone_core::language::operators::{is_in_glossary, other_number, other_string};
use touchstone_core::language::{Edit, Step, Syntax, children, operator};

use crate::syntax::nodes::callee;

/// Methods whose first argument is compared or is a key.
const KEY_METHODS: [&str; 5] = [".startswith", ".endswith", ".get", ".pop", ".setdefault"];

/// `True` and `False` trade places.
pub(super) fn boolean(step: Step<'_, '_>) -> Edit {
    let other = if step.kind == "true" { "False" } else { "True" };
    Edit::new(step.node.byte_range(), Operator::Boolean, other)
}

/// `1` becomes `0`, and any other number grows by one.
pub(super) fn number(step: Step<'_, '_>, file: &Syntax) -> Option<Edit> {
    let is_in_division = step.parent().is_some_and(|parent| matches!(operator(parent), "/" | "//" | "%"));
    let is_divisor = is_in_division && step.is_field("right");
    let other = other_number(file.text(step.node), is_divisor)?;
    Some(Edit::new(step.node.byte_range(), Operator::Number, other))
}

/// A string becomes `"mutant"`, and bytes become `b"mutant"`.
pub(super) fn string(step: Step<'_, '_>, file: &Syntax) -> Option<Edit> {
    let text = file.text(step.node);
    if !affects_behavior(step, file) || text.contains("yield") {
        return None;
    }
    let old_prefix = text.split(['"', '\'']).next().unwrap_or_default();
    let prefix = if old_prefix.contains(['b', 'B']) { "b" } else { "" };
    // The quotes are kept: before Python 3.12, a string inside an f-string needs other quotes than those around it.
    let quote = if text[old_prefix.len()..].starts_with('\'') { "'" } else { "\"" };
    let quoted = other_string(text).replace('"', quote);
    Some(Edit::new(step.node.byte_range(), Operator::String, format!("{prefix}{quoted}")))
}

/// Whether a string is compared, returned or used as a key.
fn affects_behavior(string: Step<'_, '_>, file: &Syntax) -> bool {
    let is_passed_on = |step: &Step<'_, '_>| {
        matches!(step.parent_kind(), "parenthesized_expression" | "conditional_expression" | "union_pattern")
    };
    let Some(value) = string.outward().find(|step| !is_passed_on(step)) else { return false };
    let Some(parent) = value.up() else { return false };
    match parent.kind {
        "comparison_operator" | "return_statement" | "case_pattern" => true,
        "subscript" => value.is_field("subscript") && !file.field(parent.node, "value").ends_with("Literal"),
        "pair" => value.is_field("key") && !is_in_glossary(parent, &["function_definition", "lambda"], file),
        "tuple" | "list" | "set" => parent.parent_kind() == "comparison_operator",
        "argument_list" => {
            let Some(name) = parent.parent().and_then(|call| callee(call, file)) else { return false };
            let is_first = children(parent.node)[0] == value.node;
            is_first && KEY_METHODS.iter().any(|method| name.ends_with(method))
        }
        _ => false,
    }
}
