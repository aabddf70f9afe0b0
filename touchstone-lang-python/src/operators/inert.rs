//! Code whose mutants nobody should have to kill.

use touchstone_core::language::operators::{ends_a_search, is_enumerated, is_logging, only_asks};
use touchstone_core::language::{Node, Step, Syntax, children, walk};

use crate::syntax::nodes::{callee, is_docstring, is_stub};

/// Calls that only tune, wait, describe a type, or word a message.
const HINT_CALLS: [&str; 8] =
    ["lru_cache", "sleep", "warn", "TypeVar", "ParamSpec", "NewType", "getLogger", "print_exc"];
const HINT_ARGUMENTS: [&str; 8] =
    ["maxsize", "stacklevel", "slots", "help", "help_text", "description", "verbose_name", "timeout"];
/// What no test on one interpreter can turn both ways.
const FIXED_VALUES: [&str; 4] = ["TYPE_CHECKING", "sys.version_info", "sys.platform", "os.name"];

pub fn is_inert(step: Step<'_, '_>, file: &Syntax) -> bool {
    let node = step.node;
    match step.kind {
        "type" | "type_alias_statement" | "assert_statement" | "comment" | "format_specifier" => true,
        "function_definition" => is_stub(node, file),
        "expression_statement" => is_docstring(node) || only_logs(node, file) || is_enumerated_member(step, file),
        "break_statement" => ends_a_search(step, &["for_statement", "while_statement"], file),
        "if_statement" => is_never_tested(node, file) || only_logs(node, file),
        "assignment" => {
            let name = file.field(node, "left");
            (name.starts_with("__") && name.ends_with("__"))
                || name == "TYPE_CHECKING"
                || file.field(node, "type").ends_with("TypeAlias")
                || words_an_error(step, file)
        }
        "keyword_argument" => HINT_ARGUMENTS.contains(&file.field(node, "name")),
        "argument_list" => step.up().is_some_and(|call| {
            let is_message = call.parent_kind() == "raise_statement"
                && children(node).iter().all(|argument| !matches!(argument.kind(), "integer" | "keyword_argument"));
            is_message || callee(call.node, file).is_some_and(|name| HINT_CALLS.contains(&last_word(name)))
        }),
        _ => is_fixed_condition(step, file),
    }
}

fn is_fixed_condition(step: Step<'_, '_>, file: &Syntax) -> bool {
    let mut is_fixed = false;
    if step.kind == "comparison_operator" || step.is_field("condition") {
        walk(step.node, |inner| {
            let text = file.text(inner.node);
            is_fixed |=
                FIXED_VALUES.contains(&text) || (text == "__name__" && inner.parent_kind() == "comparison_operator");
            inner.kind != "string"
        });
    }
    is_fixed
}

fn is_enumerated_member(statement: Step<'_, '_>, file: &Syntax) -> bool {
    let class = statement.up().and_then(|body| body.parent());
    class.is_some_and(|class| file.field(class, "superclasses").contains("Enum")) && is_enumerated(statement.node, file)
}

fn last_word(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or(name)
}

fn is_never_tested(choice: Node<'_>, file: &Syntax) -> bool {
    let condition = file.field(choice, "condition");
    condition.ends_with("TYPE_CHECKING") || (condition.starts_with("__name__") && condition.contains("__main__"))
}

/// `message = …` directly before `raise Error(message)`.
fn words_an_error(assignment: Step<'_, '_>, file: &Syntax) -> bool {
    let next = assignment
        .parent()
        .and_then(|statement| statement.next_named_sibling())
        .filter(|next| next.kind() == "raise_statement");
    next.is_some_and(|raise| file.text(raise).contains(&format!("({})", file.field(assignment.node, "left"))))
}

fn only_logs(node: Node<'_>, file: &Syntax) -> bool {
    match node.kind() {
        "if_statement" | "elif_clause" | "else_clause" | "block" => {
            let condition = node.child_by_field_name("condition");
            only_asks(file.field(node, "condition"))
                && children(node).into_iter().all(|child| Some(child) == condition || only_logs(child, file))
        }
        _ => callee(node, file).is_some_and(|name| {
            is_logging(name)
                || HINT_CALLS.contains(&last_word(name))
                || (name == "print" && file.text(node).contains("file=sys.stderr"))
        }),
    }
}
