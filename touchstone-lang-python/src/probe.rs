//! Puts probes into the files of a copy. On disk they serve every loader, thread and child process alike.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use touchstone_core::language::probe::{Overwrite, ProbeLog, Splice, insertion, spliced};
use touchstone_core::language::{Coverage, Node, Region, Span, Step, Syntax, children, walk};
use touchstone_core::{Error, Result};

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

/// Files with probes in them, and the numbers of their sites.
#[derive(Default)]
pub struct Probed {
    /// Each file as it is before the line that defines the probe, and from there on.
    files: BTreeMap<String, [Vec<u8>; 2]>,
    sites: usize,
}

/// Probes that are in a copy until this is dropped.
pub struct Installed {
    log: PathBuf,
    _files: Vec<Overwrite>,
}

impl Probed {
    /// Returns the site of each node, by the node's id.
    pub fn add(&mut self, file: &Syntax, nodes: &[Node<'_>]) -> BTreeMap<usize, usize> {
        let (mut sites, mut splices) = (BTreeMap::new(), Vec::new());
        for node in nodes {
            sites.entry(node.id()).or_insert_with(|| {
                self.sites += 1;
                splices.extend(before(*node, &format!("{PROBE}({})", self.sites), file));
                self.sites
            });
        }
        let root = file.tree.root_node();
        splices.extend(loop_counters(root, &format!("{PROBE}({PASS})"), "or", file));
        let first =
            children(root).into_iter().find(|node| !is_docstring(*node) && node.kind() != "future_import_statement");
        if let Some(first) = first {
            let (head, separator) = (&file.source[..first.start_byte()], if is_compound(first) { "\n" } else { "; " });
            let rest = spliced(&file.source, head.len()..file.source.len(), &mut splices);
            self.files.insert(file.path.clone(), [head.to_vec(), [separator.as_bytes(), &rest].concat()]);
        }
        sites
    }

    pub fn install(&self, root: &Path) -> Result<Installed> {
        let (log, probe) = (root.join(".git/probe.log"), runtime::folder(root)?.join("touchstone_probe.py"));
        let _ = std::fs::remove_file(&log);
        let [log_path, probe_path] =
            [&log, &probe].map(|path| format!("b\"{}\"", path.as_os_str().as_encoded_bytes().escape_ascii()));
        // The module may have functions of its own called `open` or `exec`, but they are defined later.
        let definition = format!(
            "{PROBE} = {{}}; exec(__import__('pathlib').Path({probe_path}.decode()).read_bytes(), {PROBE}); {PROBE} = {PROBE}['probe']({log_path})"
        );
        let write = |(path, [head, rest]): (&String, &[Vec<u8>; 2])| {
            Overwrite::new(root, path, &[head, definition.as_bytes(), rest].concat())
        };
        Ok(Installed { log, _files: self.files.iter().map(write).collect::<Result<_>>()? })
    }
}

impl Installed {
    pub fn log(&self) -> ProbeLog {
        ProbeLog::read(&self.log, &Default::default())
    }
}

/// A probe for each statement of some functions.
pub struct Statements {
    pub probed: Probed,
    regions: Vec<(String, Region, usize)>,
}

impl Statements {
    pub fn of(root: &Path, spans: &[Span]) -> Result<Self> {
        let mut all = Self { probed: Probed::default(), regions: Vec::new() };
        for spans in spans.chunk_by(|a, b| a.path == b.path) {
            let (path, on_disk) = (&spans[0].path, root.join(&spans[0].path));
            let file = parse(path, std::fs::read(&on_disk).map_err(Error::file(&on_disk))?.into());
            let (mut probed, mut counted) = (Vec::new(), Vec::new());
            let mut clause = None;
            walk(file.tree.root_node(), |step| {
                let range = step.node.byte_range();
                // A handler or a case counts as a statement, as in coverage.py, and runs when its first one does.
                clause = matches!(step.kind, "except_clause" | "case_clause").then_some(step.node).or(clause);
                if takes_a_probe(step)
                    && spans.iter().any(|span| span.range.start < range.start && range.end <= span.range.end)
                {
                    probed.push(step.node);
                    counted.extend(clause.take().into_iter().chain([step.node]).map(|node| (node, step.node.id())));
                }
                spans.iter().any(|span| span.range.start < range.end && range.start < span.range.end)
            });
            let sites = all.probed.add(&file, &probed);
            all.regions.extend(
                counted.into_iter().map(|(node, probe)| (path.clone(), Region::of_statement(node), sites[&probe])),
            );
        }
        Ok(all)
    }

    pub fn coverage(&self, log: &ProbeLog) -> Coverage {
        let mut coverage = Coverage::default();
        self.regions.iter().for_each(|(path, region, site)| coverage.add(path, *region, log.reach.contains_key(site)));
        coverage
    }
}
