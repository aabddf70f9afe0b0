//! The verdict on one mutant. A failure counts only if the same tests, in the same order, pass without it.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::baseline::{Baseline, time_limit};
use super::bystanders::Bystanders;
use super::hindrance::Obstacle;
use super::order::selections;
use super::refused;
use super::trials::{Roots, Selection, Stop, Trials};
use crate::MutantStatus;
use crate::language::locked;
use crate::language::{End, Harness, Outcome, Reach, Switch, Worker};
use crate::measure::endings::without_case;
use crate::process::{Limit, abridged};

/// A test's first kills are tried twice, which is where a flaky one shows itself.
const REPEATED_KILLS: u32 = 2;
/// How often a selection is run unmutated after it both failed and passed with one mutant.
const SUSPICIOUS_CONTROLS: usize = 5;
/// How often, and for how long, the selection of a test's first kill is run unmutated.
const FIRST_CONTROLS: (usize, Duration) = (10, Duration::from_millis(40));

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Verdict {
    pub status: MutantStatus,
    pub killer: Option<Killer>,
    /// The tests that ran a survivor, or the runner's error.
    pub detail: Option<String>,
    /// For an error that is confinement's doing.
    pub obstacle: Option<Obstacle>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Killer {
    pub suite: String,
    /// `None` when the suite failed outside any test.
    pub test: Option<String>,
}

impl Verdict {
    pub fn of(status: MutantStatus) -> Self {
        Self { status, killer: None, detail: None, obstacle: None }
    }

    pub fn hindered_by(obstacle: Obstacle) -> Self {
        Self { obstacle: Some(obstacle), ..Self::of(MutantStatus::Error) }
    }

    pub fn is_alive(&self) -> bool {
        matches!(self.status, MutantStatus::Survived | MutantStatus::Uncovered)
    }
}

enum Attempt {
    Settled(Verdict),
    /// With what the tests left in memory, if that was asked for.
    Passed(Option<u64>),
    /// These tests fail without the mutant too.
    Void,
}

pub struct Judge<'a> {
    pub trials: Trials<'a>,
    bystanders: HashMap<&'a str, Bystanders<'a>>,
    /// By suite and by test, less its parameters.
    kills: Mutex<HashMap<(String, String), u32>>,
    apart: Mutex<HashMap<(String, String), Controls>>,
}

/// The unmutated runs of a test's first kill so far, to which every worker that needs them adds.
#[derive(Default, Clone, Copy)]
struct Controls {
    runs: usize,
    spent: Duration,
    any_failed: bool,
}

impl<'a> Judge<'a> {
    pub fn new(harness: &'a dyn Harness, baselines: &'a BTreeMap<String, Baseline>, roots: Roots<'a>) -> Self {
        let bystanders =
            baselines.iter().map(|(suite, baseline)| (suite.as_str(), Bystanders::new(baseline))).collect();
        Self {
            trials: Trials::new(harness, baselines, roots),
            bystanders,
            kills: Mutex::default(),
            apart: Mutex::default(),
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
        let reach_in = |suite: &'_ String| {
            let (suite, baseline) = self.trials.baselines.get_key_value(suite)?;
            let reach = baseline.reach.get(&mutant)?;
            let reach = Reach { tests: &reach.tests - &baseline.skip, ..*reach };
            (reach.outside_tests || !reach.tests.is_empty()).then_some((suite, baseline, reach))
        };
        let mut reached: Vec<_> = suites.iter().filter_map(reach_in).collect();
        reached.sort_by_key(|(suite, ..)| likely.first().is_none_or(|killer| killer.suite != **suite));
        let mut unconfirmed = Vec::new();
        let mut hindered = None;
        'suites: for (suite, baseline, reach) in &reached {
            let likely: Vec<_> = likely.iter().filter(|k| k.suite == **suite).filter_map(|k| k.test.clone()).collect();
            let selections = selections(baseline, reach, &likely);
            // Confirming a survivor is likely to ask what these same tests leave behind.
            let with_state = selections.len() == 1 && self.trials.harness.sees_state() && !reach.outside_tests;
            let (whole, mut left) = (selections.is_empty().then_some(None), None);
            let suspect = self.rehearsed_killer(mutant, suite, reach, &likely, worker)?;
            for tests in suspect.iter().chain(&selections).map(|tests| Some(tests.as_slice())).chain(whole) {
                match self.attempt(mutant, suite, tests, with_state, worker)? {
                    // Another suite may yet kill it.
                    Attempt::Settled(verdict) if verdict.obstacle.is_some() => {
                        hindered = Some(verdict);
                        continue 'suites;
                    }
                    Attempt::Settled(verdict) => return Ok(verdict),
                    Attempt::Passed(state) => left = state,
                    Attempt::Void => {}
                }
            }
            unconfirmed
                .extend(selections.into_iter().next().map(|tests| (suite, reach, left.map(|left| (tests, left)))));
        }
        for (suite, reach, seen) in unconfirmed {
            if let Some(verdict) = self.confirm(mutant, suite, reach, seen, worker)? {
                return Ok(verdict);
            }
        }
        let mut hindrances = suites.iter().filter_map(|suite| Some(&self.trials.baselines.get(suite)?.hindrance));
        if let Some(hindrance) = hindrances.find(|hindrance| hindrance.mutants.contains(&mutant)) {
            return Ok(Verdict::hindered_by(hindrance.obstacle.clone()));
        }
        if let Some(verdict) = hindered {
            return Ok(verdict);
        }
        let was_tested = reached.iter().any(|(_, baseline, _)| !baseline.tests.is_empty());
        let status = if was_tested { MutantStatus::Survived } else { MutantStatus::Uncovered };
        let ran_by = reached.iter().filter(|(.., reach)| !reach.outside_tests).flat_map(|(.., reach)| &reach.tests);
        Ok(Verdict { detail: listed(&ran_by.collect()), ..Verdict::of(status) })
    }

    /// For a mutant that runs while the tests load, the one test that is most worth loading again.
    fn rehearsed_killer(
        &self,
        mutant: usize,
        suite: &str,
        reach: &Reach,
        likely: &[String],
        worker: &Worker,
    ) -> crate::Result<Option<Vec<String>>> {
        let baseline = &self.trials.baselines[suite];
        if !reach.outside_tests {
            return Ok(None);
        }
        let in_tests = selections(baseline, &Reach { outside_tests: false, ..reach.clone() }, likely);
        for tests in in_tests.iter().filter(|tests| baseline.cost(Some(tests)) <= baseline.loading) {
            let mut outcome = self.trials.rehearse(suite, mutant, tests, worker)?;
            if outcome.tests.is_empty() && outcome.is_green() {
                break;
            }
            if !outcome.is_green() {
                return Ok(outcome.tests.pop().map(|test| vec![test.name]));
            }
        }
        Ok(None)
    }

    /// A test that never runs the mutant may still read what an earlier one left behind.
    /// `seen` is a selection that has passed already, with the state that it left.
    fn confirm(
        &self,
        mutant: usize,
        suite: &str,
        reach: &Reach,
        seen: Option<(Vec<String>, u64)>,
        worker: &Worker,
    ) -> Result<Option<Verdict>, Stop> {
        let (bystanders, sees_state) = (&self.bystanders[suite], self.trials.harness.sees_state());
        let trace = |tests: Selection<'_>| self.trials.trace(suite, tests, worker);
        let tests = match reach.outside_tests {
            true => None,
            false if sees_state => bystanders.by_reversal(mutant, &reach.tests, &trace)?,
            false => bystanders.by_isolation(mutant, &reach.tests, worker.number, &trace)?,
        };
        if let Some(tests) = tests.as_deref() {
            let attempt = match seen.filter(|(passed, _)| passed == tests) {
                Some((_, left)) => Attempt::Passed(Some(left)),
                None => self.attempt(mutant, suite, Some(tests), sees_state, worker)?,
            };
            match attempt {
                Attempt::Settled(verdict) => return Ok(Some(verdict)),
                Attempt::Passed(_) if !sees_state => return Ok(None),
                Attempt::Passed(left)
                    if left.is_some() && left == self.trials.state_unmutated(suite, tests, worker)? =>
                {
                    return Ok(None);
                }
                Attempt::Passed(_) | Attempt::Void => {}
            }
        }
        Ok(match self.attempt(mutant, suite, None, false, worker)? {
            Attempt::Settled(verdict) => Some(verdict),
            Attempt::Passed(_) | Attempt::Void => None,
        })
    }

    fn attempt(
        &self,
        mutant: usize,
        suite: &str,
        tests: Selection<'_>,
        with_state: bool,
        worker: &Worker,
    ) -> Result<Attempt, Stop> {
        let trials = &self.trials;
        let mut limit = trials.baselines[suite].time_limit(tests);
        let run = |limit| trials.run(suite, Switch::Mutant(mutant), tests, limit, with_state, worker);
        let mut outcome = run(limit)?;
        if outcome.end == End::Exceeded(Limit::Time) {
            // The machine may be busier than when the baseline was timed.
            let now = time_limit(trials.run(suite, Switch::Off, tests, 4 * limit, false, worker)?.elapsed);
            if now > limit + limit / 8 {
                limit = 2 * now;
                outcome = run(limit)?;
            }
        }
        if !outcome.refused.is_empty() {
            return Ok(Attempt::Settled(refused::verdict(trials, mutant, suite, outcome, worker)?));
        }
        let (chosen, tests) = (tests, as_far_as_they_ran(tests, &outcome));
        let settled = |status| Ok(Attempt::Settled(Verdict::of(status)));
        match &outcome.end {
            _ if outcome.is_green() => return Ok(Attempt::Passed(outcome.state)),
            End::Unbuildable(_) => return settled(MutantStatus::Unviable),
            End::Broken(output) | End::OwnFault(output) => {
                return Ok(Attempt::Settled(Verdict {
                    detail: Some(abridged(output)),
                    ..Verdict::of(MutantStatus::Error)
                }));
            }
            _ if !trials.start_passes_unmutated(suite, tests, chosen, worker)? => return Ok(Attempt::Void),
            End::Exceeded(_) if outcome.failed().next().is_none() => return settled(MutantStatus::Timeout),
            _ => {}
        }
        let killer = Killer { suite: suite.to_owned(), test: outcome.failed().next().map(|test| test.name.clone()) };
        if chosen.is_some() && self.is_shaky_apart(&killer, tests, limit, worker)? {
            return Ok(Attempt::Void);
        }
        if !self.is_repeatable(&killer, tests, || run(limit), worker)? {
            return Ok(Attempt::Passed(None));
        }
        Ok(Attempt::Settled(Verdict { killer: Some(killer), ..Verdict::of(MutantStatus::Killed) }))
    }

    /// A test may be steady in its suite and flaky without the tests before it. Then it kills only in the whole suite.
    fn is_shaky_apart(
        &self,
        killer: &Killer,
        tests: Selection<'_>,
        limit: Duration,
        worker: &Worker,
    ) -> Result<bool, Stop> {
        let key = function_of(killer);
        loop {
            let Controls { runs, spent, any_failed } = locked(&self.apart).get(&key).copied().unwrap_or_default();
            if any_failed || runs >= FIRST_CONTROLS.0 || spent >= FIRST_CONTROLS.1 {
                return Ok(any_failed);
            }
            let started = Instant::now();
            let outcome = self.trials.run(&killer.suite, Switch::Off, tests, limit, false, worker)?;
            let mut apart = locked(&self.apart);
            let controls = apart.entry(key.clone()).or_default();
            controls.runs += 1;
            controls.spent += started.elapsed();
            controls.any_failed |= !outcome.is_green();
        }
    }

    fn is_repeatable(
        &self,
        killer: &Killer,
        tests: Selection<'_>,
        again: impl Fn() -> crate::Result<Outcome>,
        worker: &Worker,
    ) -> Result<bool, Stop> {
        let key = function_of(killer);
        let is_trusted = locked(&self.kills).get(&key).is_some_and(|&kills| kills >= REPEATED_KILLS);
        if !is_trusted && again()?.is_green() {
            for _ in 0..SUSPICIOUS_CONTROLS {
                self.trials.require_green(&killer.suite, tests, worker)?;
            }
            if again()?.is_green() {
                return Ok(false);
            }
        }
        *locked(&self.kills).entry(key).or_default() += 1;
        Ok(true)
    }

    /// Runs the tests that killed something again unmutated.
    pub fn require_steady(&self, suite: &str, killers: &BTreeSet<String>, worker: &Worker) -> Result<(), Stop> {
        let tests = self.bystanders[suite].only(killers);
        match self.trials.require_green(suite, tests.as_deref(), worker) {
            Err(Stop::Unsteady(_)) if !self.trials.passes_unmutated(suite, tests.as_deref(), worker)? => {
                self.trials.require_green(suite, None, worker)
            }
            steady => steady,
        }
    }

    /// Whether the tests that are said to reach a mutant notice a crash in its place.
    pub fn notices_crash(&self, mutant: usize, suite: &str, worker: &Worker) -> crate::Result<bool> {
        let baseline = &self.trials.baselines[suite];
        let limit: Duration = baseline.time_limit(None);
        for tests in selections(baseline, &baseline.reach[&mutant], &[]).into_iter().map(Some).chain([None]) {
            let passes = |switch| {
                self.trials.run(suite, switch, tests.as_deref(), limit, false, worker).map(|run| run.is_green())
            };
            // A selection that lacks a test which it needs fails without the crash too.
            if !passes(Switch::Crash(mutant))? && (tests.is_none() || passes(Switch::Off)?) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// The suite and the test, without its case.
fn function_of(killer: &Killer) -> (String, String) {
    (killer.suite.clone(), without_case(killer.test.as_deref().unwrap_or_default()).to_owned())
}

/// A run stops at its first failure, so its control can stop there too, and then serves many more mutants.
fn as_far_as_they_ran<'s>(tests: Selection<'s>, outcome: &Outcome) -> Selection<'s> {
    let last = outcome.tests.last().filter(|_| outcome.end == End::Finished);
    tests.map(|tests| {
        last.and_then(|last| tests.iter().position(|name| *name == last.name)).map_or(tests, |at| &tests[..=at])
    })
}

fn listed(tests: &BTreeSet<&String>) -> Option<String> {
    const SHOWN: usize = 3;
    let shown = tests.iter().take(SHOWN).map(|test| test.as_str()).collect::<Vec<_>>().join(", ");
    match tests.len() {
        0 => None,
        1..=SHOWN => Some(shown),
        count => Some(format!("{shown} and {} more", count - SHOWN)),
    }
}

#[cfg(test)]
mod tests {
    use std::path::PathBuf;

    use super::*;
    use crate::language::{ContainedFolder, Placement, Trace, Trial};

    /// Its tests never load the mutated file, and pass only all together.
    struct Blind;

    impl Harness for Blind {
        fn placement(&self, _: usize) -> Placement {
            Placement::Ready
        }

        fn trace(&self, _: &Trial<'_>) -> crate::Result<Trace> {
            unreachable!("the baseline is given")
        }

        fn run(&self, trial: &Trial<'_>) -> crate::Result<Outcome> {
            Ok(Outcome::without_tests(trial.tests.map_or(End::Finished, |_| End::Crashed(String::new()))))
        }
    }

    #[test]
    fn a_selection_that_always_fails_vouches_for_no_file() {
        let second = Duration::from_secs(1);
        let baseline = Baseline {
            tests: vec![("first".to_owned(), second), ("needy".to_owned(), second / 100)],
            elapsed: second,
            reach: [(0, Reach { tests: ["needy".to_owned()].into(), outside_tests: false })].into(),
            ..Baseline::default()
        };
        assert_eq!(selections(&baseline, &baseline.reach[&0], &[]), [["needy"]]);
        let (baselines, worker) =
            ([(String::new(), baseline)].into(), Worker { number: 0, temp: PathBuf::new(), cell: None });
        assert!(
            !Judge::new(&Blind, &baselines, &|_| ContainedFolder::open(&std::env::temp_dir()))
                .notices_crash(0, "", &worker)
                .unwrap()
        );
    }
}
