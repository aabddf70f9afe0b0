//! What really changed in the measured source of one language.

use std::collections::{BTreeSet, HashMap};

use rayon::prelude::*;

use super::matching::{Matching, Place};
use super::outline::{Detail, Outline, Part};
use super::selection::LanguageFiles;
use crate::Result;
use crate::host::tree::Tree;
use crate::language::parsing::FILES_PER_TASK;
use crate::language::{Broken, Language};

pub struct Change {
    pub files: Vec<Outline>,
    old_files: Vec<Outline>,
    earlier: HashMap<Place, Place>,
    /// Has an entry for each changed part, even if none of its remaining lines changed.
    lines: HashMap<Place, BTreeSet<u32>>,
}

pub struct ChangedPart<'a> {
    pub file: &'a Outline,
    pub part: &'a Part,
    pub lines: &'a BTreeSet<u32>,
    pub before: Option<(&'a Outline, &'a Part)>,
}

impl Change {
    pub fn new(language: &dyn Language, selected: &LanguageFiles, tree: &Tree, base: &Tree) -> Result<Self> {
        let comparing = !selected.old.is_empty();
        let outlines = |tree: &Tree, paths: &[String]| -> Result<Vec<Outline>> {
            paths
                .par_iter()
                .with_max_len(FILES_PER_TASK)
                .map(|path| {
                    Ok(Outline::new(
                        language,
                        path,
                        tree.source(path)?,
                        if comparing { Detail::Words } else { Detail::Code },
                    ))
                })
                .collect()
        };
        let (files, old_files) = rayon::join(|| outlines(tree, &selected.new), || outlines(base, &selected.old));
        let (mut files, old_files) = (files?, old_files?);
        for file in &mut files {
            let old = old_files.iter().find(|old| old.path == file.path);
            let was_there = |text| old.is_some_and(|old| memchr::memmem::find(&old.source, text).is_some());
            file.broken.retain(|broken| !was_there(file.source[broken.range.clone()].trim_ascii()));
        }
        let matching = Matching::new(&old_files, &files);
        let places = files.iter().enumerate().flat_map(|(f, file)| (0..file.parts.len()).map(move |p| (f, p)));
        let lines = places.filter_map(|place| Some((place, matching.changed_lines(place)?))).collect();
        let earlier = matching.pairs;
        Ok(Self { files, old_files, earlier, lines })
    }

    /// In a merge, keeps only what differs from another parent too.
    pub fn keep_shared_with(&mut self, other: &Self) {
        let twins: Vec<_> =
            self.files.iter().map(|file| other.files.iter().position(|o| o.path == file.path)).collect();
        self.lines.retain(|&(file, part), lines| {
            let theirs = twins[file].and_then(|twin| other.lines.get(&(twin, part)));
            lines.retain(|line| theirs.is_some_and(|theirs| theirs.contains(line)));
            theirs.is_some()
        });
        for (file, twin) in self.files.iter_mut().zip(twins) {
            file.broken
                .retain(|broken| twin.is_some_and(|t| other.files[t].broken.iter().any(|b| b.line == broken.line)));
        }
    }

    pub fn changed_in(&self, index: usize) -> impl Iterator<Item = ChangedPart<'_>> {
        let file = &self.files[index];
        file.parts.iter().enumerate().filter_map(move |(p, part)| {
            Some(ChangedPart { file, part, lines: self.lines.get(&(index, p))?, before: self.before((index, p)) })
        })
    }

    pub fn changed(&self) -> impl Iterator<Item = ChangedPart<'_>> {
        (0..self.files.len()).flat_map(|index| self.changed_in(index))
    }

    /// The changed code that does not parse.
    pub fn broken(&self) -> impl Iterator<Item = (&Outline, &Broken)> {
        self.files.iter().flat_map(|file| file.broken.iter().map(move |broken| (file, broken)))
    }

    fn before(&self, place: Place) -> Option<(&Outline, &Part)> {
        self.earlier.get(&place).map(|&(file, part)| (&self.old_files[file], &self.old_files[file].parts[part]))
    }

    /// The path and the symbol that a declaration had in the base.
    pub fn origin<'a>(&'a self, path: &'a str, symbol: &'a str) -> (&'a str, &'a str) {
        let earlier = self.files.iter().position(|file| file.path == path).and_then(|file| {
            self.before((file, self.files[file].parts.iter().position(|part| part.symbol == symbol)?))
        });
        earlier.map_or((path, symbol), |(file, part)| (&file.path, part.base_symbol()))
    }
}
