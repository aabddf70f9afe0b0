//! Finds the definitions that the change may have left dead, and asks the graph about each.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::graph::{Graph, Liveness};
use super::index::{Id, Index};
use super::rule::{Evidence, judge};
use crate::change::change_set::{ChangeSet, LanguageChange, unparsed};
use crate::change::outline::{Detail, Outline};
use crate::language::{DefinitionKind, Facts, FileClass, Qualifier, Reference};
use crate::model::RepoPath;
use crate::model::{Finding, Result};

pub(super) struct Search<'a> {
    change: &'a ChangeSet<'a>,
    part: &'a LanguageChange<'a>,
    now: Graph<'a>,
    /// One for each base that has files.
    before: Vec<Graph<'a>>,
}

/// A definition that may be reported, and what is known of it.
struct Suspect {
    id: Id,
    liveness: Liveness,
    before: Vec<Option<Liveness>>,
    unmentioned: bool,
}

impl<'a> Search<'a> {
    pub(super) fn new(change: &'a ChangeSet<'a>, part: &'a LanguageChange<'a>) -> Result<Self> {
        let graph = |tree| Graph::new(part.language, tree, part.settings);
        let bases = change.scope.committed_bases();
        Ok(Self { change, part, now: graph(&change.scope.tree)?, before: bases.map(graph).collect::<Result<_>>()? })
    }

    /// What the search takes for granted about outside callers.
    pub(super) fn assumption(&self) -> String {
        self.now.resolver.assumption().to_string()
    }

    /// Returns how many definitions were examined.
    pub(super) fn run(&mut self, findings: &mut Vec<Finding>) -> Result<usize> {
        let mut waiting = if self.before.is_empty() { self.everything(findings)? } else { self.affected(findings)? };
        let mut seen = BTreeSet::new();
        let mut suspects: BTreeMap<RepoPath, Vec<Suspect>> = BTreeMap::new();
        let mut examined = 0;
        while let Some(id) = waiting.pop() {
            if !seen.insert(id) {
                continue;
            }
            let liveness = self.now.liveness(id)?;
            if liveness != Liveness::Alive && !self.before.is_empty() {
                waiting.extend(self.now.dependents(id)?);
            }
            let is_link = self.now.index.definition(id).kind == DefinitionKind::Link;
            if is_link || !self.is_measured(id)? || self.dies_with_its_class(id, liveness)? {
                continue;
            }
            examined += 1;
            let unmentioned =
                liveness == Liveness::Alive && self.now.needs_a_mention(id) && !self.now.is_mentioned(id)?;
            if liveness != Liveness::Alive || unmentioned {
                let suspect = Suspect { id, liveness, before: self.liveness_in_each_base(id)?, unmentioned };
                suspects.entry(self.now.index.facts_of(id).path.clone()).or_default().push(suspect);
            }
        }
        let found: Result<Vec<_>> = suspects.par_iter().map(|(path, suspects)| self.judge(path, suspects)).collect();
        findings.extend(found?.into_iter().flatten());
        Ok(examined)
    }

    fn everything(&mut self, findings: &mut Vec<Finding>) -> Result<Vec<Id>> {
        self.now.load_everything()?;
        let mut ids = Vec::new();
        for path in &self.part.files().new {
            let Some(facts) = self.now.index.facts_at(path) else { continue };
            let source = self.change.scope.tree.source(path)?;
            findings.extend(facts.broken.iter().map(|broken| unparsed(path, broken.line, &source)));
            ids.extend(self.now.index.definitions_at(path));
        }
        Ok(ids)
    }

    /// The definitions that are new in their file, and those that lost a reference.
    fn affected(&mut self, findings: &mut Vec<Finding>) -> Result<Vec<Id>> {
        let now = &mut self.now;
        let before = &mut self.before[0];
        let touched = Vec::from_iter(self.part.files().touched.iter().chain(&self.part.files().naming).cloned());
        let mut loaded = Ok(());
        let broken = rayon::in_place_scope(|pool| {
            pool.spawn(|_| {
                let (new_files, old_files) = rayon::join(|| now.load_paths(&touched), || before.load_paths(&touched));
                loaded = new_files.and(old_files);
            });
            self.part.unparsed()
        });
        loaded?;
        findings.extend(broken?);

        let mut ids = Vec::new();
        for path in &touched {
            let old = before.index.facts_at(path);
            ids.extend(added_definitions(&now.index, path, old));
            if let Some(old) = old {
                let dropped = dropped_references(old, now.index.facts_at(path));
                now.load_targets(old, &dropped)?;
                ids.extend(dropped.iter().flat_map(|reference| now.targets(old, reference)));
            }
        }
        Ok(ids)
    }

    /// Such a method is not reported, since its class is.
    fn dies_with_its_class(&mut self, id: Id, liveness: Liveness) -> Result<bool> {
        if liveness == Liveness::Alive {
            return Ok(false);
        }
        let is_class = |&owner: &Id| self.now.index.definition(owner).kind == DefinitionKind::Class;
        let Some(class) = self.now.owners(id).into_iter().find(is_class) else { return Ok(false) };
        Ok(self.now.liveness(class)? == liveness)
    }

    fn is_measured(&self, id: Id) -> Result<bool> {
        let path = &self.now.index.facts_of(id).path;
        if self.part.files().new.binary_search(path).is_ok() {
            return Ok(true);
        }
        let language = self.part.language;
        Ok(language.classify(path) == Some(FileClass::Source)
            && self.change.selector.wants(path)
            && language.skip_reason(&self.change.scope.tree.source(path)?).is_none())
    }

    fn liveness_in_each_base(&mut self, id: Id) -> Result<Vec<Option<Liveness>>> {
        let path = &self.now.index.facts_of(id).path;
        let symbol = &self.now.index.definition(id).symbol;
        let mut in_each_base = Vec::new();
        for (graph, code) in self.before.iter_mut().zip(self.part.code_against_each_base()?) {
            let (old_path, old_symbol) = code.origin(path, symbol);
            graph.load_paths(&[old_path.into()])?;
            let mut definitions = graph.index.definitions_at(old_path).into_iter();
            let earlier = definitions.find(|&id| graph.index.definition(id).symbol == old_symbol);
            in_each_base.push(earlier.map(|id| graph.liveness(id)).transpose()?);
        }
        Ok(in_each_base)
    }

    fn judge(&self, path: &str, suspects: &[Suspect]) -> Result<Vec<Finding>> {
        let outline = Outline::new(self.part.language, path, self.change.scope.tree.source(path)?, Detail::Code);
        let mut findings = Vec::new();
        for suspect in suspects {
            let definition = self.now.index.definition(suspect.id);
            let code = outline.part_at(definition.range.start).map(|part| part.code.clone());
            let evidence = Evidence {
                path,
                symbol: &definition.symbol,
                code: code.as_deref().unwrap_or_default(),
                liveness: suspect.liveness,
                before: &suspect.before,
                unmentioned: suspect.unmentioned,
            };
            if let Some(finding) = judge(&evidence) {
                findings.push(Finding { code, ..finding.at(definition.line, &outline.source) });
            }
        }
        Ok(findings)
    }
}

/// If a file has moved to another module, all its definitions count as added.
fn added_definitions(index: &Index<'_>, path: &str, old: Option<&Facts>) -> Vec<Id> {
    let mut added = index.definitions_at(path);
    if let Some(old) = old
        && index.facts_at(path).is_some_and(|new| new.module == old.module)
    {
        let kept: BTreeSet<&String> = old.definitions.iter().map(|definition| &definition.symbol).collect();
        added.retain(|&id| !kept.contains(&index.definition(id).symbol));
    }
    added
}

/// A reference, known by the symbol of the definition that makes it, so that two versions of a file can be compared.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Mention<'f> {
    from: Option<&'f str>,
    name: &'f str,
    qualifier: &'f Qualifier,
}

impl<'f> Mention<'f> {
    fn new(facts: &'f Facts, reference: &'f Reference) -> Self {
        let from = reference.from.map(|index| facts.definitions[index].symbol.as_str());
        Self { from, name: &reference.name, qualifier: &reference.qualifier }
    }
}

/// The references of `old` that the same definition no longer makes, or that may now mean something else.
fn dropped_references(old: &Facts, new: Option<&Facts>) -> Vec<Reference> {
    let mut kept = BTreeSet::new();
    let mut lost_an_import = false;
    if let Some(new) = new
        && new.module == old.module
    {
        kept.extend(new.references.iter().map(|reference| Mention::new(new, reference)));
        lost_an_import = old.imports.iter().any(|import| !new.imports.contains(import));
    }
    let mut dropped = BTreeSet::new();
    for reference in &old.references {
        let may_have_changed_meaning = lost_an_import && reference.qualifier != Qualifier::Member;
        if may_have_changed_meaning || !kept.contains(&Mention::new(old, reference)) {
            dropped.insert(Reference { from: None, ..reference.clone() });
        }
    }
    dropped.into_iter().collect()
}
