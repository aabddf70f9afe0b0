//! Finds the definitions whose life the change may have ended, and asks the graph about each.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::subject::{Share, Subject};
use crate::analysis::outline::{Detail, Outline};
use crate::analysis::reach::{Graph, Id, Life};
use crate::gates::deadcode::{Evidence, judge};
use crate::language::parsing::LARGEST_MEGABYTES;
use crate::language::{DefinitionKind, Facts, FileClass, Qualifier, Reference, Standing};
use crate::model::counted;
use crate::{Finding, Gate, GateReport, Result, Verdict, gates};

pub fn measure(subject: &Subject<'_>) -> Result<GateReport> {
    let mut report = GateReport::new(Gate::Deadcode, Verdict::NotApplicable, "no source changed");
    let mut reasons = Vec::new();
    for share in subject.shares.iter().filter(|share| !share.files[0].new.is_empty() || !share.files[0].old.is_empty())
    {
        let is_huge =
            |path: &String| subject.scope.tree.source(path).is_ok_and(|text| text.len() > LARGEST_MEGABYTES << 20);
        if share.files[0].new.iter().any(is_huge) {
            // Nothing can make up for it, and its words alone would take many times its size.
            report.findings.extend(share.unparsed()?);
            report.reason = "changed code does not parse".to_owned();
            return Ok(report);
        }
        let mut search = Search::new(subject, share)?;
        let examined = search.run(&mut report.findings)?;
        reasons.push(format!("{} examined; {}", counted(examined, "definition"), search.now.resolver.assumption()));
        (report.verdict, report.reason) = (Verdict::Pass, reasons.join("; "));
    }
    Ok(report)
}

struct Search<'a> {
    subject: &'a Subject<'a>,
    share: &'a Share<'a>,
    now: Graph<'a>,
    /// One for each base that has files.
    before: Vec<Graph<'a>>,
}

/// A definition that may be reported, and what is known of it.
struct Suspect {
    id: Id,
    life: Life,
    before: Vec<Option<Life>>,
    unmentioned: bool,
}

impl<'a> Search<'a> {
    fn new(subject: &'a Subject<'a>, share: &'a Share<'a>) -> Result<Self> {
        let graph = |tree| Graph::new(share.language, tree, share.settings);
        let bases = subject.scope.bases.iter().filter(|base| !base.id.is_empty());
        Ok(Self { subject, share, now: graph(&subject.scope.tree)?, before: bases.map(graph).collect::<Result<_>>()? })
    }

    /// Returns how many functions were examined.
    fn run(&mut self, findings: &mut Vec<Finding>) -> Result<usize> {
        let mut waiting = if self.before.is_empty() { self.everything(findings)? } else { self.affected(findings)? };
        let mut seen = BTreeSet::new();
        let mut suspects: BTreeMap<String, Vec<Suspect>> = BTreeMap::new();
        let mut examined = 0;
        while let Some(id) = waiting.pop() {
            if !seen.insert(id) {
                continue;
            }
            let life = self.now.life(id)?;
            if life != Life::Alive && !self.before.is_empty() {
                waiting.extend(self.now.dependents(id)?);
            }
            if self.now.get(id).1.kind == DefinitionKind::Link
                || !self.is_measured(id)?
                || self.dies_with_its_class(id, life)?
            {
                continue;
            }
            examined += 1;
            let in_doubt = self.now.standing(id) == Standing::WithOwner { expected: false };
            let unmentioned = life == Life::Alive && in_doubt && !self.now.is_mentioned(id)?;
            if life != Life::Alive || unmentioned {
                let suspect = Suspect { id, life, before: self.earlier_lives(id)?, unmentioned };
                suspects.entry(self.now.get(id).0.path.clone()).or_default().push(suspect);
            }
        }
        let found: Result<Vec<_>> = suspects.par_iter().map(|(path, suspects)| self.judge(path, suspects)).collect();
        findings.extend(found?.into_iter().flatten());
        Ok(examined)
    }

    fn everything(&mut self, findings: &mut Vec<Finding>) -> Result<Vec<Id>> {
        self.now.load_everything()?;
        let mut ids = Vec::new();
        for (facts, definitions) in self.share.files[0].new.iter().filter_map(|path| self.now.file(path)) {
            let source = self.subject.scope.tree.source(&facts.path)?;
            findings.extend(facts.broken.iter().map(|broken| gates::unparsed(&facts.path, broken.line, &source)));
            ids.extend(definitions);
        }
        Ok(ids)
    }

    /// The definitions that are new in their file, and those that lost a reference.
    fn affected(&mut self, findings: &mut Vec<Finding>) -> Result<Vec<Id>> {
        let (now, before) = (&mut self.now, &mut self.before[0]);
        let touched = Vec::from_iter(self.share.files[0].touched.iter().chain(&self.share.files[0].naming).cloned());
        let mut loaded = (Ok(()), Ok(()));
        let unparsed = rayon::in_place_scope(|pool| {
            pool.spawn(|_| loaded = rayon::join(|| now.load_paths(&touched), || before.load_paths(&touched)));
            self.share.unparsed()
        });
        loaded.0.and(loaded.1)?;
        findings.extend(unparsed?);
        let mut ids = Vec::new();
        for path in &touched {
            let old = before.file(path).map(|(facts, _)| facts);
            if let Some((facts, definitions)) = now.file(path) {
                let kept = old.iter().filter(|old| old.module == facts.module).flat_map(|old| &old.definitions);
                let kept: BTreeSet<_> = kept.map(|definition| &definition.symbol).collect();
                ids.extend(definitions.filter(|&id| !kept.contains(&now.get(id).1.symbol)));
            }
            if let Some(old) = old {
                let dropped = dropped_references(old, now.file(path).map(|(facts, _)| facts));
                now.load_targets(old, &dropped)?;
                ids.extend(dropped.iter().flat_map(|reference| now.targets(old, reference)));
            }
        }
        Ok(ids)
    }

    fn dies_with_its_class(&mut self, id: Id, life: Life) -> Result<bool> {
        let class = self.now.owners(id).into_iter().find(|&owner| self.now.get(owner).1.kind == DefinitionKind::Class);
        Ok(life != Life::Alive && class.map(|class| self.now.life(class)).transpose()? == Some(life))
    }

    fn is_measured(&self, id: Id) -> Result<bool> {
        let path = &self.now.get(id).0.path;
        let (language, tree) = (self.share.language, &self.subject.scope.tree);
        Ok(self.share.files[0].new.binary_search(path).is_ok()
            || (language.classify(path) == Some(FileClass::Source)
                && self.subject.selector.wants(path)
                && language.skip_reason(&tree.source(path)?).is_none()))
    }

    fn earlier_lives(&mut self, id: Id) -> Result<Vec<Option<Life>>> {
        let (facts, definition) = self.now.get(id);
        let mut lives = Vec::new();
        for (index, graph) in self.before.iter_mut().enumerate() {
            let (path, symbol) = self.share.changes()?[index].origin(&facts.path, &definition.symbol);
            graph.load_paths(&[path.to_owned()])?;
            let earlier = graph.file(path).and_then(|(_, mut ids)| ids.find(|&id| graph.get(id).1.symbol == symbol));
            lives.push(earlier.map(|id| graph.life(id)).transpose()?);
        }
        Ok(lives)
    }

    fn judge(&self, path: &str, suspects: &[Suspect]) -> Result<Vec<Finding>> {
        let outline = Outline::new(self.share.language, path, self.subject.scope.tree.source(path)?, Detail::Code);
        let finding = |Suspect { id, life, before, unmentioned }: &Suspect| {
            let definition = self.now.get(*id).1;
            let code = outline.part_at(definition.range.start).map(|part| part.code.clone());
            let (symbol, life, unmentioned) = (&definition.symbol, *life, *unmentioned);
            let evidence =
                Evidence { path, symbol, code: code.as_deref().unwrap_or_default(), life, before, unmentioned };
            Some(Finding { code: code.clone(), ..judge(&evidence)?.at(definition.line, &outline.source) })
        };
        Ok(suspects.iter().filter_map(finding).collect())
    }
}

/// The references of `old` that the same definition no longer makes, or that may now mean something else.
fn dropped_references(old: &Facts, new: Option<&Facts>) -> Vec<Reference> {
    fn key<'f>(facts: &'f Facts, reference: &'f Reference) -> (Option<&'f String>, &'f String, &'f Qualifier) {
        (reference.from.map(|index| &facts.definitions[index].symbol), &reference.name, &reference.qualifier)
    }
    let comparable = new.filter(|new| new.module == old.module);
    let kept: BTreeSet<_> = comparable.iter().flat_map(|new| new.references.iter().map(|r| key(new, r))).collect();
    let lost_import = comparable.is_some_and(|new| old.imports.iter().any(|import| !new.imports.contains(import)));
    let is_dropped = |r: &&Reference| !kept.contains(&key(old, r)) || (lost_import && r.qualifier != Qualifier::Member);
    let dropped: BTreeSet<_> =
        old.references.iter().filter(is_dropped).map(|r| Reference { from: None, ..r.clone() }).collect();
    dropped.into_iter().collect()
}
