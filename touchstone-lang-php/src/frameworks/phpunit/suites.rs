//! Finds the projects that hold a change, and runs them with their own PHPUnit and settings. Their mutants run in
//! forks where PHP and the test command allow that.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use serde_json::{Value, json};
use touchstone_core::language::RepoPath;
use touchstone_core::language::{
    ContainedFolder, FileClass, Mutant, ProjectFolders, Site, Syntax, folder_of, folders_up,
};
use touchstone_core::testing::fork::{ForkHarness, ForkingRunner, MutantPlace};
use touchstone_core::testing::probes::ProbeSyntax;
use touchstone_core::testing::protocol::{self, Job, ProtocolRunner, as_text, pass_setting};
use touchstone_core::testing::{
    Harness, Outcome, OwnsFolder, Ran, Suite, TestFramework, TestId, TestRun, TestSuites, Trial,
};
use touchstone_core::{Error, Result, path_on_disk};

use super::installation::Installation;
use super::{PhpUnit, mentions, php, runtime, test_id};
use crate::classify::by_path;
use crate::{Php, mutant_place};

pub(super) struct PhpUnitSuites<'a> {
    site: Site<'a>,
    changed: Vec<RepoPath>,
    installations: BTreeMap<Suite, Installation>,
}

impl<'a> PhpUnitSuites<'a> {
    pub(super) fn open(site: Site<'a>, changed: &[RepoPath], owns: OwnsFolder<'_>) -> Result<Self> {
        let tested = PhpUnit.projects(site.files, site.settings)?;
        let packages = ProjectFolders::marked_by(&["composer.json"], &Php, site.files);
        let mut folders = BTreeSet::new();
        for path in changed {
            if !by_path(path).is_some_and(FileClass::is_code) {
                folders.extend(tested.near_data(path));
            } else if let Some(folder) = tested.around_file(path) {
                folders.insert(folder);
            } else {
                // A package may have tests and no settings for them.
                folders.insert(packages.around_file(path).unwrap_or_default());
            }
        }
        let mut installations = BTreeMap::new();
        for folder in folders.into_iter().filter(|folder| owns(folder)) {
            installations
                .insert(Suite::in_folder(folder), Installation::of(&site, &site.root.join(path_on_disk(folder)))?);
        }
        Ok(Self { changed: changed.to_vec(), installations, site })
    }

    /// The changed source files, in a copy.
    fn sources_in(&self, root: &Path) -> Vec<PathBuf> {
        self.changed
            .iter()
            .filter(|path| by_path(path) == Some(FileClass::Source))
            .map(|path| path.under(root))
            .collect()
    }

    /// Has `php` start PHPUnit with Touchstone's bootstrap file, which loads the reporter and then the project's own.
    fn phpunit(&self, mut php: Command, root: &ContainedFolder, suite: &Suite, mut setting: Value) -> Result<Command> {
        let folder = root.join(path_on_disk(suite.folder()));
        let installation = &self.installations[suite];
        let bootstrap = installation.bootstrap.as_ref().map(|file| folder.join(file));
        if let Some(missing) = bootstrap.as_ref().filter(|file| !file.exists()) {
            let name = missing.strip_prefix(root).unwrap_or(missing).display();
            return Err(Error::setup(
                format!("the tests' bootstrap file {name} is missing"),
                "Run `composer install`.",
            ));
        }
        php.args(&installation.words).current_dir(&folder).env_remove("TOUCHSTONE_TEST");
        php.arg("--bootstrap").arg(runtime::folder(root)?.join("bootstrap.php"));
        php.env("TOUCHSTONE_BOOTSTRAP", bootstrap.unwrap_or_default());
        php.args(["--no-coverage", "--no-logging", "--order-by=default", "--resolve-dependencies"]);
        php.args(installation.quiet_options());
        let names_its_tests = installation.has_settings || installation.words.len() > 1;
        if !names_its_tests && folder.join("tests").is_dir() {
            php.arg("tests");
        }
        setting["root"] = json!(**root);
        setting["changed"] = json!(as_text(&self.sources_in(root)));
        pass_setting(&mut php, &setting, &self.site)?;
        Ok(php)
    }
}

impl TestSuites for PhpUnitSuites<'_> {
    fn affected(&self) -> Vec<Suite> {
        self.installations.keys().cloned().collect()
    }

    fn for_file(&self, path: &str) -> Vec<Suite> {
        folders_up(folder_of(path)).map(Suite::in_folder).filter(|suite| self.has_suite(suite)).collect()
    }

    fn run(&self, run: &TestRun<'_>) -> Result<Ran> {
        protocol::run(self, run)
    }

    fn harness<'h>(&'h self, mutants: &[Mutant], _: &ContainedFolder) -> Result<Option<Box<dyn Harness + 'h>>> {
        let is_plain_phpunit = self.installations.values().all(|installation| installation.version.is_some());
        if !is_plain_phpunit || !php::about(&self.site)?.can_fork {
            return Ok(None);
        }
        Ok(Some(Box::new(ForkHarness::new(self, mutants))))
    }
}

impl ProtocolRunner for PhpUnitSuites<'_> {
    fn site(&self) -> &Site<'_> {
        &self.site
    }

    fn probe_syntax(&self) -> &dyn ProbeSyntax {
        &Php
    }

    fn test_id(&self, spelling: &str) -> TestId {
        test_id(spelling)
    }

    fn has_suite(&self, suite: &Suite) -> bool {
        self.installations.contains_key(suite)
    }

    fn unrelated_files(&self) -> Vec<&str> {
        mentions::unrelated_tests(&self.site, &self.changed)
    }

    fn command(&self, run: &TestRun<'_>, suite: &Suite, job: &Job<'_>, ignored: &[PathBuf]) -> Result<Command> {
        self.phpunit(php::command(&self.site), run.root, suite, json!({ "job": job, "ignored": as_text(ignored) }))
    }

    fn is_own_fault(&self, output: &str) -> bool {
        runtime::has_failed(output)
    }

    /// The tests must not load the checkout's version of a changed file.
    fn check_set_up(&self, _: &Path, _: &Suite, _: &Outcome, loaded: &[PathBuf]) -> Result<()> {
        for path in &self.changed {
            let mut originals = self.site.checkouts.iter().map(|top| path.under(top));
            if let Some(original) = originals.find(|original| loaded.contains(original)) {
                return Err(Error::unmeasured(
                    format!("the tests load another copy of {path}: {}", original.display()),
                    "Have the autoloader and the bootstrap file use relative paths: run `composer dump-autoload`.",
                ));
            }
        }
        Ok(())
    }
}

impl ForkingRunner for PhpUnitSuites<'_> {
    fn server(&self, trial: &Trial<'_>) -> Result<Command> {
        let php = php::with_opcache(&self.site, trial.worker, &self.sources_in(trial.root))?;
        self.phpunit(php, trial.root, trial.suite, json!({}))
    }

    fn place_of<'t>(&self, mutant: &Mutant, file: &'t Syntax) -> MutantPlace<'t> {
        mutant_place::of(mutant, file)
    }

    fn fork_cost(&self) -> Duration {
        Duration::from_millis(5)
    }
}
