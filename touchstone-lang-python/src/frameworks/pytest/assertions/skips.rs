//! The marks, decorators and calls that skip a test or allow it to fail.

use touchstone_core::language::{Node, Step, Syntax, children, walk};
use touchstone_core::testing::Mark;

use crate::syntax::nodes::arguments;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Skip {
    Always,
    Conditional,
}

impl Skip {
    /// The skip that a name such as `pytest.mark.skipif` stands for, if any.
    pub(super) fn named(dotted_name: &str, first_argument: Option<Node<'_>>) -> Option<Self> {
        let dotted_name = dotted_name.trim();
        let (owner, name) = dotted_name.rsplit_once('.').unwrap_or(("", dotted_name));
        let is_of_framework = match owner {
            "" | "pytest" | "pytest.mark" | "mark" | "unittest" => true,
            "self" => name == "skipTest",
            _ => false,
        };
        if !is_of_framework {
            return None;
        }
        match name {
            "skipif" | "skipIf" | "skipUnless" | "xfail" if first_argument.is_some_and(is_computed) => {
                Some(Self::Conditional)
            }
            "skipif" | "skipIf" | "skipUnless" | "xfail" => Some(Self::Always),
            "skip" | "skipTest" | "SkipTest" | "expectedFailure" => Some(Self::Always),
            "importorskip" => Some(Self::Conditional),
            _ => None,
        }
    }

    pub(super) fn is_conditional(self) -> bool {
        self == Self::Conditional
    }

    pub(super) fn mark<'t>(self) -> Mark<'t> {
        Mark::Skip { is_conditional: self.is_conditional() }
    }
}

fn is_computed(condition: Node<'_>) -> bool {
    !matches!(condition.kind(), "true" | "false" | "integer" | "string" | "keyword_argument")
}

/// The skips that a class or a module puts on all of its tests.
pub(super) fn skips_of_scope(scope: Node<'_>, file: &Syntax) -> Vec<Skip> {
    let mut skips = Vec::new();
    for sibling in scope.parent().map(children).unwrap_or_default() {
        if sibling.kind() == "decorator" {
            skips.extend(skips_in(sibling, file));
        }
    }
    let body = scope.child_by_field_name("body").unwrap_or(scope);
    for statement in children(body) {
        if statement.kind().ends_with("_definition") || statement.kind().starts_with("import") {
            continue;
        }
        if file.text(statement).replace(' ', "") == "__test__=False" {
            skips.push(Skip::Always);
        }
        if !only_assigns(statement, file) {
            skips.extend(skips_in(statement, file));
        }
    }
    skips
}

/// A mark that is only given a name, as in `slow = pytest.mark.skip`, skips nothing yet.
fn only_assigns(statement: Node<'_>, file: &Syntax) -> bool {
    let text = file.text(statement);
    let is_assignment = statement.child(0).is_some_and(|first| first.kind() == "assignment");
    is_assignment && !text.starts_with("pytestmark") && !text.contains("importorskip")
}

/// The skips anywhere in a decorator or a statement.
fn skips_in(node: Node<'_>, file: &Syntax) -> Vec<Skip> {
    // Inside an `if` or a `try`, every skip has a condition.
    let always_runs = matches!(node.kind(), "decorator" | "expression_statement");
    let mut skips = Vec::new();
    walk(node, |step| {
        if !matches!(step.kind, "attribute" | "identifier") {
            return true;
        }
        if let Some(skip) = Skip::named(file.text(step.node), first_argument(step)) {
            skips.push(if always_runs { skip } else { Skip::Conditional });
        }
        false
    });
    skips
}

/// The first argument with which a name is called, if it is called.
fn first_argument<'t>(name: Step<'t, '_>) -> Option<Node<'t>> {
    if !name.is_field("function") {
        return None;
    }
    arguments(name.parent()?).first().copied()
}
