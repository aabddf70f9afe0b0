//! Recognises code that is not mutated, because nobody should have to test it: logging, the wording of exceptions,
//! checks of the platform and the like.

use touchstone_core::language::operators::{ends_a_search, is_enumerated, is_logging, only_asks};
use touchstone_core::language::{Node, Step, Syntax, children, operator};

use crate::syntax::nodes::{LOOPS, callee};

/// Calls that only report, wait or check an assumption.
const HINT_CALLS: [&str; 8] =
    ["error_log", "trigger_error", "trigger_deprecation", "assert", "sleep", "usleep", "gc_collect_cycles", "syslog"];
/// A condition that contains one of these always goes the same way on one interpreter.
const PLATFORM_CHECKS: [&str; 6] =
    ["PHP_VERSION", "PHP_OS", "function_exists(", "extension_loaded(", "DIRECTORY_SEPARATOR", "PHP_INT_SIZE"];

/// Whether to leave this node, and everything in it, unmutated.
pub(super) fn is_inert(step: Step<'_, '_>, file: &Syntax) -> bool {
    let node = step.node;
    match step.kind {
        "attribute_list" | "declare_statement" | "comment" | "interface_declaration" | "heredoc" => true,
        // `break 3` does not compile unless there are three levels to leave.
        "integer" => matches!(step.parent_kind(), "break_statement" | "continue_statement"),
        "expression_statement" | "if_statement" => only_logs(node, file),
        // The values of an enumeration are arbitrary.
        "const_declaration" | "enum_case" => is_enumerated(node, file),
        "break_statement" => children(node).is_empty() && ends_a_search(step, &LOOPS, file),
        "binary_expression" if file.field(node, "left").trim_start_matches('\\') == "PHP_VERSION_ID" => true,
        // The message of an exception that is thrown.
        "arguments" => step.up().is_some_and(|creation| creation.parent_kind() == "throw_expression"),
        _ => step.parent_kind() == "encapsed_string" || is_platform_check(step, file),
    }
}

fn is_platform_check(step: Step<'_, '_>, file: &Syntax) -> bool {
    let is_operand = matches!(step.parent().map_or("", operator), "&&" | "||");
    let is_fixed = |part: &str| PLATFORM_CHECKS.iter().any(|check| part.contains(check));
    (is_operand || step.is_field("condition"))
        && file.text(step.node).split("&&").flat_map(|part| part.split("||")).all(is_fixed)
}

/// Whether a statement, with all its branches, does nothing but log or give a hint.
pub(super) fn only_logs(node: Node<'_>, file: &Syntax) -> bool {
    match node.kind() {
        "if_statement" | "else_if_clause" | "else_clause" | "compound_statement" => {
            if !only_asks(file.field(node, "condition")) {
                return false;
            }
            let condition = node.child_by_field_name("condition");
            children(node).into_iter().all(|child| Some(child) == condition || only_logs(child, file))
        }
        _ => callee(node, file).is_some_and(|name| is_logging(name) || HINT_CALLS.contains(&name)),
    }
}
