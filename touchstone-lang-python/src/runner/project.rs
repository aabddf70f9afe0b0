//! Runs suites with the project's own pytest, options and plugins.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use serde_json::{Value, json};
use touchstone_core::language::forking::{Forking, Forks, Installed, Probed, Results, pass_setting, run_once};
use touchstone_core::language::{
    ContainedFolder, End, FileClass, Harness, Mutant, Outcome, Project, Ran, Site, TestRun, Worker, file_name_of,
    folder_of, prepend, within,
};
use touchstone_core::language::{Trial, folder_of_suite, suite_in};
use touchstone_core::{Error, Result, path_on_disk};

use super::environment::Environment;
use super::layout::{Layout, confinement, import_roots, names_pytest};
use super::{imports, runtime};
use crate::classify::{by_path, holds_tests};
use crate::{harness, probe};

/// The plugins behind options that projects commonly keep in `addopts`.
const PLUGINS: [(&str, &str); 5] = [
    ("--cov", "pytest-cov"),
    ("-n", "pytest-xdist"),
    ("--benchmark", "pytest-benchmark"),
    ("--asyncio", "pytest-asyncio"),
    ("--timeout", "pytest-timeout"),
];

pub struct PythonProject<'a> {
    pub site: Site<'a>,
    layout: Layout,
    changed: Vec<String>,
    /// The files that can load the change.
    dependents: BTreeSet<&'a str>,
    /// By the project's folder.
    environments: BTreeMap<String, Environment>,
}

impl<'a> PythonProject<'a> {
    pub fn open(site: Site<'a>, changed: &[String]) -> Result<Self> {
        let (layout, dependents) = (Layout::of(&site)?, imports::dependents(&site, changed));
        let has_tests_to_run =
            |path: &&String| by_path(path) == Some(FileClass::Source) || layout.projects.contains(layout.owner(path));
        let owners: BTreeSet<&str> = changed.iter().filter(has_tests_to_run).map(|path| layout.owner(path)).collect();
        let others = dependents
            .iter()
            .filter(|path| holds_tests(path))
            .map(|path| layout.owner(path))
            .filter(|folder| layout.projects.contains(*folder));
        let mut folders: BTreeSet<&str> = owners.into_iter().chain(others).collect();
        // Source whose project has no tests is served by another's, if there is one.
        if folders.iter().any(|folder| layout.projects.contains(*folder)) {
            folders.retain(|folder| layout.projects.contains(*folder));
        }
        let environments = folders
            .into_iter()
            .filter(|folder| site.root.join(path_on_disk(folder)).exists())
            .map(|folder| (folder.to_owned(), Environment::of(&site, folder)))
            .collect();
        Ok(Self { changed: changed.to_vec(), site, layout, dependents, environments })
    }

    /// The project's options for pytest. `None` when its test command is something else.
    pub fn pytest_options(&self) -> Option<&[String]> {
        let words = &self.site.settings.test_command[..];
        match words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            [] => Some(words),
            ["pytest" | "py.test", ..] => Some(&words[1..]),
            ["python" | "python3", "-m", "pytest", ..] => Some(&words[3..]),
            _ => None,
        }
    }

    /// Python, about to run `module` with the project's options, in a copy.
    pub fn command(
        &self,
        root: &ContainedFolder,
        suite: &str,
        module: &str,
        mut setting: Value,
        worker: &Worker,
    ) -> Result<Command> {
        let (folder, settings) = (folder_of_suite(suite), self.site.settings);
        let environment = &self.environments[folder];
        let python = if settings.launcher.is_empty() { environment.python().into() } else { OsString::from("python") };
        let own = ["-p", "touchstone_pytest"].map(OsString::from);
        let words: Vec<OsString> = match self.pytest_options() {
            Some(options) => [python, "-m".into(), module.into()]
                .into_iter()
                .chain(own)
                .chain(confinement(root, folder))
                .chain(options.iter().map(Into::into))
                .collect(),
            None => settings.test_command.iter().map(Into::into).collect(),
        };
        let mut words = settings.launcher.iter().map(OsString::from).chain(words);
        let mut command = Command::new(words.next().unwrap_or_default());
        command.args(words).current_dir(root.join(path_on_disk(folder)));

        let bytecode = runtime::bytecode_cache(&self.site)?;
        prepend(&mut command, "PYTHONPATH", import_roots(root, folder).into_iter().chain([runtime::folder(root)?]));
        runtime::drop_stale_bytecode(&bytecode, root);
        command.env("PYTHONPYCACHEPREFIX", &*bytecode).env_remove("PYTHONDONTWRITEBYTECODE").env("PYTHONHASHSEED", "0");
        command.env("HYPOTHESIS_STORAGE_DIRECTORY", worker.temp.join("hypothesis")).env_remove("PYTEST_CURRENT_TEST");
        // The user's own PYTEST_ADDOPTS could deselect a red test.
        command.env("PYTEST_ADDOPTS", if self.pytest_options().is_some() { "" } else { "-p touchstone_pytest" });
        if self.pytest_options().is_some() {
            command
                .arg("-o")
                .arg(format!("cache_dir={}", worker.temp.join("cache").display()))
                .arg("--basetemp")
                .arg(worker.temp.join("pytest"));
        }
        environment.activate(&mut command);
        let inner_projects =
            self.layout.projects.iter().filter(|other| *other != folder && within(folder, other).is_some());
        let ignored = setting["ignored"]
            .as_array()
            .into_iter()
            .flatten()
            .cloned()
            .chain(inner_projects.map(|other| json!(root.join(other))));
        setting["ignored"] = ignored.collect();
        setting["root"] = json!(**root);
        // As bytes, because a checkout's path need not be UTF-8.
        setting["checkouts"] = self.site.checkouts.iter().map(|top| top.as_os_str().as_encoded_bytes()).collect();
        setting["names_pytest"] = json!(names_pytest(root, folder));
        setting["changed"] = self.changed_sources().map(module_file).collect::<BTreeSet<_>>().into_iter().collect();
        pass_setting(&mut command, &setting, &self.site)?;
        Ok(command)
    }

    fn changed_sources(&self) -> impl Iterator<Item = &str> {
        self.changed.iter().map(String::as_str).filter(|path| by_path(path) == Some(FileClass::Source))
    }

    /// The files that cannot load the change, and so need not be collected.
    fn unrelated(&self) -> Vec<&str> {
        let is_all_python = self
            .changed
            .iter()
            .all(|path| matches!(by_path(path), Some(FileClass::Source | FileClass::Test)) && path.ends_with(".py"));
        let is_unrelated = |path: &&str| {
            path.ends_with(".py")
                && !matches!(file_name_of(path), "__init__.py" | "conftest.py")
                && !self.dependents.contains(path)
        };
        self.site.files.paths().into_iter().filter(|_| is_all_python).filter(is_unrelated).collect()
    }
}

/// The end of a path that any copy of this module has.
fn module_file(path: &str) -> String {
    let name = file_name_of(path);
    if name == "__init__.py" { format!("{}/{name}", file_name_of(folder_of(path))) } else { format!("/{name}") }
}

impl Forks for PythonProject<'_> {
    fn site(&self) -> &Site<'_> {
        &self.site
    }

    fn server(&self, trial: &Trial<'_>) -> Result<Command> {
        let mut command = self.command(trial.root, trial.suite, "touchstone_server", json!({}), trial.worker)?;
        // Neither rewritten assertions nor captured output change a result, and both cost time.
        command.args(["--assert=plain", "--capture=no"]);
        Ok(command)
    }

    fn fork_cost(&self) -> Duration {
        Duration::from_millis(12)
    }

    fn install(&self, probed: &Probed, root: &ContainedFolder) -> Result<Installed> {
        probe::install(probed, root)
    }

    fn collects_selections(&self) -> bool {
        true
    }

    fn is_own_fault(&self, output: &str) -> bool {
        runtime::has_failed(output)
    }

    fn vetted(&self, root: &Path, suite: &str, Results { outcome, loaded, .. }: Results) -> Result<Outcome> {
        let environment = &self.environments[folder_of_suite(suite)];
        if let End::Crashed(output) = &outcome.end {
            // Python 3.7 stops at the first `:=` of the runtime.
            if output.contains("is too old for Touchstone")
                || (output.contains("SyntaxError") && output.contains("/.git/runtime/touchstone_"))
            {
                let python = environment.python();
                let remedy = "Use Python 3.8 and pytest 7.0, or later ones.";
                return Err(Error::setup(format!("{} or its pytest is too old", python.display()), remedy));
            }
            let unknown = output
                .split_once("unrecognized arguments:")
                .map_or("", |(_, rest)| rest.lines().next().unwrap_or(rest));
            let plugin =
                PLUGINS.iter().find(|(option, _)| unknown.contains(&format!(" {option}"))).map(|(_, plugin)| *plugin);
            if let Some(package) =
                plugin.or(output.replace('\'', "").contains("No module named pytest\n").then_some("pytest"))
            {
                return Err(environment.lacks(package));
            }
        }
        for path in self.changed_sources().filter(|path| !loaded.iter().any(|file| Path::new(file) == root.join(path)))
        {
            let is_original = |file: &str| self.site.checkouts.iter().any(|top| Path::new(file) == top.join(path));
            let is_installed = |file: &str| {
                file.split_once("-packages/")
                    .is_some_and(|(_, inner)| inner.contains('/') && format!("/{path}").ends_with(&format!("/{inner}")))
            };
            if let Some(other) = loaded.iter().find(|file| is_original(file) || is_installed(file)) {
                let remedy = "Install the project as editable, or set pytest's `pythonpath` to the folder that holds its packages.";
                return Err(Error::unmeasured(format!("the tests import another copy of {path}: {other}"), remedy));
            }
        }
        Ok(outcome)
    }
}

impl Project for PythonProject<'_> {
    fn suites(&self) -> Vec<String> {
        self.environments.keys().map(|folder| suite_in(folder)).collect()
    }

    fn suites_for(&self, path: &str) -> Vec<String> {
        let mut suites = self.suites();
        suites.sort_by_key(|suite| folder_of_suite(suite) != self.layout.owner(path));
        suites
    }

    fn caches(&self) -> Result<Vec<PathBuf>> {
        Ok(vec![runtime::bytecode_cache(&self.site)?.to_path_buf()])
    }

    fn run(&self, run: &TestRun<'_>) -> Result<Ran> {
        let probed = probe::statements(run.root, run.cover)?;
        let installed = self.install(&probed, run.root)?;
        let unrelated = if run.narrow { self.unrelated() } else { Vec::new() };
        let mut ran = Ran { was_narrowed: unrelated.iter().any(|path| holds_tests(path)), ..Ran::default() };
        let ignored: Vec<PathBuf> =
            unrelated.iter().filter(|_| ran.was_narrowed).map(|path| run.root.join(path)).collect();
        for suite in run.suites {
            let outcome = match self.environments.contains_key(folder_of_suite(suite)) {
                true => run_once(self, run, suite, |job| {
                    self.command(run.root, suite, "pytest", json!({ "job": job, "ignored": ignored }), run.worker)
                })?,
                false => Outcome::without_tests(End::Finished),
            };
            ran.outcomes.insert(suite.clone(), outcome);
        }
        Ok(Ran { coverage: probed.coverage(&installed), ..ran })
    }

    fn harness<'h>(&'h self, mutants: &[Mutant], _: &ContainedFolder) -> Result<Option<Box<dyn Harness + 'h>>> {
        let mut probed = Probed::default();
        let placed = harness::place(mutants, &mut probed);
        Ok(self.pytest_options().map(|_| Box::new(Forking::new(self, placed, probed)) as _))
    }
}
