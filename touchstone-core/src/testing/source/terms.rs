//! The names and the literals in a piece of a test, spelled so that formatting does not change them.

use crate::language::{Node, Syntax, walk};
use crate::testing::TestSyntax;

#[derive(Default)]
pub(super) struct Terms {
    pub names: Vec<String>,
    pub literals: Vec<String>,
}

impl Terms {
    pub(super) fn is_constant(&self) -> bool {
        self.names.is_empty()
    }
}

/// A parsed test file, with its framework's rules.
#[derive(Clone, Copy)]
pub(super) struct TestFile<'a> {
    pub rules: &'a dyn TestSyntax,
    pub syntax: &'a Syntax,
}

impl TestFile<'_> {
    pub(super) fn terms(&self, nodes: &[Node<'_>]) -> Terms {
        let mut terms = Terms::default();
        for node in nodes {
            walk(*node, |step| {
                let node = step.node;
                if let Some(literal) = self.rules.literal(node, self.syntax) {
                    let follows_a_minus = step.parent().is_some_and(|outer| {
                        outer.start_byte() + 1 == node.start_byte() && self.syntax.text(outer).starts_with('-')
                    });
                    terms.literals.push(if follows_a_minus { format!("-{literal}") } else { normalised(&literal) });
                    return false;
                }
                if node.is_named() && node.child_count() == 0 && !node.is_extra() {
                    terms.names.push(self.syntax.text(node).to_owned());
                }
                true
            });
        }
        terms
    }

    /// An operand's literals, or the constant or the class that it names.
    pub(super) fn values(&self, operand: Node<'_>) -> Vec<String> {
        let Terms { names, literals: mut values } = self.terms(&[operand]);
        let text = self.syntax.text(operand);
        let is_field_of_a_variable = text.starts_with(char::is_lowercase) && text.contains('.');
        let is_qualified_name = text.chars().all(|c| c.is_alphanumeric() || "_.:\\".contains(c));
        if is_qualified_name
            && !is_field_of_a_variable
            && let Some(name) = names.into_iter().rfind(|name| name != "class")
            && name.starts_with(char::is_uppercase)
        {
            values.push(name);
        }
        values
    }
}

/// A literal in a form that quoting, escaping and indenting do not change.
fn normalised(literal: &str) -> String {
    match literal.to_lowercase().as_str() {
        "none" | "null" | "nil" => "nil".to_owned(),
        "false" => "not".to_owned(),
        "true" => "true".to_owned(),
        _ => {
            let text = literal.replace("\\n", "\n").replace("\\t", "\t").replace(['\\', '\r'], "");
            if !text.contains('\n') {
                return text;
            }
            text.split('\n').map(str::trim_start).collect::<Vec<_>>().join("\n")
        }
    }
}
