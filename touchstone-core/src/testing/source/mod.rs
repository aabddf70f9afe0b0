//! Tests as their source shows them: what is kept of a test file once its syntax tree is dropped.

pub(crate) mod changed;
mod demands;
pub(crate) mod pairing;
pub(crate) mod reader;
mod terms;

use std::collections::BTreeSet;

use super::{Strength, Suite, TestId};
use crate::model::RepoPath;
use crate::model::folder_of;

pub(crate) type Words = BTreeSet<String>;

/// A function of a test file, or a variable there that may hold cases.
#[derive(Debug, Clone)]
pub struct Unit {
    pub path: RepoPath,
    /// The classes or blocks around it, the outermost first.
    pub containers: Vec<String>,
    pub name: String,
    /// The containers and the name, as in `CartTest::testTotal`.
    pub symbol: String,
    pub line: u32,
    pub is_test: bool,
    /// It stands in a file with no test that always runs, so other files may use it.
    pub is_shared: bool,
    /// Its names and literals.
    pub words: Words,
    /// The literals outside its demands.
    pub setting: Words,
    pub demands: Vec<Demand>,
    pub skips: Vec<Skip>,
    /// The lines that leave before a later assertion, with no failure of their own.
    pub exits: Vec<u32>,
}

#[derive(Debug, Clone, Copy)]
pub struct Skip {
    pub line: u32,
    pub is_conditional: bool,
}

/// One thing that a unit requires of the code.
#[derive(Debug, Clone)]
pub struct Demand {
    pub form: Form,
    pub line: u32,
    pub text: String,
    pub words: Words,
    pub literals: Words,
    /// The expected values, in order.
    pub values: Vec<String>,
    /// Its values are a list of arguments or columns, to which more can be added.
    pub is_open: bool,
    pub strength: Strength,
    /// It runs only under a condition that no table's case decides.
    pub is_guarded: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Assertion,
    /// Only stops a test whose set-up failed.
    Plumbing,
    /// A call to a helper that asserts.
    Helper,
    /// One case of a table.
    Row,
    /// A value that is kept for a later comparison.
    Expectation,
}

impl Form {
    /// Data checks nothing by itself. Some assertion has to read it.
    pub(crate) fn is_data(self) -> bool {
        matches!(self, Self::Row | Self::Expectation)
    }
}

impl Unit {
    pub(crate) fn count_of(&self, form: Form) -> usize {
        self.demands.iter().filter(|demand| demand.form == form).count()
    }

    pub(crate) fn literals(&self) -> Words {
        self.demands.iter().flat_map(|demand| &demand.literals).chain(&self.setting).cloned().collect()
    }

    pub(crate) fn is_always_skipped(&self) -> bool {
        self.skips.iter().any(|skip| !skip.is_conditional)
    }

    /// Whether a result with this id is this test's, or that of one of its cases.
    pub(crate) fn is_run_as(&self, suite: &Suite, id: &TestId) -> bool {
        let function = id.function();
        if function.name != self.name || !suite.holds(&self.path) {
            return false;
        }
        match (&function.file, function.containers.last()) {
            // A class may inherit the test, even from another file, and then reports it as its own.
            (Some(file), _) => self.is_shared || self.path.ends_with(file),
            (None, Some(class)) => self.containers.last() == Some(class),
            (None, None) => self.containers.is_empty() && suite.folder() == folder_of(&self.path),
        }
    }

    /// Whether a plan means this test. It may give `testTotal`, `CartTest::testTotal`, or any part of the path too.
    pub fn is_named(&self, planned: &str) -> bool {
        let planned = without_case(planned);
        let planned = planned.rsplit('\\').next().unwrap_or(planned);
        let in_full = format!("{}::{}", self.path, self.symbol);
        let starts_at_a_part = |before: &str| before.is_empty() || before.ends_with([':', '/']);
        in_full.strip_suffix(planned).is_some_and(starts_at_a_part)
            || planned == format!("{}::{}", self.path, self.name)
    }
}

/// The name of the function that a plan means. People and models write plans, in the spelling of any runner.
pub(crate) fn function_in_plan(planned: &str) -> &str {
    without_case(planned).rsplit(':').next().unwrap_or_default()
}

fn without_case(planned: &str) -> &str {
    planned.split(['[', '#', '(']).next().unwrap_or_default().trim()
}
