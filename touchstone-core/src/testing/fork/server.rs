//! One test runner that has been loaded, and the stages from which it can fork.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use serde::Deserialize;
use serde_json::json;
use walkdir::WalkDir;

use super::ForkingRunner;
use crate::host::process::{Limit, Limits};
use crate::host::server::{Fork, Server};
use crate::language::ContainedFolder;
use crate::model::{Error, Result};
use crate::testing::protocol::Job;
use crate::testing::protocol::results::Results;
use crate::testing::{RunEnd, Trial};

/// A fork from an early stage may take this many times as long to load the tests as the server did.
const LOADING_MARGIN: u32 = 5;

#[derive(Deserialize)]
struct Greeting {
    is_last: bool,
    /// A fork of this stage behaves as a new process would.
    is_safe: bool,
    /// No file can have been loaded that `files` lacks.
    is_exact: bool,
    files: BTreeSet<PathBuf>,
}

struct Stage {
    fork: Fork,
    greeting: Greeting,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Stamp {
    path: PathBuf,
    modified: SystemTime,
}

pub(super) struct ForkServer<'r> {
    runner: &'r dyn ForkingRunner,
    server: Server<'r>,
    /// From the barest to the most loaded.
    stages: Vec<Stage>,
    /// What a fork from an early stage has still to do.
    loading: Duration,
    /// The last job ran from an early stage.
    pub collected_anew: bool,
    /// What it wrote into the copy while it loaded, which its tests may need.
    written: Vec<Stamp>,
}

pub(super) enum Start<'r> {
    Serving(ForkServer<'r>),
    /// What the tests did instead.
    Failed(Results),
}

impl<'r> ForkServer<'r> {
    pub(super) fn start(runner: &'r dyn ForkingRunner, trial: &Trial<'_>) -> Result<Start<'r>> {
        let site = runner.site();
        let started = Instant::now();
        let before: BTreeSet<Stamp> = stamps(trial.root).collect();
        let mut server = match Server::start(site.processes, &mut runner.server(trial)?, trial.worker) {
            // A sandbox may forbid the socket, which the slow way does not need.
            Err(Error::Setup { message, .. }) => return Ok(failed(RunEnd::Broken(message))),
            started => started?,
        };
        let mut stages: Vec<Stage> = Vec::new();
        while !stages.last().is_some_and(|stage| stage.greeting.is_last) {
            let fork = match server.next_state(site.settings.test_timeout())? {
                Ok(fork) => fork,
                Err(ended) => return Ok(Start::Failed(Results::of(runner, Vec::new(), &ended))),
            };
            match serde_json::from_str(&fork.greeting) {
                Ok(greeting) => stages.push(Stage { fork, greeting }),
                Err(cause) => return Ok(failed(RunEnd::OwnFault(format!("the fork server's greeting: {cause}")))),
            }
        }
        let written = stamps(trial.root).filter(|stamp| !before.contains(stamp));
        let written = written.filter_map(|stamp| backdated(trial.root, stamp)).collect();
        Ok(Start::Serving(Self { runner, server, stages, loading: started.elapsed(), collected_anew: false, written }))
    }

    /// False once the copy has been restored from under it.
    pub(super) fn is_intact(&self) -> bool {
        let modified = |path: &Path| path.metadata().and_then(|data| data.modified()).ok();
        self.written.iter().all(|stamp| modified(&stamp.path) == Some(stamp.modified))
    }

    /// Runs a job from the latest stage that has loaded none of the `edited` files, or from the last stage if the job
    /// can swap its edit in. `None` when the server has died.
    pub(super) fn run(&mut self, job: &mut Job<'_>, edited: &[PathBuf], limits: Limits) -> Result<Option<Results>> {
        for Stage { fork, greeting } in self.stages.iter_mut().rev().filter(|stage| stage.greeting.is_safe) {
            let is_loaded = edited.iter().any(|file| greeting.files.contains(file));
            if !(is_loaded && greeting.is_last) {
                job.swap = None;
            }
            // A mutant's file is vouched for by a forced crash. Nothing would show that a trace had missed one.
            let is_trace = !job.fail_fast;
            if (is_loaded && job.swap.is_none()) || (is_trace && !greeting.is_exact) {
                continue;
            }
            let loading = if greeting.is_last { Duration::ZERO } else { LOADING_MARGIN * self.loading };
            let limits = Limits { time: limits.time.saturating_add(loading), ..limits };
            let Some(process) = self.server.run(fork, &json!(job).to_string(), limits)? else { return Ok(None) };
            self.collected_anew = !greeting.is_last;
            let results = Results::take(self.runner, &job.results, &process);
            // A fork has none of a native library's threads, and shares its sockets, so it may wait where a new process
            // would not. An endless loop is seen long before this.
            if process.exceeded == Some(Limit::Time) && !is_trace {
                return Ok(Some(Results::without_tests(RunEnd::Broken("a fork ran out of time".to_owned()))));
            }
            if !results.was_unswappable {
                return Ok(Some(results));
            }
        }
        let problem = "the interpreter loads the project before the test runner starts";
        Ok(Some(Results::without_tests(RunEnd::Broken(problem.to_owned()))))
    }
}

fn failed<'r>(end: RunEnd) -> Start<'r> {
    Start::Failed(Results::without_tests(end))
}

/// Dates back what a server wrote while loading, so that the copy is not restored on that account. Gives only files.
fn backdated(root: &ContainedFolder, mut stamp: Stamp) -> Option<Stamp> {
    let yesterday = SystemTime::now() - Duration::from_secs(24 * 3600);
    if root.set_modified(stamp.path.strip_prefix(root).ok()?, yesterday).is_ok() {
        stamp.modified = yesterday;
    }
    if stamp.path.symlink_metadata().ok()?.is_file() { Some(stamp) } else { None }
}

fn stamps(root: &Path) -> impl Iterator<Item = Stamp> {
    let entries = WalkDir::new(root).into_iter().filter_entry(|entry| entry.file_name() != ".git").flatten();
    entries
        .filter_map(|entry| Some(Stamp { modified: entry.metadata().ok()?.modified().ok()?, path: entry.into_path() }))
}
