//! Runs suites with the project's own test command.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::PathBuf;
use std::time::Duration;

use touchstone_core::Result;
use touchstone_core::language::{
    ContainedFolder, End, Harness, Mutant, Outcome, Project, Ran, Span, TestRun, folder_of, folder_of_suite, suite_in,
    within,
};
use touchstone_core::process::{Finished, Limits};

use super::command::{GoCommand, exactly};
use super::events::{Event, Transcript, failed_build};
use super::packages::Packages;
use crate::harness::Woven;
use crate::probe::statements::Probed;

pub struct GoProject<'a> {
    pub go: GoCommand<'a>,
    pub packages: Packages,
}

impl GoProject<'_> {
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
        probing: &[String],
        ran: &mut Ran,
    ) -> Result<()> {
        let site = &self.go.site;
        let timeout = run.trial_limit.map_or(site.settings.test_timeout(), |limit| 2 * limit);
        let mut options =
            vec!["-json".into(), "-vet=off".into(), "-count=1".into(), format!("-timeout={}ms", timeout.as_millis())];
        options.extend(run.trial_limit.map(|_| "-failfast".to_owned()));
        options.extend((!skip.is_empty()).then(|| format!("-skip={}", exactly(skip))));
        options.extend_from_slice(probing);
        let patterns: Vec<String> = folders.iter().map(|folder| self.pattern(folder)).collect();
        let place = self.packages.place(run.root, module, &self.packages.modules.all[module].folder);
        let limits = run
            .trial_limit
            .map_or(Limits::NONE, |limit| Limits { from_first_output: true, ..site.processes.trial_limits(limit) });
        let process = site.processes.run_tests(&mut self.go.test(&options, &patterns, &place), run.worker, limits)?;
        let import_paths: Vec<String> = folders.iter().map(|folder| self.import_path(folder)).collect();
        ran.outcomes.extend(folders.iter().map(|folder| suite_in(folder)).zip(outcomes(&process, &import_paths)));
        Ok(())
    }

    /// The options that build these probes in.
    fn probing(&self, probed: &Probed, spans: &[&Span]) -> Vec<String> {
        let packages: BTreeSet<String> = spans.iter().map(|span| self.import_path(folder_of(&span.path))).collect();
        // These packages are compiled anew in any case, and no debugger will read the result.
        let leaner = packages
            .iter()
            .filter(|_| self.go.allows_harness)
            .map(|package| format!("-gcflags={package}=-dwarf=false"));
        leaner.chain([format!("-overlay={}", probed.overlay.display())]).collect()
    }
}

impl Project for GoProject<'_> {
    fn suites(&self) -> Vec<String> {
        self.packages.affected().into_iter().map(suite_in).collect()
    }

    fn suites_for(&self, path: &str) -> Vec<String> {
        let folder = folder_of(path);
        let mut seen = BTreeSet::new();
        let folders = [folder].into_iter().chain(self.packages.testing([folder])).chain(self.packages.running(folder));
        folders.filter(|folder| self.packages.all.contains_key(*folder) && seen.insert(*folder)).map(suite_in).collect()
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

    fn caches(&self) -> Result<Vec<PathBuf>> {
        Ok(self.go.caches.clone())
    }

    fn run(&self, run: &TestRun<'_>) -> Result<Ran> {
        let (mut ran, nothing) = (Ran::default(), BTreeSet::new());
        let mut groups: BTreeMap<_, Vec<&str>> = BTreeMap::new();
        for suite in run.suites {
            let folder = folder_of_suite(suite);
            match self.packages.all.get(folder) {
                Some(package) => {
                    let key = (package.module, run.skip.get(suite).unwrap_or(&nothing));
                    groups.entry(key).or_default().push(folder);
                }
                None => drop(ran.outcomes.insert(suite.clone(), Outcome::without_tests(End::Finished))),
            }
        }
        let spans: Vec<&Span> = run.cover.iter().filter(|span| self.left_out_of_build(&span.path).is_none()).collect();
        let probe = || Probed::new(run.root, &spans, &self.packages.modules, self.go.site.processes);
        let probed = (!spans.is_empty()).then(probe).transpose()?;
        let probing = probed.as_ref().map_or(Vec::new(), |probed| self.probing(probed, &spans));
        for ((module, skip), folders) in groups {
            self.run_together(run, module, &folders, skip, &probing, &mut ran)?;
        }
        ran.coverage = probed.map(|probed| probed.coverage()).unwrap_or_default();
        Ok(ran)
    }

    fn harness<'h>(&'h self, mutants: &[Mutant], copy: &ContainedFolder) -> Result<Option<Box<dyn Harness + 'h>>> {
        Ok(if self.go.allows_harness { Some(Box::new(Woven::build(self, mutants, copy)?)) } else { None })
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
