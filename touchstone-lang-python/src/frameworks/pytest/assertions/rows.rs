//! The cases of a test: each item of a list that `parametrize`, a fixture or a loop goes through.

use touchstone_core::language::text::contains;
use touchstone_core::language::{Node, Step, Syntax, children};
use touchstone_core::testing::names_a_label;

use crate::syntax::nodes::{arguments, function_depth};

/// The values of a case, without its label. `None` for a node that is not a case.
pub(super) fn cells<'t>(item: Step<'t, '_>, file: &'t Syntax) -> Option<Vec<Node<'t>>> {
    let list = item.up()?;
    let is_item = item.node.is_named() && !item.node.is_extra() && item.kind != "list_splat";
    if !is_item || !matches!(list.kind, "list" | "tuple") || !holds_cases(list, file) {
        return None;
    }
    Some(match item.kind {
        "call" if file.field(item.node, "function").ends_with("param") => {
            arguments(item.node).into_iter().filter(|cell| cell.kind() != "keyword_argument").collect()
        }
        "dictionary" => {
            children(item.node).into_iter().filter(|pair| !names_a_label(file.field(*pair, "key"))).collect()
        }
        "tuple" | "list" => children(item.node),
        _ => vec![item.node],
    })
}

fn holds_cases(list: Step<'_, '_>, file: &Syntax) -> bool {
    let Some(parent) = list.up() else { return false };
    match parent.kind {
        "for_statement" => list.is_field("right"),
        "argument_list" => {
            let Some(call) = parent.outward().take(3).find(|outer| outer.kind == "call") else { return false };
            let is_second_argument = arguments(call.node).get(1) == Some(&list.node);
            is_second_argument && file.field(call.node, "function").ends_with("parametrize")
        }
        "keyword_argument" => {
            let is_in_decorator = parent.ancestors.iter().any(|outer| outer.kind() == "decorator");
            is_in_decorator && matches!(file.field(parent.node, "name"), "argvalues" | "params")
        }
        "assignment" => assigns_cases(parent, file),
        _ => false,
    }
}

/// Whether the file's text has the assigned name in a loop's head, or where `parametrize` takes its values.
fn assigns_cases(assignment: Step<'_, '_>, file: &Syntax) -> bool {
    const LOOP: &str = " in {}:";
    const SECOND_ARGUMENTS: [&str; 4] = [r#"", {})"#, "', {})", "), {})", r#"", {},"#];
    let name = file.field(assignment.node, "left");
    let is_used_as = |form: &str| contains(&file.source, &form.replace("{}", name));
    // A decorator cannot see a function's own variable.
    let is_local = function_depth(assignment) > 0;
    is_used_as(LOOP) || (!is_local && SECOND_ARGUMENTS.into_iter().any(is_used_as))
}
