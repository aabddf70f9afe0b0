//! Runs suites with the project's own PHPUnit and settings.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use serde_json::{Value, json};
use touchstone_core::language::forking::{Forking, Forks, Installed, Probed, Results, pass_setting, run_once};
use touchstone_core::language::{
    ContainedFolder, End, FileClass, Harness, Mutant, Outcome, Project, Ran, Site, TestRun, Trial, file_name_of,
    folder_of, folder_of_suite, folders_up, joined, suite_in,
};
use touchstone_core::{Error, Result, path_on_disk};

use super::installation::{Installation, describe, php, php_with_opcache};
use super::{mentions, runtime_in};
use crate::classify::{SETTINGS, by_path};
use crate::{harness, probe};

pub struct PhpProject<'a> {
    site: Site<'a>,
    changed: Vec<String>,
    /// By the project's folder.
    installations: BTreeMap<String, Installation>,
}

impl<'a> PhpProject<'a> {
    pub fn open(site: Site<'a>, changed: &[String]) -> Result<Self> {
        let paths = site.files.paths();
        let folders_with = |names: &[&str]| -> BTreeSet<String> {
            let marked = paths
                .iter()
                .filter(|path| names.contains(&file_name_of(path)) && by_path(path) == Some(FileClass::Support));
            marked.map(|path| folder_of(path).to_owned()).collect()
        };
        let roots: BTreeSet<String> = site.settings.roots.iter().map(|root| joined("", root)).collect();
        let (tested, packages) =
            (if roots.is_empty() { folders_with(&SETTINGS) } else { roots }, folders_with(&["composer.json"]));
        let owner = |path: &String| {
            let nearest = |folders: &BTreeSet<String>| {
                folders_up(folder_of(path)).find(|folder| folders.contains(*folder)).map(str::to_owned)
            };
            let needs_tests = matches!(by_path(path), Some(FileClass::Source | FileClass::Test));
            nearest(&tested).or_else(|| needs_tests.then(|| nearest(&packages).unwrap_or_default()))
        };
        let folders: BTreeSet<String> = changed.iter().filter_map(owner).collect();
        let installations = folders
            .into_iter()
            .map(|folder| Ok((folder.clone(), Installation::of(&site, &site.root.join(path_on_disk(&folder)))?)))
            .collect::<Result<_>>()?;
        Ok(Self { changed: changed.to_vec(), installations, site })
    }

    /// The changed source files, in a copy.
    fn sources_in(&self, root: &Path) -> impl Iterator<Item = PathBuf> {
        self.changed.iter().filter(|path| by_path(path) == Some(FileClass::Source)).map(move |path| root.join(path))
    }

    fn command(
        &self,
        mut command: Command,
        root: &ContainedFolder,
        suite: &str,
        mut setting: Value,
    ) -> Result<Command> {
        let (folder, installation) =
            (root.join(path_on_disk(folder_of_suite(suite))), &self.installations[folder_of_suite(suite)]);
        let bootstrap = installation.bootstrap.as_ref().map(|file| folder.join(file));
        if let Some(missing) = bootstrap.as_ref().filter(|file| !file.exists()) {
            let name = missing.strip_prefix(root).unwrap_or(missing).display();
            return Err(Error::setup(
                format!("the tests' bootstrap file {name} is missing"),
                "Run `composer install`.",
            ));
        }
        command.args(&installation.words).current_dir(&folder).env_remove("TOUCHSTONE_TEST");
        command
            .arg("--bootstrap")
            .arg(runtime_in(root)?.join("bootstrap.php"))
            .env("TOUCHSTONE_BOOTSTRAP", bootstrap.unwrap_or_default());
        command.args(["--no-coverage", "--no-logging", "--order-by=default", "--resolve-dependencies"]);
        command.args(installation.quiet_options());
        command.args(
            (!installation.has_settings && installation.words.len() == 1 && folder.join("tests").is_dir())
                .then_some("tests"),
        );
        (setting["root"], setting["changed"]) = (json!(**root), json!(Vec::from_iter(self.sources_in(root))));
        pass_setting(&mut command, &setting, &self.site)?;
        Ok(command)
    }
}

impl Forks for PhpProject<'_> {
    fn site(&self) -> &Site<'_> {
        &self.site
    }

    fn server(&self, trial: &Trial<'_>) -> Result<Command> {
        let php = php_with_opcache(&self.site, trial.worker, self.sources_in(trial.root))?;
        self.command(php, trial.root, trial.suite, json!({}))
    }

    fn fork_cost(&self) -> Duration {
        Duration::from_millis(5)
    }

    fn install(&self, probed: &Probed, root: &ContainedFolder) -> Result<Installed> {
        probe::install(probed, root)
    }

    fn is_own_fault(&self, output: &str) -> bool {
        // These lines say where an exception was thrown. The bootstrap file only loads the project's own.
        let names_a_place =
            |line: &&str| line.contains("Uncaught") || line.starts_with("Location:") || line.starts_with("#0 ");
        let place = output.lines().find(names_a_place).unwrap_or_default();
        place.contains("/.git/runtime/") && !place.contains("/.git/runtime/bootstrap.php")
    }

    fn vetted(&self, _: &Path, _: &str, Results { outcome, loaded, .. }: Results) -> Result<Outcome> {
        let originals =
            self.changed.iter().flat_map(|path| self.site.checkouts.iter().map(move |top| (path, top.join(path))));
        match originals.into_iter().find(|(_, original)| loaded.iter().any(|file| Path::new(file) == original)) {
            None => Ok(outcome),
            Some((path, original)) => Err(Error::unmeasured(
                format!("the tests load another copy of {path}: {}", original.display()),
                "Have the autoloader and the bootstrap file use relative paths: run `composer dump-autoload`.",
            )),
        }
    }
}

impl Project for PhpProject<'_> {
    fn suites(&self) -> Vec<String> {
        self.installations.keys().map(|folder| suite_in(folder)).collect()
    }

    fn suites_for(&self, path: &str) -> Vec<String> {
        folders_up(folder_of(path)).filter(|folder| self.installations.contains_key(*folder)).map(suite_in).collect()
    }

    fn run(&self, run: &TestRun<'_>) -> Result<Ran> {
        let probed = probe::statements(run.root, run.cover)?;
        let installed = self.install(&probed, run.root)?;
        let unrelated = if run.narrow { mentions::unrelated_tests(&self.site, &self.changed) } else { Vec::new() };
        let ignored: Vec<_> = unrelated.iter().map(|path| run.root.join(path)).collect();
        let mut ran = Ran { was_narrowed: !ignored.is_empty(), ..Ran::default() };
        for suite in run.suites {
            let outcome = match self.installations.contains_key(folder_of_suite(suite)) {
                true => run_once(self, run, suite, |job| {
                    self.command(php(&self.site), run.root, suite, json!({ "job": job, "ignored": ignored }))
                })?,
                false => Outcome::without_tests(End::Finished),
            };
            ran.outcomes.insert(suite.clone(), outcome);
        }
        Ok(Ran { coverage: probed.coverage(&installed), ..ran })
    }

    fn harness<'h>(&'h self, mutants: &[Mutant], _: &ContainedFolder) -> Result<Option<Box<dyn Harness + 'h>>> {
        if !self.installations.values().all(|installation| installation.version.is_some())
            || !describe(&self.site)?.ends_with(" with pcntl")
        {
            return Ok(None);
        }
        let mut probed = Probed::default();
        let placed = harness::place(mutants, &mut probed);
        Ok(Some(Box::new(Forking::new(self, placed, probed))))
    }
}
