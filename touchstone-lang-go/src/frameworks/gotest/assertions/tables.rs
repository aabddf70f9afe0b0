//! Finds the rows of a table-driven test.
//!
//! In `tests := []struct{ name string; want int }{{"one", 1}}`, where a loop ranges over `tests`, the element
//! `{"one", 1}` is a row. Its only cell is `1`, because `"one"` is a label.

use touchstone_core::language::text::contains;
use touchstone_core::language::{Node, Step, Syntax, children};
use touchstone_core::testing::{Mark, names_a_label};

/// `None` unless the element belongs to a slice or a map that a loop ranges over.
pub(super) fn row<'t>(element: Step<'t, '_>, file: &'t Syntax) -> Option<Mark<'t>> {
    let table = element.up()?.up()?;
    if !is_table(table, file) {
        return None;
    }
    let value = if element.kind == "keyed_element" { children(element.node).pop()? } else { element.node };
    let expression = children(value).pop()?;
    // A row may leave out its type, as in `{1, 2}`, or spell it, as in `Case{1, 2}`.
    let braces =
        if expression.kind() == "literal_value" { Some(expression) } else { expression.child_by_field_name("body") };
    match braces {
        Some(braces) => Some(Mark::Row(cells(braces, file.field(table.node, "type"), file))),
        None => Some(Mark::Row(vec![element.node])),
    }
}

fn is_table(literal: Step<'_, '_>, file: &Syntax) -> bool {
    if literal.kind != "composite_literal" {
        return false;
    }
    let literal_type = file.field(literal.node, "type");
    if !literal_type.starts_with('[') && !literal_type.starts_with("map[") {
        return false;
    }
    if literal.parent_kind() == "range_clause" {
        return true;
    }
    assigned_variable(literal, file).is_some_and(|name| contains(&file.source, &format!("range {name} {{")))
}

/// The `tests` of `tests := value` or `var tests = value`.
fn assigned_variable<'t>(value: Step<'_, '_>, file: &'t Syntax) -> Option<&'t str> {
    let [.., declaration, values] = value.ancestors else { return None };
    if values.kind() != "expression_list" {
        return None;
    }
    let variable = declaration.child_by_field_name("left").or_else(|| declaration.child_by_field_name("name"))?;
    Some(file.text(variable))
}

/// The values in a row, without its label.
fn cells<'t>(braces: Node<'t>, table_type: &str, file: &Syntax) -> Vec<Node<'t>> {
    let mut elements = children(braces);
    let has_no_keys = elements.first().is_some_and(|first| first.kind() != "keyed_element");
    if has_no_keys && first_field(table_type).is_some_and(names_a_label) {
        elements.remove(0);
    }
    let mut cells = Vec::new();
    for element in elements {
        match children(element)[..] {
            [key, value] if element.kind() == "keyed_element" => {
                if !names_a_label(file.text(key)) {
                    cells.push(value);
                }
            }
            _ => cells.push(element),
        }
    }
    cells
}

/// The `name` of `[]struct{ name string }`.
fn first_field(table_type: &str) -> Option<&str> {
    let (_, fields) = table_type.split_once('{')?;
    fields.split([' ', ',', '\t', '\n']).find(|word| !word.is_empty())
}
