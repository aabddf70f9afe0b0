//! Code whose mutants nobody should have to kill.

use touchstone_core::language::operators::{ends_a_search, is_enumerated, is_logging, only_asks};
use touchstone_core::language::{Node, Step, Syntax, children};

use crate::syntax::nodes::{LOOPS, callee};

/// Calls that only report, wait or check an assumption.
const HINT_CALLS: [&str; 8] =
    ["error_log", "trigger_error", "trigger_deprecation", "assert", "sleep", "usleep", "gc_collect_cycles", "syslog"];
/// Conditions that no test on one interpreter can turn both ways.
const FIXED_CONDITIONS: [&str; 6] =
    ["PHP_VERSION", "PHP_OS", "function_exists(", "extension_loaded(", "DIRECTORY_SEPARATOR", "PHP_INT_SIZE"];

pub fn is_inert(step: Step<'_, '_>, file: &Syntax) -> bool {
    match step.kind {
        "attribute_list" | "declare_statement" | "comment" | "interface_declaration" | "heredoc" => true,
        // The number of levels to leave has to exist.
        "integer" => matches!(step.parent_kind(), "break_statement" | "continue_statement"),
        "expression_statement" | "if_statement" => only_logs(step.node, file),
        "const_declaration" | "enum_case" => is_enumerated(step.node, file),
        "break_statement" => children(step.node).is_empty() && ends_a_search(step, &LOOPS, file),
        "binary_expression" if file.field(step.node, "left").trim_start_matches('\\') == "PHP_VERSION_ID" => true,
        "arguments" => step.up().is_some_and(|creation| creation.parent_kind() == "throw_expression"),
        _ => {
            step.parent_kind() == "encapsed_string"
                || (step.is_field("condition")
                    && FIXED_CONDITIONS.iter().any(|fixed| file.text(step.node).contains(fixed)))
        }
    }
}

fn only_logs(node: Node<'_>, file: &Syntax) -> bool {
    match node.kind() {
        "if_statement" | "else_if_clause" | "else_clause" | "compound_statement" => {
            let condition = node.child_by_field_name("condition");
            only_asks(file.field(node, "condition"))
                && children(node).into_iter().all(|child| Some(child) == condition || only_logs(child, file))
        }
        _ => callee(node, file).is_some_and(|name| is_logging(name) || HINT_CALLS.contains(&name)),
    }
}
