//! Single runs in a harness, and the unmutated controls that they are compared with.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::{Mutex, PoisonError, RwLock, RwLockReadGuard};
use std::time::Duration;

use super::baseline::Baseline;
use crate::host::confinement::{Cell, Refusal, RunKind};
use crate::language::ContainedFolder;
use crate::model::{Error, Result, locked};
use crate::testing::{Direction, Harness, Outcome, RunEnd, Suite, Switch, TestId, Trace, Trial, Worker};

/// Gives a worker a copy to run in, with whatever the last run did to it undone where that is needed.
pub(super) type Roots<'a> = &'a (dyn Fn(&Worker) -> Result<ContainedFolder> + Sync);

/// A [`Trial`] that has no copy yet.
#[derive(Clone, Copy)]
pub(super) struct Run<'r> {
    pub suite: &'r Suite,
    pub switch: Switch,
    /// `None` for the whole suite.
    pub tests: Option<&'r [TestId]>,
    pub skip: &'r BTreeSet<TestId>,
    pub time_limit: Duration,
    pub with_state: bool,
    pub worker: &'r Worker,
}

impl<'r> Run<'r> {
    pub(super) fn unmutated(
        suite: &'r Suite,
        baseline: &'r Baseline,
        tests: Option<&'r [TestId]>,
        worker: &'r Worker,
    ) -> Self {
        let time_limit = baseline.time_limit(tests);
        Self { suite, switch: Switch::Off, tests, skip: &baseline.skip, time_limit, with_state: false, worker }
    }

    pub(super) fn without_mutant(self) -> Self {
        Self { switch: Switch::Off, with_state: false, ..self }
    }

    fn trial(self, root: &'r ContainedFolder) -> Trial<'r> {
        let Self { suite, switch, tests, skip, time_limit, with_state, worker } = self;
        Trial { root, suite, switch, tests, skip, worker, time_limit, direction: Direction::Forwards, with_state }
    }
}

/// Why a mutant got no verdict.
pub(super) enum Stop {
    Unsteady(Box<Unsteady>),
    Failed(Error),
}

/// Unmutated tests that had passed have now failed, so verdicts that rest on them are in doubt.
pub(super) struct Unsteady {
    pub suite: Suite,
    pub tests: Option<Vec<TestId>>,
    pub outcome: Outcome,
}

impl Stop {
    fn unsteady(run: Run<'_>, outcome: Outcome) -> Self {
        Self::Unsteady(Box::new(Unsteady { suite: run.suite.clone(), tests: run.tests.map(<[_]>::to_vec), outcome }))
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

/// Makes one run within its worker's confinement, and adds what was refused to its outcome.
fn confined<T>(
    trial: &Trial<'_>,
    kind: RunKind,
    run: impl FnOnce() -> Result<T>,
    outcome_of: impl FnOnce(&mut T) -> &mut Outcome,
) -> Result<T> {
    let Some(cell) = &trial.worker.cell else { return run() };
    cell.begin_run(trial.root, kind);
    let mut result = run()?;
    let outcome = outcome_of(&mut result);
    outcome.refused = cell.end_run(outcome.failure_texts());
    Ok(result)
}

pub(super) fn trace_confined(harness: &dyn Harness, trial: &Trial<'_>) -> Result<Trace> {
    confined(trial, RunKind::Unmutated, || harness.trace(trial), |trace| &mut trace.outcome)
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Selection {
    suite: Suite,
    tests: Vec<TestId>,
}

impl Selection {
    fn of(run: Run<'_>) -> Self {
        Self { suite: run.suite.clone(), tests: run.tests.unwrap_or_default().to_vec() }
    }
}

pub(super) struct Trials<'a> {
    pub harness: &'a dyn Harness,
    pub baselines: &'a BTreeMap<Suite, Baseline>,
    roots: Roots<'a>,
    /// Whether each selection that has run unmutated passed.
    passes: Mutex<BTreeMap<Selection, bool>>,
    /// By worker too, because each worker's copy has another path, and paths are part of the state.
    states: Mutex<HashMap<(usize, Selection), Option<u64>>>,
    /// Held for writing by a run that must have the machine to itself.
    turn: RwLock<()>,
}

impl<'a> Trials<'a> {
    pub(super) fn new(harness: &'a dyn Harness, baselines: &'a BTreeMap<Suite, Baseline>, roots: Roots<'a>) -> Self {
        Self { harness, baselines, roots, passes: Mutex::default(), states: Mutex::default(), turn: RwLock::default() }
    }

    fn beside_others(&self) -> RwLockReadGuard<'_, ()> {
        self.turn.read().unwrap_or_else(PoisonError::into_inner)
    }

    /// If the outcome has refusals, confinement may have decided it.
    pub(super) fn run(&self, run: Run<'_>) -> Result<Outcome> {
        let _turn = self.beside_others();
        if run.switch == Switch::Off {
            return self.run_as(run, RunKind::Unmutated);
        }
        let outcome = self.run_as(run, RunKind::Mutant)?;
        let can_pretend = run.worker.cell.as_ref().is_some_and(Cell::can_pretend);
        if outcome.refused.is_empty() || !can_pretend || matches!(run.switch, Switch::Crash(_)) {
            return Ok(outcome);
        }
        if outcome.refused.iter().any(|refusal| matches!(refusal, Refusal::Connect(_))) {
            // A host's name may lead to another address by now, which the unmutated tests would then use too.
            self.run_as(run.without_mutant(), RunKind::Unmutated)?;
        }
        // Pretending stops a process at each file that it reads, so it takes longer.
        self.run_as(Run { time_limit: 2 * run.time_limit, ..run }, RunKind::Pretending)
    }

    fn run_as(&self, run: Run<'_>, kind: RunKind) -> Result<Outcome> {
        let root = (self.roots)(run.worker)?;
        let trial = run.trial(&root);
        confined(&trial, kind, || self.harness.run(&trial), |outcome| outcome)
    }

    /// An outcome without tests where the harness cannot rehearse.
    pub(super) fn rehearse(&self, run: Run<'_>) -> Result<Outcome> {
        let _turn = self.beside_others();
        let root = (self.roots)(run.worker)?;
        let trial = run.trial(&root);
        let rehearse = || Ok(self.harness.rehearse(&trial)?.unwrap_or(Outcome::without_tests(RunEnd::Silent)));
        confined(&trial, RunKind::Mutant, rehearse, |outcome| outcome)
    }

    /// The whole suite has been traced forwards already, so here it runs backwards.
    pub(super) fn trace(&self, run: Run<'_>) -> Result<Trace> {
        let _turn = self.beside_others();
        let root = (self.roots)(run.worker)?;
        let direction = if run.tests.is_none() { Direction::Backwards } else { Direction::Forwards };
        trace_confined(self.harness, &Trial { direction, ..run.trial(&root) })
    }

    /// The same tests with no mutant, under the limit that their baseline gives them.
    fn control_of<'r>(&self, run: Run<'r>) -> Run<'r> {
        Run { time_limit: self.baselines[run.suite].time_limit(run.tests), ..run.without_mutant() }
    }

    /// A green run is the control of each of its beginnings too, and the baseline is the whole suite's.
    fn known_to_pass(&self, run: Run<'_>) -> Option<bool> {
        let Some(tests) = run.tests else { return Some(true) };
        let passes = locked(&self.passes);
        let key = Selection::of(run);
        let begins_with_them = |other: &Selection| other.suite == key.suite && other.tests.starts_with(tests);
        if passes.range(&key..).take_while(|(other, _)| begins_with_them(other)).any(|(_, &passed)| passed) {
            return Some(true);
        }
        passes.get(&key).copied()
    }

    /// A selection fails unmutated when one of its tests needs another that is not in it.
    pub(super) fn passes_unmutated(&self, run: Run<'_>) -> Result<bool, Stop> {
        if let Some(passes) = self.known_to_pass(run) {
            return Ok(passes);
        }
        let control = self.control_of(run);
        let outcome = self.run(control)?;
        if !outcome.is_green() {
            let _alone = self.turn.write().unwrap_or_else(PoisonError::into_inner);
            if self.run_as(control, RunKind::Unmutated)?.is_green() {
                return Err(Stop::unsteady(control, outcome));
            }
        }
        locked(&self.passes).insert(Selection::of(run), outcome.is_green());
        Ok(outcome.is_green())
    }

    /// Whether the tests of `start`, which are the first of `chosen`, pass. Where all of `chosen` costs little more, that
    /// is the control, because it serves every mutant that it kills.
    pub(super) fn start_passes_unmutated(&self, start: Run<'_>, chosen: Option<&[TestId]>) -> Result<bool, Stop> {
        if self.known_to_pass(start) == Some(true) {
            return Ok(true);
        }
        let baseline = &self.baselines[start.suite];
        if baseline.cost(chosen) <= 2 * baseline.cost(start.tests)
            && self.passes_unmutated(Run { tests: chosen, ..start })?
        {
            return Ok(true);
        }
        self.passes_unmutated(start)
    }

    /// What the run's tests leave in memory without any mutant.
    pub(super) fn state_unmutated(&self, run: Run<'_>) -> Result<Option<u64>> {
        let key = (run.worker.number, Selection::of(run));
        if let Some(&state) = locked(&self.states).get(&key) {
            return Ok(state);
        }
        let outcome = self.run(Run { with_state: true, ..self.control_of(run) })?;
        if outcome.is_green() {
            locked(&self.passes).insert(Selection::of(run), true);
        }
        locked(&self.states).insert(key, outcome.state);
        Ok(outcome.state)
    }

    pub(super) fn require_green(&self, run: Run<'_>) -> Result<(), Stop> {
        let control = self.control_of(run);
        let outcome = self.run(Run { time_limit: 4 * control.time_limit, ..control })?;
        if outcome.is_green() { Ok(()) } else { Err(Stop::unsteady(control, outcome)) }
    }
}
