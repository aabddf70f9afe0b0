//! The fast path: pytest collects once, and forks for each run. The mutant is really on disk, in the worker's copy.

mod plan;
mod warm;

use std::collections::{HashMap, HashSet};
use std::sync::Mutex;
use std::time::Duration;

use touchstone_core::Result;
use touchstone_core::language::probe::Overwrite;
use touchstone_core::language::{End, Harness, Mutant, Outcome, Placement, Switch, Trace, Trial, locked};
use touchstone_core::process::Limits;

use self::plan::{Placed, place};
use self::warm::Warm;
use crate::probe::Probed;
use crate::runner::{Job, PythonProject};

/// Loop passes that any test may make, on top of its margin.
const SPARE_PASSES: u64 = 100_000;
/// About what a fork and its end cost. The rest of a run's time is its tests'.
const FORK: Duration = Duration::from_millis(5);

pub struct Forking<'p> {
    project: &'p PythonProject<'p>,
    placed: Vec<Placed>,
    probed: Probed,
    /// By suite: the mutants that run while the tests load, and the limit on loops.
    traced: Mutex<HashMap<String, (HashSet<usize>, u64)>>,
    /// By suite and test: whether the test passes when only its own file is collected.
    stands_alone: Mutex<HashMap<(String, String), bool>>,
    /// By suite and worker, while they are idle.
    servers: Mutex<HashMap<(String, usize), Warm<'p>>>,
}

impl<'p> Forking<'p> {
    pub fn new(project: &'p PythonProject<'p>, mutants: &[Mutant]) -> Self {
        let mut probed = Probed::default();
        Self {
            project,
            placed: place(mutants, &mut probed),
            probed,
            traced: Mutex::default(),
            stands_alone: Mutex::default(),
            servers: Mutex::default(),
        }
    }

    fn job<'t>(&self, trial: &Trial<'t>, fail_fast: bool) -> Job<'t> {
        let Trial { tests, skip, backwards, with_state, .. } = *trial;
        let passes = locked(&self.traced).get(trial.suite).map_or(0, |traced| traced.1);
        Job {
            results: self.project.site.processes.scratch_path("results"),
            tests,
            skip,
            fail_fast,
            backwards,
            with_state,
            collects_selection: false,
            passes,
            swap: None,
        }
    }
}

impl Harness for Forking<'_> {
    fn placement(&self, _: usize) -> Placement {
        Placement::Ready
    }

    fn sees_state(&self) -> bool {
        true
    }

    fn trace(&self, trial: &Trial<'_>) -> Result<Trace> {
        let probes = self.probed.install(trial.root)?;
        let limits = Limits { time: self.project.site.settings.test_timeout(), ..Limits::NONE };
        let results = match Warm::start(self.project, trial)? {
            Ok(mut warm) => warm.run(&mut self.job(trial, false), None, limits)?,
            Err(results) => Some(results),
        };
        let mut outcome =
            results.map_or(Ok(lost()), |results| self.project.vetted(trial.root, trial.suite, results))?;
        let unaccounted =
            outcome.elapsed.saturating_sub(FORK + outcome.tests.iter().map(|test| test.elapsed).sum::<Duration>());
        let share = unaccounted / outcome.tests.len().max(1) as u32;
        outcome.tests.iter_mut().for_each(|test| test.elapsed += share);

        let log = probes.log();
        let reach_of = |(mutant, placed): (usize, &Placed)| {
            let mut reach = log.reach.get(&placed.site)?.clone();
            reach.tests.extend(
                placed.neighbours.iter().filter_map(|site| log.reach.get(site)).flat_map(|near| near.tests.clone()),
            );
            Some((mutant, reach))
        };
        let reach: HashMap<_, _> = self.placed.iter().enumerate().filter_map(reach_of).collect();
        let loading = reach.iter().filter(|(_, reach)| reach.outside_tests).map(|(&mutant, _)| mutant).collect();
        if !trial.backwards {
            locked(&self.traced).insert(trial.suite.to_owned(), (loading, log.pass_limit(SPARE_PASSES)));
        }
        Ok(Trace { outcome, reach })
    }

    fn run(&self, trial: &Trial<'_>) -> Result<Outcome> {
        let key = (trial.suite.to_owned(), trial.worker.number);
        let idle = locked(&self.servers).remove(&key).filter(Warm::is_intact);
        let mut warm = match idle.map_or_else(|| Warm::start(self.project, trial), |warm| Ok(Ok(warm)))? {
            Ok(warm) => warm,
            Err(results) => return Ok(Outcome::without_tests(End::Broken(format!("{:?}", results.outcome.end)))),
        };
        let Some(mut outcome) = self.run_in(&mut warm, trial, trial.tests.is_some() && !trial.with_state)? else {
            return Ok(lost());
        };
        if let (Switch::Mutant(index), Some([first, ..])) = (trial.switch, trial.tests)
            && !outcome.is_green()
            && warm.collected_anew
            && !self.stands_alone(&mut warm, trial, index, outcome.tests.last().map_or(first, |test| &test.name))?
        {
            outcome = self.run_in(&mut warm, trial, false)?.unwrap_or_else(lost);
        }
        locked(&self.servers).insert(key, warm);
        Ok(outcome)
    }
}

impl Forking<'_> {
    /// A test may need what another file does when it is collected, and the usual control has collected them all.
    fn stands_alone(&self, warm: &mut Warm<'_>, trial: &Trial<'_>, mutant: usize, test: &String) -> Result<bool> {
        let key = (trial.suite.to_owned(), test.clone());
        if let Some(&known) = locked(&self.stands_alone).get(&key) {
            return Ok(known);
        }
        let mut job =
            Job { tests: Some(std::slice::from_ref(test)), collects_selection: true, ..self.job(trial, true) };
        let (file, limits) = (
            trial.root.join(&self.placed[mutant].mutant.path),
            self.project.site.processes.trial_limits(trial.time_limit),
        );
        let passes = warm.run(&mut job, Some(&file), limits)?.is_some_and(|results| results.outcome.is_green());
        locked(&self.stands_alone).insert(key, passes);
        Ok(passes)
    }

    fn run_in(&self, warm: &mut Warm<'_>, trial: &Trial<'_>, collects_selection: bool) -> Result<Option<Outcome>> {
        let (mut job, mut file, mut _on_disk) = (Job { collects_selection, ..self.job(trial, true) }, None, None);
        if let Switch::Mutant(index) | Switch::Crash(index) = trial.switch {
            let Placed { mutant, function, crash, .. } = &self.placed[index];
            let edit = if trial.switch == Switch::Crash(index) { crash } else { &mutant.edit };
            let path = file.insert(trial.root.join(&mutant.path));
            // Code that has already run is too late to swap.
            let function = function.as_ref().filter(|_| !locked(&self.traced)[trial.suite].0.contains(&index));
            job.swap = function.and_then(|function| function.swap(path, &mutant.source, edit));
            _on_disk = Some(Overwrite::new(trial.root, &mutant.path, &edit.apply(&mutant.source))?);
        }
        let limits = self.project.site.processes.trial_limits(trial.time_limit);
        Ok(warm.run(&mut job, file.as_deref(), limits)?.map(|results| results.outcome))
    }
}

fn lost() -> Outcome {
    Outcome::without_tests(End::Broken("the process that forks the tests has died".to_owned()))
}
