//! The verdict on one mutant. A failure counts only if the same tests, in the same order, pass without it.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::{Mutex, PoisonError, RwLock};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::baseline::{Baseline, time_limit};
use super::bystanders::Bystanders;
use super::order::selections;
use crate::language::{End, Harness, Outcome, Reach, Switch, Trial, Worker};
use crate::measure::testbed::locked;
use crate::process::{Limit, abridged};
use crate::{Error, MutantStatus};

/// A test's first kills are tried twice, which is where a flaky one shows itself.
const REPEATED_KILLS: u32 = 2;
/// How often a selection is run unmutated after it both failed and passed with one mutant.
const SUSPICIOUS_CONTROLS: usize = 5;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Verdict {
    pub status: MutantStatus,
    pub killer: Option<Killer>,
    /// The tests that ran a survivor, or the runner's error.
    pub detail: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Killer {
    pub suite: String,
    /// `None` when the suite failed outside any test.
    pub test: Option<String>,
}

impl Verdict {
    pub fn of(status: MutantStatus) -> Self {
        Self { status, killer: None, detail: None }
    }
}

pub enum Stop {
    /// Unmutated tests that had passed have now failed, so verdicts that rest on them are in doubt.
    Unsteady {
        suite: String,
        outcome: Outcome,
    },
    Failed(Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

type Selection<'s> = Option<&'s [String]>;

pub struct Judge<'a> {
    pub harness: &'a dyn Harness,
    pub baselines: &'a BTreeMap<String, Baseline>,
    bystanders: HashMap<&'a str, Bystanders<'a>>,
    /// Undoes whatever the last run did to the files, where that is needed.
    tidy: &'a (dyn Fn() -> crate::Result<()> + Sync),
    /// Whether each selection passes unmutated.
    controls: Mutex<HashMap<(String, Vec<String>), bool>>,
    kills: Mutex<HashMap<Killer, u32>>,
    /// Held for writing by a run that must have the machine to itself.
    turn: RwLock<()>,
}

impl<'a> Judge<'a> {
    pub fn new(
        harness: &'a dyn Harness,
        baselines: &'a BTreeMap<String, Baseline>,
        tidy: &'a (dyn Fn() -> crate::Result<()> + Sync),
    ) -> Self {
        let bystanders =
            baselines.iter().map(|(suite, baseline)| (suite.as_str(), Bystanders::new(suite, baseline))).collect();
        Self {
            harness,
            baselines,
            bystanders,
            tidy,
            controls: Mutex::default(),
            kills: Mutex::default(),
            turn: RwLock::default(),
        }
    }

    /// `suites` are those that might notice the mutant, the nearest first.
    pub fn verdict(
        &self,
        mutant: usize,
        suites: &[String],
        likely: &[Killer],
        worker: &Worker,
    ) -> Result<Verdict, Stop> {
        let mut reached = Vec::new();
        let mut ran_by = BTreeSet::new();
        for suite in suites {
            let baseline = &self.baselines[suite];
            let tests = match baseline.reach.get(&mutant) {
                Some(Reach::Tests(tests)) => Some(tests - &baseline.skip),
                Some(Reach::Everything) => None,
                None => continue,
            };
            if tests.as_ref().is_none_or(|tests| !tests.is_empty()) {
                ran_by.extend(tests.iter().flatten().cloned());
                reached.push((suite, baseline, tests));
            }
        }
        reached.sort_by_key(|(suite, ..)| likely.first().is_none_or(|killer| killer.suite != **suite));
        let mut unconfirmed = Vec::new();
        for (suite, baseline, tests) in &reached {
            let likely: Vec<_> = likely.iter().filter(|k| k.suite == **suite).filter_map(|k| k.test.clone()).collect();
            let selections = tests.as_ref().map_or(Vec::new(), |tests| selections(baseline, tests, &likely));
            unconfirmed.extend(tests.as_ref().filter(|_| !selections.is_empty()).map(|tests| (suite.as_str(), tests)));
            let whole = selections.is_empty().then_some(None);
            for tests in selections.iter().map(|tests| Some(tests.as_slice())).chain(whole) {
                if let Some(verdict) = self.attempt(mutant, suite, tests, worker)? {
                    return Ok(verdict);
                }
            }
        }
        // A test that never runs the mutant may still read what an earlier one left in a cache.
        for (suite, reaching) in unconfirmed {
            let tests = self.bystanders[suite].confirming(mutant, reaching, self.harness, worker)?;
            let mut verdict = self.attempt(mutant, suite, tests.as_deref(), worker)?;
            let was_void = |tests| locked(&self.controls).get(&(suite.to_owned(), tests)) == Some(&false);
            if verdict.is_none() && tests.is_some_and(was_void) {
                verdict = self.attempt(mutant, suite, None, worker)?;
            }
            if let Some(verdict) = verdict {
                return Ok(verdict);
            }
        }
        let was_tested = reached.iter().any(|(_, baseline, _)| !baseline.tests.is_empty());
        let status = if was_tested { MutantStatus::Survived } else { MutantStatus::Uncovered };
        Ok(Verdict { detail: listed(&ran_by), ..Verdict::of(status) })
    }

    /// `None` when these tests do not settle it.
    fn attempt(
        &self,
        mutant: usize,
        suite: &str,
        tests: Selection<'_>,
        worker: &Worker,
    ) -> Result<Option<Verdict>, Stop> {
        let mut limit = self.baselines[suite].time_limit(tests);
        let run = |limit| self.run(suite, Switch::Mutant(mutant), tests, limit, worker);
        let mut outcome = run(limit)?;
        if outcome.end == End::Exceeded(Limit::Time) {
            // The machine may be busier than when the baseline was timed.
            let now = time_limit(self.run(suite, Switch::Off, tests, 4 * limit, worker)?.elapsed);
            if now > limit + limit / 8 {
                limit = 2 * now;
                outcome = run(limit)?;
            }
        }
        match &outcome.end {
            _ if outcome.is_green() => return Ok(None),
            End::Unbuildable(_) => return Ok(Some(Verdict::of(MutantStatus::Unviable))),
            End::Broken(output) => {
                return Ok(Some(Verdict { detail: Some(abridged(output)), ..Verdict::of(MutantStatus::Error) }));
            }
            _ if !self.passes_unmutated(suite, tests, worker)? => return Ok(None),
            End::Exceeded(_) if outcome.failed().next().is_none() => {
                return Ok(Some(Verdict::of(MutantStatus::Timeout)));
            }
            _ => {}
        }
        let killer = Killer { suite: suite.to_owned(), test: outcome.failed().next().map(|test| test.name.clone()) };
        let is_trusted = locked(&self.kills).get(&killer).is_some_and(|&kills| kills >= REPEATED_KILLS);
        if !is_trusted && run(limit)?.is_green() {
            for _ in 0..SUSPICIOUS_CONTROLS {
                self.require_green(suite, tests, worker)?;
            }
            if run(limit)?.is_green() {
                return Ok(None);
            }
        }
        *locked(&self.kills).entry(killer.clone()).or_default() += 1;
        Ok(Some(Verdict { killer: Some(killer), ..Verdict::of(MutantStatus::Killed) }))
    }

    /// Runs the tests that killed something again unmutated, with as much of their suite as is cheap.
    pub fn require_steady(&self, suite: &str, killers: Option<&BTreeSet<String>>, worker: &Worker) -> Result<(), Stop> {
        let tests = killers.and_then(|killers| self.bystanders[suite].cheap_and(killers));
        let stands_alone = self.passes_unmutated(suite, tests.as_deref(), worker)?;
        self.require_green(suite, tests.as_deref().filter(|_| stands_alone), worker)
    }

    /// A selection fails unmutated when one of its tests needs another that is not in it.
    fn passes_unmutated(&self, suite: &str, tests: Selection<'_>, worker: &Worker) -> Result<bool, Stop> {
        // The baseline is the whole suite's control.
        let Some(names) = tests else { return Ok(true) };
        let key = (suite.to_owned(), names.to_vec());
        if let Some(&passes) = locked(&self.controls).get(&key) {
            return Ok(passes);
        }
        let limit = self.baselines[suite].time_limit(tests);
        let outcome = self.run(suite, Switch::Off, tests, limit, worker)?;
        if !outcome.is_green() {
            let _alone = self.turn.write().unwrap_or_else(PoisonError::into_inner);
            if self.trial(suite, Switch::Off, tests, limit, worker)?.is_green() {
                return Err(Stop::Unsteady { suite: suite.to_owned(), outcome });
            }
        }
        locked(&self.controls).insert(key, outcome.is_green());
        Ok(outcome.is_green())
    }

    pub fn require_green(&self, suite: &str, tests: Selection<'_>, worker: &Worker) -> Result<(), Stop> {
        let outcome = self.run(suite, Switch::Off, tests, 4 * self.baselines[suite].time_limit(tests), worker)?;
        if outcome.is_green() { Ok(()) } else { Err(Stop::Unsteady { suite: suite.to_owned(), outcome }) }
    }

    /// Whether the tests that are said to reach a mutant notice a crash in its place.
    pub fn notices_crash(&self, mutant: usize, suite: &str, worker: &Worker) -> crate::Result<bool> {
        let baseline = &self.baselines[suite];
        let first = match &baseline.reach[&mutant] {
            Reach::Tests(tests) => selections(baseline, tests, &[]).into_iter().next(),
            Reach::Everything => None,
        };
        let noticed =
            |tests| Ok(!self.run(suite, Switch::Crash(mutant), tests, baseline.time_limit(None), worker)?.is_green());
        Ok(noticed(first.as_deref())? || noticed(None)?)
    }

    fn run(
        &self,
        suite: &str,
        switch: Switch,
        tests: Selection<'_>,
        limit: Duration,
        worker: &Worker,
    ) -> crate::Result<Outcome> {
        let _shared = self.turn.read().unwrap_or_else(PoisonError::into_inner);
        self.trial(suite, switch, tests, limit, worker)
    }

    fn trial(
        &self,
        suite: &str,
        switch: Switch,
        tests: Selection<'_>,
        time_limit: Duration,
        worker: &Worker,
    ) -> crate::Result<Outcome> {
        (self.tidy)()?;
        self.harness.run(&Trial { suite, switch, tests, skip: &self.baselines[suite].skip, worker, time_limit })
    }
}

fn listed(tests: &BTreeSet<String>) -> Option<String> {
    const SHOWN: usize = 5;
    let shown = tests.iter().take(SHOWN).cloned().collect::<Vec<_>>().join(", ");
    match tests.len() {
        0 => None,
        1..=SHOWN => Some(shown),
        count => Some(format!("{shown} and {} more", count - SHOWN)),
    }
}
