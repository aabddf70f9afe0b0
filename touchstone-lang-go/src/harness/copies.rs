//! What a list of statements needs in order to mean the same inside a new block.

use std::collections::BTreeSet;

use touchstone_core::language::{Node, Syntax, children, walk};

use crate::syntax::nodes::{FUNCTIONS, declared, items, parameter_names};
use touchstone_core::language::probe::{Splice, insertion};

/// The function whose body a list of statements is.
pub fn function_of(list: Node<'_>) -> Option<Node<'_>> {
    list.parent()?.parent().filter(|outer| FUNCTIONS.contains(&outer.kind()))
}

/// The list's own `:=` statements.
fn short_declarations<'t>(list: Node<'t>) -> impl Iterator<Item = Node<'t>> {
    let unlabelled = |statement| {
        let inner = |outer: &Node<'t>| (outer.kind() == "labeled_statement").then(|| children(*outer).pop()).flatten();
        std::iter::successors(Some(statement), inner).last()
    };
    children(list).into_iter().filter_map(unlabelled).filter(|statement| statement.kind() == "short_var_declaration")
}

/// A `:=` reuses a parameter or a clause's variable, but in a new block it would declare another. Declaring them
/// again at the block's start restores that.
pub fn redeclarations(list: Node<'_>, file: &Syntax) -> String {
    let owner = list.parent().unwrap_or(list);
    let outer = match (function_of(list), owner.kind()) {
        (Some(function), _) => {
            [parameter_names(function, "receiver"), parameter_names(function, "parameters")].concat()
        }
        (_, "communication_case") => owner.child_by_field_name("communication").map_or(Vec::new(), declared),
        (_, "type_case" | "default_case") => owner.parent().map_or(Vec::new(), declared),
        _ => Vec::new(),
    };
    let reused: BTreeSet<&str> = short_declarations(list).flat_map(declared).map(|name| file.text(name)).collect();
    let names = outer.into_iter().map(|name| file.text(name)).filter(|name| *name != "_" && reused.contains(name));
    names.map(|name| format!("{name} := {name}; _ = {name}; ")).collect()
}

/// A named result cannot be declared again, so a `:=` that reuses one assigns it through a new variable.
/// `None` where that variable might get another type.
pub fn result_assignments(list: Node<'_>, file: &Syntax) -> Option<Vec<Splice>> {
    let results = function_of(list).map_or(Vec::new(), |function| parameter_names(function, "result"));
    let is_result = |name: &Node<'_>| {
        file.text(*name) != "_" && results.iter().any(|result| file.text(*result) == file.text(*name))
    };
    let mut splices = Vec::new();
    for statement in short_declarations(list) {
        for name in declared(statement).into_iter().filter(is_result) {
            let stand_in = (items(statement, "right").len() == 1).then(|| format!("_result{}", name.start_byte()))?;
            splices.push(insertion(statement.end_byte(), format!("; {} = {stand_in}", file.text(name))));
            splices.push((name.byte_range(), stand_in));
        }
    }
    Some(splices)
}

/// Labels are unique in a function, so a copy gives its own a suffix.
pub fn label_suffixes(copied: Node<'_>, suffix: usize, file: &Syntax) -> Vec<Splice> {
    let (mut defined, mut labels) = (BTreeSet::new(), Vec::new());
    walk(copied, |step| {
        if step.kind == "label_name" {
            defined.extend((step.parent_kind() == "labeled_statement").then(|| file.text(step.node)));
            labels.push(step.node);
        }
        step.kind != "func_literal"
    });
    labels.retain(|label| defined.contains(file.text(*label)));
    labels.into_iter().map(|label| (label.byte_range(), format!("{}_{suffix}", file.text(label)))).collect()
}
