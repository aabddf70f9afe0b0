//! One test runner that has been loaded, and the states in which it can fork.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use crate::language::{ContainedFolder, End, Outcome, Trial};
use crate::process::{Fork, Limits, Server};
use crate::{Error, Result};
use serde::Deserialize;
use serde_json::json;
use walkdir::WalkDir;

use super::events::{self, Results};
use super::{Forks, Job};

#[derive(Deserialize)]
struct Greeting {
    is_last: bool,
    is_safe: bool,
    /// No file can have been loaded that `files` lacks.
    is_exact: bool,
    files: BTreeSet<PathBuf>,
}

pub struct Warm<'p> {
    project: &'p dyn Forks,
    server: Server<'p>,
    /// From the barest to the most loaded.
    stages: Vec<(Fork, Greeting)>,
    /// What a fork from an early stage has still to do.
    loading: Duration,
    /// The last job ran from an early stage.
    pub collected_anew: bool,
    /// What it wrote into the copy while it loaded, which its tests may need.
    written: Vec<(PathBuf, SystemTime)>,
}

impl<'p> Warm<'p> {
    /// Without a server, gives what the tests did in its place.
    pub fn start(project: &'p dyn Forks, trial: &Trial<'_>) -> Result<Result<Self, Results>> {
        let (site, started) = (project.site(), Instant::now());
        let before: BTreeSet<_> = stamps(trial.root).collect();
        let without_server = |end| Ok(Err(Results::of(Outcome::without_tests(end))));
        let mut server = match Server::start(site.processes, &mut project.server(trial)?, trial.worker) {
            // A sandbox may forbid the socket, which the slow way does not need.
            Err(Error::Setup { message, .. }) => return without_server(End::Broken(message)),
            started => started?,
        };
        let mut stages: Vec<(Fork, Greeting)> = Vec::new();
        while !stages.last().is_some_and(|(_, greeting)| greeting.is_last) {
            let fork = match server.next_state(site.settings.test_timeout())? {
                Ok(fork) => fork,
                Err(ended) => return Ok(Err(events::read(project, Path::new(""), &ended))),
            };
            match serde_json::from_str(&fork.greeting) {
                Ok(greeting) => stages.push((fork, greeting)),
                Err(cause) => return without_server(End::OwnFault(format!("the fork server's greeting: {cause}"))),
            }
        }
        let written = stamps(trial.root)
            .filter(|stamp| !before.contains(stamp))
            .filter_map(|stamp| backdated(trial.root, stamp))
            .collect();
        Ok(Ok(Self { project, server, stages, loading: started.elapsed(), collected_anew: false, written }))
    }

    /// False once the copy has been restored from under it.
    pub fn is_intact(&self) -> bool {
        self.written
            .iter()
            .all(|(path, at)| path.metadata().and_then(|data| data.modified()).is_ok_and(|now| now == *at))
    }

    /// Runs a job from the latest stage that has loaded none of `files`, or from the last if the job can swap it in.
    /// `None` when the server has died.
    pub fn run(&mut self, job: &mut Job<'_>, files: &[PathBuf], limits: Limits) -> Result<Option<Results>> {
        for (fork, greeting) in self.stages.iter_mut().rev().filter(|(_, greeting)| greeting.is_safe) {
            let is_loaded = files.iter().any(|file| greeting.files.contains(file));
            job.swap.take_if(|_| !is_loaded || !greeting.is_last);
            // A mutant's file is vouched for by a forced crash. Nothing would show that a trace had missed one.
            let is_trace = !job.fail_fast;
            if (is_loaded && job.swap.is_none()) || (is_trace && !greeting.is_exact) {
                continue;
            }
            let time = limits.time.saturating_add(if greeting.is_last { Duration::ZERO } else { 5 * self.loading });
            let Some(process) = self.server.run(fork, &json!(job).to_string(), Limits { time, ..limits })? else {
                return Ok(None);
            };
            self.collected_anew = !greeting.is_last;
            let results = events::read(self.project, &job.results, &process);
            if !results.was_unswappable {
                return Ok(Some(results));
            }
        }
        let end = End::Broken("the interpreter loads the project before the test runner starts".to_owned());
        Ok(Some(Results::of(Outcome::without_tests(end))))
    }
}

/// Dates back what a server wrote while loading, so that the copy is not restored on that account. Gives only files.
fn backdated(root: &ContainedFolder, (path, written): (PathBuf, SystemTime)) -> Option<(PathBuf, SystemTime)> {
    let earlier = SystemTime::now() - Duration::from_secs(24 * 3600);
    let dated = root.set_modified(path.strip_prefix(root).ok()?, earlier);
    if path.symlink_metadata().ok()?.is_file() { Some((path, dated.map_or(written, |()| earlier))) } else { None }
}

fn stamps(root: &Path) -> impl Iterator<Item = (PathBuf, SystemTime)> {
    let entries = WalkDir::new(root).into_iter().filter_entry(|entry| entry.file_name() != ".git").flatten();
    entries
        .filter_map(|entry| Some((entry.metadata().ok()?.modified().ok()?, entry)))
        .map(|(at, entry)| (entry.into_path(), at))
}
