//! Operators and conditions.

use touchstone_core::Operator;
use touchstone_core::language::operators::{Choice, compares_length_with_zero, swaps};
use touchstone_core::language::{Edit, Node, Step, Syntax, children, operator};

use crate::syntax::nodes::{callee, is_string};

/// `a < b` becomes `a <= b` and `a >= b`; `in` and `is` gain or lose their `not`.
pub fn comparisons(step: Step<'_, '_>, file: &Syntax) -> Vec<Edit> {
    let operands = children(step.node);
    let tokens: Vec<Node<'_>> = step.node.children_by_field_name("operators", &mut step.node.walk()).collect();
    let mut edits = Vec::new();
    for (token, pair) in tokens.into_iter().zip(operands.windows(2)) {
        let sides = [file.text(pair[0]), file.text(pair[1])];
        let is_moot = || {
            compares_length_with_zero(sides, &["len"])
                || choice(step, file).is_some_and(|choice| choice.picks_a_side(sides))
        };
        let worthwhile = swaps(token.kind(), "").filter(|(family, _)| *family != Operator::Boundary || !is_moot());
        edits.extend(worthwhile.map(|(family, new)| Edit::new(token.byte_range(), family, new)));
    }
    edits
}

fn choice<'f>(comparison: Step<'_, '_>, file: &'f Syntax) -> Option<Choice<'f>> {
    let parent = comparison.parent()?;
    if let ("conditional_expression", [value, _, otherwise]) = (parent.kind(), &children(parent)[..]) {
        return Some(Choice::Returns { value: file.text(*value), otherwise: Some(file.text(*otherwise)) });
    }
    fn only<'t>(owner: Node<'t>, field: &str) -> Option<Node<'t>> {
        Some(children(owner.child_by_field_name(field)?)).filter(|statements| statements.len() == 1)?.pop()
    }
    let (body, alternative) = (
        only(parent, "consequence")?,
        parent.child_by_field_name("alternative").and_then(|clause| only(clause, "body")),
    );
    let assigned = |statement: Node<'_>| {
        statement
            .child(0)
            .filter(|inner| inner.kind() == "assignment")
            .map(|a| (file.field(a, "left"), file.field(a, "right")))
    };
    if let Some((target, value)) = assigned(body) {
        return Some(Choice::Assigns { target, value, otherwise: alternative.and_then(assigned) });
    }
    let returned = |statement: Node<'_>| file.text(statement).strip_prefix("return ");
    let following = std::iter::successors(parent.next_named_sibling(), Node::next_named_sibling);
    let last = alternative.into_iter().chain(following).find(|next| next.kind() != "if_statement" && !next.is_extra());
    Some(Choice::Returns { value: returned(body)?, otherwise: last.and_then(returned) })
}

/// `a + b` becomes `a - b`; `a and b` becomes `a or b`.
pub fn binary(step: Step<'_, '_>, file: &Syntax) -> Vec<Edit> {
    let Some(token) = step.node.child_by_field_name("operator") else { return Vec::new() };
    let chain = step.outward().map(|outer| outer.node).take_while(|node| operator(*node) == token.kind()).last();
    if step.kind == "binary_operator" && chain.is_some_and(|chain| is_no_number(chain, file)) {
        return Vec::new();
    }
    swaps(token.kind(), file.field(step.node, "right"))
        .map(|(family, new)| Edit::new(token.byte_range(), family, new))
        .collect()
}

/// Whether an operand is plainly text, a list or a type, with which any other operator would only raise an error.
pub fn is_no_number(expression: Node<'_>, file: &Syntax) -> bool {
    let mut terms = vec![expression];
    while let Some(term) = terms.pop() {
        let makes_text = callee(term, file).is_some_and(|name| {
            matches!(name, "str" | "repr" | "_") || name.ends_with(".join") || name.ends_with(".format")
        });
        if makes_text || is_string(term) || matches!(term.kind(), "list" | "tuple" | "list_comprehension" | "none") {
            return true;
        }
        let is_same = term.kind() == "binary_operator" && operator(term) == operator(expression);
        terms.extend(children(term).into_iter().filter(|_| is_same));
    }
    false
}

/// `not done` becomes `done`; `-n` becomes `n`.
pub fn unary(node: Node<'_>, file: &Syntax) -> Option<Edit> {
    let (token, operand) = (node.child(0)?, node.child_by_field_name("argument")?);
    let family = match token.kind() {
        "not" => Operator::RemoveNegation,
        "~" => Operator::Bitwise,
        "-" if !matches!(operand.kind(), "integer" | "float") => Operator::Arithmetic,
        _ => return None,
    };
    Some(Edit::new(node.byte_range(), family, spaced(node, file.text(operand), file)))
}

/// Keeps a replacement apart from the keywords around it, as in `if(a)else`.
pub fn spaced(node: Node<'_>, replacement: &str, file: &Syntax) -> String {
    let gap = |at: usize| if file.source.get(at).is_some_and(u8::is_ascii_alphabetic) { " " } else { "" };
    format!("{}{replacement}{}", gap(node.start_byte().wrapping_sub(1)), gap(node.end_byte()))
}

/// `if a < b` becomes `if True` and `if False`. A loop is only made to stop.
pub fn forced_conditions(step: Step<'_, '_>, file: &Syntax) -> Vec<Edit> {
    let values: &[_] = match step.parent_kind() {
        _ if !step.node.is_named() || step.node.is_extra() || matches!(step.kind, "true" | "false" | "integer") => &[],
        "if_statement" | "elif_clause" if step.is_field("condition") => &[("True", "or"), ("False", "and")],
        "conditional_expression" if step.parent().is_some_and(|parent| children(parent)[1] == step.node) => {
            &[("True", "or"), ("False", "and")]
        }
        "if_clause" => &[("True", "or"), ("False", "and")],
        "while_statement" if step.is_field("condition") => &[("False", "and")],
        _ => &[],
    };
    let text = file.text(step.node);
    let forced = |&(value, joiner): &(&str, &str)| {
        // What the condition binds or yields is still needed.
        let replacement = if text.contains(":=") || text.contains("yield") {
            format!("({text}) {joiner} {value}")
        } else {
            value.to_owned()
        };
        Edit::new(step.node.byte_range(), Operator::Condition, spaced(step.node, &replacement, file)).shown_as(value)
    };
    values.iter().map(forced).collect()
}
