//! Places the probes for each mutant, and keeps a server for each worker and suite.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Mutex;
use std::time::Duration;

use super::server::{ForkServer, Start};
use super::{ForkingRunner, MutantPlace, Swap};
use crate::host::confinement::{Cell, RulesId};
use crate::host::overwrite::Overwrite;
use crate::host::process::Limits;
use crate::language::splice::spaces_around;
use crate::language::{Edit, Mutant};
use crate::model::{Result, locked};
use crate::testing::probes::{ProbeLog, Probes, Sites};
use crate::testing::protocol::Job;
use crate::testing::protocol::results::Results;
use crate::testing::{Direction, Harness, Outcome, Reach, RunEnd, Suite, Switch, TestId, Trace, Trial};

/// A test may go round loops this many more times than its trace suggests, before it is stopped as endless.
const SPARE_PASSES: u64 = 100_000;

pub struct ForkHarness<'r> {
    runner: &'r dyn ForkingRunner,
    mutants: Vec<PlacedMutant>,
    probes: Probes,
    traced: Mutex<HashMap<Suite, TracedSuite>>,
    /// Whether these tests of a suite pass when only their own files are loaded.
    pass_alone: Mutex<HashMap<(Suite, Vec<TestId>), bool>>,
    idle_servers: Mutex<HashMap<ServerKey, ForkServer<'r>>>,
}

/// A [`MutantPlace`] in which each statement has become the number of its probe.
struct PlacedMutant {
    mutant: Mutant,
    site: Option<usize>,
    crash: Option<Edit>,
    neighbours: Vec<usize>,
    is_private: bool,
    swap: Option<Box<dyn Swap>>,
}

struct TracedSuite {
    /// The mutants that run while the tests load.
    run_while_loading: HashSet<usize>,
    pass_limit: u64,
    /// The project's code may fail the session at its end, which no fork reaches.
    judges_the_session: bool,
}

/// What is loaded again for a mutant that runs while the tests load.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reload {
    Nothing,
    Selection,
    Suite,
}

#[derive(PartialEq, Eq, Hash)]
struct ServerKey {
    suite: Suite,
    worker: usize,
    /// A fork has its server's confinement, or its lack of one.
    confinement: Option<RulesId>,
}

enum Served<T> {
    Done(T),
    ServerDied,
    /// The server did not start, and this is what the tests did instead.
    NoServer(Results),
}

impl PlacedMutant {
    fn new(mutant: &Mutant, place: MutantPlace<'_>, sites: &Sites) -> Self {
        let MutantPlace { statement, neighbours, is_private, swap } = place;
        Self {
            mutant: mutant.clone(),
            site: statement.as_ref().map(|statement| sites.of(statement.node)),
            crash: statement
                .map(|statement| Edit::new(statement.crash.range, mutant.edit.operator, statement.crash.text)),
            neighbours: neighbours.into_iter().map(|node| sites.of(node)).collect(),
            is_private,
            swap,
        }
    }

    /// `None` if no test reaches it.
    fn reach_in(&self, log: &ProbeLog) -> Option<Reach> {
        let mut reach = match self.site {
            Some(site) => log.reach.get(&site)?.clone(),
            // No probe can show who reads a declaration, so any test might.
            None => Reach { outside_tests: !self.is_private, ..Reach::default() },
        };
        for near in self.neighbours.iter().filter_map(|site| log.reach.get(site)) {
            reach.tests.extend(near.tests.iter().cloned());
            reach.outside_tests |= near.outside_tests;
        }
        Some(reach)
    }
}

impl<'r> ForkHarness<'r> {
    /// The mutants of one file stand together.
    pub fn new(runner: &'r dyn ForkingRunner, mutants: &[Mutant]) -> Self {
        let syntax = runner.probe_syntax();
        let mut probes = Probes::default();
        let mut placed = Vec::new();
        for mutants in mutants.chunk_by(|a, b| a.path == b.path) {
            let file = syntax.parse(&mutants[0].path, mutants[0].source.clone());
            let places: Vec<MutantPlace<'_>> = mutants.iter().map(|mutant| runner.place_of(mutant, &file)).collect();
            let mut nodes = Vec::new();
            for place in &places {
                nodes.extend(place.statement.as_ref().map(|statement| statement.node));
                nodes.extend(&place.neighbours);
            }
            let sites = probes.add(syntax, &file, nodes, spaces_around(mutants));
            placed.extend(mutants.iter().zip(places).map(|(mutant, place)| PlacedMutant::new(mutant, place, &sites)));
        }
        Self {
            runner,
            mutants: placed,
            probes,
            traced: Mutex::default(),
            pass_alone: Mutex::default(),
            idle_servers: Mutex::default(),
        }
    }

    /// The job for a trial that stops at the first failure.
    fn job<'t>(&self, trial: &Trial<'t>) -> Job<'t> {
        Job {
            tests: trial.tests,
            fail_fast: true,
            backwards: trial.direction == Direction::Backwards,
            with_state: trial.with_state,
            passes: locked(&self.traced).get(trial.suite).map_or(0, |traced| traced.pass_limit),
            ..Job::new(self.runner.site(), trial.skip)
        }
    }

    fn limits(&self, trial: &Trial<'_>) -> Limits {
        self.runner.site().processes.trial_limits(trial.time_limit)
    }

    /// Lends `work` the worker's server for the suite, started if it has to be. `work` gives `None` if the server dies.
    fn with_server<T>(
        &self,
        trial: &Trial<'_>,
        work: impl FnOnce(&mut ForkServer<'r>) -> Result<Option<T>>,
    ) -> Result<Served<T>> {
        let confinement = trial.worker.cell.as_ref().and_then(Cell::rules_id);
        let key = ServerKey { suite: trial.suite.clone(), worker: trial.worker.number, confinement };
        let idle = locked(&self.idle_servers).remove(&key);
        let mut server = match idle.filter(ForkServer::is_intact) {
            Some(server) => server,
            None => match ForkServer::start(self.runner, trial)? {
                Start::Serving(server) => server,
                Start::Failed(results) => return Ok(Served::NoServer(results)),
            },
        };
        let Some(done) = work(&mut server)? else { return Ok(Served::ServerDied) };
        locked(&self.idle_servers).insert(key, server);
        Ok(Served::Done(done))
    }

    fn run_in(&self, server: &mut ForkServer<'_>, trial: &Trial<'_>, reload: Reload) -> Result<Option<Outcome>> {
        let mut job = Job { collects_selection: reload == Reload::Selection, ..self.job(trial) };
        let (Switch::Mutant(index) | Switch::Crash(index)) = trial.switch else {
            return Ok(server.run(&mut job, &[], self.limits(trial))?.map(|results| results.outcome));
        };
        let PlacedMutant { mutant, crash, swap, .. } = &self.mutants[index];
        let edit = match (trial.switch, crash) {
            (Switch::Crash(_), Some(crash)) => crash,
            // A forced crash shows that the tests load this file. This mutant has no statement to put one in, so it
            // counts as noticed, and the file is judged by its other mutants.
            (Switch::Crash(_), None) => return Ok(Some(Outcome::without_tests(RunEnd::Crashed(String::new())))),
            _ => &mutant.edit,
        };
        let file = mutant.path.under(trial.root);
        // A function that ran while the tests loaded has had its effect, so swapping it now would miss that. A
        // rehearsal only looks for a likely killer, and does not mind.
        let is_rehearsal = reload == Reload::Nothing;
        let has_run = locked(&self.traced)[trial.suite].run_while_loading.contains(&index);
        if let Some(swap) = swap
            && (!has_run || is_rehearsal)
        {
            job.swap = swap.instructions(&file, edit);
        }
        let _on_disk = Overwrite::new(trial.root, &mutant.path, &edit.apply(&mutant.source))?;
        Ok(server.run(&mut job, &[file], self.limits(trial))?.map(|results| results.outcome))
    }

    /// Loads only the selected tests' files where that gives a true result, and otherwise the whole suite.
    fn run_loading_little(&self, server: &mut ForkServer<'_>, trial: &Trial<'_>) -> Result<Option<Outcome>> {
        let reload = if trial.tests.is_some() && !trial.with_state { Reload::Selection } else { Reload::Suite };
        let Some(outcome) = self.run_in(server, trial, reload)? else { return Ok(None) };
        let may_lack_a_file = !outcome.is_green() && server.collected_anew && self.runner.collects_selections();
        if may_lack_a_file
            && let Switch::Mutant(mutant) = trial.switch
            && let Some(tests) = trial.tests
            && !self.pass_alone(server, trial, mutant, tests)?
        {
            return self.run_in(server, trial, Reload::Suite);
        }
        Ok(Some(outcome))
    }

    /// A test may need what another file does when it is loaded, and the usual control has loaded them all.
    fn pass_alone(
        &self,
        server: &mut ForkServer<'_>,
        trial: &Trial<'_>,
        mutant: usize,
        tests: &[TestId],
    ) -> Result<bool> {
        let key = (trial.suite.clone(), tests.to_vec());
        if let Some(&known) = locked(&self.pass_alone).get(&key) {
            return Ok(known);
        }
        let mut job = Job { collects_selection: true, ..self.job(trial) };
        // The file is named as if it were edited, so that this run forks at the same early point as the mutant's did.
        let file = self.mutants[mutant].mutant.path.under(trial.root);
        let passes =
            server.run(&mut job, &[file], self.limits(trial))?.is_some_and(|results| results.outcome.is_green());
        locked(&self.pass_alone).insert(key, passes);
        Ok(passes)
    }

    /// The runner spends time between the tests too. Each test gets an equal share, so that selections are priced right.
    fn spread_unaccounted_time(&self, outcome: &mut Outcome) {
        let accounted = self.runner.fork_cost() + outcome.tests.iter().map(|test| test.elapsed).sum::<Duration>();
        let share = outcome.elapsed.saturating_sub(accounted) / outcome.tests.len().max(1) as u32;
        for test in &mut outcome.tests {
            test.elapsed += share;
        }
    }
}

impl Harness for ForkHarness<'_> {
    fn sees_state(&self) -> bool {
        true
    }

    fn escapes(&self, _: usize) -> bool {
        locked(&self.traced).values().any(|traced| traced.judges_the_session)
    }

    fn trace(&self, trial: &Trial<'_>) -> Result<Trace> {
        let mut log = ProbeLog::default();
        let served = self.with_server(trial, |server| {
            let installed = self.probes.install(self.runner.probe_syntax(), trial.root)?;
            let mut job = Job { fail_fast: false, ..self.job(trial) };
            let limits = self.runner.site().unmutated_limits();
            let results = server.run(&mut job, &self.probes.paths_in(trial.root), limits)?;
            log = ProbeLog::read(&installed.log, &BTreeSet::new(), |spelling| self.runner.test_id(spelling));
            Ok(results)
        })?;
        let Results { mut outcome, loaded, loading, judges_the_session, .. } = match served {
            Served::Done(results) | Served::NoServer(results) => results,
            Served::ServerDied => return Ok(Trace { outcome: lost(), reach: HashMap::new(), loading: Duration::ZERO }),
        };
        self.runner.check_set_up(trial.root, trial.suite, &outcome, &loaded)?;
        outcome.elapsed = outcome.elapsed.saturating_sub(loading);
        self.spread_unaccounted_time(&mut outcome);

        let reached =
            self.mutants.iter().enumerate().filter_map(|(index, placed)| Some((index, placed.reach_in(&log)?)));
        let reach: HashMap<usize, Reach> = reached.collect();
        if trial.direction == Direction::Forwards {
            let run_while_loading = reach.keys().copied().filter(|mutant| reach[mutant].outside_tests).collect();
            let traced =
                TracedSuite { run_while_loading, pass_limit: log.pass_limit(SPARE_PASSES), judges_the_session };
            locked(&self.traced).insert(trial.suite.clone(), traced);
        }
        Ok(Trace { outcome, reach, loading })
    }

    fn run(&self, trial: &Trial<'_>) -> Result<Outcome> {
        match self.with_server(trial, |server| self.run_loading_little(server, trial))? {
            Served::Done(outcome) => Ok(outcome),
            Served::ServerDied | Served::NoServer(_) => Ok(lost()),
        }
    }

    fn rehearse(&self, trial: &Trial<'_>) -> Result<Option<Outcome>> {
        if !matches!(trial.switch, Switch::Mutant(index) if self.mutants[index].swap.is_some()) {
            return Ok(None);
        }
        match self.with_server(trial, |server| self.run_in(server, trial, Reload::Nothing))? {
            Served::Done(outcome) => Ok(Some(outcome)),
            Served::ServerDied | Served::NoServer(_) => Ok(None),
        }
    }
}

fn lost() -> Outcome {
    Outcome::without_tests(RunEnd::Broken("the process that forks the tests has died".to_owned()))
}
