//! Forces conditions to `true` and to `false`.

use touchstone_core::Operator;
use touchstone_core::language::{Edit, Node, Step, Syntax};

/// Text which shows that a condition does something that later code needs, such as setting a variable.
const SIDE_EFFECTS: [&str; 3] = [" = ", "preg_match", "yield"];

/// `if ($a < $b)` becomes `if (true)` and `if (false)`. A loop's condition only becomes `false`, so that the loop
/// still ends.
pub(super) fn forced(step: Step<'_, '_>, file: &Syntax) -> Vec<Edit> {
    let is_constant = matches!(step.kind, "boolean" | "integer");
    if !step.node.is_named() || step.node.is_extra() || is_constant {
        return Vec::new();
    }
    let Some(owner) = owner_of_condition(step) else { return Vec::new() };
    let values: &[bool] = match owner.kind() {
        // In `$a ?: $b` the condition is also the value.
        "conditional_expression" if owner.child_by_field_name("body").is_none() => &[false],
        "if_statement" | "else_if_clause" | "conditional_expression" => &[true, false],
        "while_statement" | "do_statement" | "for_statement" => &[false],
        _ => &[],
    };
    values.iter().map(|&value| forced_to(value, step.node, file)).collect()
}

/// The statement or expression whose whole condition this node is, apart from one pair of parentheses.
fn owner_of_condition<'t>(step: Step<'t, '_>) -> Option<Node<'t>> {
    let condition = if step.parent_kind() == "parenthesized_expression" {
        step.up()?
    } else if step.kind == "parenthesized_expression" {
        // The expression inside gets the mutants.
        return None;
    } else {
        step
    };
    if condition.is_field("condition") { condition.parent() } else { None }
}

fn forced_to(value: bool, condition: Node<'_>, file: &Syntax) -> Edit {
    let text = file.text(condition);
    let replacement = if SIDE_EFFECTS.iter().any(|sign| text.contains(sign)) {
        let joiner = if value { "||" } else { "&&" };
        format!("(({text}) {joiner} {value})")
    } else {
        format!(" {value}")
    };
    Edit::new(condition.byte_range(), Operator::Condition, replacement).shown_as(value.to_string())
}
