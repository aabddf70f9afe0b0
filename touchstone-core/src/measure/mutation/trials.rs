//! Single runs in a harness, and the unmutated controls that they are compared with.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, PoisonError, RwLock};
use std::time::Duration;

use super::baseline::Baseline;
use crate::host::confinement::{Cell, Refusal, RunKind};
use crate::language::{ContainedFolder, End, Harness, Outcome, Switch, Trace, Trial, Worker, locked};
use crate::{Error, Result};

/// `None` for the whole suite.
pub type Selection<'s> = Option<&'s [String]>;
/// Gives a worker a copy to run in, with whatever the last run did to it undone where that is needed.
pub type Roots<'a> = &'a (dyn Fn(&Worker) -> Result<ContainedFolder> + Sync);

/// Unmutated tests that had passed have now failed, so verdicts that rest on them are in doubt.
pub struct Unsteady {
    pub suite: String,
    pub tests: Option<Vec<String>>,
    pub outcome: Outcome,
}

pub enum Stop {
    Unsteady(Box<Unsteady>),
    Failed(Error),
}

impl Stop {
    fn unsteady(suite: &str, tests: Selection<'_>, outcome: Outcome) -> Self {
        Self::Unsteady(Box::new(Unsteady { suite: suite.to_owned(), tests: tests.map(<[_]>::to_vec), outcome }))
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

/// Makes one run within its worker's confinement, and adds what was refused to its outcome.
pub fn confined<T>(
    trial: &Trial<'_>,
    kind: RunKind,
    run: impl FnOnce(&Trial<'_>) -> Result<T>,
    outcome_of: impl FnOnce(&mut T) -> &mut Outcome,
) -> Result<T> {
    let Some(cell) = &trial.worker.cell else { return run(trial) };
    cell.begin_run(trial.root, kind);
    let mut result = run(trial)?;
    let outcome = outcome_of(&mut result);
    outcome.refused = cell.end_run(outcome.failure_texts());
    Ok(result)
}

type BySelection<T> = Mutex<BTreeMap<(String, Vec<String>), T>>;

pub struct Trials<'a> {
    pub harness: &'a dyn Harness,
    pub baselines: &'a BTreeMap<String, Baseline>,
    roots: Roots<'a>,
    passes: BySelection<bool>,
    states: BySelection<Option<u64>>,
    /// Held for writing by a run that must have the machine to itself.
    turn: RwLock<()>,
}

impl<'a> Trials<'a> {
    pub fn new(harness: &'a dyn Harness, baselines: &'a BTreeMap<String, Baseline>, roots: Roots<'a>) -> Self {
        Self { harness, baselines, roots, passes: Mutex::default(), states: Mutex::default(), turn: RwLock::default() }
    }

    fn with_trial<T>(
        &self,
        suite: &str,
        tests: Selection<'_>,
        worker: &Worker,
        work: impl FnOnce(Trial<'_>) -> Result<T>,
    ) -> Result<T> {
        let (root, baseline) = ((self.roots)(worker)?, &self.baselines[suite]);
        work(Trial {
            tests,
            time_limit: baseline.time_limit(tests),
            ..Trial::unmutated(&root, suite, &baseline.skip, worker)
        })
    }

    pub fn run(
        &self,
        suite: &str,
        switch: Switch,
        tests: Selection<'_>,
        time_limit: Duration,
        with_state: bool,
        worker: &Worker,
    ) -> Result<Outcome> {
        let _shared = self.turn.read().unwrap_or_else(PoisonError::into_inner);
        self.with_trial(suite, tests, worker, |trial| self.run_trial(Trial { switch, time_limit, with_state, ..trial }))
    }

    /// The whole suite, less these tests.
    pub fn run_without(
        &self,
        suite: &str,
        switch: Switch,
        skip: &BTreeSet<String>,
        worker: &Worker,
    ) -> Result<Outcome> {
        let _shared = self.turn.read().unwrap_or_else(PoisonError::into_inner);
        self.with_trial(suite, None, worker, |trial| self.run_trial(Trial { switch, skip, ..trial }))
    }

    /// If the outcome has refusals, confinement may have decided it.
    fn run_trial(&self, trial: Trial<'_>) -> Result<Outcome> {
        let run = |trial: Trial<'_>, kind| confined(&trial, kind, |trial| self.harness.run(trial), |outcome| outcome);
        if trial.switch == Switch::Off {
            return run(trial, RunKind::Unmutated);
        }
        let outcome = run(trial, RunKind::Mutant)?;
        let can_pretend = trial.worker.cell.as_ref().is_some_and(Cell::can_pretend);
        if outcome.refused.is_empty() || !can_pretend || matches!(trial.switch, Switch::Crash(_)) {
            return Ok(outcome);
        }
        if outcome.refused.iter().any(|refusal| matches!(refusal, Refusal::Connect(_))) {
            // A host's name may lead to another address by now, which the unmutated tests would then use too.
            (self.roots)(trial.worker)?;
            run(Trial { switch: Switch::Off, ..trial }, RunKind::Unmutated)?;
        }
        (self.roots)(trial.worker)?;
        // Pretending stops a process at each file that it reads, so it takes longer.
        run(Trial { time_limit: 2 * trial.time_limit, ..trial }, RunKind::Pretending)
    }

    /// An outcome without tests where the harness cannot rehearse.
    pub fn rehearse(&self, suite: &str, mutant: usize, tests: &[String], worker: &Worker) -> Result<Outcome> {
        let _shared = self.turn.read().unwrap_or_else(PoisonError::into_inner);
        let rehearse =
            |trial: &Trial<'_>| Ok(self.harness.rehearse(trial)?.unwrap_or(Outcome::without_tests(End::Silent)));
        self.with_trial(suite, Some(tests), worker, |trial| {
            confined(&Trial { switch: Switch::Mutant(mutant), ..trial }, RunKind::Mutant, rehearse, |outcome| outcome)
        })
    }

    /// The whole suite has been traced forwards already, so here it runs backwards.
    pub fn trace(&self, suite: &str, tests: Selection<'_>, worker: &Worker) -> Result<Trace> {
        let _shared = self.turn.read().unwrap_or_else(PoisonError::into_inner);
        self.with_trial(suite, tests, worker, |trial| {
            let trial = Trial { backwards: tests.is_none(), ..trial };
            confined(&trial, RunKind::Unmutated, |trial| self.harness.trace(trial), |trace| &mut trace.outcome)
        })
    }

    /// A green run is the control of each of its beginnings too, and the baseline is the whole suite's.
    fn known_to_pass(&self, suite: &str, tests: Selection<'_>) -> Option<bool> {
        let Some(names) = tests else { return Some(true) };
        let (passes, key) = (locked(&self.passes), (suite.to_owned(), names.to_vec()));
        let mut longer =
            passes.range(&key..).take_while(|((other, tests), _)| other == suite && tests.starts_with(names));
        longer.any(|(_, &passes)| passes).then_some(true).or(passes.get(&key).copied())
    }

    /// A selection fails unmutated when one of its tests needs another that is not in it.
    pub fn passes_unmutated(&self, suite: &str, tests: Selection<'_>, worker: &Worker) -> Result<bool, Stop> {
        if let Some(passes) = self.known_to_pass(suite, tests) {
            return Ok(passes);
        }
        let outcome = self.run(suite, Switch::Off, tests, self.baselines[suite].time_limit(tests), false, worker)?;
        if !outcome.is_green() {
            let _alone = self.turn.write().unwrap_or_else(PoisonError::into_inner);
            if self.with_trial(suite, tests, worker, |trial| self.run_trial(trial))?.is_green() {
                return Err(Stop::unsteady(suite, tests, outcome));
            }
        }
        locked(&self.passes).insert((suite.to_owned(), tests.unwrap_or_default().to_vec()), outcome.is_green());
        Ok(outcome.is_green())
    }

    /// Whether `start`, the first part of `chosen`, passes. Where all of `chosen` costs little more, it is the control,
    /// because it serves every mutant that it kills.
    pub fn start_passes_unmutated(
        &self,
        suite: &str,
        start: Selection<'_>,
        chosen: Selection<'_>,
        worker: &Worker,
    ) -> Result<bool, Stop> {
        let baseline = &self.baselines[suite];
        let is_cheap = baseline.cost(chosen) <= 2 * baseline.cost(start);
        Ok(self.known_to_pass(suite, start) == Some(true)
            || (is_cheap && self.passes_unmutated(suite, chosen, worker)?)
            || self.passes_unmutated(suite, start, worker)?)
    }

    /// What these tests leave in memory without any mutant.
    pub fn state_unmutated(&self, suite: &str, tests: &[String], worker: &Worker) -> Result<Option<u64>> {
        // Each worker's copy has another path, and paths are part of the state.
        let key = (format!("{} {suite}", worker.number), tests.to_vec());
        if let Some(&state) = locked(&self.states).get(&key) {
            return Ok(state);
        }
        let limit = self.baselines[suite].time_limit(Some(tests));
        let outcome = self.run(suite, Switch::Off, Some(tests), limit, true, worker)?;
        locked(&self.passes).extend(outcome.is_green().then(|| ((suite.to_owned(), tests.to_vec()), true)));
        locked(&self.states).insert(key, outcome.state);
        Ok(outcome.state)
    }

    pub fn require_green(&self, suite: &str, tests: Selection<'_>, worker: &Worker) -> Result<(), Stop> {
        let outcome =
            self.run(suite, Switch::Off, tests, 4 * self.baselines[suite].time_limit(tests), false, worker)?;
        if outcome.is_green() { Ok(()) } else { Err(Stop::unsteady(suite, tests, outcome)) }
    }
}
