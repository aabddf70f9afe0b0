//! Tracks local variables, so that one is not taken for the function or type whose name it shares.
//!
//! In `f := f(); use(f)`, the middle `f` is the package's function, because a variable's scope starts after its
//! declaration. The other two are local.

use std::collections::HashMap;
use std::ops::Range;

use touchstone_core::language::{Node, Step, Syntax};

use crate::syntax::nodes::{CHOICES, CLAUSES, FUNCTIONS, declared};

#[derive(Default)]
pub(super) struct Locals<'t> {
    /// For each name, the bytes in which it means a local variable or constant.
    ranges: HashMap<&'t str, Vec<Range<usize>>>,
}

impl<'t> Locals<'t> {
    pub(super) fn clear(&mut self) {
        self.ranges.clear();
    }

    /// Records the names that this node declares, if any.
    pub(super) fn declare(&mut self, step: Step<'_, '_>, file: &'t Syntax) {
        for name in declared(step.node) {
            let ranges = self.ranges.entry(file.text(name)).or_default();
            ranges.push(name.byte_range());
            ranges.extend(scope(step));
        }
    }

    pub(super) fn contains(&self, identifier: Node<'_>, file: &Syntax) -> bool {
        let Some(ranges) = self.ranges.get(file.text(identifier)) else { return false };
        ranges.iter().any(|range| range.contains(&identifier.start_byte()))
    }
}

/// The bytes in which the names that a node declares can be used. `None` at the top level of a file.
fn scope(declaration: Step<'_, '_>) -> Option<Range<usize>> {
    let node = declaration.node;
    if FUNCTIONS.contains(&declaration.kind) {
        return Some(node.child_by_field_name("body")?.byte_range());
    }
    if declaration.kind == "type_switch_statement" {
        return Some(node.child_by_field_name("value")?.end_byte()..node.end_byte());
    }
    let owner = declaration.ancestors.iter().rfind(|outer| opens_a_scope(outer.kind()))?;
    Some(node.end_byte()..owner.end_byte())
}

fn opens_a_scope(kind: &str) -> bool {
    matches!(kind, "block" | "if_statement" | "for_statement") || CHOICES.contains(&kind) || CLAUSES.contains(&kind)
}
