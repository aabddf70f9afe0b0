//! Runs suites with the project's own test command.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::time::Duration;

use touchstone_core::language::{End, Harness, Mutant, Outcome, Project, Ran, TestRun, folder_of, within};
use touchstone_core::process::{Finished, Limits};
use touchstone_core::{Error, Result};

use super::command::{GoCommand, exactly};
use super::events::{Event, Transcript, failed_build};
use super::packages::Packages;
use crate::coverage::read_profile;
use crate::harness::Woven;

pub struct GoProject<'a> {
    pub go: GoCommand<'a>,
    pub packages: Packages,
}

impl GoProject<'_> {
    /// A suite is named as the go command would take it at the root.
    pub fn suite_of(folder: &str) -> String {
        format!("./{folder}")
    }

    pub fn folder_of(suite: &str) -> &str {
        suite.strip_prefix("./").unwrap_or(suite)
    }

    pub fn import_path(&self, folder: &str) -> String {
        self.packages.modules.import_paths(folder).swap_remove(0)
    }

    /// The argument that names a package in its module's folder.
    pub fn pattern(&self, folder: &str) -> String {
        let module = &self.packages.modules.all[self.packages.all[folder].module];
        format!("./{}", within(&module.folder, folder).unwrap_or_default())
    }

    /// One `go test` for packages of one module that skip the same tests.
    fn run_together(
        &self,
        run: &TestRun<'_>,
        module: usize,
        folders: &[&str],
        skip: &BTreeSet<String>,
        ran: &mut Ran,
    ) -> Result<()> {
        let site = &self.go.site;
        let timeout = run.trial_limit.map_or(site.settings.test_timeout(), |limit| 2 * limit);
        let mut options =
            vec!["-json".into(), "-vet=off".into(), "-count=1".into(), format!("-timeout={}ms", timeout.as_millis())];
        options.extend(run.trial_limit.map(|_| "-failfast".to_owned()));
        options.extend((!skip.is_empty()).then(|| format!("-skip={}", exactly(skip))));
        let profile = site.processes.scratch_path("cover.out");
        let covered = self.covered_by(run, folders)?;
        if !covered.is_empty() {
            options
                .extend([format!("-coverpkg={}", covered.join(",")), format!("-coverprofile={}", profile.display())]);
        }
        let patterns: Vec<String> = folders.iter().map(|folder| self.pattern(folder)).collect();
        let place = self.packages.place(run.root, module, &self.packages.modules.all[module].folder);
        let limits = run
            .trial_limit
            .map_or(Limits::NONE, |limit| Limits { from_first_output: true, ..site.processes.trial_limits(limit) });
        let process = site.processes.run_tests(&mut self.go.test(&options, &patterns, &place), run.worker, limits)?;
        let import_paths: Vec<String> = folders.iter().map(|folder| self.import_path(folder)).collect();
        ran.outcomes.extend(folders.iter().map(|folder| Self::suite_of(folder)).zip(outcomes(&process, &import_paths)));
        if let Ok(profile) = std::fs::read_to_string(&profile) {
            let is_named = |path: &&String, name: &str| {
                name.rsplit_once('/').is_some_and(|(package, file)| {
                    within(folder_of(path), path) == Some(file)
                        && self.packages.modules.import_paths(folder_of(path)).iter().any(|p| p == package)
                })
            };
            ran.coverage
                .merge(read_profile(&profile, |name| run.cover.iter().find(|path| is_named(path, name)).cloned())?);
        }
        Ok(())
    }

    /// The import paths of the packages to measure that these tests link.
    fn covered_by(&self, run: &TestRun<'_>, folders: &[&str]) -> Result<Vec<String>> {
        let measured: BTreeSet<&str> = run.cover.iter().map(|path| folder_of(path)).collect();
        let linked = measured
            .into_iter()
            .filter(|folder| self.packages.testing([*folder]).iter().any(|suite| folders.contains(suite)));
        let linked: Vec<&str> = linked.collect();
        for file in linked.iter().filter_map(|folder| self.packages.all.get(*folder)).flat_map(|package| &package.files)
        {
            // The cover tool puts a line before the file's own text, where a byte order mark is an error.
            let path = run.root.join(file);
            if let Some(rest) = std::fs::read(&path).map_err(Error::file(&path))?.strip_prefix("\u{feff}".as_bytes()) {
                std::fs::write(&path, [b"   ", rest].concat()).map_err(Error::file(&path))?;
            }
        }
        Ok(linked.into_iter().flat_map(|folder| self.packages.modules.import_paths(folder)).collect())
    }
}

impl Project for GoProject<'_> {
    fn suites(&self) -> Vec<String> {
        self.packages.affected().into_iter().map(Self::suite_of).collect()
    }

    fn suites_for(&self, path: &str) -> Vec<String> {
        let folder = folder_of(path);
        let mut seen = BTreeSet::new();
        let folders = [folder].into_iter().chain(self.packages.testing([folder])).chain(self.packages.running(folder));
        folders
            .filter(|folder| self.packages.all.contains_key(*folder) && seen.insert(*folder))
            .map(Self::suite_of)
            .collect()
    }

    fn path_of(&self, suite: &str) -> String {
        Some(Self::folder_of(suite)).filter(|folder| !folder.is_empty()).unwrap_or(".").to_owned()
    }

    fn left_out_of_build(&self, path: &str) -> Option<String> {
        let is_built =
            self.packages.all.get(folder_of(path)).is_some_and(|package| package.files.iter().any(|file| file == path));
        (!is_built).then(|| {
            "The tests here are built without this file. Set `build_tags` or `roots` in touchstone.toml, \
             measure on a system that builds it, or exempt it in .crap-gated."
                .to_owned()
        })
    }

    fn run(&self, run: &TestRun<'_>) -> Result<Ran> {
        let (mut ran, nothing) = (Ran::default(), BTreeSet::new());
        let mut groups: BTreeMap<_, Vec<&str>> = BTreeMap::new();
        for suite in run.suites {
            let folder = Self::folder_of(suite);
            match self.packages.all.get(folder) {
                // A package without tests is only compiled, which needs no coverage.
                Some(package) => {
                    let key = (package.module, run.skip.get(suite).unwrap_or(&nothing), package.test_files.is_empty());
                    groups.entry(key).or_default().push(folder);
                }
                None => drop(ran.outcomes.insert(suite.clone(), Outcome::without_tests(End::Finished))),
            }
        }
        for ((module, skip, _), folders) in groups {
            self.run_together(run, module, &folders, skip, &mut ran)?;
        }
        Ok(ran)
    }

    fn harness<'h>(&'h self, mutants: &[Mutant]) -> Result<Option<Box<dyn Harness + 'h>>> {
        Ok(if self.go.allows_harness { Some(Box::new(Woven::build(self, mutants)?)) } else { None })
    }
}

/// The outcome of each of these packages in the output of `go test -json`.
fn outcomes(process: &Finished, import_paths: &[String]) -> Vec<Outcome> {
    let mut transcripts: HashMap<String, Transcript> = HashMap::new();
    let mut results: HashMap<String, Event> = HashMap::new();
    let (mut build_output, mut unbuilt) = (String::new(), BTreeSet::new());
    for line in process.lines() {
        let event = serde_json::from_str(&line).unwrap_or(Event { output: line, ..Event::default() });
        if event.test.is_empty()
            && (event.output.ends_with("[build failed]\n") || event.output.ends_with("[setup failed]\n"))
        {
            unbuilt.insert(event.package);
        } else if event.package.is_empty() {
            build_output += &event.output;
        } else if event.test.is_empty() && matches!(&*event.action, "pass" | "fail" | "skip") {
            results.insert(event.package.clone(), event);
        } else {
            transcripts.entry(event.package.clone()).or_default().add(&event);
        }
    }
    let outcome = |package: &String| {
        let result = results.get(package);
        if unbuilt.contains(package) || (result.is_none() && process.exceeded.is_none()) {
            let silence = "the test command gave no result in the format of `go test -json`\n";
            return Outcome::without_tests(failed_build(
                if process.status.success() { silence.to_owned() } else { String::new() } + &build_output,
            ));
        }
        let elapsed = result.and_then(|result| Duration::try_from_secs_f64(result.elapsed).ok()).unwrap_or_default();
        let succeeded = result.is_some_and(|result| result.action != "fail");
        transcripts.remove(package).unwrap_or_default().outcome(succeeded, process.exceeded, elapsed)
    };
    import_paths.iter().map(outcome).collect()
}
