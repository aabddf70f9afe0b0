//! Runs suites with the project's own test command.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::PathBuf;
use std::time::Duration;

use touchstone_core::Result;
use touchstone_core::language::{ContainedFolder, Mutant, folder_of, within};
use touchstone_core::process::{Finished, Limits};
use touchstone_core::testing::{Harness, Outcome, Ran, RunEnd, Span, Suite, TestId, TestRun, TestSuites};

use super::command::GoCommand;
use super::events::{Event, Transcript, failed_build};
use super::harness::build::build;
use super::ids::pattern;
use super::packages::Packages;
use super::probe::statements::Probed;

pub(super) struct GoSuites<'a> {
    pub go: GoCommand<'a>,
    pub packages: Packages,
    /// The folders of the packages whose tests another framework runs.
    pub foreign: BTreeSet<String>,
}

impl GoSuites<'_> {
    pub(super) fn import_path(&self, folder: &str) -> String {
        self.packages.modules.import_paths(folder).swap_remove(0)
    }

    /// The argument that names a package in its module's folder.
    pub(super) fn pattern(&self, folder: &str) -> String {
        let module = &self.packages.modules.all[self.packages.all[folder].module];
        format!("./{}", within(&module.folder, folder).unwrap_or_default())
    }

    /// One `go test` for packages of one module that skip the same tests.
    fn run_together(
        &self,
        run: &TestRun<'_>,
        module: usize,
        folders: &[&str],
        skip: &BTreeSet<TestId>,
        probing: &[String],
        ran: &mut Ran,
    ) -> Result<()> {
        let site = &self.go.site;
        let timeout = run.trial_limit.map_or(site.settings.test_timeout(), |limit| 2 * limit);
        let mut options =
            vec!["-json".into(), "-vet=off".into(), "-count=1".into(), format!("-timeout={}ms", timeout.as_millis())];
        if run.trial_limit.is_some() {
            options.push("-failfast".to_owned());
        }
        if !skip.is_empty() {
            options.push(format!("-skip={}", pattern(skip)));
        }
        options.extend_from_slice(probing);
        let patterns: Vec<String> = folders.iter().map(|folder| self.pattern(folder)).collect();
        let place = self.packages.place(run.root, module, &self.packages.modules.all[module].folder);
        let limits = run
            .trial_limit
            .map_or(Limits::NONE, |limit| Limits { from_first_output: true, ..site.processes.trial_limits(limit) });
        let process = site.processes.run_tests(&mut self.go.test(&options, &patterns, &place), run.worker, limits)?;
        let import_paths: Vec<String> = folders.iter().map(|folder| self.import_path(folder)).collect();
        ran.outcomes
            .extend(folders.iter().map(|folder| Suite::in_folder(*folder)).zip(outcomes(&process, &import_paths)));
        Ok(())
    }

    /// The options that build these probes in.
    fn probing(&self, probed: &Probed, spans: &[&Span]) -> Vec<String> {
        let packages: BTreeSet<String> = spans.iter().map(|span| self.import_path(folder_of(&span.path))).collect();
        // These packages are compiled anew in any case, and no debugger will read the result.
        let mut options = Vec::new();
        if self.go.allows_harness {
            options.extend(packages.iter().map(|package| format!("-gcflags={package}=-dwarf=false")));
        }
        options.push(format!("-overlay={}", probed.overlay.display()));
        options
    }
}

impl TestSuites for GoSuites<'_> {
    fn affected(&self) -> Vec<Suite> {
        self.packages
            .affected()
            .into_iter()
            .filter(|folder| !self.foreign.contains(*folder))
            .map(Suite::in_folder)
            .collect()
    }

    fn for_file(&self, path: &str) -> Vec<Suite> {
        let folder = folder_of(path);
        let mut seen = BTreeSet::new();
        let folders =
            [folder].into_iter().chain(self.packages.testing([folder])).chain(self.packages.running([folder]));
        let is_own = |folder: &str| self.packages.all.contains_key(folder) && !self.foreign.contains(folder);
        folders.filter(|folder| is_own(folder) && seen.insert(*folder)).map(Suite::in_folder).collect()
    }

    fn left_out_of_build(&self, path: &str) -> Option<String> {
        let is_built =
            self.packages.all.get(folder_of(path)).is_some_and(|package| package.files.iter().any(|file| file == path));
        if is_built {
            return None;
        }
        let advice = "The tests here are built without this file. Set `build_tags` or `roots` in touchstone.toml, \
            measure on a system that builds it, or exempt it in .crap-gated.";
        Some(advice.to_owned())
    }

    fn caches(&self) -> Result<Vec<PathBuf>> {
        Ok(self.go.caches.clone())
    }

    fn run(&self, run: &TestRun<'_>) -> Result<Ran> {
        let mut ran = Ran::default();
        let mut groups: BTreeMap<_, Vec<&str>> = BTreeMap::new();
        let loading = self.packages.loading();
        for suite in run.suites {
            let folder = suite.folder();
            match self.packages.all.get(folder) {
                // A program that a test builds has no probes, so it adds no coverage.
                Some(_) if run.may_narrow && !loading.contains(folder) => {
                    ran.was_narrowed = true;
                    ran.outcomes.insert(suite.clone(), Outcome::without_tests(RunEnd::Finished));
                }
                Some(package) => {
                    let key = (package.module, run.skipped_in(suite));
                    groups.entry(key).or_default().push(folder);
                }
                None => {
                    ran.outcomes.insert(suite.clone(), Outcome::without_tests(RunEnd::Finished));
                }
            }
        }
        let spans: Vec<&Span> = run.cover.iter().filter(|span| self.left_out_of_build(&span.path).is_none()).collect();
        let mut probed = None;
        if !spans.is_empty() {
            probed = Some(Probed::new(run.root, &spans, &self.packages.modules, self.go.site.processes)?);
        }
        let probing = probed.as_ref().map_or(Vec::new(), |probed| self.probing(probed, &spans));
        for ((module, skip), folders) in groups {
            self.run_together(run, module, &folders, skip, &probing, &mut ran)?;
        }
        ran.coverage = probed.map(|probed| probed.coverage()).unwrap_or_default();
        Ok(ran)
    }

    fn harness<'h>(&'h self, mutants: &[Mutant], copy: &ContainedFolder) -> Result<Option<Box<dyn Harness + 'h>>> {
        Ok(if self.go.allows_harness { Some(Box::new(build(self, mutants, copy)?)) } else { None })
    }
}

/// The outcome of each of these packages in the output of `go test -json`.
fn outcomes(process: &Finished, import_paths: &[String]) -> Vec<Outcome> {
    let mut transcripts: HashMap<String, Transcript> = HashMap::new();
    let mut results: HashMap<String, Event> = HashMap::new();
    let mut build_output = String::new();
    let mut unbuilt = BTreeSet::new();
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
            let mut output = build_output.clone();
            if process.status.success() {
                output.insert_str(0, "the test command gave no result in the format of `go test -json`\n");
            }
            return Outcome::without_tests(failed_build(output));
        }
        let elapsed = result.and_then(|result| Duration::try_from_secs_f64(result.elapsed).ok()).unwrap_or_default();
        let succeeded = result.is_some_and(|result| result.action != "fail");
        transcripts.remove(package).unwrap_or_default().outcome(succeeded, process.exceeded, elapsed)
    };
    import_paths.iter().map(outcome).collect()
}
