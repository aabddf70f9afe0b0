//! Finds out whether a definition is alive, by walking backwards from it to whatever refers to it.
//!
//! Most definitions have a live caller in their own folder. So the walk first uses the files that are loaded. If that
//! leaves a doubt, it loads those of the folder that mention the name, and only then those of the whole tree.

use std::collections::{HashMap, HashSet, VecDeque};

use globset::GlobSet;

use super::index::{Id, Index};
use crate::change::policy::patterns::globs;
use crate::host::tree::Tree;
use crate::language::text::{mentions, words};
use crate::language::{
    DefinitionKind, Facts, Language, LanguageSettings, Qualifier, Reference, Resolver, RootKind, folder_of,
};
use crate::model::RepoPath;
use crate::model::Result;

/// Ordered from dead to alive.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Liveness {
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

/// What a walk that met nothing alive has found.
struct DeadEnd {
    liveness: Liveness,
    passed: HashSet<Id>,
    /// The definitions on the way whose callers may not all be loaded.
    unsure: Vec<Id>,
}

pub(super) struct Graph<'a> {
    pub index: Index<'a>,
    pub resolver: Box<dyn Resolver + 'a>,
    entry_points: GlobSet,
    searched: HashMap<Id, Searched>,
    known: HashMap<Id, Liveness>,
    /// No file that is still unread could change an answer.
    has_all_that_matters: bool,
}

impl<'a> Graph<'a> {
    pub(super) fn new(language: &'a dyn Language, tree: &'a Tree, settings: &LanguageSettings) -> Result<Self> {
        Ok(Self {
            index: Index::new(language, tree),
            resolver: language.reachability().resolver(tree, settings)?,
            entry_points: globs(&settings.entry_points),
            searched: HashMap::new(),
            known: HashMap::new(),
            has_all_that_matters: false,
        })
    }

    pub(super) fn load_paths(&mut self, paths: &[RepoPath]) -> Result<()> {
        let files = paths.iter().filter_map(|path| self.index.file_at(path)).collect();
        self.index.load(files, |_, _, _| true)
    }

    /// Loads all that can change an answer. A test matters only if it names something that the rest leaves in doubt.
    pub(super) fn load_everything(&mut self) -> Result<()> {
        let index = &self.index;
        let (tests, rest) = (0..index.paths.len()).partition(|&file| index.is_test(index.paths[file]));
        self.index.load(rest, |_, _, _| true)?;
        self.has_all_that_matters = true;

        let mut words_in_doubt = HashSet::new();
        for id in self.index.all_definitions() {
            let is_alive = self.reached(id)? == Liveness::Alive;
            let name = &self.index.definition(id).name;
            if !is_alive || (self.needs_a_mention(id) && self.index.references_named(name).is_empty()) {
                words_in_doubt.extend(words(name.as_bytes()).map(|(_, word)| word.to_vec()));
            }
        }
        self.known.retain(|_, liveness| *liveness == Liveness::Alive);
        self.index.load(tests, |_, _, source| words(source).any(|(_, word)| words_in_doubt.contains(word)))
    }

    fn is_complete(&self) -> bool {
        self.has_all_that_matters || self.index.has_every_file()
    }

    /// Loads the files that might define what these references mean.
    pub(super) fn load_targets(&mut self, from: &Facts, references: &[Reference]) -> Result<()> {
        if self.is_complete() {
            return Ok(());
        }
        let might_define =
            |path: &str| references.iter().any(|reference| self.resolver.might_define(path, from, reference));
        let files = self.index.files_where(might_define);
        self.index.load(files, |_, _, source| references.iter().any(|reference| mentions(source, &reference.name)))
    }

    /// The loaded definitions that a reference might mean.
    pub(super) fn targets(&self, from: &Facts, reference: &Reference) -> Vec<Id> {
        let namesakes = self.index.definitions_named(&reference.name).iter().copied();
        namesakes.filter(|&id| self.might_bind(from, reference, id)).collect()
    }

    fn might_bind(&self, from: &Facts, reference: &Reference, to: Id) -> bool {
        self.resolver.might_bind(from, reference, self.index.facts_of(to), self.index.definition(to))
    }

    /// What a definition keeps alive: the things that it mentions, and a type's methods.
    pub(super) fn dependents(&mut self, id: Id) -> Result<Vec<Id>> {
        let facts = self.index.facts_of(id);
        let from = facts.header();
        let mut references = facts.references.clone();
        references.retain(|reference| reference.from == Some(id.item));
        references.push(bare(&self.index.definition(id).name));
        self.load_targets(&from, &references)?;

        let mut found: Vec<Id> = references.iter().flat_map(|reference| self.targets(&from, reference)).collect();
        let definition = self.index.definition(id);
        if matches!(definition.kind, DefinitionKind::Class | DefinitionKind::Link) {
            let is_its_method = |&other: &Id| {
                self.index.definition(other).owner.as_ref() == Some(&definition.name)
                    && self.owners(other).contains(&id)
            };
            found.extend(self.index.all_definitions().into_iter().filter(is_its_method));
        }
        Ok(found)
    }

    /// The types that a method might belong to.
    pub(super) fn owners(&self, id: Id) -> Vec<Id> {
        match &self.index.definition(id).owner {
            Some(owner) => self.targets(self.index.facts_of(id), &bare(owner)),
            None => Vec::new(),
        }
    }

    fn root_kind(&self, id: Id) -> RootKind {
        let facts = self.index.facts_of(id);
        let definition = self.index.definition(id);
        let is_entry_point = !self.entry_points.is_empty()
            && (self.entry_points.is_match(&definition.symbol)
                || self.entry_points.is_match(format!("{}:{}", facts.path, definition.symbol)));
        if is_entry_point { RootKind::Root } else { self.resolver.root_kind(facts, definition) }
    }

    /// Whether it is alive only because outside code might call it.
    pub(super) fn needs_a_mention(&self, id: Id) -> bool {
        self.root_kind(id) == RootKind::WithOwner { expected: false }
    }

    /// Whether the name stands anywhere but in its own definition.
    pub(super) fn is_mentioned(&mut self, id: Id) -> Result<bool> {
        let name = self.index.definition(id).name.clone();
        if !self.is_complete() && self.index.references_named(&name).is_empty() {
            self.index.load(self.index.files_where(|_| true), |_, _, source| mentions(source, &name))?;
        }
        Ok(!self.index.references_named(&name).is_empty())
    }

    pub(super) fn liveness(&mut self, id: Id) -> Result<Liveness> {
        let mut liveness = self.reached(id)?;
        // A method is no more alive than its type, whoever calls a method of that name.
        if self.index.definition(id).owner.is_some() && self.root_kind(id) == RootKind::Referenced {
            self.search_further(id)?;
            let owners: Vec<Liveness> =
                self.owners(id).into_iter().map(|owner| self.reached(owner)).collect::<Result<_>>()?;
            liveness = liveness.min(owners.into_iter().max().unwrap_or(Liveness::Alive));
        }
        if liveness == Liveness::TestsOnly && self.index.definition(id).serves_tests {
            return Ok(Liveness::Alive);
        }
        Ok(liveness)
    }

    /// How alive the things that refer to it make a definition.
    fn reached(&mut self, id: Id) -> Result<Liveness> {
        let liveness = loop {
            let Some(dead_end) = self.walk_back(id) else { break Liveness::Alive };
            if dead_end.unsure.is_empty() {
                break if self.spares_any(&dead_end.passed)? { Liveness::Alive } else { dead_end.liveness };
            }
            // The nearest files usually settle it, so the whole tree is read last.
            let mut next: Vec<Id> =
                dead_end.unsure.iter().copied().filter(|id| !self.searched.contains_key(id)).collect();
            if next.is_empty() {
                next = dead_end.unsure;
            }
            for id in next {
                self.search_further(id)?;
            }
        };
        self.known.insert(id, liveness);
        Ok(liveness)
    }

    fn spares_any(&self, ids: &HashSet<Id>) -> Result<bool> {
        for &id in ids {
            if self.resolver.spares(self.index.facts_of(id), self.index.definition(id))? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Walks through the loaded files. `None` as soon as they prove that the definition is alive.
    fn walk_back(&self, start: Id) -> Option<DeadEnd> {
        let mut walk = DeadEnd { liveness: Liveness::Dead, passed: HashSet::from([start]), unsure: Vec::new() };
        let mut queue = VecDeque::from([start]);
        while let Some(id) = queue.pop_front() {
            let root_kind = self.root_kind(id);
            let known = self.known.get(&id).copied();
            if root_kind == RootKind::Root || known == Some(Liveness::Alive) {
                return None;
            }
            if let Some(known) = known {
                walk.liveness = walk.liveness.max(known);
                continue;
            }
            let is_fully_searched = self.is_complete() || self.searched.get(&id) == Some(&Searched::Tree);

            if root_kind != RootKind::Referenced {
                let owners = self.owners(id);
                if owners.is_empty() {
                    // Its type is defined outside the repository, unless that file is only unread.
                    if is_fully_searched {
                        return None;
                    }
                    walk.unsure.push(id);
                }
                queue.extend(owners.into_iter().filter(|&owner| walk.passed.insert(owner)));
                continue;
            }

            if !is_fully_searched {
                walk.unsure.push(id);
            }
            for reference in self.references_to(id) {
                if self.index.is_test(self.index.paths[reference.file]) {
                    walk.liveness = Liveness::TestsOnly;
                    continue;
                }
                // A reference outside any definition runs when its file is loaded.
                let caller = Id { file: reference.file, item: self.index.reference(reference).from? };
                if walk.passed.insert(caller) {
                    queue.push_back(caller);
                }
            }
        }
        Some(walk)
    }

    fn references_to(&self, id: Id) -> impl Iterator<Item = Id> {
        let namesakes = self.index.references_named(&self.index.definition(id).name).iter().copied();
        namesakes.filter(move |&from| self.might_bind(self.index.facts_of(from), self.index.reference(from), id))
    }

    /// Loads the files that mention a definition or its owner: those of its folder at first, and then all.
    fn search_further(&mut self, id: Id) -> Result<()> {
        if self.is_complete() {
            return Ok(());
        }
        let extent = if self.searched.contains_key(&id) { Searched::Tree } else { Searched::Folder };
        let folder = folder_of(self.index.paths[id.file]);
        let files = self.index.files_where(|path| extent == Searched::Tree || folder_of(path) == folder);
        self.index.load(files, |index, path, source| {
            let definition = index.definition(id);
            let mentions_the_owner = || definition.owner.as_ref().is_some_and(|owner| mentions(source, owner));
            (mentions(source, &definition.name) || mentions_the_owner())
                && self.resolver.might_refer(path, source, index.facts_of(id))
        })?;
        self.searched.insert(id, extent);
        Ok(())
    }
}

fn bare(name: &str) -> Reference {
    Reference { name: name.to_owned(), qualifier: Qualifier::Bare, from: None }
}
