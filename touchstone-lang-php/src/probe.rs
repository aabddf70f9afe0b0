//! Where PHP takes a probe, and how it is spelled. None moves a line.

use touchstone_core::Result;
use touchstone_core::language::splice::{Splice, insertion};
use touchstone_core::language::{ContainedFolder, Node, Region, Step, Syntax, children};
use touchstone_core::testing::probes::{LOADER, ProbeSyntax};

use crate::Php;
use crate::frameworks::phpunit::runtime;
use crate::syntax::nodes::{enclosing, is_statement};

/// The nodes that hold a list of statements, to which one more can be added.
const STATEMENT_LISTS: [&str; 5] =
    ["compound_statement", "colon_block", "case_statement", "default_statement", "program"];

impl ProbeSyntax for Php {
    fn takes_a_probe(&self, step: Step<'_, '_>) -> bool {
        let is_match_arm = step.parent_kind().starts_with("match_") && step.is_field("return_expression");
        is_plain_statement(step) || is_match_arm || is_elseif_condition(step) || is_short_body(step)
    }

    /// The first statement of a clause stands for the clause's header too, so a changed `case` has to be entered.
    fn regions(&self, step: Step<'_, '_>) -> Vec<Region> {
        vec![Region::spanning(clause_opened_by(step).unwrap_or(step.node), step.node)]
    }

    fn probe(&self, node: Node<'_>, site: usize, file: &Syntax) -> Vec<Splice> {
        let call = format!("(\\function_exists('_touchstone_') || require {LOADER}) ? \\_touchstone_({site}) : null");
        // After `<?=` there is an expression, whatever the grammar calls it.
        if file.source[..node.start_byte()].trim_ascii_end().ends_with(b"<?=") {
            return vec![insertion(node.start_byte(), format!("({call}), "))];
        }
        before(node, &call)
    }

    fn loader(&self, root: &ContainedFolder) -> Result<String> {
        let path = runtime::folder(root)?.join("probe.php");
        Ok(format!("'{}'", path.to_string_lossy().replace('\\', "\\\\").replace('\'', "\\'")))
    }
}

fn is_plain_statement(step: Step<'_, '_>) -> bool {
    // Wrapping the `if` of an `else if` would leave the later clauses of a colon chain without one.
    is_statement(step) && !(step.parent_kind() == "else_clause" && enclosing(step, &["colon_block"]).is_some())
}

fn is_elseif_condition(step: Step<'_, '_>) -> bool {
    let is_the_condition =
        |brackets: Step<'_, '_>| brackets.parent_kind() == "else_if_clause" && brackets.is_field("condition");
    step.node.is_named() && !step.node.is_extra() && step.up().is_some_and(is_the_condition)
}

/// The expression that is the whole body of an arrow function or of a property's hook. A reference cannot be wrapped.
fn is_short_body(step: Step<'_, '_>) -> bool {
    matches!(step.parent_kind(), "arrow_function" | "property_hook")
        && step.is_field("body")
        && step.kind != "compound_statement"
        && step.parent().is_some_and(|function| function.child_by_field_name("reference_modifier").is_none())
}

/// Has `call`, which gives null, run whenever the node does.
pub(crate) fn before(node: Node<'_>, call: &str) -> Vec<Splice> {
    let wrap = |open: String, close: &str| vec![insertion(node.start_byte(), open), insertion(node.end_byte(), close)];
    if !node.kind().ends_with("_statement") {
        wrap(format!("({call}) ?? ("), ")")
    } else if node.parent().is_some_and(|outer| STATEMENT_LISTS.contains(&outer.kind())) {
        vec![insertion(node.start_byte(), format!("{call}; "))]
    } else {
        wrap(format!("{{ {call}; "), " }")
    }
}

/// The `case` or the `catch` whose first statement this is.
fn clause_opened_by<'t>(statement: Step<'t, '_>) -> Option<Node<'t>> {
    let is_first = |step: &Step<'_, '_>| {
        let siblings = step.parent().map_or(Vec::new(), children);
        siblings.into_iter().find(|sibling| sibling.kind().ends_with("_statement")) == Some(step.node)
    };
    let opening = statement.outward().take_while(is_first).find(|step| step.parent_kind() != "compound_statement")?;
    opening.parent().filter(|clause| matches!(clause.kind(), "case_statement" | "catch_clause"))
}
