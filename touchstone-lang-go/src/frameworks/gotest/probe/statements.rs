//! Measures coverage with a probe before each statement of the chosen functions.
//!
//! `go test -cover` instruments whole packages and links a large runtime, which makes each build a fifth or more slower.

use std::collections::BTreeMap;
use std::path::PathBuf;

use touchstone_core::language::{
    ContainedFolder, Coverage, Node, Region, Step, Syntax, children, folder_of, joined, walk,
};
use touchstone_core::process::Processes;
use touchstone_core::testing::Span;
use touchstone_core::{Error, Result};

use super::{PROBE, folder_in, imports, probe_source};
use crate::modules::Modules;
use crate::syntax::nodes::{CHOICES, stands_alone};
use crate::syntax::parse;
use touchstone_core::language::splice::{Splice, insertion, spliced};
use touchstone_core::testing::probes::{ProbeLog, Statements};

pub(crate) struct Probed {
    /// For `go test -overlay`, which leaves the files on disk as tests expect them.
    pub overlay: PathBuf,
    log: PathBuf,
    sites: usize,
    statements: Statements,
}

impl Probed {
    pub(crate) fn new(
        root: &ContainedFolder,
        spans: &[&Span],
        modules: &Modules,
        processes: &Processes,
    ) -> Result<Self> {
        let mut probed = Self {
            overlay: processes.scratch_path("overlay.json"),
            log: ProbeLog::path_in(root),
            sites: 0,
            statements: Statements::default(),
        };
        ProbeLog::clear(root)?;
        let mut files = BTreeMap::new();
        let mut probes = Vec::new();
        for spans in spans.chunk_by(|a, b| a.path == b.path) {
            let path = &spans[0].path;
            let on_disk = path.under(root);
            let file = parse(path, spans[0].source(root)?);
            let mut splices = probed.probe(&file, spans);
            if !splices.is_empty() {
                let probe = folder_in(modules, folder_of(path));
                splices.push(imports(&file.source, &[(PROBE.to_owned(), modules.import_paths(&probe).swap_remove(0))]));
                files.insert(on_disk, spliced(&file.source, 0..file.source.len(), &mut splices));
                probes.push(root.join(joined(&probe, "probe.go")));
            }
        }
        files.extend(probes.into_iter().map(|path| (path, probe_source(probed.sites, &probed.log))));
        let mut replacements = BTreeMap::new();
        for (path, text) in files {
            let stand_in = processes.scratch_path("probed.go");
            std::fs::write(&stand_in, text).map_err(Error::file(&stand_in))?;
            replacements.insert(path.to_string_lossy().into_owned(), stand_in.to_string_lossy().into_owned());
        }
        let json = serde_json::json!({ "Replace": replacements }).to_string();
        std::fs::write(&probed.overlay, json).map_err(Error::file(&probed.overlay))?;
        Ok(probed)
    }

    fn probe(&mut self, file: &Syntax, spans: &[&Span]) -> Vec<Splice> {
        let mut splices = Vec::new();
        walk(file.tree.root_node(), |step| {
            let node = step.node;
            if !spans.iter().any(|span| span.overlaps(node)) {
                return false;
            }
            let is_else_if = step.kind == "if_statement" && step.parent_kind() == "if_statement";
            if is_else_if || is_statement(step) {
                self.sites += 1;
                // The first statement of a `case` stands for its header too, so a changed one has to be entered.
                let region = Region::spanning(case_opened_by(step).unwrap_or(node), node);
                self.statements.add(&file.path, region, self.sites);
                let call = format!("{PROBE}.At({}); ", self.sites);
                if is_else_if {
                    splices
                        .extend([insertion(node.start_byte(), format!("{{ {call}")), insertion(node.end_byte(), " }")]);
                } else {
                    splices.push(insertion(probe_place(step), call));
                }
            }
            true
        });
        splices
    }

    pub(crate) fn coverage(&self) -> Coverage {
        self.statements.coverage(&ProbeLog::sites_in(&self.log))
    }
}

fn is_statement(step: Step<'_, '_>) -> bool {
    stands_alone(step)
        && step.node.is_named()
        && !matches!(step.kind, "comment" | "empty_statement" | "labeled_statement")
}

fn case_opened_by<'t>(statement: Step<'t, '_>) -> Option<Node<'t>> {
    let list = statement.up().filter(|list| children(list.node).first() == Some(&statement.node))?;
    list.parent().filter(|clause| clause.kind().ends_with("_case"))
}

/// A label has to stay on the loop or the switch that it names.
fn probe_place(statement: Step<'_, '_>) -> usize {
    let keeps_label = statement.kind == "for_statement" || CHOICES.contains(&statement.kind);
    let labelled =
        statement.outward().skip(1).take_while(|outer| keeps_label && outer.kind == "labeled_statement").last();
    labelled.unwrap_or(statement).node.start_byte()
}
