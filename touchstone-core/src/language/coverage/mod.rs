//! Which statements ran.

mod cobertura;
pub(crate) mod import;
mod lcov;

use std::collections::{BTreeMap, BTreeSet};

use super::{Files, Node, Syntax, position};
use crate::model::Result;

pub trait CoverageImport: Sync {
    /// Reads the language's own report, with paths made relative to the repository. `None` for another format.
    fn read(&self, report: &str, files: &dyn Files) -> Option<Result<Coverage>>;

    /// Where the part of a function starts that runs only when it is called. `None` for a stub with nothing to run.
    fn body_start(&self, function: Node<'_>, file: &Syntax) -> Option<Position>;
}

/// A line and a byte column, both counted from 1.
pub type Position = (u32, u32);

/// Statements that run together.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Region {
    pub start: Position,
    pub end: Position,
    pub statements: u32,
}

impl Region {
    pub fn of_statement(node: Node<'_>) -> Self {
        Self { start: position(node.start_position()), end: position(node.end_position()), statements: 1 }
    }

    /// From the start of one node to the end of another.
    pub fn spanning(first: Node<'_>, last: Node<'_>) -> Self {
        Self { start: position(first.start_position()), ..Self::of_statement(last) }
    }

    pub(crate) fn lines(&self) -> std::ops::RangeInclusive<u32> {
        self.start.0..=self.end.0
    }

    pub fn of_line(line: u32) -> Self {
        Self { start: (line, 1), end: (line, u32::MAX), statements: 1 }
    }
}

/// Which regions ran, by file.
#[derive(Debug, Clone, Default)]
pub struct Coverage {
    files: BTreeMap<String, BTreeMap<Region, bool>>,
    /// Files that an imported report does not tell from others of their name.
    pub(crate) confused: BTreeSet<String>,
}

impl Coverage {
    /// A region that is reported more than once ran if any report says so.
    pub fn add(&mut self, path: &str, region: Region, ran: bool) {
        *self.files.entry(path.to_owned()).or_default().entry(region).or_default() |= ran;
    }

    pub fn merge(&mut self, other: Self) {
        for (path, regions) in other.files {
            for (region, ran) in regions {
                self.add(&path, region, ran);
            }
        }
    }

    pub(crate) fn take_file(&mut self, path: &str) -> BTreeMap<Region, bool> {
        self.files.remove(path).unwrap_or_default()
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty() && self.confused.is_empty()
    }

    /// The regions of a file that start between two positions.
    pub fn between(&self, path: &str, start: Position, end: Position) -> Vec<(Region, bool)> {
        let from = |start| Region { start, end: (0, 0), statements: 0 };
        let regions = self.files.get(path).into_iter().flat_map(|regions| regions.range(from(start)..from(end)));
        regions.filter(|(region, _)| region.statements > 0).map(|(&region, &ran)| (region, ran)).collect()
    }
}
