//! Where PHP takes a probe. None of them moves a line.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use touchstone_core::Result;
use touchstone_core::language::forking::{Installed, Probed};
use touchstone_core::language::probe::{Splice, insertion};
use touchstone_core::language::{ContainedFolder, Node, Span, Step, Syntax, children, walk};

use crate::runner::runtime_in;
use crate::syntax::nodes::{enclosing, is_statement};
use crate::syntax::parse;

/// Whether the node is a statement, the condition of an `elseif`, or the expression that is a short function's or a `match` arm's whole body.
pub fn takes_a_probe(step: Step<'_, '_>) -> bool {
    let is_short_body = matches!(step.parent_kind(), "arrow_function" | "property_hook")
        && step.is_field("body")
        && step.kind != "compound_statement";
    let returns_reference =
        || step.parent().is_some_and(|function| function.child_by_field_name("reference_modifier").is_some());
    let is_arm = step.parent_kind().starts_with("match_") && step.is_field("return_expression");
    let is_later_condition = step.node.is_named()
        && !step.node.is_extra()
        && step
            .up()
            .is_some_and(|brackets| brackets.parent_kind() == "else_if_clause" && brackets.is_field("condition"));
    // Wrapping the `if` of an `else if` would leave the later clauses of a colon chain without one.
    (is_statement(step) && !(step.parent_kind() == "else_clause" && enclosing(step, &["colon_block"]).is_some()))
        || is_arm
        || is_later_condition
        || (is_short_body && !returns_reference())
}

/// Has `call`, which gives null, run whenever the node does.
pub fn before(node: Node<'_>, call: &str) -> Vec<Splice> {
    let wrap = |open: String, close: &str| vec![insertion(node.start_byte(), open), insertion(node.end_byte(), close)];
    let is_listed = |outer: Node<'_>| {
        matches!(
            outer.kind(),
            "compound_statement" | "colon_block" | "case_statement" | "default_statement" | "program"
        )
    };
    match node.parent() {
        _ if !node.kind().ends_with("_statement") => wrap(format!("({call}) ?? ("), ")"),
        Some(outer) if is_listed(outer) => vec![insertion(node.start_byte(), format!("{call}; "))],
        _ => wrap(format!("{{ {call}; "), " }"),
    }
}

/// Returns the site of each node, by the node's id.
pub fn add(probed: &mut Probed, file: &Syntax, nodes: &[Node<'_>]) -> BTreeMap<usize, usize> {
    // Where two probes meet, the outer has to open first.
    let mut nodes = nodes.to_vec();
    nodes.sort_by_key(|node| (node.start_byte(), std::cmp::Reverse(node.end_byte())));
    // After `<?=` there is an expression, whatever the grammar calls it.
    let echoed: HashSet<usize> = nodes
        .iter()
        .filter(|node| file.source[..node.start_byte()].trim_ascii_end().ends_with(b"<?="))
        .map(Node::id)
        .collect();
    probed.add(file, &nodes, Vec::new(), |node, site| {
        let call =
            format!("(\\function_exists('_touchstone_') || require {}) ? \\_touchstone_({site}) : null", Probed::LATER);
        if echoed.contains(&node.id()) {
            vec![insertion(node.start_byte(), format!("({call}), "))]
        } else {
            before(node, &call)
        }
    })
}

pub fn install(probed: &Probed, root: &ContainedFolder) -> Result<Installed> {
    let path = runtime_in(root)?.join("probe.php");
    probed.install(root, &format!("'{}'", path.to_string_lossy().replace('\\', "\\\\").replace('\'', "\\'")))
}

/// A probe for each statement of some functions.
pub fn statements(root: &Path, spans: &[Span]) -> Result<Probed> {
    let mut probed = Probed::default();
    for spans in spans.chunk_by(|a, b| a.path == b.path) {
        let (file, mut nodes) = (parse(&spans[0].path, spans[0].source(root)?), Vec::new());
        walk(file.tree.root_node(), |step| {
            if takes_a_probe(step) && spans.iter().any(|span| span.encloses(step.node)) {
                nodes.push((clause_opened_by(step).unwrap_or(step.node), step.node));
            }
            spans.iter().any(|span| span.overlaps(step.node))
        });
        let sites = add(&mut probed, &file, &Vec::from_iter(nodes.iter().map(|(_, node)| *node)));
        for (start, node) in nodes {
            probed.statements.count_from(&file.path, start, node, sites[&node.id()]);
        }
    }
    Ok(probed)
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
