//! Finds the projects whose tests can notice a change, and runs them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use touchstone_core::language::RepoPath;
use touchstone_core::language::{ContainedFolder, FileClass, Mutant, Site, Syntax, file_name_of};
use touchstone_core::testing::fork::{ForkHarness, ForkingRunner, MutantPlace};
use touchstone_core::testing::probes::ProbeSyntax;
use touchstone_core::testing::protocol::{self, Job, ProtocolRunner};
use touchstone_core::testing::{Harness, Outcome, OwnsFolder, Ran, Suite, TestId, TestRun, TestSuites, Trial};
use touchstone_core::{Result, path_on_disk};

use super::command::Launch;
use super::layout::Layout;
use super::{runtime, set_up, test_id};
use crate::classify::{by_path, holds_tests};
use crate::environment::Environment;
use crate::{Python, imports, mutant_place};

pub(super) struct PytestSuites<'a> {
    pub site: Site<'a>,
    pub layout: Layout,
    pub changed: Vec<RepoPath>,
    /// The files that can load the change.
    dependents: BTreeSet<&'a str>,
    pub environments: BTreeMap<Suite, Environment>,
}

impl<'a> PytestSuites<'a> {
    pub(super) fn open(site: Site<'a>, changed: &[RepoPath], owns: OwnsFolder<'_>) -> Result<Self> {
        let layout = Layout::of(site.files, site.settings)?;
        let dependents = imports::dependents(&site, changed);
        let dependent_tests = dependents.iter().copied().filter(|path| holds_tests(path));
        let noticed = changed.iter().map(RepoPath::as_str).chain(dependent_tests);
        let mut folders: BTreeSet<&str> = noticed.map(|path| layout.project_of(path)).collect();
        folders.retain(|folder| layout.projects.contains(folder));
        let data = changed.iter().filter(|path| !by_path(path).is_some_and(FileClass::is_code));
        folders.extend(data.flat_map(|path| layout.projects.near_data(path)));
        if folders.is_empty() {
            // No project with test files loads the change. Its own may still have doctests.
            let sources = changed.iter().filter(|path| by_path(path) == Some(FileClass::Source));
            folders = sources.map(|path| layout.project_of(path)).collect();
        }
        folders.retain(|folder| owns(folder) && site.root.join(path_on_disk(folder)).exists());
        let environments =
            folders.into_iter().map(|folder| (Suite::in_folder(folder), Environment::of(&site, folder))).collect();
        Ok(Self { changed: changed.to_vec(), site, layout, dependents, environments })
    }

    pub(super) fn changed_sources(&self) -> impl Iterator<Item = &str> {
        self.changed.iter().map(RepoPath::as_str).filter(|path| by_path(path) == Some(FileClass::Source))
    }
}

impl TestSuites for PytestSuites<'_> {
    fn affected(&self) -> Vec<Suite> {
        self.environments.keys().cloned().collect()
    }

    fn for_file(&self, path: &str) -> Vec<Suite> {
        let mut suites = self.affected();
        suites.sort_by_key(|suite| suite.folder() != self.layout.project_of(path));
        suites
    }

    fn caches(&self) -> Result<Vec<PathBuf>> {
        Ok(vec![runtime::bytecode_cache(&self.site)?.to_path_buf()])
    }

    fn run(&self, run: &TestRun<'_>) -> Result<Ran> {
        protocol::run(self, run)
    }

    fn harness<'h>(&'h self, mutants: &[Mutant], _: &ContainedFolder) -> Result<Option<Box<dyn Harness + 'h>>> {
        if self.pytest_options().is_none() {
            return Ok(None);
        }
        Ok(Some(Box::new(ForkHarness::new(self, mutants))))
    }
}

impl ProtocolRunner for PytestSuites<'_> {
    fn site(&self) -> &Site<'_> {
        &self.site
    }

    fn probe_syntax(&self) -> &dyn ProbeSyntax {
        &Python
    }

    fn test_id(&self, spelling: &str) -> TestId {
        test_id(spelling)
    }

    fn has_suite(&self, suite: &Suite) -> bool {
        self.environments.contains_key(suite)
    }

    fn unrelated_files(&self) -> Vec<&str> {
        // Imports show who loads a module. Any test may read another kind of file.
        let is_module = |path: &RepoPath| by_path(path).is_some_and(FileClass::is_code) && path.ends_with(".py");
        if !self.changed.iter().all(is_module) {
            return Vec::new();
        }
        let is_always_loaded = |path: &str| matches!(file_name_of(path), "__init__.py" | "conftest.py");
        let mut unrelated = self.site.files.paths();
        unrelated.retain(|path| path.ends_with(".py") && !is_always_loaded(path) && !self.dependents.contains(path));
        if unrelated.iter().any(|path| holds_tests(path)) { unrelated } else { Vec::new() }
    }

    fn command(&self, run: &TestRun<'_>, suite: &Suite, job: &Job<'_>, ignored: &[PathBuf]) -> Result<Command> {
        self.launch(&Launch { root: run.root, suite, worker: run.worker, job: Some(job), ignored })
    }

    fn is_own_fault(&self, output: &str) -> bool {
        runtime::has_failed(output)
    }

    fn check_set_up(&self, root: &Path, suite: &Suite, outcome: &Outcome, loaded: &[PathBuf]) -> Result<()> {
        set_up::require_tools(&self.environments[suite], outcome)?;
        self.changed_sources().try_for_each(|path| set_up::require_the_copy(&self.site, root, path, loaded))
    }
}

impl ForkingRunner for PytestSuites<'_> {
    fn server(&self, trial: &Trial<'_>) -> Result<Command> {
        let launch = Launch { root: trial.root, suite: trial.suite, worker: trial.worker, job: None, ignored: &[] };
        let mut command = self.launch(&launch)?;
        // Neither rewritten assertions nor captured output change a result, and both cost time.
        command.args(["--assert=plain", "--capture=no"]);
        Ok(command)
    }

    fn place_of<'t>(&self, mutant: &Mutant, file: &'t Syntax) -> MutantPlace<'t> {
        mutant_place::of(mutant, file)
    }

    fn fork_cost(&self) -> Duration {
        Duration::from_millis(12)
    }

    fn collects_selections(&self) -> bool {
        true
    }
}
