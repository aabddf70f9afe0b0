//! Finds out whether a definition is alive by walking backwards from it, reading only the files that it must.

use std::collections::{HashMap, HashSet, VecDeque};

use globset::GlobSet;
use rayon::prelude::*;

use crate::Result;
use crate::host::tree::Tree;
use crate::language::parsing::FILES_PER_TASK;
use crate::language::text::{mentions, words};
use crate::language::{
    Definition, DefinitionKind, Facts, FileClass, Language, LanguageSettings, Qualifier, Reference, Resolver, Standing,
    folder_of,
};
use crate::policy::config::globs;

/// A file's index, and the index of a definition or a reference in it.
pub type Id = (usize, usize);

/// Ordered from dead to alive.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Life {
    Dead,
    TestsOnly,
    Alive,
}

/// How far the search for a definition's callers has gone.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Searched {
    Folder,
    Tree,
}

pub struct Graph<'a> {
    language: &'a dyn Language,
    tree: &'a Tree,
    pub resolver: Box<dyn Resolver + 'a>,
    entry_points: GlobSet,
    /// Sorted.
    paths: Vec<&'a str>,
    facts: HashMap<usize, Facts>,
    references: HashMap<String, Vec<Id>>,
    definitions: HashMap<String, Vec<Id>>,
    searched: HashMap<Id, Searched>,
    known: HashMap<Id, Life>,
    is_whole: bool,
}

impl<'a> Graph<'a> {
    pub fn new(language: &'a dyn Language, tree: &'a Tree, settings: &LanguageSettings) -> Result<Self> {
        let holds_code = |path: &&str| {
            matches!(language.classify(path), Some(FileClass::Source | FileClass::Test | FileClass::Support))
                || language.reachability().names_code(path)
        };
        Ok(Self {
            language,
            tree,
            resolver: language.reachability().resolver(tree, settings)?,
            entry_points: globs(&settings.entry_points),
            paths: tree.files.keys().map(String::as_str).filter(holds_code).collect(),
            facts: HashMap::new(),
            references: HashMap::new(),
            definitions: HashMap::new(),
            searched: HashMap::new(),
            known: HashMap::new(),
            is_whole: false,
        })
    }

    pub fn load_paths(&mut self, paths: &[String]) -> Result<()> {
        let files = paths.iter().filter_map(|path| self.paths.binary_search(&path.as_str()).ok()).collect();
        self.load(files, |_, _, _| true)
    }

    /// Loads all that can change an answer. A test matters only if it names something that the rest leaves in doubt.
    pub fn load_everything(&mut self) -> Result<()> {
        let (tests, rest) = (0..self.paths.len()).partition(|&file| self.is_test(file));
        self.load(rest, |_, _, _| true)?;
        self.is_whole = true;
        let mut in_doubt = HashSet::new();
        for (name, ids) in self.definitions.clone() {
            for id in ids {
                let needs_mention = self.standing(id) == Standing::WithOwner { expected: false };
                if self.reached(id)? != Life::Alive || (needs_mention && !self.references.contains_key(&name)) {
                    in_doubt.extend(words(name.as_bytes()).map(|(_, word)| word.to_vec()));
                }
            }
        }
        self.known.retain(|_, life| *life == Life::Alive);
        self.load(tests, |_, _, source| words(source).any(|(_, word)| in_doubt.contains(word)))
    }

    fn is_test(&self, file: usize) -> bool {
        self.language.classify(self.paths[file]) == Some(FileClass::Test)
    }

    fn is_complete(&self) -> bool {
        self.is_whole || self.facts.len() == self.paths.len()
    }

    /// Parses those of `files` that are not loaded yet and whose content is `wanted`.
    fn load(&mut self, mut files: Vec<usize>, wanted: impl Fn(&Self, &str, &[u8]) -> bool + Sync) -> Result<()> {
        files.retain(|file| !self.facts.contains_key(file));
        self.tree.preload(files.iter().map(|&file| self.paths[file]))?;
        let read = |&file: &usize| {
            let (path, source) = (self.paths[file], self.tree.source(self.paths[file])?);
            let lowered = self.language.reachability().ignores_case().then(|| source.to_ascii_lowercase());
            Ok(wanted(self, path, lowered.as_deref().unwrap_or(&source))
                .then(|| (file, self.language.reachability().facts(path, source))))
        };
        for (file, facts) in
            files.par_iter().with_max_len(FILES_PER_TASK).map(read).collect::<Result<Vec<_>>>()?.into_iter().flatten()
        {
            for (index, reference) in facts.references.iter().enumerate() {
                self.references.entry(reference.name.clone()).or_default().push((file, index));
            }
            for (index, definition) in facts.definitions.iter().enumerate() {
                self.definitions.entry(definition.name.clone()).or_default().push((file, index));
            }
            self.facts.insert(file, facts);
        }
        Ok(())
    }

    /// A file that has been loaded, with the ids of its definitions.
    pub fn file(&self, path: &str) -> Option<(&Facts, impl Iterator<Item = Id> + use<>)> {
        let file = self.paths.binary_search(&path).ok()?;
        self.facts.get(&file).map(|facts| (facts, (0..facts.definitions.len()).map(move |index| (file, index))))
    }

    pub fn get(&self, (file, index): Id) -> (&Facts, &Definition) {
        (&self.facts[&file], &self.facts[&file].definitions[index])
    }

    /// Loads the files that might define what these references mean.
    pub fn load_targets(&mut self, from: &Facts, references: &[Reference]) -> Result<()> {
        if self.is_complete() {
            return Ok(());
        }
        let might_define = |path: &str, reference| self.resolver.might_define(path, from, reference);
        let files = (0..self.paths.len()).filter(|&file| references.iter().any(|r| might_define(self.paths[file], r)));
        self.load(files.collect(), |_, _, source| references.iter().any(|reference| mentions(source, &reference.name)))
    }

    /// The loaded definitions that a reference might mean.
    pub fn targets(&self, from: &Facts, reference: &Reference) -> Vec<Id> {
        let namesakes = self.definitions.get(&reference.name).into_iter().flatten().copied();
        namesakes.filter(|&id| self.resolver.might_bind(from, reference, self.get(id).0, self.get(id).1)).collect()
    }

    /// What a definition keeps alive: the things that it mentions, and a type's methods.
    pub fn dependents(&mut self, id: Id) -> Result<Vec<Id>> {
        let (facts, definition) = self.get(id);
        let name = definition.name.clone();
        let mut references: Vec<_> = facts.references.iter().filter(|r| r.from == Some(id.1)).cloned().collect();
        references.push(bare(&name));
        let (from, is_type) = (facts.header(), matches!(definition.kind, DefinitionKind::Class | DefinitionKind::Link));
        self.load_targets(&from, &references)?;
        let mut found: Vec<Id> = references.iter().flat_map(|reference| self.targets(&from, reference)).collect();
        for (&file, facts) in self.facts.iter().filter(|_| is_type) {
            let methods = facts.definitions.iter().enumerate().filter(|(_, d)| d.owner.as_ref() == Some(&name));
            found.extend(methods.map(|(index, _)| (file, index)).filter(|&method| self.owners(method).contains(&id)));
        }
        Ok(found)
    }

    pub fn owners(&self, id: Id) -> Vec<Id> {
        let (facts, definition) = self.get(id);
        definition.owner.as_ref().map_or(Vec::new(), |owner| self.targets(facts, &bare(owner)))
    }

    pub fn standing(&self, id: Id) -> Standing {
        let (facts, definition) = self.get(id);
        let names = || [definition.symbol.clone(), format!("{}:{}", facts.path, definition.symbol)];
        if !self.entry_points.is_empty() && names().iter().any(|name| self.entry_points.is_match(name)) {
            return Standing::Root;
        }
        self.resolver.standing(facts, definition)
    }

    /// Whether the name stands anywhere but in its own definition.
    pub fn is_mentioned(&mut self, id: Id) -> Result<bool> {
        let name = self.get(id).1.name.clone();
        if !self.is_complete() && !self.references.contains_key(&name) {
            self.load((0..self.paths.len()).collect(), |_, _, source| mentions(source, &name))?;
        }
        Ok(self.references.contains_key(&name))
    }

    pub fn life(&mut self, id: Id) -> Result<Life> {
        let mut life = self.reached(id)?;
        if self.get(id).1.owner.is_some() && self.standing(id) == Standing::Referenced {
            self.widen(id)?;
            let owners: Result<Vec<Life>> = self.owners(id).into_iter().map(|owner| self.reached(owner)).collect();
            life = life.min(owners?.into_iter().max().unwrap_or(Life::Alive));
        }
        Ok(if life == Life::TestsOnly && self.get(id).1.serves_tests { Life::Alive } else { life })
    }

    fn reached(&mut self, id: Id) -> Result<Life> {
        loop {
            let (mut life, unsure, passed) = self.walk_back(id);
            for &id in passed.iter().filter(|_| unsure.is_empty()) {
                if self.resolver.spares(self.get(id).0, self.get(id).1)? {
                    life = Life::Alive;
                }
            }
            if life == Life::Alive || unsure.is_empty() {
                self.known.insert(id, life);
                return Ok(life);
            }
            // The nearest files usually settle it, so the whole tree is read last.
            let near: Vec<Id> = unsure.iter().copied().filter(|id| !self.searched.contains_key(id)).collect();
            for id in if near.is_empty() { unsure } else { near } {
                self.widen(id)?;
            }
        }
    }

    /// The life that the loaded files prove. Short of `Alive`, also the definitions on the way whose callers may not
    /// all be loaded, and then all that were on the way.
    fn walk_back(&self, start: Id) -> (Life, Vec<Id>, HashSet<Id>) {
        let (mut life, mut unsure) = (Life::Dead, Vec::new());
        let (mut queue, mut seen) = (VecDeque::from([start]), HashSet::from([start]));
        while let Some(id) = queue.pop_front() {
            let standing = self.standing(id);
            match self.known.get(&id) {
                _ if standing == Standing::Root => return (Life::Alive, Vec::new(), HashSet::new()),
                Some(Life::Alive) => return (Life::Alive, Vec::new(), HashSet::new()),
                Some(&known) => {
                    life = life.max(known);
                    continue;
                }
                None => {}
            }
            let is_complete = self.is_complete() || self.searched.get(&id) == Some(&Searched::Tree);
            if standing != Standing::Referenced {
                let owners = self.owners(id);
                match (owners.is_empty(), is_complete) {
                    (true, true) => return (Life::Alive, Vec::new(), HashSet::new()),
                    (true, false) => unsure.push(id),
                    _ => queue.extend(owners.into_iter().filter(|&owner| seen.insert(owner))),
                }
                continue;
            }
            unsure.extend((!is_complete).then_some(id));
            for (file, from) in self.callers(id) {
                match from {
                    _ if self.is_test(file) => life = Life::TestsOnly,
                    None => return (Life::Alive, Vec::new(), HashSet::new()),
                    Some(index) => queue.extend(seen.insert((file, index)).then_some((file, index))),
                }
            }
        }
        (life, unsure, seen)
    }

    fn callers(&self, id: Id) -> impl Iterator<Item = (usize, Option<usize>)> {
        let (to, definition) = self.get(id);
        self.references.get(&definition.name).into_iter().flatten().filter_map(move |&(file, index)| {
            let (from, reference) = (&self.facts[&file], &self.facts[&file].references[index]);
            self.resolver.might_bind(from, reference, to, definition).then_some((file, reference.from))
        })
    }

    /// Loads the next ring of files that mention a definition or its owner.
    fn widen(&mut self, id: Id) -> Result<()> {
        if self.is_complete() {
            return Ok(());
        }
        let ring = if self.searched.contains_key(&id) { Searched::Tree } else { Searched::Folder };
        let folder = folder_of(self.paths[id.0]);
        let files =
            (0..self.paths.len()).filter(|&file| ring == Searched::Tree || folder_of(self.paths[file]) == folder);
        self.load(files.collect(), |graph, path, source| {
            let (to, definition) = graph.get(id);
            let mut names = [Some(&definition.name), definition.owner.as_ref()].into_iter().flatten();
            names.any(|name| mentions(source, name)) && graph.resolver.might_refer(path, source, to)
        })?;
        self.searched.insert(id, ring);
        Ok(())
    }
}

fn bare(name: &str) -> Reference {
    Reference { name: name.to_owned(), qualifier: Qualifier::Bare, from: None }
}
