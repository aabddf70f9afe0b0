//! Returned values. The function's signature says what each can be replaced with.

use touchstone_core::Operator;
use touchstone_core::language::text::is_among;
use touchstone_core::language::{Edit, Node, Step, Syntax, children};

use crate::syntax::nodes::{enclosing_function, result_types};

const NUMBERS: &str =
    "int int8 int16 int32 int64 uint uint8 uint16 uint32 uint64 uintptr byte rune float32 float64 time.Duration";
const NILLABLE: [&str; 7] = ["*", "[]", "map[", "func(", "chan ", "<-chan ", "interface{"];

/// `return total, err` becomes `return total, nil`. The dropped value is still computed.
pub fn replaced(step: Step<'_, '_>, file: &Syntax) -> Vec<Edit> {
    let Some((values, types)) = values_and_types(step, file) else { return Vec::new() };
    let mut edits = Vec::new();
    for (index, (&value, written)) in values.iter().zip(types).enumerate() {
        if is_constant(value) || is_beside_failure(step, value, file) {
            continue;
        }
        for other in stand_ins(written) {
            let mut texts: Vec<&str> = values.iter().map(|value| file.text(*value)).collect();
            let dropped = std::mem::replace(&mut texts[index], other);
            let plain = format!("return {}", texts.join(", "));
            let kept = if value.kind() == "identifier" || written == "error" || values.len() == 1 {
                format!("_ = {dropped}")
            } else {
                // Computed first, it could change what the values before it read.
                format!("if false {{ _ = {dropped} }}")
            };
            edits.push(
                Edit::new(step.node.byte_range(), Operator::ReturnValue, format!("{kept}; {plain}")).shown_as(plain),
            );
        }
    }
    edits
}

fn values_and_types<'t, 'f>(statement: Step<'t, '_>, file: &'f Syntax) -> Option<(Vec<Node<'t>>, Vec<&'f str>)> {
    let values = children(children(statement.node).pop()?);
    let types = result_types(enclosing_function(statement)?, file);
    (values.len() == types.len()).then_some((values, types))
}

/// Callers ignore the values that come with an error or with `false`.
pub fn is_beside_failure(statement: Step<'_, '_>, value: Node<'_>, file: &Syntax) -> bool {
    let Some((values, types)) = values_and_types(statement, file) else { return false };
    let Some((&last, &written)) = values.last().zip(types.last()).filter(|(last, _)| **last != value) else {
        return false;
    };
    let is_guarded = || {
        let guard = statement.ancestors.iter().rev().nth(2).filter(|outer| outer.kind() == "if_statement");
        guard.is_some_and(|guard| file.field(*guard, "condition").contains(&format!("{} != nil", file.text(last))))
    };
    // In `return n, err` or `return n, w.Flush()` the error may well be nil.
    let surely_fails = || {
        let text = file.text(last);
        let name = text.rsplit('.').next().unwrap_or(text);
        let is_sentinel =
            last.kind() != "call_expression" && name.len() > 3 && (name.starts_with("Err") || text.starts_with("err"));
        is_sentinel || ["errors.New(", "fmt.Errorf(", "&"].iter().any(|start| text.starts_with(start)) || is_guarded()
    };
    last.kind() == "false" || (written == "error" && last.kind() != "nil" && (is_constant(value) || surely_fails()))
}

/// Literals have an operator of their own.
fn is_constant(value: Node<'_>) -> bool {
    match value.kind() {
        "nil" | "true" | "false" => true,
        // Callers rarely tell an empty list from none.
        "composite_literal" => value.child_by_field_name("body").is_some_and(|body| children(body).is_empty()),
        "unary_expression" => value.child_by_field_name("operand").is_some_and(|inner| inner.kind() == "int_literal"),
        kind => kind.ends_with("_literal") && kind != "func_literal",
    }
}

fn stand_ins(written: &str) -> &'static [&'static str] {
    match written {
        "bool" => &["true", "false"],
        "string" => &[r#""""#],
        "error" | "any" => &["nil"],
        _ if is_among(written, NUMBERS) => &["0"],
        _ if NILLABLE.iter().any(|prefix| written.starts_with(prefix)) => &["nil"],
        _ => &[],
    }
}
