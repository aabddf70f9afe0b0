//! Makes Go's mutants.
//!
//! Go refuses an unused variable or import, so an edit never drops a name. A call that is deleted becomes
//! `if false { save(x) }`, and the report shows it as a plain deletion.

mod equivalent;
mod expressions;
mod inert;
mod literals;
mod returns;
mod statements;

use touchstone_core::language::{Edit, MutationOperator, Node, Step, Syntax, children};

use crate::Go;

impl MutationOperator for Go {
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
            "binary_expression" => edits.extend(expressions::binary(step, file)),
            "unary_expression" => edits.extend(expressions::unary(step.node)),
            "true" | "false" => edits.push(literals::boolean(step)),
            "int_literal" | "float_literal" => edits.extend(literals::number(step, file)),
            "interpreted_string_literal" | "raw_string_literal" => edits.extend(literals::string(step, file)),
            "return_statement" => edits.extend(returns::replaced(step, file)),
            "break_statement" | "continue_statement" => edits.extend(statements::loop_control(step, file)),
            "assignment_statement" | "inc_statement" | "dec_statement" => {
                edits.extend(statements::assignment(step.node, file));
                edits.extend(statements::deleted(step, file));
            }
            "expression_statement" | "send_statement" | "defer_statement" | "go_statement" => {
                edits.extend(statements::deleted(step, file));
            }
            _ => {}
        }
        edits
    }
}

/// What a call, or a statement that is a call, invokes, as the source spells it.
fn callee<'t>(node: Node<'_>, file: &'t Syntax) -> Option<&'t str> {
    match node.kind() {
        "call_expression" => Some(file.field(node, "function")),
        "expression_statement" | "defer_statement" | "go_statement" => callee(children(node).pop()?, file),
        _ => None,
    }
}

/// The `Close` of `file.Close`.
fn unqualified(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or(name)
}

#[cfg(test)]
mod tests;
