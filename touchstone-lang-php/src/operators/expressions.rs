//! Operators and conditions.

use touchstone_core::Operator;
use touchstone_core::language::operators::{Choice, compares_length_with_zero, swaps};
use touchstone_core::language::{Edit, Node, Step, Syntax};

/// `$a < $b` becomes `$a <= $b` and `$a >= $b`; `$a ?? $b` loses one side or the other.
pub fn binary(step: Step<'_, '_>, file: &Syntax) -> Vec<Edit> {
    let Some(token) = step.node.child_by_field_name("operator") else { return Vec::new() };
    let sides = ["left", "right"].map(|side| file.field(step.node, side));
    if token.kind() == "??" {
        let kept = sides.into_iter().filter(|side| sides[1] != "null" || *side == "null");
        return kept.map(|side| Edit::new(step.node.byte_range(), Operator::Logical, side)).collect();
    }
    let is_moot = || {
        compares_length_with_zero(sides, &["count", "strlen", "\\count", "\\strlen"])
            || choice(step, file).is_some_and(|choice| choice.picks_a_side(sides))
    };
    // Without a space, `$a+-1` would become `$a--1`.
    let gap = if b"+-*&".contains(&file.source[token.end_byte()]) { " " } else { "" };
    let worthwhile = swaps(token.kind(), sides[1]).filter(|(family, _)| *family != Operator::Boundary || !is_moot());
    worthwhile.map(|(family, new)| Edit::new(token.byte_range(), family, format!("{new}{gap}"))).collect()
}

fn choice<'f>(comparison: Step<'_, '_>, file: &'f Syntax) -> Option<Choice<'f>> {
    let owner = comparison.ancestors.iter().rfind(|outer| outer.kind() != "parenthesized_expression")?;
    if owner.kind() == "conditional_expression" {
        return Some(Choice::Returns {
            value: file.field(*owner, "body"),
            otherwise: Some(file.field(*owner, "alternative")),
        });
    }
    let body = file
        .field(*owner, "body")
        .trim_matches(['{', '}'])
        .trim()
        .strip_suffix(';')
        .filter(|body| !body.contains(';'))?;
    let next = owner.next_named_sibling().and_then(|next| file.text(next).strip_prefix("return ")?.strip_suffix(';'));
    match body.strip_prefix("return ") {
        Some(value) => Some(Choice::Returns { value, otherwise: next }),
        None => body.split_once(" = ").map(|(target, value)| Choice::Assigns { target, value, otherwise: None }),
    }
}

/// `!$done` becomes `$done`; `-$n` becomes `$n`.
pub fn unary(node: Node<'_>) -> Option<Edit> {
    let (token, operand) = (node.child_by_field_name("operator")?, node.child_by_field_name("argument")?);
    let family = match token.kind() {
        "!" => Operator::RemoveNegation,
        "~" => Operator::Bitwise,
        "-" if !matches!(operand.kind(), "integer" | "float") => Operator::Arithmetic,
        _ => return None,
    };
    // Negating twice keeps the result a boolean.
    Some(Edit::new(token.byte_range(), family, if token.kind() == "!" { "!!" } else { " " }).shown_as(""))
}

pub fn without_null_safety(token: Node<'_>) -> Edit {
    Edit::new(token.byte_range(), Operator::Logical, "->")
}

/// `if ($a < $b)` becomes `if (true)` and `if (false)`. A loop is only made to stop.
pub fn forced_conditions(step: Step<'_, '_>, file: &Syntax) -> Vec<Edit> {
    let owner = if step.parent_kind() == "parenthesized_expression" {
        step.up()
    } else {
        Some(step).filter(|_| step.kind != "parenthesized_expression")
    };
    let values: &[_] =
        match owner.filter(|condition| condition.is_field("condition")).map(|condition| condition.parent_kind()) {
            _ if !step.node.is_named() || step.node.is_extra() || matches!(step.kind, "boolean" | "integer") => &[],
            Some("conditional_expression")
                if owner.and_then(|condition| condition.parent()?.child_by_field_name("body")).is_none() =>
            {
                &[("false", "&&")]
            }
            Some("if_statement" | "else_if_clause" | "conditional_expression") => &[("true", "||"), ("false", "&&")],
            Some("while_statement" | "do_statement" | "for_statement") => &[("false", "&&")],
            _ => &[],
        };
    let text = file.text(step.node);
    // What the condition assigns or matches is still needed.
    let binds = text.contains(" = ") || text.contains("preg_match") || text.contains("yield");
    let forced = |&(value, joiner): &(&str, &str)| {
        let replacement = if binds { format!("(({text}) {joiner} {value})") } else { format!(" {value}") };
        Edit::new(step.node.byte_range(), Operator::Condition, replacement).shown_as(value)
    };
    values.iter().map(forced).collect()
}
