//! Go's coverage profile.

use std::collections::HashMap;

use touchstone_core::language::{Coverage, CoverageImport, Files, Node, Position, Region, Syntax, position};
use touchstone_core::{Error, Result};

use crate::Go;
use crate::modules::Modules;
use crate::syntax::nodes::statements;

impl CoverageImport for Go {
    fn read(&self, report: &str, files: &dyn Files) -> Option<Result<Coverage>> {
        report.trim_start().starts_with("mode:").then(|| {
            let (modules, paths) = (Modules::read(files)?, files.paths());
            let in_tree = |path: &String| paths.binary_search(&path.as_str()).is_ok();
            read_profile(report, |name| modules.all.iter().filter_map(|module| module.locate(name)).find(in_tree))
        })
    }

    fn body_start(&self, function: Node<'_>, _: &Syntax) -> Option<Position> {
        function
            .child_by_field_name("body")
            .filter(|body| !statements(*body).is_empty())
            .map(|body| position(body.start_position()))
    }
}

/// `locate` turns a file's import path into its path in the repository.
fn read_profile(profile: &str, locate: impl Fn(&str) -> Option<String>) -> Result<Coverage> {
    let mut coverage = Coverage::default();
    let mut located = HashMap::new();
    // Profiles that were joined with `cat` repeat the mode line.
    for line in profile.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with("mode:")) {
        let (name, region, ran) = block(line).ok_or_else(|| {
            Error::setup(
                format!("not a line of a Go coverage profile: {line}"),
                "Write it again with `go test -coverprofile`.",
            )
        })?;
        if let Some(path) = located.entry(name).or_insert_with(|| locate(name)) {
            coverage.add(path, region, ran);
        }
    }
    Ok(coverage)
}

fn block(line: &str) -> Option<(&str, Region, bool)> {
    let (name, numbers) = line.rsplit_once(':')?;
    let numbers: Vec<u32> = numbers.split(['.', ',', ' ']).map(|number| number.parse().ok()).collect::<Option<_>>()?;
    let [line, column, end_line, end_column, statements, count] = numbers[..] else { return None };
    Some((name, Region { start: (line, column), end: (end_line, end_column), statements }, count > 0))
}
