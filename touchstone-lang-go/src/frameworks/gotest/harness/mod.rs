//! Go's fast path: `weave.rs` puts every mutant into the source, `build.rs` makes the test binaries, and this runs them.

pub(super) mod build;
mod copies;
mod units;
mod weave;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::PathBuf;

use touchstone_core::Result;
use touchstone_core::language::{ContainedFolder, Site};
use touchstone_core::testing::switch::{Launch, Launched, WovenBuild};
use touchstone_core::testing::{Outcome, RunEnd, TestId, Trial};

use super::events::Transcript;
use super::ids::{pattern, test_id};
use super::suites::GoSuites;

/// Linux takes no longer argument than 128 KiB.
const LONGEST_SELECTION: usize = 100_000;

pub(super) struct TestBinaries<'s> {
    suites: &'s GoSuites<'s>,
    copy: ContainedFolder,
    /// What the harness puts into the copy, by path.
    files: BTreeMap<String, Vec<u8>>,
    /// By folder. A package that has no tests, or does not build, has its end here in place of a binary.
    binaries: HashMap<String, Result<PathBuf, RunEnd>>,
}

impl WovenBuild for TestBinaries<'_> {
    fn site(&self) -> &Site<'_> {
        &self.suites.go.site
    }

    fn test_id(&self, spelling: &str) -> TestId {
        test_id(spelling)
    }

    fn launch(&self, trial: &Trial<'_>, launch: Launch) -> Result<Launched> {
        let GoSuites { go, packages, .. } = self.suites;
        let folder = trial.suite.folder();
        let binary = match &self.binaries[folder] {
            Ok(binary) => binary,
            Err(end) => {
                return Ok(Launched { outcome: Outcome::without_tests(end.clone()), parallel: BTreeSet::new() });
            }
        };
        let place = packages.place(&go.site.root, packages.all[folder].module, folder);
        let mut command = go.binary(binary, &place, trial.worker);
        // Without the testing package's own timer, the runtime reports a deadlock at once.
        command.args(["-test.paniconexit0", "-test.v=test2json"]).envs(launch.variables);
        if launch.fail_fast {
            command.arg("-test.failfast");
        }
        if let Some(selection) = trial.tests.map(pattern)
            && selection.len() < LONGEST_SELECTION
        {
            command.arg(format!("-test.run={selection}"));
        }
        if !trial.skip.is_empty() {
            command.arg(format!("-test.skip={}", pattern(trial.skip)));
        }
        let process = go.site.processes.run_tests(&mut command, trial.worker, launch.limits)?;
        let mut transcript = Transcript::of_binary(&process);
        let parallel = std::mem::take(&mut transcript.paused);
        Ok(Launched {
            outcome: transcript.outcome(process.status.success(), process.exceeded, process.elapsed),
            parallel,
        })
    }

    fn reinstall(&self) -> Result<()> {
        self.files.iter().try_for_each(|(path, content)| self.copy.write(path, content))
    }
}
