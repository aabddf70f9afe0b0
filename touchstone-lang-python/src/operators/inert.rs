//! Code whose mutants nobody should have to kill.

use touchstone_core::language::operators::{ends_a_search, is_enumerated, is_logging, only_asks};
use touchstone_core::language::text::is_among;
use touchstone_core::language::{Node, Step, Syntax, children, walk};

use crate::syntax::nodes::{callee, is_docstring, is_stub, last_name};

/// Calls that only tune, describe a type, or word a message.
const HINT_CALLS: [&str; 6] = ["lru_cache", "TypeVar", "ParamSpec", "NewType", "getLogger", "print_exc"];
/// Calls that only wait or warn. A method of one of these names may do anything.
const HINT_FUNCTIONS: &str = "sleep time.sleep asyncio.sleep trio.sleep anyio.sleep gevent.sleep warn warnings.warn";
/// Keyword arguments that only tune or describe.
const HINT_ARGUMENTS: [&str; 8] =
    ["maxsize", "stacklevel", "slots", "help", "help_text", "description", "verbose_name", "timeout"];
/// Values that never change on one interpreter, so that no test can take both branches of a condition on them.
const FIXED_VALUES: [&str; 4] = ["TYPE_CHECKING", "sys.version_info", "sys.platform", "os.name"];

pub(super) fn is_inert(step: Step<'_, '_>, file: &Syntax) -> bool {
    let node = step.node;
    match step.kind {
        "type" | "type_alias_statement" | "assert_statement" | "comment" | "format_specifier" => true,
        "function_definition" => is_stub(node, file),
        "expression_statement" => is_docstring(node) || only_logs(node, file) || is_enumerated_member(step, file),
        "break_statement" => ends_a_search(step, &["for_statement", "while_statement"], file),
        "if_statement" => only_logs(node, file),
        "block" => step.is_field("consequence") && step.parent().is_some_and(|owner| is_never_tested(owner, file)),
        "assignment" => assigns_metadata(node, file) || assigns_error_message(step, file),
        "keyword_argument" => HINT_ARGUMENTS.contains(&file.field(node, "name")) && !is_computed(node),
        "argument_list" => are_only_hints(step, file),
        _ => is_fixed_condition(step, file),
    }
}

/// Whether a keyword argument's value is chosen, or is reckoned from a variable.
fn is_computed(argument: Node<'_>) -> bool {
    let Some(value) = argument.child_by_field_name("value") else { return false };
    let has = |kind: &str| children(value).iter().any(|operand| operand.kind() == kind);
    match value.kind() {
        "conditional_expression" => true,
        "binary_operator" => (has("identifier") || has("attribute")) && !has("string"),
        _ => false,
    }
}

/// As in `__version__ = …`, or in the alias of a type.
fn assigns_metadata(assignment: Node<'_>, file: &Syntax) -> bool {
    let name = file.field(assignment, "left");
    let is_special = name.starts_with("__") && name.ends_with("__");
    is_special || name == "TYPE_CHECKING" || file.field(assignment, "type").ends_with("TypeAlias")
}

/// `message = …` directly before `raise Error(message)`.
fn assigns_error_message(assignment: Step<'_, '_>, file: &Syntax) -> bool {
    let Some(next) = assignment.parent().and_then(|statement| statement.next_named_sibling()) else { return false };
    let name = file.field(assignment.node, "left");
    next.kind() == "raise_statement" && file.text(next).contains(&format!("({name})"))
}

/// Whether a call's arguments are the message of an exception, or those of one of the [`HINT_CALLS`].
fn are_only_hints(arguments: Step<'_, '_>, file: &Syntax) -> bool {
    let Some(call) = arguments.up() else { return false };
    // A number or a keyword argument may be a status code, which callers act on.
    let may_be_code = |argument: &Node<'_>| matches!(argument.kind(), "integer" | "keyword_argument");
    if call.parent_kind() == "raise_statement" && !children(arguments.node).iter().any(may_be_code) {
        return true;
    }
    callee(call.node, file).is_some_and(is_hint_call)
}

fn is_hint_call(callee: &str) -> bool {
    HINT_CALLS.contains(&last_name(callee)) || is_among(callee, HINT_FUNCTIONS)
}

/// Whether this is a condition or a comparison that depends on one of the [`FIXED_VALUES`] or on the module's name.
fn is_fixed_condition(step: Step<'_, '_>, file: &Syntax) -> bool {
    if step.kind != "comparison_operator" && !step.is_field("condition") {
        return false;
    }
    is_fixed(step.node, file)
}

fn is_fixed(condition: Node<'_>, file: &Syntax) -> bool {
    if matches!(condition.kind(), "boolean_operator" | "parenthesized_expression") {
        return children(condition).into_iter().all(|operand| is_fixed(operand, file));
    }
    let mut is_fixed = false;
    walk(condition, |inner| {
        let text = file.text(inner.node);
        let compares_module_name = text == "__name__" && inner.parent_kind() == "comparison_operator";
        if compares_module_name || FIXED_VALUES.contains(&text) {
            is_fixed = true;
        }
        inner.kind != "string"
    });
    is_fixed
}

fn is_enumerated_member(statement: Step<'_, '_>, file: &Syntax) -> bool {
    let [.., class, _body] = *statement.ancestors else { return false };
    file.field(class, "superclasses").contains("Enum") && is_enumerated(statement.node, file)
}

/// `if TYPE_CHECKING:` and `if __name__ == "__main__":`.
fn is_never_tested(if_statement: Node<'_>, file: &Syntax) -> bool {
    let condition = file.field(if_statement, "condition");
    let is_a_name = !condition.contains(char::is_whitespace);
    let is_main = condition.replace(' ', "").replace('\'', "\"") == "__name__==\"__main__\"";
    is_main || (is_a_name && condition.ends_with("TYPE_CHECKING"))
}

/// Whether a statement does nothing but log, in whichever branch it takes.
pub(super) fn only_logs(node: Node<'_>, file: &Syntax) -> bool {
    if matches!(node.kind(), "if_statement" | "elif_clause" | "else_clause" | "block") {
        let condition = node.child_by_field_name("condition");
        let mut branches = children(node).into_iter().filter(|&child| Some(child) != condition);
        return only_asks(file.field(node, "condition")) && branches.all(|branch| only_logs(branch, file));
    }
    let Some(name) = callee(node, file) else { return false };
    let prints_to_stderr = name == "print" && file.text(node).contains("file=sys.stderr");
    is_logging(name) || is_hint_call(name) || prints_to_stderr
}
