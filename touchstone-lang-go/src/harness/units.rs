//! Finds the smallest piece of code around a mutant that can be switched at run time without knowing any type.

use std::ops::Range;

use touchstone_core::language::{Node, Step, Syntax, children};

use crate::syntax::nodes::{CHOICES, fields, is_comparison, is_condition, items, operator, stands_alone};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shape {
    /// A whole list of statements, for a declaration or a label, which an `if` around it would hide.
    List,
    Statement,
    /// The value of a package's variable, whose type is written out.
    Value,
    Boolean,
}

#[derive(Clone, Copy)]
pub struct Unit<'t> {
    pub shape: Shape,
    pub node: Node<'t>,
    /// What holds the mutant: a compile error in it is the mutant's own.
    pub holder: Node<'t>,
}

/// `None` for a mutant that needs a build of its own, such as one in a package's constant.
pub fn around<'t>(edit: &Range<usize>, file: &'t Syntax) -> Option<Unit<'t>> {
    let path = file.path_to(edit);
    let own = |shape, node| Some(Unit { shape, node, holder: node });
    let mut boolean = None;
    for step in Step::at_end_of(&path)?.outward() {
        if is_condition(step) {
            return own(Shape::Boolean, step.node);
        }
        // The outermost is taken, because swapping `&&` for `||` regroups its neighbours.
        if is_boolean(step.node) {
            boolean = Some(step.node);
        }
        if step.kind == "const_spec" {
            boolean = None;
        }
        if step.kind == "var_spec" && step.ancestors.iter().all(|outer| outer.kind() != "block") {
            let value = items(step.node, "value").pop().filter(|_| written_type(step.node, file).is_some());
            return boolean.map_or(value.and_then(|value| own(Shape::Value, value)), |node| own(Shape::Boolean, node));
        }
        if !stands_alone(step) {
            continue;
        }
        let is_breakable = step.kind == "for_statement" || CHOICES.contains(&step.kind);
        let is_pinned =
            step.kind.ends_with("_declaration") || (is_breakable && step.parent_kind() == "labeled_statement");
        return match boolean {
            Some(node) if is_pinned || is_breakable || step.kind == "if_statement" => own(Shape::Boolean, node),
            _ if is_pinned => {
                let list = step.ancestors.iter().rfind(|outer| outer.kind() == "statement_list")?;
                Some(Unit { shape: Shape::List, node: *list, holder: step.node })
            }
            _ => own(Shape::Statement, step.node),
        };
    }
    None
}

fn is_boolean(node: Node<'_>) -> bool {
    match node.kind() {
        "binary_expression" | "unary_expression" => {
            matches!(operator(node), "&&" | "||" | "!") || is_comparison(operator(node))
        }
        kind => matches!(kind, "true" | "false") && node.is_named(),
    }
}

/// The type of the one variable that a spec declares, where the source spells it or a literal implies it.
pub fn written_type(spec: Node<'_>, file: &Syntax) -> Option<String> {
    let ([_], [value]) = (&fields(spec, "name")[..], &items(spec, "value")[..]) else { return None };
    let of_literal = |literal: Node<'_>| {
        let written = literal.child_by_field_name("type").filter(|_| literal.kind() == "composite_literal")?;
        if written.kind() != "implicit_length_array_type" {
            return Some(file.text(written).to_owned());
        }
        let elements = children(literal.child_by_field_name("body")?);
        let is_listed = elements.iter().all(|element| element.kind() != "keyed_element");
        is_listed.then(|| format!("[{}]{}", elements.len(), file.field(written, "element")))
    };
    match value.kind() {
        _ if spec.child_by_field_name("type").is_some() => Some(file.field(spec, "type").to_owned()),
        "int_literal" => Some("int".to_owned()),
        "float_literal" => Some("float64".to_owned()),
        "unary_expression" if operator(*value) == "&" => {
            of_literal(value.child_by_field_name("operand")?).map(|name| format!("*{name}"))
        }
        _ => of_literal(*value),
    }
}

impl Unit<'_> {
    pub fn range(&self) -> Range<usize> {
        if self.shape != Shape::List {
            return self.node.byte_range();
        }
        // A `fallthrough` has to stay the last statement of its clause.
        let mut statements = children(self.node);
        statements.retain(|statement| statement.kind() != "fallthrough_statement");
        statements[0].start_byte()..statements[statements.len() - 1].end_byte()
    }
}
