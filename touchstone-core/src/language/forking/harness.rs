use std::collections::{HashMap, HashSet};
use std::sync::Mutex;
use std::time::Duration;

use super::warm::Warm;
use super::{Forks, Job, Placed, Probed, Results};
use crate::Result;
use crate::host::confinement::{Cell, RulesId};
use crate::language::probe::{Overwrite, ProbeLog};
use crate::language::{End, Harness, Outcome, Placement, Reach, Switch, Trace, Trial, locked};
use crate::process::Limits;

/// Loop passes that any test may make, on top of its margin.
const SPARE_PASSES: u64 = 100_000;

#[derive(Default)]
struct Traced {
    /// The mutants that run while the tests load.
    loading: HashSet<usize>,
    pass_limit: u64,
}

/// What is loaded again for a mutant that runs while the tests load.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Loading {
    Nothing,
    Selection,
    Suite,
}

pub struct Forking<'p> {
    project: &'p dyn Forks,
    placed: Vec<Placed>,
    probed: Probed,
    traced: Mutex<HashMap<String, Traced>>,
    /// By suite: whether these tests pass when only their own files are loaded.
    stand_alone: Mutex<HashMap<(String, Vec<String>), bool>>,
    /// Those that are idle.
    servers: Mutex<HashMap<ServerKey, Warm<'p>>>,
}

#[derive(PartialEq, Eq, Hash)]
struct ServerKey {
    suite: String,
    worker: usize,
    /// A fork has its server's confinement, or its lack of one.
    confinement: Option<RulesId>,
}

impl<'p> Forking<'p> {
    pub fn new(project: &'p dyn Forks, placed: Vec<Placed>, probed: Probed) -> Self {
        Self {
            project,
            placed,
            probed,
            traced: Mutex::default(),
            stand_alone: Mutex::default(),
            servers: Mutex::default(),
        }
    }

    fn job<'t>(&self, trial: &Trial<'t>, fail_fast: bool) -> Job<'t> {
        let Trial { tests, skip, backwards, with_state, .. } = *trial;
        let passes = locked(&self.traced).get(trial.suite).map_or(0, |traced| traced.pass_limit);
        Job { tests, backwards, with_state, passes, ..Job::new(self.project.site(), skip, fail_fast) }
    }

    fn limits(&self, trial: &Trial<'_>) -> Limits {
        self.project.site().processes.trial_limits(trial.time_limit)
    }

    /// Lends the worker's server for a suite, started if it has to be. Without one, gives what the tests did instead.
    fn with_server<T>(
        &self,
        trial: &Trial<'_>,
        work: impl FnOnce(&mut Warm<'p>) -> Result<Option<T>>,
    ) -> Result<Result<Option<T>, Results>> {
        let confinement = trial.worker.cell.as_ref().and_then(Cell::rules_id);
        let key = ServerKey { suite: trial.suite.to_owned(), worker: trial.worker.number, confinement };
        let idle = locked(&self.servers).remove(&key).filter(Warm::is_intact);
        let mut warm = match idle.map_or_else(|| Warm::start(self.project, trial), |warm| Ok(Ok(warm)))? {
            Ok(warm) => warm,
            Err(results) => return Ok(Err(results)),
        };
        let done = work(&mut warm)?;
        locked(&self.servers).extend(done.is_some().then_some((key, warm)));
        Ok(Ok(done))
    }

    /// A test may need what another file does when it is loaded, and the usual control has loaded them all.
    fn stand_alone(&self, warm: &mut Warm<'_>, trial: &Trial<'_>, mutant: usize, tests: &[String]) -> Result<bool> {
        let key = (trial.suite.to_owned(), tests.to_vec());
        if let Some(&known) = locked(&self.stand_alone).get(&key) {
            return Ok(known);
        }
        let mut job = Job { collects_selection: true, ..self.job(trial, true) };
        let file = trial.root.join(&self.placed[mutant].mutant.path);
        let passes = warm.run(&mut job, &[file], self.limits(trial))?.is_some_and(|results| results.outcome.is_green());
        locked(&self.stand_alone).insert(key, passes);
        Ok(passes)
    }

    fn run_in(&self, warm: &mut Warm<'_>, trial: &Trial<'_>, loading: Loading) -> Result<Option<Outcome>> {
        let collects_selection = loading == Loading::Selection;
        let (mut job, mut file, mut _on_disk) = (Job { collects_selection, ..self.job(trial, true) }, None, None);
        if let Switch::Mutant(index) | Switch::Crash(index) = trial.switch {
            let Placed { mutant, site, swap, .. } = &self.placed[index];
            let edit = match (trial.switch, site) {
                (Switch::Crash(_), Some((_, crash))) => crash,
                // With no statement to crash in, the file's other mutants have to vouch for it.
                (Switch::Crash(_), None) => return Ok(Some(Outcome::without_tests(End::Crashed(String::new())))),
                _ => &mutant.edit,
            };
            let path = file.insert(trial.root.join(&mutant.path));
            // Code that has already run is too late to swap.
            let has_run = locked(&self.traced)[trial.suite].loading.contains(&index);
            let swap = swap.as_ref().filter(|_| !has_run || loading == Loading::Nothing);
            job.swap = swap.and_then(|swap| swap(path, edit));
            _on_disk = Some(Overwrite::new(trial.root, &mutant.path, &edit.apply(&mutant.source))?);
        }
        Ok(warm.run(&mut job, file.as_slice(), self.limits(trial))?.map(|results| results.outcome))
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
        let limits = Limits { time: self.project.site().settings.test_timeout(), ..Limits::NONE };
        let mut log = ProbeLog::default();
        let traced = self.with_server(trial, |warm| {
            let probes = self.project.install(&self.probed, trial.root)?;
            let results = warm.run(&mut self.job(trial, false), &self.probed.paths_in(trial.root), limits)?;
            log = probes.log();
            Ok(results)
        })?;
        let Some(results) = traced.unwrap_or_else(Some) else {
            return Ok(Trace { outcome: lost(), reach: HashMap::new(), loading: Duration::ZERO });
        };
        let loading = results.loading;
        let mut outcome = self.project.vetted(trial.root, trial.suite, results)?;
        outcome.elapsed = outcome.elapsed.saturating_sub(loading);
        let unaccounted = outcome
            .elapsed
            .saturating_sub(self.project.fork_cost() + outcome.tests.iter().map(|test| test.elapsed).sum::<Duration>());
        let share = unaccounted / outcome.tests.len().max(1) as u32;
        outcome.tests.iter_mut().for_each(|test| test.elapsed += share);

        let reach_of = |(mutant, placed): (usize, &Placed)| {
            let mut reach = match &placed.site {
                Some((site, _)) => log.reach.get(site)?.clone(),
                None => Reach { outside_tests: !placed.is_private, ..Reach::default() },
            };
            for near in placed.neighbours.iter().filter_map(|site| log.reach.get(site)) {
                reach.tests.extend(near.tests.iter().cloned());
                reach.outside_tests |= near.outside_tests;
            }
            Some((mutant, reach))
        };
        let reach: HashMap<_, _> = self.placed.iter().enumerate().filter_map(reach_of).collect();
        if !trial.backwards {
            let loading = reach.iter().filter(|(_, reach)| reach.outside_tests).map(|(&mutant, _)| mutant).collect();
            locked(&self.traced)
                .insert(trial.suite.to_owned(), Traced { loading, pass_limit: log.pass_limit(SPARE_PASSES) });
        }
        Ok(Trace { outcome, reach, loading })
    }

    fn run(&self, trial: &Trial<'_>) -> Result<Outcome> {
        let ran = self.with_server(trial, |warm| {
            let loading = if trial.tests.is_some() && !trial.with_state { Loading::Selection } else { Loading::Suite };
            let outcome = self.run_in(warm, trial, loading)?;
            match (trial.switch, trial.tests) {
                (Switch::Mutant(index), Some(tests))
                    if outcome.as_ref().is_some_and(|outcome| !outcome.is_green())
                        && warm.collected_anew
                        && self.project.collects_selections()
                        && !self.stand_alone(warm, trial, index, tests)? =>
                {
                    self.run_in(warm, trial, Loading::Suite)
                }
                _ => Ok(outcome),
            }
        })?;
        Ok(ran.ok().flatten().unwrap_or_else(lost))
    }

    fn rehearse(&self, trial: &Trial<'_>) -> Result<Option<Outcome>> {
        if !matches!(trial.switch, Switch::Mutant(index) if self.placed[index].swap.is_some()) {
            return Ok(None);
        }
        Ok(self.with_server(trial, |warm| self.run_in(warm, trial, Loading::Nothing))?.ok().flatten())
    }
}

fn lost() -> Outcome {
    Outcome::without_tests(End::Broken("the process that forks the tests has died".to_owned()))
}
