//! Operators and conditions.

use touchstone_core::Operator;
use touchstone_core::language::operators::swaps;
use touchstone_core::language::{Edit, Node, Step, Syntax};

use super::equivalent;
use crate::syntax::nodes::{is_condition, operator};

/// `a < b` becomes `a <= b` and `a >= b`; `a + b` becomes `a - b`.
pub fn binary(step: Step<'_, '_>, file: &Syntax) -> Vec<Edit> {
    let Some(token) = step.node.child_by_field_name("operator") else { return Vec::new() };
    let is_worthwhile = |(family, _): &(Operator, &str)| match family {
        Operator::Boundary => !equivalent::boundary_is_moot(step, file),
        Operator::Arithmetic => !whole_sum(step).is_some_and(|sum| is_text(sum, file)),
        _ => true,
    };
    // Without a space, `a+-b` would become `a--b` and `a**p` would open a comment.
    let gap = if b"+-*&^<".contains(&file.source[token.end_byte()]) { " " } else { "" };
    let swaps = swaps(token.kind(), file.field(step.node, "right")).filter(is_worthwhile);
    swaps.map(|(family, new)| Edit::new(token.byte_range(), family, format!("{new}{gap}"))).collect()
}

fn whole_sum<'t>(step: Step<'t, '_>) -> Option<Node<'t>> {
    step.outward().map(|outer| outer.node).take_while(|node| operator(*node) == "+").last()
}

/// Whether an expression is plainly a string, for which `-` would not compile.
pub fn is_text(expression: Node<'_>, file: &Syntax) -> bool {
    let mut terms = vec![expression];
    while let Some(term) = terms.pop() {
        let callee = if term.kind() == "call_expression" { file.field(term, "function") } else { "" };
        if term.kind().ends_with("string_literal")
            || matches!(
                callee,
                "string" | "fmt.Sprintf" | "fmt.Sprint" | "strconv.Itoa" | "strings.Join" | "strings.Repeat"
            )
            || callee.ends_with(".String")
        {
            return true;
        }
        terms.extend(
            ["left", "right"]
                .iter()
                .filter(|_| operator(term) == "+")
                .filter_map(|side| term.child_by_field_name(side)),
        );
    }
    false
}

/// `!done` becomes `done`; `-n` becomes `n`.
pub fn unary(node: Node<'_>) -> Option<Edit> {
    let (token, operand) = (node.child_by_field_name("operator")?, node.child_by_field_name("operand")?);
    let family = match token.kind() {
        "!" => Operator::RemoveNegation,
        "-" if !operand.kind().ends_with("_literal") => Operator::Arithmetic,
        _ => return None,
    };
    // A space keeps `return-n` in two words.
    Some(Edit::new(token.byte_range(), family, " ").shown_as(""))
}

/// `if a < b` becomes `if true` and `if false`. A loop is only made to stop.
pub fn forced_conditions(step: Step<'_, '_>, file: &Syntax) -> Vec<Edit> {
    if !is_condition(step) || matches!(step.kind, "true" | "false") {
        return Vec::new();
    }
    let forced = |value: &str, joiner: &str| {
        let replacement = format!("{value} {joiner} ({})", file.text(step.node));
        let gap = if file.source[step.node.start_byte() - 1].is_ascii_alphabetic() { " " } else { "" };
        Edit::new(step.node.byte_range(), Operator::Condition, format!("{gap}{replacement}")).shown_as(value)
    };
    let may_hold = !step.parent_kind().starts_with("for") && !equivalent::guard_is_optional(step, file);
    may_hold.then(|| forced("true", "||")).into_iter().chain([forced("false", "&&")]).collect()
}
