//! Builds the test binaries. Each compile error is traced to its mutant, which the next build leaves out.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::PathBuf;

use rayon::prelude::*;
use touchstone_core::language::{ContainedFolder, Mutant, Syntax, file_name_of, folder_of, joined, line_starts};
use touchstone_core::process::Limits;
use touchstone_core::testing::probes::ProbeLog;
use touchstone_core::testing::switch::{SwitchHarness, Switchboard, WovenBuild};
use touchstone_core::testing::{RunEnd, Suite, TestSuites};
use touchstone_core::{Error, Result};

use super::TestBinaries;
use super::weave::{Weave, most_sites, weave};
use crate::frameworks::gotest::events::{Diagnostic, diagnostic};
use crate::frameworks::gotest::probe::{announcing_tests, folder_in, probe_source};
use crate::frameworks::gotest::suites::GoSuites;
use crate::syntax::parse;

/// Packages of one module whose binaries have different names, so that one command can write them to one folder.
struct Batch<'p> {
    module: usize,
    folders: BTreeMap<String, &'p str>,
}

pub(crate) fn build<'s>(
    suites: &'s GoSuites<'s>,
    mutants: &[Mutant],
    copy: &ContainedFolder,
) -> Result<SwitchHarness<TestBinaries<'s>>> {
    let mut paths: BTreeSet<&str> = mutants.iter().map(|mutant| mutant.path.as_str()).collect();
    paths.retain(|path| suites.left_out_of_build(path).is_none());
    let mutated: BTreeSet<&str> = paths.iter().map(|path| folder_of(path)).collect();
    let needed: BTreeSet<Suite> =
        paths.iter().flat_map(|path| suites.for_file(path)).chain(suites.affected()).collect();

    let mut binaries = TestBinaries { suites, copy: copy.clone(), files: BTreeMap::new(), binaries: HashMap::new() };
    let mut board = Switchboard::new(mutants.len());
    ProbeLog::clear(copy)?;
    binaries.add_probes(&mutated, mutants.len())?;
    let sources = binaries.sources(&mutated, mutants)?;
    let mut weaves = binaries.weave(&sources, mutants, &mut board);
    let mut waiting = batches(suites, &needed);
    while let Some(batch) = waiting.pop() {
        let Some(errors) = binaries.compile(&batch, &mutated)? else { continue };
        if binaries.blame(&errors, &batch, &weaves, &mut board) {
            weaves = binaries.weave(&sources, mutants, &mut board);
            waiting.push(batch);
        }
    }
    Ok(SwitchHarness::new(binaries, board))
}

impl TestBinaries<'_> {
    fn probe_folder(&self, folder: &str) -> String {
        folder_in(&self.suites.packages.modules, folder)
    }

    fn add_probes(&mut self, mutated: &BTreeSet<&str>, mutants: usize) -> Result<()> {
        let GoSuites { go, packages, .. } = self.suites;
        let mut probes_by_suite: BTreeMap<&str, BTreeSet<String>> = BTreeMap::new();
        for &folder in mutated {
            let probe = self.probe_folder(folder);
            self.files.insert(
                joined(&probe, "probe.go"),
                probe_source(most_sites(mutants), &ProbeLog::path_in(&go.site.root)),
            );
            for suite in packages.testing([folder]) {
                probes_by_suite.entry(suite).or_default().insert(self.suites.import_path(&probe));
            }
        }
        for (suite, probes) in probes_by_suite {
            for file in &packages.all[suite].test_files {
                let path = go.site.root.join(file);
                let source = std::fs::read(&path).map_err(Error::file(&path))?;
                if let Some(text) = announcing_tests(&source, &Vec::from_iter(probes.iter().cloned())) {
                    self.files.insert(file.clone(), text);
                }
            }
        }
        Ok(())
    }

    /// A mutant can send a loop in any file of its package round for ever, so all that have loops are woven.
    fn sources(&self, mutated: &BTreeSet<&str>, mutants: &[Mutant]) -> Result<Vec<Syntax>> {
        let files: Vec<&String> = mutated.iter().flat_map(|folder| &self.suites.packages.all[*folder].files).collect();
        let read = |&file: &&String| {
            if let Some(mutant) = mutants.iter().find(|mutant| mutant.path == **file) {
                return Ok(Some(parse(file, mutant.source.clone())));
            }
            let path = self.suites.go.site.root.join(file);
            let source = std::fs::read(&path).map_err(Error::file(&path))?;
            let has_loop = source.split(|&byte| byte == b'\n').any(|line| {
                line.trim_ascii_start().starts_with(b"for ") && memchr::memmem::find(line, b" range ").is_none()
            });
            Ok(if has_loop { Some(parse(file, source.into())) } else { None })
        };
        files.par_iter().filter_map(|file| read(file).transpose()).collect()
    }

    /// Weaves the mutants that have not been dropped. Returns each file's weave, by its path.
    fn weave(&mut self, sources: &[Syntax], mutants: &[Mutant], board: &mut Switchboard) -> HashMap<String, Weave> {
        let ready: Vec<_> = board.start_weave().into_iter().map(|index| (index, &mutants[index])).collect();
        let weave_file = |file: &Syntax| {
            let edits: Vec<_> = ready
                .iter()
                .filter(|(_, mutant)| mutant.path == file.path)
                .map(|(index, mutant)| (*index, &mutant.edit))
                .collect();
            let probe = self.suites.import_path(&self.probe_folder(folder_of(&file.path)));
            let unchanged = || Weave { text: file.source.to_vec(), woven: Vec::new() };
            (file.path.to_string(), weave(file, &edits, &probe).unwrap_or_else(unchanged))
        };
        let weaves: HashMap<String, Weave> = sources.par_iter().map(weave_file).collect();
        for (path, weave) in &weaves {
            self.files.insert(path.clone(), weave.text.clone());
            for woven in &weave.woven {
                board.note_woven(woven.mutant, woven.site);
            }
        }
        weaves
    }

    /// Returns the compiler's output if it failed.
    fn compile(&mut self, batch: &Batch<'_>, mutated: &BTreeSet<&str>) -> Result<Option<String>> {
        self.reinstall()?;
        let GoSuites { go, packages, .. } = self.suites;
        let output = go.site.processes.scratch_path("tests");
        let mut command = go.subcommand(
            &["test", "-c", "-vet=off"],
            &packages.place(&go.site.root, batch.module, &packages.modules.all[batch.module].folder),
        );
        // -e reports every error, and -L where it really stands, whatever the line directives say.
        command.args(
            mutated.iter().map(|folder| format!("-gcflags={}=-e -L -dwarf=false", self.suites.import_path(folder))),
        );
        if !go.sets("ldflags") {
            command.arg("-ldflags=-s -w");
        }
        command.arg("-o").arg(output.join("")).args(batch.folders.values().map(|folder| self.suites.pattern(folder)));
        let built = go.site.processes.run(&mut command, Limits::NONE)?;
        let errors = if built.status.success() { None } else { Some(built.text()) };
        for (name, folder) in &batch.folders {
            let binary: PathBuf = output.join(name);
            let found = match &errors {
                _ if binary.exists() => Ok(binary),
                None if packages.all[*folder].test_files.is_empty() => Err(RunEnd::Finished),
                errors => Err(RunEnd::Broken(errors.clone().unwrap_or_default())),
            };
            self.binaries.insert((*folder).to_owned(), found);
        }
        Ok(errors)
    }

    /// Takes out the mutants that the errors point to, and says whether there were any.
    fn blame(
        &mut self,
        errors: &str,
        batch: &Batch<'_>,
        weaves: &HashMap<String, Weave>,
        board: &mut Switchboard,
    ) -> bool {
        let module = &self.suites.packages.modules.all[batch.module].folder;
        let root = self.suites.go.site.root.to_string_lossy();
        // An error may be in a mutant's own code, elsewhere in its copy, or only in the same declaration.
        let mut unviable = BTreeSet::new();
        let mut suspect = BTreeSet::new();
        let mut nearby = BTreeSet::new();
        for Diagnostic { file, line, rest } in errors.lines().filter_map(diagnostic) {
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
        for &mutant in &suspect {
            board.leave_to_the_slow_way(mutant);
        }
        for &mutant in &unviable {
            board.drop_as_unviable(mutant);
        }
        !unviable.is_empty() || !suspect.is_empty()
    }
}

/// Reads the `[path:line:column]` that `-L` adds to a position. A column past the compiler's last is left out.
fn physical_offset(after_line: &str, text: &[u8]) -> Option<usize> {
    const LAST_COLUMN: usize = 255;
    let (position, _) = after_line.split_once("]: ")?;
    let (_, position) = position.split_once('[')?;
    let mut numbers = position.rsplit(':').map(|number| number.parse::<usize>().ok());
    let last = numbers.next()??;
    let (line, column) = match numbers.next()? {
        Some(line) => (line, last),
        None => (last, LAST_COLUMN),
    };
    Some(line_starts(text).get(line.checked_sub(1)?)? + column - 1)
}

fn batches<'p>(project: &GoSuites<'_>, suites: &'p BTreeSet<Suite>) -> Vec<Batch<'p>> {
    let mut batches: Vec<Batch<'p>> = Vec::new();
    for folder in suites.iter().map(Suite::folder) {
        let module = project.packages.all[folder].module;
        let name = binary_name(&project.import_path(folder));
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
