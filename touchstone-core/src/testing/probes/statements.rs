//! Turns the sites that ran into coverage.

use std::collections::HashSet;

use crate::language::{Coverage, Region};
use crate::model::RepoPath;

/// What counts as a statement for coverage, each with the site that shows it to have run.
#[derive(Default)]
pub struct Statements(Vec<Statement>);

struct Statement {
    path: RepoPath,
    region: Region,
    site: usize,
}

impl Statements {
    pub fn add(&mut self, path: &str, region: Region, site: usize) {
        self.0.push(Statement { path: path.into(), region, site });
    }

    pub fn coverage(&self, sites_that_ran: &HashSet<usize>) -> Coverage {
        let mut coverage = Coverage::default();
        for statement in &self.0 {
            coverage.add(&statement.path, statement.region, sites_that_ran.contains(&statement.site));
        }
        coverage
    }
}
