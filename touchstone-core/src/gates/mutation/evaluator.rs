//! The verdict on one mutant. A failure counts only if the same tests, in the same order, pass without it.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::baseline::{Baseline, time_limit};
use super::confirmation::SurvivorConfirmation;
use super::controls::Controls;
use super::order::selections;
use super::refused;
use super::trials::{Roots, Run, Stop, Trials};
use super::verdict::{Killer, MutantVerdict};
use crate::host::process::{Limit, abridged};
use crate::model::{MutantStatus, Result, first_few};
use crate::testing::{Harness, Outcome, Reach, RunEnd, Suite, Switch, TestId, Worker};

const TESTS_NAMED: usize = 3;

pub(super) struct MutantEvaluator<'a> {
    trials: Trials<'a>,
    controls: Controls,
    confirmations: HashMap<&'a Suite, SurvivorConfirmation<'a>>,
}

/// One mutant in one suite that reaches it.
struct Target<'t> {
    mutant: usize,
    suite: &'t Suite,
    baseline: &'t Baseline,
    /// Without the tests that are left out.
    reach: Reach,
    worker: &'t Worker,
}

/// How one run with the mutant ended.
enum Attempt {
    Settled(MutantVerdict),
    /// With a digest of what the tests left in memory, if that was asked for.
    Passed {
        state: Option<u64>,
    },
    /// These tests fail without the mutant too.
    Void,
}

/// How a suite's reaching tests ended.
enum Reaching {
    Settled(MutantVerdict),
    /// The whole suite ran, and no test noticed.
    AllPassed,
    /// Selections passed. The other tests may yet notice.
    SelectionsPassed(Option<PassedSelection>),
}

struct PassedSelection {
    tests: Vec<TestId>,
    state: u64,
}

impl<'t> Target<'t> {
    fn run<'r>(&self, tests: Option<&'r [TestId]>) -> Run<'r>
    where
        't: 'r,
    {
        Run { switch: Switch::Mutant(self.mutant), ..Run::unmutated(self.suite, self.baseline, tests, self.worker) }
    }
}

impl<'a> MutantEvaluator<'a> {
    pub(super) fn new(harness: &'a dyn Harness, baselines: &'a BTreeMap<Suite, Baseline>, roots: Roots<'a>) -> Self {
        let confirmations = baselines.iter().map(|(suite, baseline)| (suite, SurvivorConfirmation::new(baseline)));
        Self {
            trials: Trials::new(harness, baselines, roots),
            controls: Controls::default(),
            confirmations: confirmations.collect(),
        }
    }

    /// `suites` are those that might notice the mutant, the nearest first. `likely` have killed its like before.
    pub(super) fn verdict(
        &self,
        mutant: usize,
        suites: &[Suite],
        likely: &[Killer],
        worker: &Worker,
    ) -> Result<MutantVerdict, Stop> {
        let mut targets: Vec<Target<'_>> =
            suites.iter().filter_map(|suite| self.target(mutant, suite, worker)).collect();
        targets.sort_by_key(|target| likely.first().is_none_or(|killer| killer.suite != *target.suite));

        let mut unconfirmed = Vec::new();
        let mut hindered = None;
        for target in &targets {
            match self.try_reaching_tests(target, likely)? {
                // Another suite may yet kill it.
                Reaching::Settled(verdict) if verdict.obstacle.is_some() => hindered = Some(verdict),
                Reaching::Settled(verdict) => return Ok(verdict),
                Reaching::AllPassed => {}
                Reaching::SelectionsPassed(passed) => unconfirmed.push((target, passed)),
            }
        }
        for (target, passed) in unconfirmed {
            if let Some(verdict) = self.confirm(target, passed)? {
                return Ok(verdict);
            }
        }
        let mut hindrances = suites.iter().filter_map(|suite| Some(&self.trials.baselines.get(suite)?.hindrance));
        if let Some(hindrance) = hindrances.find(|hindrance| hindrance.mutants.contains(&mutant)) {
            return Ok(MutantVerdict::hindered_by(hindrance.obstacle.clone()));
        }
        Ok(hindered.unwrap_or_else(|| unnoticed(&targets)))
    }

    /// `None` if nothing in this suite reaches the mutant.
    fn target<'t>(&'t self, mutant: usize, suite: &'t Suite, worker: &'t Worker) -> Option<Target<'t>> {
        let baseline = self.trials.baselines.get(suite)?;
        let reach = baseline.reach.get(&mutant)?;
        let reach = Reach { tests: &reach.tests - &baseline.skip, ..*reach };
        if !reach.outside_tests && reach.tests.is_empty() {
            return None;
        }
        Some(Target { mutant, suite, baseline, reach, worker })
    }

    fn try_reaching_tests(&self, target: &Target<'_>, likely: &[Killer]) -> Result<Reaching, Stop> {
        let in_this_suite = likely.iter().filter(|killer| killer.suite == *target.suite);
        let likely: Vec<&str> = in_this_suite.filter_map(|killer| killer.test.as_deref()).collect();
        let selections = selections(target.baseline, &target.reach, &likely);
        let suspect = self.rehearsed_killer(target, &likely)?.map(|test| vec![test]);
        // Confirming a survivor is likely to ask what these same tests leave behind.
        let with_state = selections.len() == 1 && self.trials.harness.sees_state() && !target.reach.outside_tests;

        let mut runs: Vec<Option<&[TestId]>> =
            suspect.iter().chain(&selections).map(|tests| Some(&tests[..])).collect();
        if selections.is_empty() {
            runs.push(None);
        }
        let mut last_state = None;
        for tests in runs {
            match self.attempt(target, Run { with_state, ..target.run(tests) })? {
                Attempt::Settled(verdict) => return Ok(Reaching::Settled(verdict)),
                Attempt::Passed { state } => last_state = state,
                Attempt::Void => {}
            }
        }
        Ok(match selections.into_iter().next() {
            Some(tests) => Reaching::SelectionsPassed(last_state.map(|state| PassedSelection { tests, state })),
            None => Reaching::AllPassed,
        })
    }

    /// For a mutant that runs while the tests load, the one test that is most worth loading again.
    fn rehearsed_killer(&self, target: &Target<'_>, likely: &[&str]) -> Result<Option<TestId>> {
        if !target.reach.outside_tests {
            return Ok(None);
        }
        let baseline = target.baseline;
        let in_tests = selections(baseline, &Reach { outside_tests: false, ..target.reach.clone() }, likely);
        for tests in in_tests.iter().filter(|tests| baseline.cost(Some(tests)) <= baseline.loading) {
            let mut outcome = self.trials.rehearse(target.run(Some(tests)))?;
            if !outcome.is_green() {
                return Ok(outcome.tests.pop().map(|test| test.id));
            }
            if outcome.tests.is_empty() {
                break;
            }
        }
        Ok(None)
    }

    /// A test that never runs the mutant may still read what an earlier one left behind; see `confirmation.rs`.
    /// `None` if the mutant survives this too.
    fn confirm(&self, target: &Target<'_>, passed: Option<PassedSelection>) -> Result<Option<MutantVerdict>, Stop> {
        let sees_state = self.trials.harness.sees_state();
        if let Some(tests) = self.tests_that_confirm(target)? {
            let run = Run { with_state: sees_state, ..target.run(Some(&tests)) };
            let attempt = match passed {
                Some(passed) if passed.tests == tests => Attempt::Passed { state: Some(passed.state) },
                _ => self.attempt(target, run)?,
            };
            match attempt {
                Attempt::Settled(verdict) => return Ok(Some(verdict)),
                Attempt::Passed { .. } if !sees_state => return Ok(None),
                // The other tests would find just what they find without the mutant.
                Attempt::Passed { state } if state.is_some() && state == self.trials.state_unmutated(run)? => {
                    return Ok(None);
                }
                Attempt::Passed { .. } | Attempt::Void => {}
            }
        }
        match self.attempt(target, target.run(None))? {
            Attempt::Settled(verdict) => Ok(Some(verdict)),
            Attempt::Passed { .. } | Attempt::Void => Ok(None),
        }
    }

    /// `None` for the whole suite.
    fn tests_that_confirm(&self, target: &Target<'_>) -> Result<Option<Vec<TestId>>> {
        let confirmation = &self.confirmations[target.suite];
        let trace = |tests: Option<&[TestId]>| self.trials.trace(target.run(tests).without_mutant());
        if target.reach.outside_tests {
            Ok(None)
        } else if self.trials.harness.sees_state() {
            confirmation.by_reversal(target.mutant, &target.reach.tests, &trace)
        } else {
            confirmation.by_isolation(target.mutant, &target.reach.tests, target.worker.number, &trace)
        }
    }

    fn attempt(&self, target: &Target<'_>, mut run: Run<'_>) -> Result<Attempt, Stop> {
        let outcome = self.run_patiently(&mut run)?;
        if !outcome.refused.is_empty() {
            return Ok(Attempt::Settled(refused::verdict(&self.trials, target.run(None), outcome)?));
        }
        if outcome.is_green() {
            return Ok(Attempt::Passed { state: outcome.state });
        }
        match &outcome.end {
            RunEnd::Unbuildable(_) => Ok(Attempt::Settled(MutantVerdict::of(MutantStatus::Unviable))),
            RunEnd::Broken(output) | RunEnd::OwnFault(output) => {
                Ok(Attempt::Settled(MutantVerdict::explained(MutantStatus::Error, abridged(output))))
            }
            _ => self.judge_failure(run, &outcome),
        }
    }

    /// If the run is out of time because the machine is busier than it was, this raises its limit and runs it again.
    fn run_patiently(&self, run: &mut Run<'_>) -> Result<Outcome> {
        let outcome = self.trials.run(*run)?;
        if outcome.end != RunEnd::Exceeded(Limit::Time) {
            return Ok(outcome);
        }
        let unmutated = self.trials.run(Run { time_limit: 4 * run.time_limit, ..run.without_mutant() })?;
        let limit_now = time_limit(unmutated.elapsed);
        if limit_now <= run.time_limit + run.time_limit / 8 {
            return Ok(outcome);
        }
        run.time_limit = 2 * limit_now;
        self.trials.run(*run)
    }

    /// Decides whether the mutant is to blame for a run that failed.
    fn judge_failure(&self, run: Run<'_>, outcome: &Outcome) -> Result<Attempt, Stop> {
        let control = Run { tests: as_far_as_they_ran(run.tests, outcome), ..run.without_mutant() };
        if !self.trials.start_passes_unmutated(control, run.tests)? {
            return Ok(Attempt::Void);
        }
        let killer = outcome.failed().next().map(|test| &test.id);
        if killer.is_none() && matches!(outcome.end, RunEnd::Exceeded(_)) {
            return Ok(Attempt::Settled(MutantVerdict::of(MutantStatus::Timeout)));
        }
        if run.tests.is_some() && self.controls.is_flaky_apart(&self.trials, killer, control)? {
            return Ok(Attempt::Void);
        }
        if !self.controls.is_repeatable(&self.trials, killer, run, control)? {
            return Ok(Attempt::Passed { state: None });
        }
        Ok(Attempt::Settled(MutantVerdict::killed_by(run.suite, killer)))
    }

    /// Runs the tests that killed something, given by their spellings, again unmutated.
    pub(super) fn require_steady(&self, suite: &Suite, killers: &BTreeSet<&str>, worker: &Worker) -> Result<(), Stop> {
        let tests = self.confirmations[suite].only(killers);
        let run = Run::unmutated(suite, &self.trials.baselines[suite], tests.as_deref(), worker);
        match self.trials.require_green(run) {
            // These tests always fail without the others, so only the whole suite can tell.
            Err(Stop::Unsteady(_)) if !self.trials.passes_unmutated(run)? => {
                self.trials.require_green(Run { tests: None, ..run })
            }
            steady => steady,
        }
    }

    /// Whether the tests that are said to reach a mutant notice a crash in its place.
    pub(super) fn notices_crash(&self, mutant: usize, suite: &Suite, worker: &Worker) -> Result<bool> {
        let baseline = &self.trials.baselines[suite];
        let whole = Run::unmutated(suite, baseline, None, worker);
        let passes = |run: Run<'_>| self.trials.run(run).map(|outcome| outcome.is_green());
        for tests in selections(baseline, &baseline.reach[&mutant], &[]) {
            let control = Run { tests: Some(&tests), ..whole };
            // A selection that lacks a test which it needs fails without the crash too.
            if !passes(Run { switch: Switch::Crash(mutant), ..control })? && passes(control)? {
                return Ok(true);
            }
        }
        Ok(!passes(Run { switch: Switch::Crash(mutant), ..whole })?)
    }
}

/// For a mutant that every suite has passed.
fn unnoticed(targets: &[Target<'_>]) -> MutantVerdict {
    let was_tested = targets.iter().any(|target| !target.baseline.tests.is_empty());
    let status = if was_tested { MutantStatus::Survived } else { MutantStatus::Uncovered };
    let known_reaches = targets.iter().map(|target| &target.reach).filter(|reach| !reach.outside_tests);
    let ran_by: BTreeSet<&str> = known_reaches.flat_map(|reach| &reach.tests).map(TestId::spelling).collect();
    if ran_by.is_empty() {
        return MutantVerdict::of(status);
    }
    MutantVerdict::explained(status, first_few(&Vec::from_iter(ran_by), TESTS_NAMED))
}

/// A run stops at its first failure, so its control can stop there too, and then serves many more mutants.
fn as_far_as_they_ran<'s>(tests: Option<&'s [TestId]>, outcome: &Outcome) -> Option<&'s [TestId]> {
    let tests = tests?;
    let last = outcome.tests.last().and_then(|last| tests.iter().position(|id| *id == last.id));
    match last {
        Some(position) if outcome.end == RunEnd::Finished => Some(&tests[..=position]),
        _ => Some(tests),
    }
}

#[cfg(test)]
mod tests {
    use std::path::PathBuf;

    use super::*;
    use crate::language::ContainedFolder;
    use crate::testing::{Trace, Trial};

    /// Its tests never load the mutated file, and pass only all together.
    struct Blind;

    impl Harness for Blind {
        fn trace(&self, _: &Trial<'_>) -> Result<Trace> {
            unreachable!("the baseline is given")
        }

        fn run(&self, trial: &Trial<'_>) -> Result<Outcome> {
            let end = if trial.tests.is_some() { RunEnd::Crashed(String::new()) } else { RunEnd::Finished };
            Ok(Outcome::without_tests(end))
        }
    }

    #[test]
    fn a_selection_that_always_fails_vouches_for_no_file() {
        let needy = TestId::named("needy");
        let mut baseline = Baseline::sample(&[("first", 1000), ("needy", 10)]);
        baseline.reach.insert(0, Reach { tests: [needy.clone()].into(), outside_tests: false });
        assert_eq!(selections(&baseline, &baseline.reach[&0], &[]), [[needy]]);

        let suite = Suite::in_folder("");
        let baselines = [(suite.clone(), baseline)].into();
        let worker = Worker { number: 0, temp: PathBuf::new(), cell: None };
        let roots = |_: &Worker| ContainedFolder::open(&std::env::temp_dir());
        assert!(!MutantEvaluator::new(&Blind, &baselines, &roots).notices_crash(0, &suite, &worker).unwrap());
    }
}
