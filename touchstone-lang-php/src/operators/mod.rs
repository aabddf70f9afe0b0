//! Makes PHP's mutants.

mod conditions;
mod equivalent;
mod expressions;
mod inert;
mod literals;
mod statements;

use touchstone_core::language::{Edit, MutationOperator, Step, Syntax};

use crate::Php;
use crate::syntax::nodes::callee;

impl MutationOperator for Php {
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
        let mut edits = conditions::forced(step, file);
        // The names of types, such as `string` and `float`, are unnamed nodes of the same kinds as literals.
        let is_literal = step.node.is_named();
        match step.kind {
            "binary_expression" => edits.extend(expressions::binary(step, file)),
            "unary_op_expression" => edits.extend(expressions::unary(step.node)),
            "?->" => edits.push(expressions::without_null_safety(step.node)),
            "boolean" if is_literal => edits.push(literals::boolean(step, file)),
            "integer" | "float" if is_literal => edits.extend(literals::number(step, file)),
            "string" | "encapsed_string" if is_literal => edits.extend(literals::string(step, file)),
            "augmented_assignment_expression" | "update_expression" => {
                edits.extend(statements::assignment(step.node, file));
            }
            "return_statement" => edits.extend(statements::returned(step, file)),
            "break_statement" | "continue_statement" => edits.extend(statements::loop_control(step)),
            "expression_statement" | "unset_statement" | "echo_statement" => {
                edits.extend(statements::deleted(step, file));
            }
            _ => {}
        }
        edits
    }
}

#[cfg(test)]
mod tests;
