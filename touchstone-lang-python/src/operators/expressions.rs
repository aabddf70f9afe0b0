//! Mutants of operators and of conditions.

use touchstone_core::Operator;
use touchstone_core::language::operators::{Choice, compares_length_with_zero, swaps};
use touchstone_core::language::{Edit, Node, Step, Syntax, children, operator};

use crate::syntax::nodes::{callee, is_string};

/// `a < b` becomes `a <= b` and `a >= b`; `in` and `is` gain or lose their `not`.
pub(super) fn comparisons(step: Step<'_, '_>, file: &Syntax) -> Vec<Edit> {
    let operands = children(step.node);
    let tokens: Vec<Node<'_>> = step.node.children_by_field_name("operators", &mut step.node.walk()).collect();
    let mut edits = Vec::new();
    for (token, pair) in tokens.into_iter().zip(operands.windows(2)) {
        let sides = [file.text(pair[0]), file.text(pair[1])];
        for (family, new) in swaps(token.kind(), "") {
            if family != Operator::Boundary || boundary_matters(step, sides, file) {
                edits.push(Edit::new(token.byte_range(), family, new));
            }
        }
    }
    edits
}

fn boundary_matters(comparison: Step<'_, '_>, sides: [&str; 2], file: &Syntax) -> bool {
    if compares_length_with_zero(sides, &["len"]) {
        return false;
    }
    !choice(comparison, file).is_some_and(|choice| choice.picks_a_side(sides))
}

/// The value that a comparison chooses, where that is all it does.
fn choice<'f>(comparison: Step<'_, '_>, file: &'f Syntax) -> Option<Choice<'f>> {
    let parent = comparison.parent()?;
    if parent.kind() == "conditional_expression"
        && let [value, _, otherwise] = children(parent)[..]
    {
        return Some(Choice::Returns { value: file.text(value), otherwise: Some(file.text(otherwise)) });
    }

    let consequence = only_statement(parent, "consequence")?;
    let alternative = parent.child_by_field_name("alternative").and_then(|clause| only_statement(clause, "body"));
    if let Some((target, value)) = target_and_value(consequence, file) {
        let otherwise = alternative.and_then(|statement| target_and_value(statement, file));
        return Some(Choice::Assigns { target, value, otherwise });
    }

    let value = returned_value(consequence, file)?;
    // A clamp has one `if` for each bound before its last `return`, so further `if`s are passed over.
    let following = std::iter::successors(parent.next_named_sibling(), Node::next_named_sibling);
    let last = alternative.into_iter().chain(following).find(|next| next.kind() != "if_statement" && !next.is_extra());
    Some(Choice::Returns { value, otherwise: last.and_then(|statement| returned_value(statement, file)) })
}

/// The statement of the block in this field, if it has just one.
fn only_statement<'t>(owner: Node<'t>, field: &str) -> Option<Node<'t>> {
    match children(owner.child_by_field_name(field)?)[..] {
        [statement] => Some(statement),
        _ => None,
    }
}

fn target_and_value<'f>(statement: Node<'_>, file: &'f Syntax) -> Option<(&'f str, &'f str)> {
    let inner = statement.child(0)?;
    if inner.kind() != "assignment" {
        return None;
    }
    Some((file.field(inner, "left"), file.field(inner, "right")))
}

fn returned_value<'f>(statement: Node<'_>, file: &'f Syntax) -> Option<&'f str> {
    file.text(statement).strip_prefix("return ")
}

/// `a + b` becomes `a - b`; `a and b` becomes `a or b`.
pub(super) fn binary(step: Step<'_, '_>, file: &Syntax) -> Vec<Edit> {
    let Some(token) = step.node.child_by_field_name("operator") else { return Vec::new() };
    if step.kind == "binary_operator" {
        // One string in `a + b + "c"` shows that none of the terms is a number.
        let whole_chain = step.outward().take_while(|outer| operator(outer.node) == token.kind()).last();
        if whole_chain.is_some_and(|chain| is_no_number(chain.node, file)) {
            return Vec::new();
        }
    }
    let swaps = swaps(token.kind(), file.field(step.node, "right"));
    swaps.map(|(family, new)| Edit::new(token.byte_range(), family, new)).collect()
}

/// Whether an operand is plainly text, a list or a type, with which any other operator would only raise an error.
pub(super) fn is_no_number(expression: Node<'_>, file: &Syntax) -> bool {
    let mut terms = vec![expression];
    while let Some(term) = terms.pop() {
        if is_text(term, file) || matches!(term.kind(), "list" | "tuple" | "list_comprehension" | "none") {
            return true;
        }
        if term.kind() == "binary_operator" && operator(term) == operator(expression) {
            terms.extend(children(term));
        }
    }
    false
}

fn is_text(term: Node<'_>, file: &Syntax) -> bool {
    match callee(term, file) {
        Some("str" | "repr" | "_") => true,
        Some(name) => name.ends_with(".join") || name.ends_with(".format"),
        None => is_string(term),
    }
}

/// `not done` becomes `done`; `-n` becomes `n`.
pub(super) fn unary(node: Node<'_>, file: &Syntax) -> Option<Edit> {
    let token = node.child(0)?;
    let operand = node.child_by_field_name("argument")?;
    let family = match token.kind() {
        "not" => Operator::RemoveNegation,
        "~" => Operator::Bitwise,
        "-" if !matches!(operand.kind(), "integer" | "float") => Operator::Arithmetic,
        _ => return None,
    };
    Some(Edit::new(node.byte_range(), family, spaced(node, file.text(operand), file)))
}

/// Keeps a node's replacement apart from the keywords around it, as in `if(a)else`.
pub(super) fn spaced(node: Node<'_>, replacement: &str, file: &Syntax) -> String {
    let gap = |neighbour: Option<&u8>| if neighbour.is_some_and(u8::is_ascii_alphabetic) { " " } else { "" };
    let before = gap(file.source[..node.start_byte()].last());
    let after = gap(file.source.get(node.end_byte()));
    format!("{before}{replacement}{after}")
}

/// `if a < b` becomes `if True` and `if False`. A loop is only made to stop.
pub(super) fn forced_conditions(step: Step<'_, '_>, file: &Syntax) -> Vec<Edit> {
    let is_constant = matches!(step.kind, "true" | "false" | "integer");
    if is_constant || !is_condition(step) {
        return Vec::new();
    }
    let never = forced(step.node, "False", "and", file);
    if step.parent_kind() == "while_statement" {
        return vec![never];
    }
    vec![forced(step.node, "True", "or", file), never]
}

fn is_condition(step: Step<'_, '_>) -> bool {
    if !step.node.is_named() || step.node.is_extra() {
        return false;
    }
    match step.parent_kind() {
        "if_statement" | "elif_clause" | "while_statement" => step.is_field("condition"),
        "conditional_expression" => step.parent().is_some_and(|parent| children(parent)[1] == step.node),
        "if_clause" => true,
        _ => false,
    }
}

/// A condition that binds a name or yields still has to run, so `joiner` puts the value after it.
fn forced(condition: Node<'_>, value: &str, joiner: &str, file: &Syntax) -> Edit {
    let text = file.text(condition);
    let must_run = text.contains(":=") || text.contains("yield");
    let replacement = if must_run { format!("({text}) {joiner} {value}") } else { value.to_owned() };
    Edit::new(condition.byte_range(), Operator::Condition, spaced(condition, &replacement, file)).shown_as(value)
}
