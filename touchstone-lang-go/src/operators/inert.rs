//! Code whose mutants nobody should have to kill.

use touchstone_core::language::operators::{ends_a_search, is_enumerated, is_logging, only_asks};
use touchstone_core::language::text::contains;
use touchstone_core::language::{Node, Step, Syntax, children};

use super::callee;
use super::returns::is_beside_failure;
use crate::syntax::nodes::{is_program, operator, statements};

/// Verbs that mean logging whatever they are called on.
const PLAIN_LOG_VERBS: [&str; 9] = ["Debug", "Debugf", "Info", "Infof", "Warn", "Warnf", "Warningf", "Tracef", "Logf"];
/// Their arguments are a message, or only stand for a type.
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
const HINT_CALLS: [&str; 7] =
    ["time.Sleep", "runtime.Gosched", "runtime.KeepAlive", "runtime.GC", "print", "println", "slices.Grow"];
const TIME_UNITS: [&str; 6] = ["Nanosecond", "Microsecond", "Millisecond", "Second", "Minute", "Hour"];
const BIT_SIZE_CALLS: [&str; 5] = ["ParseInt", "ParseUint", "ParseFloat", "ParseComplex", "FormatFloat"];

pub fn is_inert(step: Step<'_, '_>, file: &Syntax) -> bool {
    let node = step.node;
    match step.kind {
        "import_declaration" | "type_declaration" | "parameter_list" | "array_type" | "comment" => true,
        "function_declaration" => file.field(node, "name") == "main" && is_program(file),
        "method_declaration" => file.field(node, "name") == "Error" && file.field(node, "result") == "string",
        // The values of an enumeration are arbitrary, and `var _ I = T{}` only asks the compiler a question.
        "const_spec" => file.field(node, "value").contains("iota") || is_enumerated(node, file),
        "break_statement" => children(node).is_empty() && ends_a_search(step, &["for_statement"], file),
        "var_spec" => file.field(node, "name") == "_" && node.child_by_field_name("type").is_some(),
        "expression_statement" | "defer_statement" | "if_statement" => only_logs(node, file),
        "argument_list" => {
            step.parent().and_then(|call| callee(call, file)).is_some_and(|name| MESSAGE_CALLS.contains(&name))
        }
        "binary_expression" if is_duration(node, file) => true,
        _ => match step.up() {
            Some(list) if list.kind == "argument_list" => is_hint(node, list, file),
            Some(list) if list.kind == "expression_list" && list.parent_kind() == "return_statement" => {
                list.up().is_some_and(|statement| is_beside_failure(statement, node, file))
            }
            _ => false,
        },
    }
}

fn only_logs(statement: Node<'_>, file: &Syntax) -> bool {
    if statement.kind() == "if_statement" {
        let branches =
            ["consequence", "alternative"].into_iter().filter_map(|branch| statement.child_by_field_name(branch));
        let inside: Vec<_> = branches.flat_map(|b| if b.kind() == "block" { statements(b) } else { vec![b] }).collect();
        // Whether the program stops is behaviour, even if a logger stops it.
        let goes_on = |inner: &Node<'_>| {
            callee(*inner, file).is_none_or(|name| !name.contains(".Fatal") && !name.contains(".Panic"))
        };
        let is_plain =
            statement.child_by_field_name("initializer").is_none() && only_asks(file.field(statement, "condition"));
        return is_plain && inside.iter().all(|inner| only_logs(*inner, file) && goes_on(inner));
    }
    let Some(name) = callee(statement, file).filter(|name| !name.starts_with("func")) else { return false };
    let verb = name.rsplit('.').next().unwrap_or(name).trim();
    HINT_CALLS.contains(&name)
        || (verb == "Grow" && ["strings.Builder", "bytes.Buffer"].iter().any(|name| contains(&file.source, name)))
        || PLAIN_LOG_VERBS.contains(&verb)
        || is_logging(name)
        || (name.starts_with("fmt.Fprint") && file.text(statement).contains("(os.Stderr,"))
}

/// A written length of time, such as `30 * time.Second`, is a setting that a test could only repeat.
fn is_duration(product: Node<'_>, file: &Syntax) -> bool {
    let sides = ["left", "right"].map(|side| file.field(product, side));
    let is_unit = |side: &str| side.strip_prefix("time.").is_some_and(|unit| TIME_UNITS.contains(&unit));
    let is_number = |side: &str| side.chars().all(|c| c.is_ascii_digit() || " *_".contains(c));
    operator(product) == "*"
        && ((is_number(sides[0]) && is_unit(sides[1])) || (is_unit(sides[0]) && is_number(sides[1])))
}

/// A capacity, or the bit size of a conversion.
fn is_hint(argument: Node<'_>, list: Step<'_, '_>, file: &Syntax) -> bool {
    let name = list.parent().and_then(|call| callee(call, file)).unwrap_or_default();
    let is_conversion = name.strip_prefix("strconv.").is_some_and(|call| BIT_SIZE_CALLS.contains(&call));
    if name != "make" && name != "slices.Grow" && !is_conversion {
        return false;
    }
    match children(list.node)[..] {
        [made, _] if name == "make" && !matches!(made.kind(), "map_type" | "channel_type") => false,
        [_, .., last] => last == argument,
        _ => false,
    }
}
