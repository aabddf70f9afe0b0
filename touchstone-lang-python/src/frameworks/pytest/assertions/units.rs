//! The functions and variables of a test file, and which of the functions pytest collects.

use touchstone_core::language::{Node, Step, Syntax, children};
use touchstone_core::testing::TestUnit;

use super::skips::{Skip, skips_of_scope};
use crate::classify::holds_tests;
use crate::syntax::nodes::{each_definition, undecorated};

pub(super) fn functions(file: &Syntax) -> Vec<TestUnit<'_>> {
    let mut units: Vec<TestUnit<'_>> = Vec::new();
    each_definition(file, |step, class_names| {
        let definition = undecorated(step.node);
        if definition.kind() != "function_definition" {
            return;
        }
        let containers: Vec<String> = class_names.iter().map(|name| (*name).to_owned()).collect();
        let name = file.field(definition, "name").to_owned();
        let is_test = is_test(step, file);
        let skips = if is_test { outer_skips(step, file) } else { Vec::new() };
        let outer_skips = skips.into_iter().map(Skip::is_conditional).collect();
        // A later definition of the same name takes the place of an earlier one.
        units.retain(|unit| unit.name != name || unit.containers != containers);
        units.push(TestUnit { containers, name, node: step.node, is_test, outer_skips });
    });
    units
}

/// The module's own variables, which may hold cases.
pub(super) fn variables(file: &Syntax) -> Vec<TestUnit<'_>> {
    let mut units = Vec::new();
    for statement in children(file.tree.root_node()) {
        let Some(node) = statement.child(0) else { continue };
        if node.kind() != "assignment" {
            continue;
        }
        let name = file.field(node, "left");
        if name != "pytestmark" {
            units.push(TestUnit {
                containers: Vec::new(),
                name: name.to_owned(),
                node,
                is_test: false,
                outer_skips: Vec::new(),
            });
        }
    }
    units
}

fn is_test(function: Step<'_, '_>, file: &Syntax) -> bool {
    let definition = undecorated(function.node);
    let decorators = file.slice(function.node.start_byte()..definition.start_byte());
    if !file.field(definition, "name").starts_with("test") || decorators.contains("fixture") {
        return false;
    }
    let classes = classes_around(function);
    if classes.is_empty() {
        return holds_tests(&file.path);
    }
    classes.into_iter().all(|class| may_hold_tests(class, file))
}

fn classes_around<'t>(step: Step<'t, '_>) -> Vec<Node<'t>> {
    step.ancestors.iter().copied().filter(|outer| outer.kind() == "class_definition").collect()
}

fn may_hold_tests(class: Node<'_>, file: &Syntax) -> bool {
    let name = file.field(class, "name");
    let has_bases = !matches!(file.field(class, "superclasses"), "" | "(object)");
    // A mixin's tests run in the classes that inherit them.
    let may_be_mixin = ["Mixin", "Base", "Tests"].iter().any(|word| name.contains(word));
    name.starts_with("Test") || has_bases || may_be_mixin
}

/// The skips that a test's classes and its module put on it.
fn outer_skips(test: Step<'_, '_>, file: &Syntax) -> Vec<Skip> {
    let mut skips = Vec::new();
    for class in classes_around(test) {
        skips.extend(skips_of_scope(class, file));
    }
    skips.extend(skips_of_scope(file.tree.root_node(), file));
    // In a file that is not collected, a test runs only where a class inherits it.
    if !holds_tests(&file.path) {
        skips.push(Skip::Conditional);
    }
    skips
}
