use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use super::probe::Overwrite;
use super::{ContainedFolder, Outcome, Step, Syntax, Worker};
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

impl Mutant {
    /// Puts the mutant into a copy, until the result is dropped.
    pub fn write(&self, root: &ContainedFolder) -> Result<Overwrite> {
        Overwrite::new(root, &self.path, &self.edit.apply(&self.source))
    }
}

/// Runs tests with one mutant switched on. Mutants are named by their index in the list it was built from.
pub trait Harness: Sync {
    fn placement(&self, mutant: usize) -> Placement;

    /// Runs tests unmutated and to their end, and notes which reach which mutants.
    fn trace(&self, trial: &Trial<'_>) -> Result<Trace>;

    /// Stops at the first failure.
    fn run(&self, trial: &Trial<'_>) -> Result<Outcome>;

    /// Runs tests with a mutant switched on only after they have loaded, if the harness can. That gives no verdict on one
    /// that also runs while they load, but it finds a likely killer without loading them again.
    fn rehearse(&self, _trial: &Trial<'_>) -> Result<Option<Outcome>> {
        Ok(None)
    }

    /// Whether all workers can run in the copy that the harness was built in. Otherwise each gets one of its own.
    fn shares_a_copy(&self) -> bool {
        false
    }

    /// Writes the harness's files into the shared copy again, after that has been restored.
    fn reinstall(&self) -> Result<()> {
        Ok(())
    }

    /// Whether it honours a trial's `backwards` and `with_state`, which make survivors cheaper to confirm.
    fn sees_state(&self) -> bool {
        false
    }

    /// Whether, in the runs so far, the mutant's place ran in a process that the harness could not switch it on in.
    fn escapes(&self, _mutant: usize) -> bool {
        false
    }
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
    /// What a mutant that runs outside any test adds to each run, because the tests have to be loaded again.
    pub loading: Duration,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Reach {
    pub tests: BTreeSet<String>,
    /// It also ran outside any test, so every test might notice.
    pub outside_tests: bool,
}

#[derive(Clone, Copy)]
pub struct Trial<'a> {
    pub root: &'a ContainedFolder,
    pub suite: &'a str,
    pub switch: Switch,
    /// `None` for the whole suite.
    pub tests: Option<&'a [String]>,
    pub skip: &'a BTreeSet<String>,
    pub worker: &'a Worker,
    /// A trace is held to the project's own limit instead.
    pub time_limit: Duration,
    pub backwards: bool,
    /// Fill in the outcome's `state`.
    pub with_state: bool,
}

impl<'a> Trial<'a> {
    /// The whole suite.
    pub(crate) fn unmutated(
        root: &'a ContainedFolder,
        suite: &'a str,
        skip: &'a BTreeSet<String>,
        worker: &'a Worker,
    ) -> Self {
        let (switch, time_limit) = (Switch::Off, Duration::MAX);
        Self { root, suite, switch, tests: None, skip, worker, time_limit, backwards: false, with_state: false }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Switch {
    Off,
    Mutant(usize),
    /// Crash where this mutant would run, to show that the tests load the harness's code.
    Crash(usize),
}
