//! The JSON report of coverage.py.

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
        report.trim_start().starts_with('{').then(|| {
            let unreadable = |cause| {
                Error::setup(format!("not a report of coverage.py: {cause}"), "Write it again with `coverage json`.")
            };
            let report: Report = serde_json::from_str(report).map_err(unreadable)?;
            // A line under `# pragma: no cover` has not run for being excused.
            let hits = |(path, lines): (String, Lines)| {
                let missed = lines.missing_lines.into_iter().chain(lines.excluded_lines).map(|line| (line, false));
                LineHits {
                    path,
                    folders: Vec::new(),
                    lines: missed.chain(lines.executed_lines.into_iter().map(|line| (line, true))).collect(),
                }
            };
            Ok(coverage_by_path(report.files.into_iter().map(hits).collect(), files))
        })
    }

    fn body_start(&self, function: Node<'_>, file: &Syntax) -> Option<Position> {
        let body = undecorated(function).child_by_field_name("body").filter(|_| !is_stub(function, file))?;
        children(body)
            .into_iter()
            .find(|statement| !is_docstring(*statement))
            .map(|first| position(first.start_position()))
    }
}
