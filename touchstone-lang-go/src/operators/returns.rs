//! Mutates returned values. The function's signature says what each can be replaced with.

use touchstone_core::Operator;
use touchstone_core::language::text::is_among;
use touchstone_core::language::{Edit, Node, Step, Syntax, children};

use super::unqualified;
use crate::syntax::nodes::{enclosing_function, result_types};

const NUMBER_TYPES: &str =
    "int int8 int16 int32 int64 uint uint8 uint16 uint32 uint64 uintptr byte rune float32 float64 time.Duration";
/// How the types that can be `nil` start.
const NILLABLE_PREFIXES: [&str; 7] = ["*", "[]", "map[", "func(", "chan ", "<-chan ", "interface{"];
/// How the expressions that make a new error start.
const NEW_ERROR_PREFIXES: [&str; 3] = ["errors.New(", "fmt.Errorf(", "&"];

/// One value of a `return` statement.
struct ReturnedValue<'t, 'f> {
    node: Node<'t>,
    /// As the function's signature spells it.
    declared_type: &'f str,
}

/// `return total, err` becomes `_ = err; return total, nil`, and so on for each value.
pub(super) fn replaced(statement: Step<'_, '_>, file: &Syntax) -> Vec<Edit> {
    let Some(values) = returned_values(statement, file) else { return Vec::new() };
    let mut edits = Vec::new();
    for (index, value) in values.iter().enumerate() {
        if is_constant(value.node) || is_beside_failure(statement, value.node, file) {
            continue;
        }
        for replacement in replacements_for(value.declared_type) {
            let mut texts: Vec<&str> = values.iter().map(|value| file.text(value.node)).collect();
            texts[index] = replacement;
            let new_return = format!("return {}", texts.join(", "));
            let discard = discard(value, values.len(), file);
            let edit =
                Edit::new(statement.node.byte_range(), Operator::ReturnValue, format!("{discard}; {new_return}"));
            edits.push(edit.shown_as(new_return));
        }
    }
    edits
}

/// A statement that keeps the names of a replaced value in use.
fn discard(value: &ReturnedValue<'_, '_>, value_count: usize, file: &Syntax) -> String {
    let text = file.text(value.node);
    if value.node.kind() == "identifier" || value.declared_type == "error" || value_count == 1 {
        format!("_ = {text}")
    } else {
        // If it were computed ahead of the other values, it could change what they read.
        format!("if false {{ _ = {text} }}")
    }
}

/// `None` for a bare `return`, and for `return f()` where `f` gives several values.
fn returned_values<'t, 'f>(statement: Step<'t, '_>, file: &'f Syntax) -> Option<Vec<ReturnedValue<'t, 'f>>> {
    let nodes = children(children(statement.node).pop()?);
    let types = result_types(enclosing_function(statement)?, file);
    if nodes.len() != types.len() {
        return None;
    }
    let pairs = nodes.into_iter().zip(types);
    Some(pairs.map(|(node, declared_type)| ReturnedValue { node, declared_type }).collect())
}

/// Whether a value is returned together with an error or with `false`. Callers ignore such values.
pub(super) fn is_beside_failure(statement: Step<'_, '_>, value: Node<'_>, file: &Syntax) -> bool {
    let Some(values) = returned_values(statement, file) else { return false };
    let Some(last) = values.last() else { return false };
    if last.node == value {
        return false;
    }
    if last.node.kind() == "false" {
        // Nobody reckons a value that is to be ignored.
        return value.kind() != "binary_expression";
    }
    if last.declared_type != "error" || last.node.kind() == "nil" {
        return false;
    }
    // In `return n, err` or `return n, w.Flush()` the error may well be nil, so it takes another sign of failure.
    is_constant(value) || is_never_nil(last.node, file) || is_guarded_by_nil_check(statement, last.node, file)
}

/// Whether an error is made on the spot, or is a sentinel such as `ErrNotFound` or `errClosed`.
fn is_never_nil(error: Node<'_>, file: &Syntax) -> bool {
    let text = file.text(error);
    let name = unqualified(text);
    let is_named_like_a_sentinel = name.len() > "err".len() && (name.starts_with("Err") || text.starts_with("err"));
    let is_sentinel = error.kind() != "call_expression" && is_named_like_a_sentinel;
    is_sentinel || NEW_ERROR_PREFIXES.iter().any(|prefix| text.starts_with(prefix))
}

/// Whether the statement is directly inside `if err != nil`.
fn is_guarded_by_nil_check(statement: Step<'_, '_>, error: Node<'_>, file: &Syntax) -> bool {
    let [.., owner, _block, _list] = *statement.ancestors else { return false };
    owner.kind() == "if_statement" && file.field(owner, "condition").contains(&format!("{} != nil", file.text(error)))
}

/// Constants are left to the mutations of literals.
fn is_constant(value: Node<'_>) -> bool {
    match value.kind() {
        "nil" | "true" | "false" => true,
        // Callers rarely tell an empty list from `nil`.
        "composite_literal" => value.child_by_field_name("body").is_some_and(|body| children(body).is_empty()),
        "unary_expression" => value.child_by_field_name("operand").is_some_and(|inner| inner.kind() == "int_literal"),
        kind => kind.ends_with("_literal") && kind != "func_literal",
    }
}

fn replacements_for(declared_type: &str) -> &'static [&'static str] {
    match declared_type {
        "bool" => &["true", "false"],
        "string" => &[r#""""#],
        "error" | "any" => &["nil"],
        _ if is_among(declared_type, NUMBER_TYPES) => &["0"],
        _ if NILLABLE_PREFIXES.iter().any(|prefix| declared_type.starts_with(prefix)) => &["nil"],
        _ => &[],
    }
}
