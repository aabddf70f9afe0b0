//! The fast path: every mutant is woven into one build, and each run switches one on.

mod build;
mod copies;
mod units;
mod weave;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::PathBuf;
use std::sync::{Mutex, OnceLock};
use std::time::Duration;

use touchstone_core::Result;
use touchstone_core::language::folder_of_suite;
use touchstone_core::language::{
    ContainedFolder, End, Harness, Outcome, Placement, Switch, Trace, Trial, Worker, locked,
};
use touchstone_core::process::Limits;

use crate::runner::GoProject;
use crate::runner::command::exactly;
use crate::runner::events::Transcript;
use touchstone_core::language::probe::ProbeLog;

/// Loop passes that any test may make, on top of its margin.
const SPARE_PASSES: u64 = 1_000_000;
/// Linux takes no longer argument than 128 KiB.
const LONGEST_SELECTION: usize = 100_000;

pub struct Woven<'p> {
    project: &'p GoProject<'p>,
    copy: ContainedFolder,
    placements: Vec<Placement>,
    /// The probe that stands before each mutant.
    sites: Vec<usize>,
    /// What the harness puts into the copy, by path.
    files: BTreeMap<String, Vec<u8>>,
    /// By folder. A package that has no tests, or does not build, has its outcome here in place of a binary.
    binaries: HashMap<String, Result<PathBuf, End>>,
    pass_limits: Mutex<HashMap<String, u64>>,
    stray_sites: OnceLock<HashSet<usize>>,
}

struct Launch<'a> {
    suite: &'a str,
    tests: Option<&'a [String]>,
    fail_fast: bool,
    skip: &'a BTreeSet<String>,
    variables: Vec<(&'static str, String)>,
    worker: &'a Worker,
    limits: Limits,
}

impl Woven<'_> {
    /// Where the processes in which no mutant can be switched on say what they ran.
    fn stray_log(&self) -> PathBuf {
        ProbeLog::path_in(&self.project.go.site.root)
    }

    /// Also gives the tests that ran in parallel.
    fn launch(&self, launch: Launch<'_>) -> Result<(Outcome, BTreeSet<String>)> {
        let GoProject { go, packages } = self.project;
        let folder = folder_of_suite(launch.suite);
        let binary = match &self.binaries[folder] {
            Ok(binary) => binary,
            Err(end) => return Ok((Outcome::without_tests(end.clone()), BTreeSet::new())),
        };
        let mut command =
            go.binary(binary, &packages.place(&go.site.root, packages.all[folder].module, folder), launch.worker);
        // Without the testing package's own timer, the runtime reports a deadlock at once.
        command.args(["-test.paniconexit0", "-test.v=test2json"]).args(launch.fail_fast.then_some("-test.failfast"));
        let selection = launch.tests.map(exactly).filter(|pattern| pattern.len() < LONGEST_SELECTION);
        command.args(selection.map(|tests| format!("-test.run={tests}")));
        command.args((!launch.skip.is_empty()).then(|| format!("-test.skip={}", exactly(launch.skip))));

        command.env("TOUCHSTONE_MUTANT", "0").envs(launch.variables);
        let process = go.site.processes.run_tests(&mut command, launch.worker, launch.limits)?;
        let mut transcript = Transcript::of_binary(&process);
        let parallel = std::mem::take(&mut transcript.paused);
        Ok((transcript.outcome(process.status.success(), process.exceeded, process.elapsed), parallel))
    }
}

impl Harness for Woven<'_> {
    fn placement(&self, mutant: usize) -> Placement {
        self.placements[mutant]
    }

    fn shares_a_copy(&self) -> bool {
        true
    }

    fn trace(&self, trial: &Trial<'_>) -> Result<Trace> {
        let Trial { suite, tests, skip, worker, .. } = *trial;
        let site = &self.project.go.site;
        let path = site.processes.scratch_path("trace");
        let variables = vec![("TOUCHSTONE_TRACE", path.display().to_string())];
        let limits = Limits { time: site.settings.test_timeout(), ..Limits::NONE };
        let (mut outcome, parallel) =
            self.launch(Launch { suite, tests, fail_fast: false, skip, variables, worker, limits })?;
        let log = ProbeLog::read(&path, &parallel);
        for test in &mut outcome.tests {
            test.elapsed = test.elapsed.max(log.elapsed.get(&test.name).copied().unwrap_or_default());
        }
        if tests.is_none() {
            locked(&self.pass_limits).insert(suite.to_owned(), log.pass_limit(SPARE_PASSES));
        }
        let ready = (0..self.sites.len()).filter(|&mutant| self.placements[mutant] == Placement::Ready);
        let reach = ready.filter_map(|mutant| Some((mutant, log.reach.get(&self.sites[mutant])?.clone()))).collect();
        Ok(Trace { outcome, reach, loading: Duration::ZERO })
    }

    fn run(&self, trial: &Trial<'_>) -> Result<Outcome> {
        let Trial { suite, tests, skip, worker, .. } = *trial;
        let mut variables = vec![("TOUCHSTONE_PASSES", locked(&self.pass_limits)[suite].to_string())];
        variables.extend(match trial.switch {
            Switch::Off => None,
            Switch::Mutant(mutant) => Some(("TOUCHSTONE_MUTANT", weave::number(mutant).to_string())),
            Switch::Crash(mutant) => Some(("TOUCHSTONE_CRASH", self.sites[mutant].to_string())),
        });
        let limits = self.project.go.site.processes.trial_limits(trial.time_limit);
        Ok(self.launch(Launch { suite, tests, fail_fast: true, skip, variables, worker, limits })?.0)
    }

    fn escapes(&self, mutant: usize) -> bool {
        let read = || ProbeLog::read(&self.stray_log(), &BTreeSet::new()).reach.into_keys().collect();
        self.stray_sites.get_or_init(read).contains(&self.sites[mutant])
    }

    fn reinstall(&self) -> Result<()> {
        self.files.iter().try_for_each(|(path, content)| self.copy.write(path, content))
    }
}
