//! The trait through which the mutation gate runs tests. The slow way is a harness too.

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use super::{Outcome, Suite, TestId, Worker};
use crate::language::ContainedFolder;
use crate::model::Result;

/// Runs tests with one mutant switched on. Mutants are named by their index in the list that it was built from.
pub trait Harness: Sync {
    fn placement(&self, _mutant: usize) -> Placement {
        Placement::Ready
    }

    /// Runs tests unmutated and to their end, and notes which reach which mutants.
    fn trace(&self, trial: &Trial<'_>) -> Result<Trace>;

    /// Stops at the first failure.
    fn run(&self, trial: &Trial<'_>) -> Result<Outcome>;

    /// Runs tests with a mutant switched on only after they have loaded, if the harness can. That gives no verdict on
    /// a mutant that also runs while they load, but it finds a likely killer without loading them again.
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

    /// Whether it honours a trial's `direction` and `with_state`, which make survivors cheaper to confirm.
    fn sees_state(&self) -> bool {
        false
    }

    /// Whether, in the runs so far, the mutant might have been noticed where the harness cannot see: in a process that
    /// it could not be switched on in, or at the end of the session.
    fn escapes(&self, _mutant: usize) -> bool {
        false
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Placement {
    Ready,
    /// It does not compile.
    Unviable,
    /// It has to be run the slow way.
    Unserved,
}

pub struct Trace {
    pub outcome: Outcome,
    /// By mutant. One that is absent was never reached.
    pub reach: HashMap<usize, Reach>,
    /// What a mutant that runs outside any test adds to each run, because the tests have to be loaded again.
    pub loading: Duration,
}

/// The tests that run some place in the code.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Reach {
    pub tests: BTreeSet<TestId>,
    /// It also ran outside any test, so every test might notice.
    pub outside_tests: bool,
}

/// One run in a harness.
#[derive(Clone, Copy)]
pub struct Trial<'a> {
    pub root: &'a ContainedFolder,
    pub suite: &'a Suite,
    pub switch: Switch,
    /// `None` for the whole suite.
    pub tests: Option<&'a [TestId]>,
    pub skip: &'a BTreeSet<TestId>,
    pub worker: &'a Worker,
    /// A trace is held to the project's own limit instead.
    pub time_limit: Duration,
    pub direction: Direction,
    /// Fill in the outcome's `state`.
    pub with_state: bool,
}

impl<'a> Trial<'a> {
    /// The whole suite.
    pub(crate) fn unmutated(
        root: &'a ContainedFolder,
        suite: &'a Suite,
        skip: &'a BTreeSet<TestId>,
        worker: &'a Worker,
    ) -> Self {
        Self {
            root,
            suite,
            switch: Switch::Off,
            tests: None,
            skip,
            worker,
            time_limit: Duration::MAX,
            direction: Direction::Forwards,
            with_state: false,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Switch {
    Off,
    Mutant(usize),
    /// Crash where this mutant would run, to show that the tests load the harness's code.
    Crash(usize),
}

/// The order in which a suite's tests run.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Forwards,
    Backwards,
}
