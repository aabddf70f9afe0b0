//! The fast path of an interpreted language: its tests load once, and fork for each run. The mutant is really on
//! disk, in the worker's own copy.

mod events;
mod harness;
mod probed;
mod warm;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use serde::Serialize;
use serde_json::Value;

pub use self::events::Results;
pub use self::harness::Forking;
pub use self::probed::{Installed, Probed};
use super::{ContainedFolder, Edit, Mutant, Outcome, Site, TestRun, Trial};
use crate::process::Limits;
use crate::{Error, Result};

/// A project whose test runner takes [`Job`]s.
pub trait Forks: Sync {
    fn site(&self) -> &Site<'_>;

    /// Starts a [`Server`](crate::process::Server), whose greetings are JSON: `is_last`, `is_safe`, `is_exact` and `files`.
    fn server(&self, trial: &Trial<'_>) -> Result<Command>;

    fn install(&self, probed: &Probed, root: &ContainedFolder) -> Result<Installed>;

    /// About what a fork and its end cost. The rest of a run's time is its tests'.
    fn fork_cost(&self) -> Duration;

    /// Whether the runner honours a job's `collects_selection`.
    fn collects_selections(&self) -> bool {
        false
    }

    /// Whether a run that printed this was ended by a failure of Touchstone's own code.
    fn is_own_fault(&self, output: &str) -> bool;

    /// Turns what an unmutated run shows to be wrong with the set-up into an error.
    fn vetted(&self, root: &Path, suite: &str, results: Results) -> Result<Outcome>;
}

/// Tells a fork how to put an edit of the file at that path into code that it has already loaded.
pub type Swap = Box<dyn Fn(&Path, &Edit) -> Option<Value> + Sync>;

pub struct Placed {
    pub mutant: Mutant,
    /// Its probe, and the edit that ends the process there. `None` in a declaration that never runs as a statement.
    pub site: Option<(usize, Edit)>,
    /// For a mutant outside any function's body, the sites whose tests are likely to notice it.
    pub neighbours: Vec<usize>,
    /// No code but those neighbours can read it.
    pub is_private: bool,
    pub swap: Option<Swap>,
}

/// What the code inside the test runner is asked to do.
#[derive(Serialize)]
pub struct Job<'a> {
    /// Where it writes its events, as lines of JSON.
    pub results: PathBuf,
    pub tests: Option<&'a [String]>,
    pub skip: &'a BTreeSet<String>,
    pub fail_fast: bool,
    pub backwards: bool,
    pub with_state: bool,
    /// Load only the files that hold `tests`, where they are not loaded yet.
    pub collects_selection: bool,
    /// The limit on passes through loops.
    pub passes: u64,
    pub swap: Option<Value>,
}

impl<'a> Job<'a> {
    /// The whole suite, in its order.
    fn new(site: &Site<'_>, skip: &'a BTreeSet<String>, fail_fast: bool) -> Self {
        let results = site.processes.scratch_path("results");
        Self {
            results,
            tests: None,
            skip,
            fail_fast,
            backwards: false,
            with_state: false,
            collects_selection: false,
            passes: 0,
            swap: None,
        }
    }
}

/// Runs one suite in a process of its own.
pub fn run_once(
    project: &dyn Forks,
    run: &TestRun<'_>,
    suite: &str,
    command: impl FnOnce(&Job<'_>) -> Result<Command>,
) -> Result<Outcome> {
    let (site, nothing) = (project.site(), BTreeSet::new());
    let job = Job::new(site, run.skip.get(suite).unwrap_or(&nothing), run.trial_limit.is_some());
    let unmutated = Limits { time: site.settings.test_timeout(), ..Limits::NONE };
    let limits = run.trial_limit.map_or(unmutated, |limit| site.processes.trial_limits(limit));
    let results =
        events::read(project, &job.results, &site.processes.run_tests(&mut command(&job)?, run.worker, limits)?);
    if job.fail_fast { Ok(results.outcome) } else { project.vetted(run.root, suite, results) }
}

/// Writes the code that runs inside the tests to a stable place in a copy.
pub fn runtime_folder(root: &ContainedFolder, files: &[(&str, &str)]) -> Result<PathBuf> {
    let folder = root.folder(".git/runtime")?;
    for (name, text) in files {
        folder.write_if_changed(name, text.as_bytes())?;
    }
    Ok(folder.to_path_buf())
}

/// Hands a setting to that code.
pub fn pass_setting(command: &mut Command, setting: &Value, site: &Site<'_>) -> Result<()> {
    let file = site.processes.scratch_path("setting.json");
    command.env("TOUCHSTONE_SETTING", &file);
    std::fs::write(&file, setting.to_string()).map_err(Error::file(&file))
}
