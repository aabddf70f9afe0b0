//! Adjusts a copy of some statements so that it means the same inside a new block, next to the original.

use std::collections::BTreeSet;

use touchstone_core::language::splice::{Splice, insertion};
use touchstone_core::language::{Node, Syntax, children, walk};

use crate::syntax::nodes::{FUNCTIONS, declared, items, parameter_names};

/// The function whose body a list of statements is. `None` for the list of an inner block.
pub(super) fn function_of(list: Node<'_>) -> Option<Node<'_>> {
    let block = list.parent()?;
    block.parent().filter(|owner| FUNCTIONS.contains(&owner.kind()))
}

/// The `:=` statements that stand directly in a list, with or without a label.
fn short_declarations(list: Node<'_>) -> Vec<Node<'_>> {
    let statements = children(list).into_iter().map(without_labels);
    statements.filter(|statement| statement.kind() == "short_var_declaration").collect()
}

fn without_labels(mut statement: Node<'_>) -> Node<'_> {
    while statement.kind() == "labeled_statement"
        && let Some(inner) = children(statement).pop()
    {
        statement = inner;
    }
    statement
}

/// The code to put at the start of a new block around the list, such as `n := n; _ = n; `.
///
/// In a function's own block, `n, err := f()` assigns to a parameter `n`. In a new block it would declare another `n`,
/// perhaps of another type. Declaring `n` first in the new block makes it an assignment again.
pub(super) fn redeclarations(list: Node<'_>, file: &Syntax) -> String {
    let mut on_the_left = BTreeSet::new();
    for statement in short_declarations(list) {
        for name in declared(statement) {
            on_the_left.insert(file.text(name));
        }
    }
    let mut code = String::new();
    for name in declared_in_header(list) {
        let name = file.text(name);
        if name != "_" && on_the_left.contains(name) {
            code.push_str(&format!("{name} := {name}; _ = {name}; "));
        }
    }
    code
}

/// The variables that share the list's scope but are declared before it: parameters, or a clause's own variables.
fn declared_in_header(list: Node<'_>) -> Vec<Node<'_>> {
    if let Some(function) = function_of(list) {
        let mut names = parameter_names(function, "receiver");
        names.extend(parameter_names(function, "parameters"));
        return names;
    }
    let Some(clause) = list.parent() else { return Vec::new() };
    let header = match clause.kind() {
        "communication_case" => clause.child_by_field_name("communication"),
        "type_case" | "default_case" => clause.parent(),
        _ => None,
    };
    header.map_or(Vec::new(), declared)
}

/// The splices that keep a copy of the list assigning to its function's named results.
///
/// A named result cannot be declared again, because a bare `return` would not see the new variable. So
/// `n, err := f()` becomes `n, _result42 := f(); err = _result42`.
///
/// `None` if the list cannot be copied: with several values on the right, the temporary might get another type.
pub(super) fn result_assignments(list: Node<'_>, file: &Syntax) -> Option<Vec<Splice>> {
    let Some(function) = function_of(list) else { return Some(Vec::new()) };
    let results: Vec<&str> = parameter_names(function, "result").into_iter().map(|name| file.text(name)).collect();
    let mut splices = Vec::new();
    for statement in short_declarations(list) {
        for variable in declared(statement) {
            let name = file.text(variable);
            if name == "_" || !results.contains(&name) {
                continue;
            }
            if items(statement, "right").len() != 1 {
                return None;
            }
            let temporary = format!("_result{}", variable.start_byte());
            splices.push(insertion(statement.end_byte(), format!("; {name} = {temporary}")));
            splices.push(Splice { range: variable.byte_range(), text: temporary });
        }
    }
    Some(splices)
}

/// Labels must be unique in a function, so a copy adds a suffix to those that it defines.
pub(super) fn label_suffixes(copied: Node<'_>, suffix: usize, file: &Syntax) -> Vec<Splice> {
    let mut defined = BTreeSet::new();
    let mut mentions = Vec::new();
    walk(copied, |step| {
        if step.kind == "label_name" {
            mentions.push(step.node);
            if step.parent_kind() == "labeled_statement" {
                defined.insert(file.text(step.node));
            }
        }
        // A closure has labels of its own.
        step.kind != "func_literal"
    });
    let mut splices = Vec::new();
    for mention in mentions {
        let label = file.text(mention);
        if defined.contains(label) {
            splices.push(Splice { range: mention.byte_range(), text: format!("{label}_{suffix}") });
        }
    }
    splices
}
