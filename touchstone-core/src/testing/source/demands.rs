//! Reads one assertion, case or call of a helper: what it expects, and how strongly.

use super::terms::{Terms, TestFile};
use super::{Demand, Form};
use crate::language::{Node, line_of};
use crate::model::spaced;
use crate::testing::{Claim, Strength};

impl TestFile<'_> {
    /// A demand that expects all the values in `parts`.
    pub(super) fn demand(&self, form: Form, node: Node<'_>, parts: &[Node<'_>]) -> Demand {
        let Terms { names, literals } = self.terms(parts);
        Demand {
            form,
            line: line_of(node),
            text: spaced(self.syntax.text(node)),
            words: names.into_iter().chain(literals.iter().cloned()).collect(),
            literals: literals.into_iter().collect(),
            values: parts.iter().flat_map(|part| self.values(*part)).collect(),
            is_open: form != Form::Expectation,
            strength: Strength::Exact,
            is_guarded: false,
        }
    }

    pub(super) fn assertion(&self, node: Node<'_>, claim: &Claim<'_>) -> Demand {
        let operands = &claim.operands;
        let terms: Vec<Terms> = operands.iter().map(|operand| self.terms(&[*operand])).collect();
        let expected = self.expected_operand(claim, &terms);
        let mut values: Vec<String> = claim.relation.split_whitespace().map(str::to_owned).collect();
        let mut strength = claim.strength;

        if let Some(index) = expected {
            values.extend(self.values(operands[index]));
            // `== true` and `== []` say hardly more than a bare truth does.
            if is_only_a_truth(&terms[index]) {
                strength = strength.min(Strength::Partial);
                if terms[index].literals.is_empty() {
                    values.push("not".to_owned());
                }
            }
        } else if claim.strength == Strength::Partial || (claim.strength > Strength::Partial && operands.len() > 1) {
            // The only argument of a helper is what it looks at, and not what it expects.
            values.extend(operands.iter().flat_map(|operand| self.values(*operand)));
        }
        values.retain(|value| value != "true");

        let is_tautology = match operands[..] {
            [] => false,
            [one, other] if self.syntax.text(one) == self.syntax.text(other) => true,
            [_] if expected.is_some() => false,
            _ => terms.iter().all(Terms::is_constant) && claim.strength < Strength::Exact,
        };
        if is_tautology {
            strength = Strength::Vacuous;
        }
        let form = if claim.is_plumbing { Form::Plumbing } else { Form::Assertion };
        Demand { values, strength, is_open: expected.is_none(), ..self.demand(form, node, operands) }
    }

    /// People put the expected value on either side, whatever the framework's order is.
    fn expected_operand(&self, claim: &Claim<'_>, terms: &[Terms]) -> Option<usize> {
        let mut expected = claim.expected.filter(|index| *index < terms.len())?;
        if !terms[expected].is_constant() {
            expected = terms.iter().position(Terms::is_constant).unwrap_or(expected);
        }
        let operand = claim.operands[expected];
        if operand.child_count() > 0 || !self.values(operand).is_empty() {
            return Some(expected);
        }
        // That is a bare variable. A value that is written out, as in `Point(1, 2)`, is the likelier one.
        let is_written_out = |&index: &usize| {
            let text = self.syntax.text(claim.operands[index]);
            !terms[index].literals.is_empty() && !text.starts_with(|c: char| c.is_lowercase() || c == '$')
        };
        Some((0..terms.len()).find(is_written_out).unwrap_or(expected))
    }
}

/// True, false, or an empty collection.
fn is_only_a_truth(terms: &Terms) -> bool {
    match &terms.literals[..] {
        [] => terms.is_constant(),
        [literal] => terms.is_constant() && (literal == "true" || literal == "not"),
        _ => false,
    }
}
