//! Finds a mutant's unit: the smallest piece of code around it that can be switched at run time without knowing
//! any type.
//!
//! For a mutant of `+`, the unit is the condition in `if a+b > c {…}`, and the statement in `total = a + b`. In
//! `total := a + b` it is the whole list of statements, because an `if` around the declaration would end its scope.

use std::ops::Range;

use touchstone_core::language::{Node, Step, Syntax, children};

use crate::syntax::nodes::{CHOICES, fields, is_comparison, is_condition, items, operator, stands_alone};

/// What kind of code a unit is. Of two units that cover the same bytes, the one that is listed first is the outer.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Shape {
    /// A whole list of statements, for a mutant in a declaration or under a label, which an `if` around it would hide.
    List,
    Statement,
    /// The value of a package's variable whose type is evident.
    Value,
    Boolean,
}

#[derive(Clone, Copy)]
pub(super) struct Unit<'t> {
    pub shape: Shape,
    pub node: Node<'t>,
    /// The part in which a compile error is the mutant's own fault: its statement in a list, otherwise the whole unit.
    pub holder: Node<'t>,
}

impl<'t> Unit<'t> {
    fn new(shape: Shape, node: Node<'t>) -> Self {
        Self { shape, node, holder: node }
    }

    /// The bytes that are copied for each mutant.
    pub(super) fn range(&self) -> Range<usize> {
        if self.shape != Shape::List {
            return self.node.byte_range();
        }
        // A `fallthrough` has to stay the last statement of its clause.
        let mut statements = children(self.node);
        statements.retain(|statement| statement.kind() != "fallthrough_statement");
        statements[0].start_byte()..statements[statements.len() - 1].end_byte()
    }
}

/// `None` for a mutant that needs a build of its own, such as one in a package's constant.
pub(super) fn around<'t>(edit: &Range<usize>, file: &'t Syntax) -> Option<Unit<'t>> {
    let path = file.path_to(edit);
    // The outermost boolean expression so far. It has to be the outermost, because swapping `&&` for `||` regroups
    // the operators next to it.
    let mut boolean = None;
    for step in Step::at_end_of(&path)?.outward() {
        if is_condition(step) {
            return Some(Unit::new(Shape::Boolean, step.node));
        }
        if is_boolean(step.node) {
            boolean = Some(Unit::new(Shape::Boolean, step.node));
        }
        // A constant's value cannot depend on a switch.
        if step.kind == "const_spec" {
            boolean = None;
        }
        if is_package_variable(step) {
            return boolean.or_else(|| value_unit(step.node, file));
        }
        if stands_alone(step) {
            return statement_unit(step, boolean);
        }
    }
    None
}

fn is_package_variable(step: Step<'_, '_>) -> bool {
    step.kind == "var_spec" && step.ancestors.iter().all(|outer| outer.kind() != "block")
}

fn value_unit<'t>(spec: Node<'t>, file: &Syntax) -> Option<Unit<'t>> {
    // The value is switched inside a function, whose result type has to be written.
    evident_type(spec, file)?;
    let value = items(spec, "value").pop()?;
    Some(Unit::new(Shape::Value, value))
}

/// The unit of a mutant in this statement. `boolean` is the boolean expression around the mutant, if there is one.
fn statement_unit<'t>(statement: Step<'t, '_>, boolean: Option<Unit<'t>>) -> Option<Unit<'t>> {
    let is_breakable = statement.kind == "for_statement" || CHOICES.contains(&statement.kind);
    let is_labelled = is_breakable && statement.parent_kind() == "labeled_statement";
    let cannot_be_wrapped = statement.kind.ends_with("_declaration") || is_labelled;
    // Copying an expression is cheaper than copying a list, or a statement that has a body.
    if boolean.is_some() && (cannot_be_wrapped || is_breakable || statement.kind == "if_statement") {
        return boolean;
    }
    if cannot_be_wrapped {
        let list = statement.ancestors.iter().rfind(|outer| outer.kind() == "statement_list")?;
        return Some(Unit { shape: Shape::List, node: *list, holder: statement.node });
    }
    Some(Unit::new(Shape::Statement, statement.node))
}

fn is_boolean(node: Node<'_>) -> bool {
    match node.kind() {
        "binary_expression" | "unary_expression" => {
            matches!(operator(node), "&&" | "||" | "!") || is_comparison(operator(node))
        }
        "true" | "false" => node.is_named(),
        _ => false,
    }
}

/// The type of the one variable that a spec declares, where the source spells it or a literal implies it.
pub(super) fn evident_type(spec: Node<'_>, file: &Syntax) -> Option<String> {
    let [value] = items(spec, "value")[..] else { return None };
    if fields(spec, "name").len() != 1 {
        return None;
    }
    if let Some(written) = spec.child_by_field_name("type") {
        return Some(file.text(written).to_owned());
    }
    match value.kind() {
        "int_literal" => Some("int".to_owned()),
        "float_literal" => Some("float64".to_owned()),
        "unary_expression" if operator(value) == "&" => {
            let target_type = composite_type(value.child_by_field_name("operand")?, file)?;
            Some(format!("*{target_type}"))
        }
        _ => composite_type(value, file),
    }
}

/// The type of a composite literal. That of `[...]int{4, 5}` is `[2]int`.
fn composite_type(literal: Node<'_>, file: &Syntax) -> Option<String> {
    if literal.kind() != "composite_literal" {
        return None;
    }
    let written = literal.child_by_field_name("type")?;
    if written.kind() != "implicit_length_array_type" {
        return Some(file.text(written).to_owned());
    }
    let elements = children(literal.child_by_field_name("body")?);
    // With an index, as in `[...]int{9: 1}`, the length is not the number of elements.
    if elements.iter().any(|element| element.kind() == "keyed_element") {
        return None;
    }
    Some(format!("[{}]{}", elements.len(), file.field(written, "element")))
}
