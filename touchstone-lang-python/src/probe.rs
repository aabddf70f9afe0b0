//! Where Python takes a probe, and how it is spelled.

use touchstone_core::Result;
use touchstone_core::language::splice::{Splice, insertion};
use touchstone_core::language::{ContainedFolder, Node, Region, Step, Syntax, children, walk};
use touchstone_core::testing::probes::{LOADER, ProbeLog, ProbeSyntax};

use crate::Python;
use crate::frameworks::pytest::runtime;
use crate::syntax::nodes::{is_compound, is_docstring, is_statement};

const PROBE: &str = "_touchstone_";
/// The site that counts the passes of loops.
const PASS: usize = 0;
/// A loop that mentions one of these waits for something, so the number of its passes says nothing.
const WAITING: [&str; 7] = ["time", "sleep", "await", "poll(", "is_alive(", "is_set(", "wait("];

impl ProbeSyntax for Python {
    fn takes_a_probe(&self, step: Step<'_, '_>) -> bool {
        step.kind == "elif_clause" || (is_statement(step) && does_something(step.node))
    }

    fn regions(&self, step: Step<'_, '_>) -> Vec<Region> {
        let mut regions = vec![Region::of_statement(step.node)];
        // A handler or a case counts as a statement, as in coverage.py, and runs when its first one does.
        if let Some(block) = step.up()
            && let Some(clause) = block.parent()
            && matches!(clause.kind(), "except_clause" | "case_clause")
            && children(block.node).into_iter().find(|statement| does_something(*statement)) == Some(step.node)
        {
            regions.push(Region::of_statement(clause));
        }
        regions
    }

    fn probe(&self, node: Node<'_>, site: usize, file: &Syntax) -> Vec<Splice> {
        before(node, &format!("{PROBE}({site})"), file)
    }

    fn preamble(&self, file: &Syntax) -> Vec<Splice> {
        let root = file.tree.root_node();
        let must_stay_first = |node: &Node<'_>| is_docstring(*node) || node.kind() == "future_import_statement";
        let first = children(root).into_iter().find(|node| !must_stay_first(node));
        let mut splices = first.map(|first| before(first, LOADER, file)).unwrap_or_default();
        splices.extend(loop_counters(root, &format!("{PROBE}({PASS}) or"), file));
        splices
    }

    fn loader(&self, root: &ContainedFolder) -> Result<String> {
        let paths = [ProbeLog::path_in(root), runtime::folder(root)?.join("touchstone_probe.py")];
        let [log, probe] = paths.map(|path| format!("b\"{}\"", path.as_os_str().as_encoded_bytes().escape_ascii()));
        let source = format!("__import__('pathlib').Path({probe}.decode()).read_bytes()");
        Ok(format!("{PROBE} = {{}}; exec({source}, {PROBE}); {PROBE} = {PROBE}['probe']({log})"))
    }
}

fn does_something(statement: Node<'_>) -> bool {
    let only_declares =
        matches!(statement.kind(), "global_statement" | "nonlocal_statement" | "future_import_statement");
    !only_declares && !is_docstring(statement)
}

/// Has `call`, which gives nothing, run whenever the node does.
pub(crate) fn before(node: Node<'_>, call: &str, file: &Syntax) -> Vec<Splice> {
    if node.kind() == "elif_clause" {
        return in_condition(node, &format!("{call} or"));
    }
    if !is_compound(node) {
        return vec![insertion(node.start_byte(), format!("{call}; "))];
    }
    // A compound statement cannot share its line.
    let line_start = node.start_byte() - node.start_position().column;
    let indent = String::from_utf8_lossy(&file.source[line_start..node.start_byte()]).replace('\u{feff}', "");
    vec![insertion(node.start_byte(), format!("{call}\n{indent}"))]
}

/// `operand` ends in `and` or `or`, and goes before the condition.
fn in_condition(node: Node<'_>, operand: &str) -> Vec<Splice> {
    let condition = node.child_by_field_name("condition").unwrap_or(node);
    vec![insertion(condition.start_byte(), format!(" {operand} (")), insertion(condition.end_byte(), ")")]
}

/// Puts `operand`, which ends in `and` or `or`, into the condition of each loop that could run for ever.
pub(crate) fn loop_counters(within: Node<'_>, operand: &str, file: &Syntax) -> Vec<Splice> {
    let mut splices = Vec::new();
    walk(within, |step| {
        if step.kind == "while_statement" && !WAITING.iter().any(|word| file.text(step.node).contains(word)) {
            splices.extend(in_condition(step.node, operand));
        }
        true
    });
    splices
}
