//! The declarations and lines that changed in one language's source, leaving out moves, renames and formatting.

use std::collections::{BTreeSet, HashMap, HashSet};

use rayon::prelude::*;

use super::matching::{Hunk, Matching, Place};
use super::outline::{Detail, Outline, Part};
use super::selection::LanguageFiles;
use crate::host::tree::Tree;
use crate::language::parsing::FILES_PER_TASK;
use crate::language::{Broken, Language};
use crate::model::RepoPath;
use crate::model::Result;

pub(crate) struct CodeChange {
    pub files: Vec<Outline>,
    old_files: Vec<Outline>,
    /// From a place in `files` to the place of the same declaration in `old_files`.
    earlier: HashMap<Place, Place>,
    /// Has an entry for each changed part, even if none of its remaining lines changed.
    lines: HashMap<Place, BTreeSet<u32>>,
    hunks: HashMap<Place, Vec<Hunk>>,
}

pub(crate) struct ChangedPart<'a> {
    pub file: &'a Outline,
    pub part: &'a Part,
    pub lines: &'a BTreeSet<u32>,
    pub hunks: &'a [Hunk],
    /// The same declaration in the base, unless it is new.
    pub before: Option<(&'a Outline, &'a Part)>,
}

pub(crate) struct PairedPart<'a> {
    pub old_file: &'a Outline,
    pub old: &'a Part,
    pub file: &'a Outline,
    pub new: &'a Part,
}

impl CodeChange {
    pub(crate) fn new(language: &dyn Language, selected: &LanguageFiles, tree: &Tree, base: &Tree) -> Result<Self> {
        // Words are only needed when there is an old version to compare with.
        let detail = if selected.old.is_empty() { Detail::Code } else { Detail::Words };
        let (files, old_files) = rayon::join(
            || outline_all(language, tree, &selected.new, detail),
            || outline_all(language, base, &selected.old, detail),
        );
        let mut files = files?;
        let old_files = old_files?;
        for file in &mut files {
            if let Some(old) = old_files.iter().find(|old| old.path == file.path) {
                forget_unchanged_errors(file, old);
            }
        }

        let matching = Matching::new(&old_files, &files);
        let mut lines = HashMap::new();
        let mut hunks = HashMap::new();
        for (file_index, file) in files.iter().enumerate() {
            for part_index in 0..file.parts.len() {
                let place = (file_index, part_index);
                if let Some(changed) = matching.changed_lines(place) {
                    lines.insert(place, changed);
                    hunks.insert(place, matching.hunks(place));
                }
            }
        }
        let earlier = matching.pairs;
        Ok(Self { files, old_files, earlier, lines, hunks })
    }

    /// For a merge: keeps only what `other`, the change from another parent, has too.
    pub(crate) fn keep_shared_with(&mut self, other: &Self) {
        let indices_in_other: Vec<_> = self.files.iter().map(|file| other.index_of(&file.path)).collect();
        self.lines.retain(|&(file, part), lines| {
            let Some(other_lines) = indices_in_other[file].and_then(|index| other.lines.get(&(index, part))) else {
                return false;
            };
            lines.retain(|line| other_lines.contains(line));
            true
        });
        for (file, index) in self.files.iter_mut().zip(indices_in_other) {
            let other_errors: &[Broken] = match index {
                Some(index) => &other.files[index].broken,
                None => &[],
            };
            file.broken.retain(|broken| other_errors.iter().any(|error| error.line == broken.line));
        }
    }

    /// The changed parts of the file at this index of `files`.
    pub(crate) fn changed_in(&self, index: usize) -> impl Iterator<Item = ChangedPart<'_>> {
        let file = &self.files[index];
        file.parts.iter().enumerate().filter_map(move |(part_index, part)| {
            let place = (index, part_index);
            let lines = self.lines.get(&place)?;
            Some(ChangedPart { file, part, lines, hunks: &self.hunks[&place], before: self.before(place) })
        })
    }

    pub(crate) fn changed(&self) -> impl Iterator<Item = ChangedPart<'_>> {
        (0..self.files.len()).flat_map(|index| self.changed_in(index))
    }

    /// Each declaration that the base had too.
    pub(crate) fn pairs(&self) -> Vec<PairedPart<'_>> {
        let mut pairs = Vec::new();
        for (index, file) in self.files.iter().enumerate() {
            for (part_index, part) in file.parts.iter().enumerate() {
                pairs.extend(self.before((index, part_index)).map(|(old_file, old)| PairedPart {
                    old_file,
                    old,
                    file,
                    new: part,
                }));
            }
        }
        pairs
    }

    /// The named declarations that are gone, each with its file.
    pub(crate) fn deleted(&self) -> Vec<(&Outline, &Part)> {
        unpaired(&self.old_files, &self.earlier.values().copied().collect())
    }

    /// The named declarations that are new, each with its file.
    pub(crate) fn added(&self) -> Vec<(&Outline, &Part)> {
        unpaired(&self.files, &self.earlier.keys().copied().collect())
    }

    /// Whether a changed file has a declaration of this name now.
    pub(crate) fn declares(&self, name: &str) -> bool {
        self.files.iter().flat_map(|file| &file.parts).any(|part| part.own_name() == name)
    }

    /// The changed code that does not parse.
    pub(crate) fn broken(&self) -> impl Iterator<Item = (&Outline, &Broken)> {
        self.files.iter().flat_map(|file| file.broken.iter().map(move |broken| (file, broken)))
    }

    /// The path and the symbol that a declaration had in the base. A new one has its own.
    pub(crate) fn origin<'a>(&'a self, path: &'a str, symbol: &'a str) -> (&'a str, &'a str) {
        match self.place_of(path, symbol).and_then(|place| self.before(place)) {
            Some((file, part)) => (&file.path, part.base_symbol()),
            None => (path, symbol),
        }
    }

    fn index_of(&self, path: &str) -> Option<usize> {
        self.files.iter().position(|file| file.path == path)
    }

    fn place_of(&self, path: &str, symbol: &str) -> Option<Place> {
        let file = self.index_of(path)?;
        let part = self.files[file].parts.iter().position(|part| part.symbol == symbol)?;
        Some((file, part))
    }

    fn before(&self, place: Place) -> Option<(&Outline, &Part)> {
        let &(file_index, part_index) = self.earlier.get(&place)?;
        let file = &self.old_files[file_index];
        Some((file, &file.parts[part_index]))
    }
}

fn unpaired<'f>(files: &'f [Outline], paired: &HashSet<Place>) -> Vec<(&'f Outline, &'f Part)> {
    let mut found = Vec::new();
    for (file_index, file) in files.iter().enumerate() {
        for (part_index, part) in file.parts.iter().enumerate() {
            if !part.symbol.is_empty() && !paired.contains(&(file_index, part_index)) {
                found.push((file, part));
            }
        }
    }
    found
}

fn outline_all(language: &dyn Language, tree: &Tree, paths: &[RepoPath], detail: Detail) -> Result<Vec<Outline>> {
    let outline = |path: &RepoPath| Ok(Outline::new(language, path, tree.source(path)?, detail));
    paths.par_iter().with_max_len(FILES_PER_TASK).map(outline).collect()
}

/// Code that does not parse is not the change's fault if the old file had the same text.
fn forget_unchanged_errors(file: &mut Outline, old: &Outline) {
    file.broken.retain(|broken| {
        let text = file.source[broken.range.clone()].trim_ascii();
        memchr::memmem::find(&old.source, text).is_none()
    });
}
