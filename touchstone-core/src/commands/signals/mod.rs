//! `signals`: facts about a branch that tell a reviewer where to look.
//!
//! A signal that cannot be taken says why, and stops none of the others.

mod tools;

use std::collections::BTreeSet;

use super::Touchstone;
use crate::change::change_set::ChangeSet;
use crate::change::outline::{Detail, Outline};
use crate::change::prose::only_for_people;
use crate::change::purpose::{Purpose, is_manifest};
use crate::change::tool_copy::{BaseResults, ToolCopy};
use crate::gates::deadcode;
use crate::gates::scope::GatedScope;
use crate::host::tree::Tree;
use crate::language::Language;
use crate::model::{
    BranchRequest, CommitId, Error, FindingKind, FunctionScore, GateName, Result, Signal, SignalValue, Signals,
    Verdict, first_few, folder_of, shown_folder,
};

const ITEMS_NAMED: usize = 5;

/// A signal's value, and what it rests on.
struct Reading {
    value: SignalValue,
    evidence: String,
}

impl Reading {
    fn count_of(items: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let items = Vec::from_iter(items);
        let evidence = if items.is_empty() { "none".to_owned() } else { first_few(&items, ITEMS_NAMED) };
        Self { value: SignalValue::Count(items.len() as u32), evidence }
    }

    fn any_of(items: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let count = Self::count_of(items);
        Self { value: SignalValue::Truth(count.value != SignalValue::Count(0)), ..count }
    }
}

fn not_taken(why: &str) -> Error {
    Error::unmeasured(why, "")
}

impl Touchstone {
    /// Facts about a branch that tell a reviewer where to look. None of them blocks.
    ///
    /// `defective` are the files in which an earlier run of the pipeline reproduced a defect.
    pub fn signals(&self, request: &BranchRequest, defective: &BTreeSet<String>) -> Result<Signals> {
        let branch = self.branch(request)?;
        let signals = self.take_signals(&branch.gated, &branch.commit, defective);
        self.progress.clear();
        Ok(Signals { signals: signals?, commit: branch.commit.to_string(), base: branch.base })
    }

    fn take_signals(&self, gated: &GatedScope, commit: &CommitId, defective: &BTreeSet<String>) -> Result<Vec<Signal>> {
        let change = &self.whole_change(gated)?;
        let processes = self.processes()?;
        let copy = &mut ToolCopy::new(change, &processes, BaseResults::Fresh);
        let lines = Lines::of(change)?;
        let line_count =
            |count| Reading { value: SignalValue::Count(count), evidence: "in the files that `size` counts".into() };
        let paths: BTreeSet<&str> = change.diff()?.iter().map(|file| file.path.as_str()).collect();
        let folders: BTreeSet<&str> = paths.iter().map(|path| shown_folder(folder_of(path))).collect();
        let dependencies = paths.iter().filter(|path| is_manifest(path) || change.purpose(path) == Purpose::Lock);
        let readings = [
            ("la", Ok(line_count(lines.added))),
            ("ld", Ok(line_count(lines.deleted))),
            ("lt", Ok(line_count(lines.before))),
            ("la_lt", lines.growth()),
            ("files", Ok(Reading::count_of(&paths))),
            ("directories", Ok(Reading::count_of(folders))),
            ("dependency_surface", Ok(Reading::any_of(dependencies))),
            ("api_broken", tools::api_breaks(copy, commit).map(Reading::any_of)),
            ("security_pattern", tools::risky_patterns(copy).map(Reading::count_of)),
            ("semantic_noop", semantic_noop(change)),
            ("crap_max", worst_function(gated, |function| function.crap, |crap| crap)),
            ("coverage_min", worst_function(gated, |function| function.coverage, |coverage| -coverage)),
            ("reachable", reachable(change)),
            ("defect_files", Ok(Reading::count_of(paths.iter().filter(|path| defective.contains(**path))))),
        ];
        readings.into_iter().map(|(name, reading)| signal(name, reading)).collect()
    }
}

fn signal(name: &str, reading: Result<Reading>) -> Result<Signal> {
    let name = name.to_owned();
    match reading {
        Ok(Reading { value, evidence }) => Ok(Signal { name, value: Some(value), evidence }),
        Err(Error::Cancelled) => Err(Error::Cancelled),
        Err(error) => {
            let evidence = error.to_string().lines().take(2).collect::<Vec<_>>().join(": ");
            Ok(Signal { name, value: None, evidence })
        }
    }
}

/// In the files that a reviewer reads closely.
#[derive(Default)]
struct Lines {
    added: u32,
    deleted: u32,
    before: u32,
}

impl Lines {
    fn of(change: &ChangeSet<'_>) -> Result<Self> {
        let mut lines = Self::default();
        for file in change.reviewed_files()? {
            lines.added += file.added;
            lines.deleted += file.deleted;
            if let Some(path) = &file.old_path {
                lines.before += change.scope.base().source(path)?.split_inclusive(|&byte| byte == b'\n').count() as u32;
            }
        }
        Ok(lines)
    }

    fn growth(&self) -> Result<Reading> {
        let Self { added, before, .. } = *self;
        if before == 0 {
            return Err(not_taken("every file is new"));
        }
        Ok(Reading {
            value: SignalValue::Number(f64::from(added) / f64::from(before)),
            evidence: format!("{added} of {before}"),
        })
    }
}

fn semantic_noop(change: &ChangeSet<'_>) -> Result<Reading> {
    let scope = change.scope;
    let paths: Vec<&str> = change.diff()?.iter().map(|file| file.path.as_str()).collect();
    let prose = only_for_people(&paths, &scope.tree, change.languages)?;
    for path in paths.into_iter().filter(|path| !prose.contains(path)) {
        let mut is_the_same = false;
        if let Some(language) = change.languages.language_of_code(path) {
            let now = tokens(language, &scope.tree, path)?;
            is_the_same = now.is_some() && now == tokens(language, scope.base(), path)?;
        }
        if !is_the_same {
            return Ok(Reading { value: SignalValue::Truth(false), evidence: format!("{path} differs") });
        }
    }
    Ok(Reading { value: SignalValue::Truth(true), evidence: "only layout, comments and docs differ".to_owned() })
}

/// The hash of each token of a file. `None` if it does not parse.
fn tokens(language: &dyn Language, tree: &Tree, path: &str) -> Result<Option<Vec<u64>>> {
    let outline = Outline::new(language, path, tree.source(path)?, Detail::Words);
    if !outline.broken.is_empty() {
        return Ok(None);
    }
    Ok(Some(outline.parts.iter().flat_map(|part| &part.words).map(|word| word.hash).collect()))
}

/// The figure of the changed function for which its `badness` is greatest.
fn worst_function(gated: &GatedScope, figure: fn(&FunctionScore) -> f64, badness: fn(f64) -> f64) -> Result<Reading> {
    let no_record = || not_taken("`crap` has no record of this tree; run `touchstone check` first");
    let report = gated.record_of(GateName::Crap).ok_or_else(no_record)?.report;
    let worst = report.functions.iter().max_by(|a, b| badness(figure(a)).total_cmp(&badness(figure(b))));
    let function = worst.ok_or_else(|| not_taken(&report.reason))?;
    Ok(Reading {
        value: SignalValue::Number(figure(function)),
        evidence: format!("`{}` in {}", function.name, function.path),
    })
}

fn reachable(change: &ChangeSet<'_>) -> Result<Reading> {
    let measured = deadcode::measure(change)?;
    let findings = &measured.findings;
    if measured.verdict != Verdict::Pass || findings.iter().any(|finding| finding.kind == FindingKind::Unmeasured) {
        return Err(not_taken(findings.first().map_or(&measured.reason, |finding| &finding.message)));
    }
    let dead: Vec<&String> =
        findings.iter().filter(|finding| finding.blocking).map(|finding| &finding.message).collect();
    let evidence = if dead.is_empty() { measured.reason.clone() } else { first_few(&dead, ITEMS_NAMED) };
    Ok(Reading { value: SignalValue::Truth(dead.is_empty()), evidence })
}
