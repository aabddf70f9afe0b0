use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use super::{Outcome, Step, Syntax, Worker};
use crate::{Operator, Result};

pub trait MutationOperator: Sync {
    /// True for a node in which nothing is worth mutating, such as a call to a logger.
    fn is_inert(&self, step: Step<'_, '_>, file: &Syntax) -> bool;

    /// What a call or a call statement invokes, as written, for the `exclude_calls` setting.
    fn callee<'t>(&self, step: Step<'_, '_>, file: &'t Syntax) -> Option<&'t str>;

    fn edits(&self, step: Step<'_, '_>, file: &Syntax) -> Vec<Edit>;
}

/// One mutation. Applied alone, it is the whole mutant.
#[derive(Debug, Clone)]
pub struct Edit {
    pub range: Range<usize>,
    pub replacement: String,
    pub operator: Operator,
    /// The same change as a person would write it, where `replacement` has to keep the compiler content.
    pub plain: Option<String>,
}

impl Edit {
    pub fn new(range: Range<usize>, operator: Operator, replacement: impl Into<String>) -> Self {
        Self { range, replacement: replacement.into(), operator, plain: None }
    }

    pub fn shown_as(self, plain: impl Into<String>) -> Self {
        Self { plain: Some(plain.into()), ..self }
    }

    pub fn apply(&self, source: &[u8]) -> Vec<u8> {
        [&source[..self.range.start], self.replacement.as_bytes(), &source[self.range.end..]].concat()
    }
}

#[derive(Debug, Clone)]
pub struct Mutant {
    pub path: String,
    pub source: Arc<[u8]>,
    pub edit: Edit,
}

/// Runs tests with one mutant switched on. Mutants are named by their index in the list it was built from.
pub trait Harness: Sync {
    fn placement(&self, mutant: usize) -> Placement;

    /// Runs tests unmutated, and notes which reach which mutants. `None` is for the whole suite.
    fn trace(&self, suite: &str, tests: Option<&[String]>, skip: &BTreeSet<String>, worker: &Worker) -> Result<Trace>;

    fn run(&self, trial: &Trial<'_>) -> Result<Outcome>;

    /// Whether, in the runs so far, the mutant's place ran in a process that the harness could not switch it on in.
    fn escapes(&self, mutant: usize) -> bool;

    /// Writes the harness's files again, after the copy has been restored.
    fn reinstall(&self) -> Result<()>;
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Placement {
    Ready,
    Unviable,
    /// It has to be run the slow way.
    Unserved,
}

pub struct Trace {
    pub outcome: Outcome,
    /// A mutant that is absent was never reached.
    pub reach: HashMap<usize, Reach>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Reach {
    Tests(BTreeSet<String>),
    /// It ran outside any test, so each of them might notice.
    Everything,
}

pub struct Trial<'a> {
    pub suite: &'a str,
    pub switch: Switch,
    /// `None` for the whole suite.
    pub tests: Option<&'a [String]>,
    pub skip: &'a BTreeSet<String>,
    pub worker: &'a Worker,
    pub time_limit: Duration,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Switch {
    Off,
    Mutant(usize),
    /// Crash where this mutant would run, to show that the tests load the harness's code.
    Crash(usize),
}
