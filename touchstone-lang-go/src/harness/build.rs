//! Builds the test binaries. Each compile error is traced to its mutant, which the next build leaves out.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::PathBuf;

use rayon::prelude::*;
use touchstone_core::language::Harness;
use touchstone_core::language::folder_of_suite;
use touchstone_core::language::probe::ProbeLog;
use touchstone_core::language::{
    ContainedFolder, End, Mutant, Placement, Project, Syntax, file_name_of, folder_of, joined,
};
use touchstone_core::process::Limits;
use touchstone_core::{Error, Result};

use super::Woven;
use super::weave::{Weave, most_sites, weave};
use crate::probe::{announcing_tests, folder_in, probe_source};
use crate::runner::GoProject;
use crate::runner::events::diagnostic;
use crate::syntax::parse;

/// Packages of one module whose binaries have different names, so that one command can write them to one folder.
struct Batch<'p> {
    module: usize,
    folders: BTreeMap<String, &'p str>,
}

impl<'p> Woven<'p> {
    pub fn build(project: &'p GoProject<'p>, mutants: &[Mutant], copy: &ContainedFolder) -> Result<Self> {
        let (files, binaries, pass_limits, stray_sites) = Default::default();
        let (placements, sites) = (vec![Placement::Ready; mutants.len()], vec![0; mutants.len()]);
        let mut harness =
            Self { project, copy: copy.clone(), placements, sites, files, binaries, pass_limits, stray_sites };
        let paths: BTreeSet<&str> = mutants.iter().map(|mutant| mutant.path.as_str()).collect();
        let paths: Vec<&str> = paths.into_iter().filter(|path| project.left_out_of_build(path).is_none()).collect();
        let mutated: BTreeSet<&str> = paths.iter().map(|path| folder_of(path)).collect();
        let suites: BTreeSet<String> =
            paths.iter().flat_map(|path| project.suites_for(path)).chain(project.suites()).collect();
        ProbeLog::clear(copy)?;
        harness.add_probes(&mutated, mutants.len())?;
        let sources = harness.sources(&mutated, mutants)?;
        let mut waiting = batches(project, &suites);
        let mut weaves = harness.weave(&sources, mutants);
        while let Some(batch) = waiting.pop() {
            let Some(errors) = harness.compile(&batch, &mutated)? else { continue };
            if harness.blame(&errors, &batch, &weaves) {
                weaves = harness.weave(&sources, mutants);
                waiting.push(batch);
            }
        }
        Ok(harness)
    }

    fn probe_folder(&self, folder: &str) -> String {
        folder_in(&self.project.packages.modules, folder)
    }

    fn add_probes(&mut self, mutated: &BTreeSet<&str>, mutants: usize) -> Result<()> {
        let GoProject { go, packages } = self.project;
        let mut probes_by_suite: BTreeMap<&str, BTreeSet<String>> = BTreeMap::new();
        for &folder in mutated {
            let probe = self.probe_folder(folder);
            self.files.insert(joined(&probe, "probe.go"), probe_source(most_sites(mutants), &self.stray_log()));
            for suite in packages.testing([folder]) {
                probes_by_suite.entry(suite).or_default().insert(self.project.import_path(&probe));
            }
        }
        for (suite, probes) in probes_by_suite {
            for file in &packages.all[suite].test_files {
                let path = go.site.root.join(file);
                let source = std::fs::read(&path).map_err(Error::file(&path))?;
                self.files.extend(
                    announcing_tests(&source, &Vec::from_iter(probes.iter().cloned())).map(|text| (file.clone(), text)),
                );
            }
        }
        Ok(())
    }

    /// A mutant can send a loop in any file of its package round for ever, so all that have loops are woven.
    fn sources(&self, mutated: &BTreeSet<&str>, mutants: &[Mutant]) -> Result<Vec<Syntax>> {
        let files: Vec<&String> = mutated.iter().flat_map(|folder| &self.project.packages.all[*folder].files).collect();
        let read = |&file: &&String| {
            if let Some(mutant) = mutants.iter().find(|mutant| mutant.path == *file) {
                return Ok(Some(parse(file, mutant.source.clone())));
            }
            let path = self.project.go.site.root.join(file);
            let source = std::fs::read(&path).map_err(Error::file(&path))?;
            let has_loop = source.split(|&byte| byte == b'\n').any(|line| {
                line.trim_ascii_start().starts_with(b"for ") && memchr::memmem::find(line, b" range ").is_none()
            });
            Ok(has_loop.then(|| parse(file, source.into())))
        };
        files.par_iter().filter_map(|file| read(file).transpose()).collect()
    }

    /// Weaves the mutants that are still ready. One that finds no place goes the slow way.
    fn weave(&mut self, sources: &[Syntax], mutants: &[Mutant]) -> HashMap<String, Weave> {
        let ready: Vec<_> =
            mutants.iter().enumerate().filter(|(index, _)| self.placements[*index] == Placement::Ready).collect();
        let weave_file = |file: &Syntax| {
            let edits: Vec<_> = ready
                .iter()
                .filter(|(_, mutant)| mutant.path == file.path)
                .map(|(index, mutant)| (*index, &mutant.edit))
                .collect();
            let probe = self.project.import_path(&self.probe_folder(folder_of(&file.path)));
            let unchanged = || Weave { text: file.source.to_vec(), woven: Vec::new() };
            (file.path.clone(), weave(file, &edits, &probe).unwrap_or_else(unchanged))
        };
        let weaves: HashMap<String, Weave> = sources.par_iter().map(weave_file).collect();
        ready.iter().for_each(|(index, _)| self.placements[*index] = Placement::Unserved);
        for (path, weave) in &weaves {
            self.files.insert(path.clone(), weave.text.clone());
            for woven in &weave.woven {
                (self.placements[woven.mutant], self.sites[woven.mutant]) = (Placement::Ready, woven.site);
            }
        }
        weaves
    }

    /// Returns the compiler's output if it failed.
    fn compile(&mut self, batch: &Batch<'_>, mutated: &BTreeSet<&str>) -> Result<Option<String>> {
        self.reinstall()?;
        let GoProject { go, packages } = self.project;
        let output = go.site.processes.scratch_path("tests");
        let mut command = go.subcommand(
            &["test", "-c", "-vet=off"],
            &packages.place(&go.site.root, batch.module, &packages.modules.all[batch.module].folder),
        );
        // -e reports every error, and -L where it really stands, whatever the line directives say.
        command.args(
            mutated.iter().map(|folder| format!("-gcflags={}=-e -L -dwarf=false", self.project.import_path(folder))),
        );
        command.args((!go.sets("ldflags")).then_some("-ldflags=-s -w")).arg("-o").arg(output.join(""));
        let built = go
            .site
            .processes
            .run(command.args(batch.folders.values().map(|folder| self.project.pattern(folder))), Limits::NONE)?;
        let errors = (!built.status.success()).then(|| built.text());
        for (name, folder) in &batch.folders {
            let binary: PathBuf = output.join(name);
            let found = match &errors {
                _ if binary.exists() => Ok(binary),
                None if packages.all[*folder].test_files.is_empty() => Err(End::Finished),
                errors => Err(End::Broken(errors.clone().unwrap_or_default())),
            };
            self.binaries.insert((*folder).to_owned(), found);
        }
        Ok(errors)
    }

    /// Takes out the mutants that the errors point to, and says whether there were any.
    fn blame(&mut self, errors: &str, batch: &Batch<'_>, weaves: &HashMap<String, Weave>) -> bool {
        let module = &self.project.packages.modules.all[batch.module].folder;
        let root = self.project.go.site.root.to_string_lossy();
        let (mut unviable, mut suspect, mut nearby) = (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
        for (file, line, rest) in errors.lines().filter_map(diagnostic) {
            let path = file.strip_prefix(&*root).map_or_else(|| joined(module, file), |inside| joined("", inside));
            let Some(weave) = weaves.get(&path) else { continue };
            let offset = physical_offset(rest, &weave.text);
            match weave.woven.iter().find(|woven| offset.is_some_and(|offset| woven.copy.contains(&offset))) {
                Some(woven) if offset.is_some_and(|offset| woven.holder.contains(&offset)) => {
                    unviable.extend([woven.mutant])
                }
                Some(woven) => suspect.extend([woven.mutant]),
                None => nearby
                    .extend(weave.woven.iter().filter(|woven| woven.lines.contains(&line)).map(|woven| woven.mutant)),
            }
        }
        // One bad copy can cause errors outside itself, so those count only once the others are gone.
        if unviable.is_empty() && suspect.is_empty() {
            suspect = nearby;
        }
        suspect.iter().for_each(|&mutant| self.placements[mutant] = Placement::Unserved);
        unviable.iter().for_each(|&mutant| self.placements[mutant] = Placement::Unviable);
        !unviable.is_empty() || !suspect.is_empty()
    }
}

/// Reads the `[path:line:column]` that `-L` adds to a position. A column past the compiler's last is left out.
fn physical_offset(after_line: &str, text: &[u8]) -> Option<usize> {
    const LAST_COLUMN: usize = 255;
    let position = after_line.split_once("]: ").filter(|(position, _)| position.contains('['))?.0;
    let mut numbers = position.rsplit(':').map(|number| number.parse::<usize>().ok());
    let (last, before) = (numbers.next()??, numbers.next()?);
    let (line, column) = before.map_or((last, LAST_COLUMN), |line| (line, last));
    let mut line_starts = [0].into_iter().chain(memchr::memchr_iter(b'\n', text).map(|at| at + 1));
    Some(line_starts.nth(line.checked_sub(1)?)? + column - 1)
}

fn batches<'p>(project: &GoProject<'_>, suites: &'p BTreeSet<String>) -> Vec<Batch<'p>> {
    let mut batches: Vec<Batch<'p>> = Vec::new();
    for folder in suites.iter().map(|suite| folder_of_suite(suite)) {
        let (module, name) = (project.packages.all[folder].module, binary_name(&project.import_path(folder)));
        match batches.iter_mut().find(|batch| batch.module == module && !batch.folders.contains_key(&name)) {
            Some(batch) => drop(batch.folders.insert(name, folder)),
            None => batches.push(Batch { module, folders: [(name, folder)].into() }),
        }
    }
    batches
}

/// The go command names a binary after its package's path, less a major version.
fn binary_name(import_path: &str) -> String {
    let version = file_name_of(import_path).strip_prefix('v').filter(|digits| !digits.starts_with('0'));
    let is_versioned = import_path.contains('/')
        && version.and_then(|digits| digits.parse::<u32>().ok()).is_some_and(|major| major > 1);
    format!("{}.test", file_name_of(if is_versioned { folder_of(import_path) } else { import_path }))
}
