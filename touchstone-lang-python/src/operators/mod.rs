//! Python's mutation operators: which edits each kind of node gets.

mod expressions;
mod inert;
mod literals;
mod statements;

use touchstone_core::language::{Edit, MutationOperator, Step, Syntax};

use crate::Python;
use crate::syntax::nodes::callee;

impl MutationOperator for Python {
    fn is_inert(&self, step: Step<'_, '_>, file: &Syntax) -> bool {
        inert::is_inert(step, file)
    }

    fn only_logs(&self, step: Step<'_, '_>, file: &Syntax) -> bool {
        step.kind.ends_with("_statement") && inert::only_logs(step.node, file)
    }

    fn callee<'t>(&self, step: Step<'_, '_>, file: &'t Syntax) -> Option<&'t str> {
        callee(step.node, file)
    }

    fn edits(&self, step: Step<'_, '_>, file: &Syntax) -> Vec<Edit> {
        let mut edits = expressions::forced_conditions(step, file);
        match step.kind {
            "comparison_operator" => edits.extend(expressions::comparisons(step, file)),
            "binary_operator" | "boolean_operator" => edits.extend(expressions::binary(step, file)),
            "not_operator" | "unary_operator" => edits.extend(expressions::unary(step.node, file)),
            "true" | "false" => edits.push(literals::boolean(step)),
            "integer" | "float" => edits.extend(literals::number(step, file)),
            "string" => edits.extend(literals::string(step, file)),
            "augmented_assignment" => edits.extend(statements::assignment(step.node, file)),
            "return_statement" => edits.extend(statements::returned(step.node, file)),
            "break_statement" | "continue_statement" => edits.push(statements::loop_control(step)),
            "expression_statement" | "raise_statement" | "delete_statement" => {
                edits.extend(statements::deleted(step, file))
            }
            _ => {}
        }
        edits
    }
}

#[cfg(test)]
mod tests;
