//! Reads the coverage profile that `go test -coverprofile` writes.

use std::collections::HashMap;

use touchstone_core::language::{Coverage, CoverageImport, Files, Node, Position, Region, Syntax, position};
use touchstone_core::{Error, Result};

use crate::Go;
use crate::modules::Modules;
use crate::syntax::nodes::statements;

impl CoverageImport for Go {
    fn read(&self, report: &str, files: &dyn Files) -> Option<Result<Coverage>> {
        if !report.trim_start().starts_with("mode:") {
            return None;
        }
        Some(read_profile(report, files))
    }

    fn body_start(&self, function: Node<'_>, _: &Syntax) -> Option<Position> {
        let body = function.child_by_field_name("body")?;
        if statements(body).is_empty() {
            return None;
        }
        Some(position(body.start_position()))
    }
}

fn read_profile(profile: &str, files: &dyn Files) -> Result<Coverage> {
    let modules = Modules::read(files)?;
    let paths = files.paths();
    let mut coverage = Coverage::default();
    let mut located = HashMap::new();
    for line in profile.lines().map(str::trim) {
        // Profiles that were joined with `cat` repeat the mode line.
        if line.is_empty() || line.starts_with("mode:") {
            continue;
        }
        let Some(block) = Block::parse(line) else {
            return Err(Error::setup(
                format!("not a line of a Go coverage profile: {line}"),
                "Write it again with `go test -coverprofile`.",
            ));
        };
        let path = located.entry(block.file).or_insert_with(|| locate(block.file, &modules, &paths));
        if let Some(path) = path {
            coverage.add(path, block.region, block.ran);
        }
    }
    Ok(coverage)
}

/// Turns a profile's name for a file into its path in the repository.
fn locate(file: &str, modules: &Modules, sorted_paths: &[&str]) -> Option<String> {
    let mut candidates = modules.all.iter().filter_map(|module| module.locate(file));
    candidates.find(|path| sorted_paths.binary_search(&path.as_str()).is_ok())
}

/// One line of a profile, such as `example.com/shop/cart.go:3.14,5.2 2 1`.
struct Block<'a> {
    /// The package's import path, followed by the file's name.
    file: &'a str,
    region: Region,
    ran: bool,
}

impl<'a> Block<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let (file, rest) = text.rsplit_once(':')?;
        let mut numbers: Vec<u32> = Vec::new();
        for number in rest.split(['.', ',', ' ']) {
            numbers.push(number.parse().ok()?);
        }
        let [line, column, end_line, end_column, statements, count] = numbers[..] else { return None };
        let region = Region { start: (line, column), end: (end_line, end_column), statements };
        Some(Self { file, region, ran: count > 0 })
    }
}
