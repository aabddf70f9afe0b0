//! Recognises code that is not mutated, because nobody should have to test it: logging, the wording of errors,
//! performance hints and the like.

use touchstone_core::language::operators::{ends_a_search, is_enumerated, is_logging, only_asks};
use touchstone_core::language::text::contains;
use touchstone_core::language::{Node, Step, Syntax, children};

use super::returns::is_beside_failure;
use super::{callee, unqualified};
use crate::syntax::nodes::{is_program, operator, statements};

/// Methods that mean logging if they are given a message, or if their receiver might be a logger.
const PLAIN_LOG_VERBS: [&str; 9] = ["Debug", "Debugf", "Info", "Infof", "Warn", "Warnf", "Warningf", "Tracef", "Logf"];
/// Calls whose arguments are a message, or only stand for a type.
const MESSAGE_CALLS: [&str; 8] = [
    "errors.New",
    "fmt.Errorf",
    "errors.Errorf",
    "errors.Wrap",
    "errors.Wrapf",
    "xerrors.Errorf",
    "panic",
    "reflect.TypeOf",
];
/// Calls that only wait, print debugging output, or tune the runtime.
const HINT_CALLS: [&str; 7] =
    ["time.Sleep", "runtime.Gosched", "runtime.KeepAlive", "runtime.GC", "print", "println", "slices.Grow"];
const TIME_UNITS: [&str; 6] = ["Nanosecond", "Microsecond", "Millisecond", "Second", "Minute", "Hour"];
/// The functions of `strconv` whose last argument is a size in bits.
const BIT_SIZE_CALLS: [&str; 5] = ["ParseInt", "ParseUint", "ParseFloat", "ParseComplex", "FormatFloat"];

/// Whether to leave this node, and everything in it, unmutated.
pub(super) fn is_inert(step: Step<'_, '_>, file: &Syntax) -> bool {
    let node = step.node;
    match step.kind {
        "import_declaration" | "type_declaration" | "parameter_list" | "array_type" | "comment" => true,
        "function_declaration" => file.field(node, "name") == "main" && is_program(file),
        // An error's wording is left alone, but not the choice between two.
        "return_statement" | "assignment_statement" | "short_var_declaration" | "expression_statement"
            if step.ancestors.get(1).is_some_and(|&declaration| is_error_method(declaration, file)) =>
        {
            true
        }
        // The values of an enumeration are arbitrary.
        "const_spec" => file.field(node, "value").contains("iota") || is_enumerated(node, file),
        // `var _ I = T{}` only has the compiler check that `T` implements `I`.
        "var_spec" => file.field(node, "name") == "_" && node.child_by_field_name("type").is_some(),
        "break_statement" => children(node).is_empty() && ends_a_search(step, &["for_statement"], file),
        "expression_statement" | "defer_statement" | "if_statement" => only_logs(node, file),
        "argument_list" => callee_of_arguments(step, file).is_some_and(|name| MESSAGE_CALLS.contains(&name)),
        "binary_expression" if is_duration(node, file) => true,
        _ => is_inert_in_its_list(step, file),
    }
}

/// Whether the node is an argument or a returned value that makes no difference.
fn is_inert_in_its_list(item: Step<'_, '_>, file: &Syntax) -> bool {
    let Some(list) = item.up() else { return false };
    match list.kind {
        "argument_list" => is_size_hint(item.node, list, file),
        "expression_list" if list.parent_kind() == "return_statement" => {
            list.up().is_some_and(|statement| is_beside_failure(statement, item.node, file))
        }
        _ => false,
    }
}

fn callee_of_arguments<'f>(arguments: Step<'_, '_>, file: &'f Syntax) -> Option<&'f str> {
    callee(arguments.parent()?, file)
}

/// Whether a statement does nothing but log, or give the runtime a hint.
pub(super) fn only_logs(statement: Node<'_>, file: &Syntax) -> bool {
    if statement.kind() == "if_statement" {
        return branches_only_log(statement, file);
    }
    let Some(name) = callee(statement, file) else { return false };
    // The callee of `func() {…}()` is the closure's whole text.
    if name.starts_with("func") {
        return false;
    }
    let verb = unqualified(name).trim();
    HINT_CALLS.contains(&name)
        || (verb == "Grow" && uses_a_buffer(file))
        || (PLAIN_LOG_VERBS.contains(&verb) && may_log(name, statement, file))
        || is_logging(name)
        || (name.starts_with("fmt.Fprint") && file.text(statement).contains("(os.Stderr,"))
}

fn may_log(callee: &str, statement: Node<'_>, file: &Syntax) -> bool {
    let receiver = callee.rsplit('.').nth(1).unwrap_or_default().to_lowercase();
    let is_named_like_a_logger = matches!(receiver.as_str(), "l" | "lg" | "ll") || receiver.contains("log");
    is_named_like_a_logger || callee.ends_with('f') || file.text(statement).contains(['"', '`'])
}

fn is_error_method(declaration: Node<'_>, file: &Syntax) -> bool {
    file.field(declaration, "name") == "Error" && file.field(declaration, "result") == "string"
}

fn branches_only_log(if_statement: Node<'_>, file: &Syntax) -> bool {
    let has_initializer = if_statement.child_by_field_name("initializer").is_some();
    if has_initializer || !only_asks(file.field(if_statement, "condition")) {
        return false;
    }
    let mut inside = Vec::new();
    for field in ["consequence", "alternative"] {
        match if_statement.child_by_field_name(field) {
            Some(block) if block.kind() == "block" => inside.extend(statements(block)),
            Some(else_if) => inside.push(else_if),
            None => {}
        }
    }
    inside.into_iter().all(|statement| only_logs(statement, file) && !stops_the_program(statement, file))
}

/// Whether the program stops is behaviour, even if a logger stops it.
fn stops_the_program(statement: Node<'_>, file: &Syntax) -> bool {
    callee(statement, file).is_some_and(|name| name.contains(".Fatal") || name.contains(".Panic"))
}

fn uses_a_buffer(file: &Syntax) -> bool {
    contains(&file.source, "strings.Builder") || contains(&file.source, "bytes.Buffer")
}

/// A written length of time, such as `30 * time.Second`, is a setting that a test could only repeat.
fn is_duration(product: Node<'_>, file: &Syntax) -> bool {
    if operator(product) != "*" {
        return false;
    }
    let left = file.field(product, "left");
    let right = file.field(product, "right");
    (is_number(left) && is_time_unit(right)) || (is_time_unit(left) && is_number(right))
}

fn is_time_unit(text: &str) -> bool {
    text.strip_prefix("time.").is_some_and(|unit| TIME_UNITS.contains(&unit))
}

/// A whole number, or a product of them such as `24 * 7`.
fn is_number(text: &str) -> bool {
    text.chars().all(|c| c.is_ascii_digit() || " *_".contains(c))
}

/// Whether an argument is a capacity, or the bit size of a conversion.
fn is_size_hint(argument: Node<'_>, list: Step<'_, '_>, file: &Syntax) -> bool {
    let Some(name) = callee_of_arguments(list, file) else { return false };
    let is_conversion = name.strip_prefix("strconv.").is_some_and(|function| BIT_SIZE_CALLS.contains(&function));
    if name != "make" && name != "slices.Grow" && !is_conversion {
        return false;
    }
    match children(list.node)[..] {
        // The `n` of `make([]T, n)` is a length, which does matter.
        [made, _] if name == "make" && !matches!(made.kind(), "map_type" | "channel_type") => false,
        [_, .., last] => last == argument,
        _ => false,
    }
}
