//! How Touchstone talks to a reporter that it has loaded into a test runner.
//!
//! The reporter finds its [`Job`] in the JSON file that `TOUCHSTONE_SETTING` names, or gets it from a
//! [fork server](super::fork). It appends one event to the job's `results` file for each thing that happens. A job to
//! run two tests and to stop at a failure might give:
//!
//! ```text
//! {"event": "collected", "seconds": 0.2}
//! {"event": "started", "name": "cart::total"}
//! {"event": "passed", "seconds": 0.01}
//! {"event": "ended"}
//! {"event": "started", "name": "cart::tax"}
//! {"event": "failed", "output": "3 is not 4"}
//! {"event": "ended"}
//! ```
//!
//! `event.rs` lists the events, and `results.rs` makes an outcome of them.

mod event;
pub(super) mod results;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::Serialize;
use serde_json::Value;

use self::results::Results;
use super::probes::{ProbeSyntax, Probes};
use super::{Outcome, Ran, RunEnd, Suite, TestId, TestRun};
use crate::language::{ContainedFolder, Site};
use crate::model::path_on_disk;
use crate::model::{Error, Result};

/// Suites whose runner takes [`Job`]s. [`run`] does the rest of [`TestSuites::run`](super::TestSuites::run).
pub trait ProtocolRunner: Sync {
    fn site(&self) -> &Site<'_>;

    fn probe_syntax(&self) -> &dyn ProbeSyntax;

    /// The id of the test that the reporter, or a probe, names like this.
    fn test_id(&self, spelling: &str) -> TestId;

    fn has_suite(&self, suite: &Suite) -> bool;

    /// The files that seem not to load the change, and need not be collected. Empty where that would spare no test.
    fn unrelated_files(&self) -> Vec<&str>;

    /// The command that carries out one job, without collecting the `ignored` files.
    fn command(&self, run: &TestRun<'_>, suite: &Suite, job: &Job<'_>, ignored: &[PathBuf]) -> Result<Command>;

    /// Whether a run that printed this was ended by a failure of Touchstone's own code.
    fn is_own_fault(&self, output: &str) -> bool;

    /// Gives an error if an unmutated run shows that the set-up is wrong. `loaded` are the files that the tests loaded
    /// and that are named like a changed one.
    fn check_set_up(&self, root: &Path, suite: &Suite, outcome: &Outcome, loaded: &[PathBuf]) -> Result<()>;
}

/// What the reporter is asked to do.
#[derive(Serialize)]
pub struct Job<'a> {
    /// Where it writes its events.
    pub results: PathBuf,
    /// `None` for the whole suite.
    pub tests: Option<&'a [TestId]>,
    pub skip: &'a BTreeSet<TestId>,
    pub fail_fast: bool,
    pub backwards: bool,
    /// End with a `state` event.
    pub with_state: bool,
    /// Load only the files that hold `tests`, where they are not loaded yet.
    pub collects_selection: bool,
    /// The limit on passes through loops, or 0 for no limit.
    pub passes: u64,
    /// How to put a mutant into code that is loaded already.
    pub swap: Option<Value>,
}

impl<'a> Job<'a> {
    /// The whole suite, in its order and to its end.
    pub(super) fn new(site: &Site<'_>, skip: &'a BTreeSet<TestId>) -> Self {
        Self {
            results: site.processes.scratch_path("results"),
            tests: None,
            skip,
            fail_fast: false,
            backwards: false,
            with_state: false,
            collects_selection: false,
            passes: 0,
            swap: None,
        }
    }
}

/// Runs each suite in a process of its own, with probes in the functions whose coverage is wanted.
pub fn run(runner: &dyn ProtocolRunner, run: &TestRun<'_>) -> Result<Ran> {
    let probes = Probes::for_coverage(runner.probe_syntax(), run.root, run.cover)?;
    let installed = probes.install(runner.probe_syntax(), run.root)?;
    let unrelated = if run.may_narrow { runner.unrelated_files() } else { Vec::new() };
    let ignored: Vec<PathBuf> = unrelated.iter().map(|path| run.root.join(path_on_disk(path))).collect();
    let mut ran = Ran { was_narrowed: !ignored.is_empty(), ..Ran::default() };
    for suite in run.suites {
        ran.outcomes.insert(suite.clone(), run_suite(runner, run, suite, &ignored)?);
    }
    ran.coverage = probes.coverage(&installed);
    Ok(ran)
}

fn run_suite(runner: &dyn ProtocolRunner, run: &TestRun<'_>, suite: &Suite, ignored: &[PathBuf]) -> Result<Outcome> {
    if !runner.has_suite(suite) {
        return Ok(Outcome::without_tests(RunEnd::Finished));
    }
    let site = runner.site();
    let job = Job { fail_fast: run.trial_limit.is_some(), ..Job::new(site, run.skipped_in(suite)) };
    let limits = match run.trial_limit {
        Some(time) => site.processes.trial_limits(time),
        None => site.unmutated_limits(),
    };
    let process = site.processes.run_tests(&mut runner.command(run, suite, &job, ignored)?, run.worker, limits)?;
    let results = Results::take(runner, &job.results, &process);
    if run.trial_limit.is_none() {
        runner.check_set_up(run.root, suite, &results.outcome, &results.loaded)?;
    }
    Ok(results.outcome)
}

/// Writes the code that runs inside the tests to a stable place in a copy. `files` are names, each with its text.
pub fn runtime_folder(root: &ContainedFolder, files: &[(&str, &str)]) -> Result<PathBuf> {
    let folder = root.folder(".git/runtime")?;
    for (name, text) in files {
        folder.write_if_changed(name, text.as_bytes())?;
    }
    Ok(folder.to_path_buf())
}

/// Hands the reporter what it has to know, its job included.
pub fn pass_setting(command: &mut Command, setting: &Value, site: &Site<'_>) -> Result<()> {
    let file = site.processes.scratch_path("setting.json");
    command.env("TOUCHSTONE_SETTING", &file);
    std::fs::write(&file, setting.to_string()).map_err(Error::file(&file))
}

/// The paths that JSON can carry. Those in a setting only save work, so one that is not UTF-8 can be left out.
pub fn as_text(paths: &[PathBuf]) -> Vec<&str> {
    paths.iter().filter_map(|path| path.to_str()).collect()
}
