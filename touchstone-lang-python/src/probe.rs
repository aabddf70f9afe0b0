//! Where Python takes a probe.

use std::collections::BTreeMap;
use std::path::Path;

use touchstone_core::Result;
use touchstone_core::language::forking::{Installed, Probed};
use touchstone_core::language::probe::{ProbeLog, Splice, insertion};
use touchstone_core::language::{ContainedFolder, Node, Span, Step, Syntax, children, walk};

use crate::runner::runtime;
use crate::syntax::nodes::{is_compound, is_docstring, is_statement};
use crate::syntax::parse;

const PROBE: &str = "_touchstone_";
/// The site that counts the passes of loops.
const PASS: usize = 0;
/// A loop that mentions one of these waits for something, so the number of its passes says nothing.
const WAITING: [&str; 7] = ["time", "sleep", "await", "poll(", "is_alive(", "is_set(", "wait("];

/// Whether a probe can stand before this node, or in its condition.
pub fn takes_a_probe(step: Step<'_, '_>) -> bool {
    let is_declarative = matches!(step.kind, "global_statement" | "nonlocal_statement" | "future_import_statement");
    step.kind == "elif_clause" || (is_statement(step) && !is_declarative && !is_docstring(step.node))
}

/// Has `call` run whenever the node does.
pub fn before(node: Node<'_>, call: &str, file: &Syntax) -> Vec<Splice> {
    if node.kind() == "elif_clause" {
        return in_condition(node, call, "or");
    }
    let line = &file.source[node.start_byte() - node.start_position().column..node.start_byte()];
    let indent = String::from_utf8_lossy(line).replace('\u{feff}', "");
    // A compound statement cannot share its line.
    vec![insertion(
        node.start_byte(),
        if is_compound(node) { format!("{call}\n{indent}") } else { format!("{call}; ") },
    )]
}

fn in_condition(node: Node<'_>, call: &str, joiner: &str) -> Vec<Splice> {
    let condition = node.child_by_field_name("condition").unwrap_or(node);
    vec![insertion(condition.start_byte(), format!(" {call} {joiner} (")), insertion(condition.end_byte(), ")")]
}

/// Puts `call` into the condition of each loop that could run for ever.
pub fn loop_counters(within: Node<'_>, call: &str, joiner: &str, file: &Syntax) -> Vec<Splice> {
    let mut splices = Vec::new();
    walk(within, |step| {
        if step.kind == "while_statement" && !WAITING.iter().any(|word| file.text(step.node).contains(word)) {
            splices.extend(in_condition(step.node, call, joiner));
        }
        true
    });
    splices
}

/// Returns the site of each node, by the node's id.
pub fn add(probed: &mut Probed, file: &Syntax, nodes: &[Node<'_>]) -> BTreeMap<usize, usize> {
    let root = file.tree.root_node();
    let first =
        children(root).into_iter().find(|node| !is_docstring(*node) && node.kind() != "future_import_statement");
    let definition = first.into_iter().flat_map(|first| before(first, Probed::LATER, file));
    let other = definition.chain(loop_counters(root, &format!("{PROBE}({PASS})"), "or", file)).collect();
    probed.add(file, nodes, other, |node, site| before(node, &format!("{PROBE}({site})"), file))
}

pub fn install(probed: &Probed, root: &ContainedFolder) -> Result<Installed> {
    let paths = [ProbeLog::path_in(root), runtime::folder(root)?.join("touchstone_probe.py")];
    let [log, probe] = paths.map(|path| format!("b\"{}\"", path.as_os_str().as_encoded_bytes().escape_ascii()));
    let source = format!("__import__('pathlib').Path({probe}.decode()).read_bytes()");
    probed.install(root, &format!("{PROBE} = {{}}; exec({source}, {PROBE}); {PROBE} = {PROBE}['probe']({log})"))
}

/// A probe for each statement of some functions.
pub fn statements(root: &Path, spans: &[Span]) -> Result<Probed> {
    let mut probed = Probed::default();
    for spans in spans.chunk_by(|a, b| a.path == b.path) {
        let file = parse(&spans[0].path, spans[0].source(root)?);
        let (mut counted, mut clause) = (Vec::new(), None);
        walk(file.tree.root_node(), |step| {
            // A handler or a case counts as a statement, as in coverage.py, and runs when its first one does.
            clause = matches!(step.kind, "except_clause" | "case_clause").then_some(step.node).or(clause);
            if takes_a_probe(step) && spans.iter().any(|span| span.encloses(step.node)) {
                counted.extend(clause.take().into_iter().chain([step.node]).map(|node| (node, step.node)));
            }
            spans.iter().any(|span| span.overlaps(step.node))
        });
        let sites = add(&mut probed, &file, &counted.iter().map(|(_, probe)| *probe).collect::<Vec<_>>());
        counted.into_iter().for_each(|(node, probe)| probed.statements.count(&file.path, node, sites[&probe.id()]));
    }
    Ok(probed)
}
