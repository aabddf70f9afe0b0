//! What the files that have been read so far define and mention. Files are read only when a question needs them.

use std::collections::HashMap;

use rayon::prelude::*;

use crate::change::selection::names_code;
use crate::host::tree::Tree;
use crate::language::parsing::FILES_PER_TASK;
use crate::language::{Definition, Facts, FileClass, Language, Reference};
use crate::model::RepoPath;
use crate::model::Result;

/// A definition or a reference.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Id {
    pub file: usize,
    /// Its position among the file's definitions, or among its references.
    pub item: usize,
}

pub(super) struct Index<'a> {
    language: &'a dyn Language,
    tree: &'a Tree,
    /// Every file that may define or name code, sorted. A file is known by its position here.
    pub paths: Vec<&'a str>,
    facts: HashMap<usize, Facts>,
    references_by_name: HashMap<String, Vec<Id>>,
    definitions_by_name: HashMap<String, Vec<Id>>,
}

impl<'a> Index<'a> {
    pub(super) fn new(language: &'a dyn Language, tree: &'a Tree) -> Self {
        let holds_code = |path: &&str| {
            matches!(language.classify(path), Some(FileClass::Source | FileClass::Test | FileClass::Support))
                || names_code(language, path)
        };
        Self {
            language,
            tree,
            paths: tree.files.keys().map(RepoPath::as_str).filter(holds_code).collect(),
            facts: HashMap::new(),
            references_by_name: HashMap::new(),
            definitions_by_name: HashMap::new(),
        }
    }

    pub(super) fn files_where(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<usize> {
        (0..self.paths.len()).filter(|&file| is_wanted(self.paths[file])).collect()
    }

    pub(super) fn is_test(&self, path: &str) -> bool {
        self.language.classify(path) == Some(FileClass::Test)
    }

    pub(super) fn has_every_file(&self) -> bool {
        self.facts.len() == self.paths.len()
    }

    /// Parses those of `files` that are not loaded yet, and whose path and content are `wanted`.
    pub(super) fn load(
        &mut self,
        mut files: Vec<usize>,
        wanted: impl Fn(&Self, &str, &[u8]) -> bool + Sync,
    ) -> Result<()> {
        files.retain(|file| !self.facts.contains_key(file));
        self.tree.preload(files.iter().map(|&file| self.paths[file]))?;
        let reachability = self.language.reachability();
        let read = |&file: &usize| {
            let path = self.paths[file];
            let source = self.tree.source(path)?;
            let is_wanted = if reachability.ignores_case() {
                wanted(self, path, &source.to_ascii_lowercase())
            } else {
                wanted(self, path, &source)
            };
            Ok(if is_wanted { Some(reachability.facts(path, source)) } else { None })
        };
        let parsed: Vec<Option<Facts>> =
            files.par_iter().with_max_len(FILES_PER_TASK).map(read).collect::<Result<_>>()?;
        for (file, facts) in files.into_iter().zip(parsed) {
            if let Some(facts) = facts {
                self.add(file, facts);
            }
        }
        Ok(())
    }

    fn add(&mut self, file: usize, facts: Facts) {
        for (item, reference) in facts.references.iter().enumerate() {
            self.references_by_name.entry(reference.name.clone()).or_default().push(Id { file, item });
        }
        for (item, definition) in facts.definitions.iter().enumerate() {
            self.definitions_by_name.entry(definition.name.clone()).or_default().push(Id { file, item });
        }
        self.facts.insert(file, facts);
    }

    pub(super) fn file_at(&self, path: &str) -> Option<usize> {
        self.paths.binary_search(&path).ok()
    }

    /// `None` for a file that is not loaded.
    pub(super) fn facts_at(&self, path: &str) -> Option<&Facts> {
        self.facts.get(&self.file_at(path)?)
    }

    pub(super) fn definitions_at(&self, path: &str) -> Vec<Id> {
        let Some(file) = self.file_at(path) else { return Vec::new() };
        let count = self.facts.get(&file).map_or(0, |facts| facts.definitions.len());
        (0..count).map(|item| Id { file, item }).collect()
    }

    pub(super) fn all_definitions(&self) -> Vec<Id> {
        self.definitions_by_name.values().flatten().copied().collect()
    }

    pub(super) fn definitions_named(&self, name: &str) -> &[Id] {
        self.definitions_by_name.get(name).map(Vec::as_slice).unwrap_or_default()
    }

    pub(super) fn references_named(&self, name: &str) -> &[Id] {
        self.references_by_name.get(name).map(Vec::as_slice).unwrap_or_default()
    }

    /// Those of the file that holds a definition or a reference.
    pub(super) fn facts_of(&self, id: Id) -> &Facts {
        &self.facts[&id.file]
    }

    pub(super) fn definition(&self, id: Id) -> &Definition {
        &self.facts_of(id).definitions[id.item]
    }

    pub(super) fn reference(&self, id: Id) -> &Reference {
        &self.facts_of(id).references[id.item]
    }
}
