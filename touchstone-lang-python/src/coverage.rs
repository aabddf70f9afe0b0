//! Reads the JSON report of coverage.py.

use std::collections::BTreeMap;

use serde::Deserialize;
use touchstone_core::language::{
    Coverage, CoverageImport, Files, LineHits, Node, Position, Syntax, children, coverage_by_path, position,
};
use touchstone_core::{Error, Result};

use crate::Python;
use crate::syntax::nodes::{is_docstring, is_stub, undecorated};

#[derive(Deserialize)]
struct Report {
    files: BTreeMap<String, Lines>,
}

#[derive(Deserialize)]
struct Lines {
    executed_lines: Vec<u32>,
    missing_lines: Vec<u32>,
    #[serde(default)]
    excluded_lines: Vec<u32>,
}

impl CoverageImport for Python {
    fn read(&self, report: &str, files: &dyn Files) -> Option<Result<Coverage>> {
        if !report.trim_start().starts_with('{') {
            return None;
        }
        Some(read_json(report, files))
    }

    fn body_start(&self, function: Node<'_>, file: &Syntax) -> Option<Position> {
        if is_stub(function, file) {
            return None;
        }
        let body = undecorated(function).child_by_field_name("body")?;
        let first = children(body).into_iter().find(|statement| !is_docstring(*statement))?;
        Some(position(first.start_position()))
    }
}

fn read_json(report: &str, files: &dyn Files) -> Result<Coverage> {
    let report: Report = serde_json::from_str(report).map_err(|cause| {
        Error::setup(format!("not a report of coverage.py: {cause}"), "Write it again with `coverage json`.")
    })?;
    let mut hits = Vec::new();
    for (path, lines) in report.files {
        // `# pragma: no cover` is no evidence that a line ran, so an excluded line counts as missed.
        let missed = lines.missing_lines.into_iter().chain(lines.excluded_lines).map(|line| (line, false));
        let executed = lines.executed_lines.into_iter().map(|line| (line, true));
        hits.push(LineHits { path, folders: Vec::new(), lines: missed.chain(executed).collect() });
    }
    Ok(coverage_by_path(hits, files))
}
