//! The branch gates that only read git: `size`, `fanout` and `complexity`.

use std::collections::{BTreeMap, HashSet};

use super::subject::Subject;
use crate::analysis::generated;
use crate::analysis::paths::{Purpose, purpose};
use crate::analysis::selection::is_foreign_source;
use crate::gates::{complexity, fanout, size};
use crate::host::diff::{self, FileDiff};
use crate::language::Files;
use crate::language::text::has_generated_header;
use crate::model::{counted, digest};
use crate::policy::marker::Threshold;
use crate::policy::waivers::{WAIVERS_FILE, Waivers};
use crate::{Error, Gate, GateReport, Result, Verdict};

/// The changed files that a reviewer has to read closely.
pub fn reviewed<'s>(subject: &'s Subject<'_>) -> Result<Vec<&'s FileDiff>> {
    let (scope, languages) = (subject.scope, subject.selector.languages);
    let is_product = |file: &&FileDiff| purpose(&file.path, languages) == Purpose::Product && file.path != WAIVERS_FILE;
    let files: Vec<&FileDiff> = subject.diff()?.iter().filter(is_product).collect();
    scope.tree.preload(files.iter().map(|file| file.path.as_str()))?;
    scope.bases[0].preload(files.iter().filter_map(|file| file.old_path.as_deref()))?;
    let mut written = Vec::new();
    for file in files {
        // A header counts only if the file was born with it.
        let first = file.old_path.as_ref().map_or(scope.tree.source(&file.path), |path| scope.bases[0].source(path))?;
        let language = languages.iter().find(|language| language.classify(&file.path).is_some());
        let is_generated = match language {
            Some(language) => language.skip_reason(&first) == Some(crate::SkipReason::Generated),
            None if is_foreign_source(&file.path) => generated::says_so(&file.path, &first),
            // Data may have no comments to say it in.
            None => has_generated_header(&first),
        };
        written.extend((!is_generated).then_some(file));
    }
    Ok(written)
}

pub fn size(subject: &Subject<'_>) -> Result<GateReport> {
    let files: Vec<(&str, u32)> =
        reviewed(subject)?.iter().map(|file| (&*file.path, file.added + file.deleted)).collect();
    let reason = format!(
        "{} in {}",
        counted(files.iter().map(|file| file.1 as usize).sum(), "line"),
        counted(files.len(), "file")
    );
    // Once a waiver has been merged it is in the base, so the next branch's finding has another id.
    let merged = subject.scope.bases[0]
        .read(WAIVERS_FILE)?
        .and_then(|text| Waivers::parse(String::from_utf8_lossy(&text).into()).ok());
    let merged: Vec<&str> =
        merged.iter().flat_map(|waivers| &waivers.entries).filter(|w| w.path.is_empty()).map(|w| &*w.id).collect();
    Ok(GateReport::of(Gate::Size, reason, size::judge(files, &digest(&merged))))
}

pub fn fanout(subject: &Subject<'_>) -> Result<GateReport> {
    let (scope, files) = (subject.scope, subject.diff()?);
    let (base, languages) = (&scope.bases[0], subject.selector.languages);
    let leads = |path: &&str| {
        matches!(purpose(path, languages), Purpose::Product | Purpose::Migration) && *path != WAIVERS_FILE
    };
    // A test or a changelog usually changes with source, but changing one alone calls for no change to the source.
    let old: Vec<&str> = files.iter().filter_map(|file| file.old_path.as_deref()).filter(leads).collect();
    let history = match scope.base_commits.first().filter(|_| !old.is_empty()) {
        Some(start) => diff::last_commits(&scope.git, start, &old, fanout::COMMITS)?,
        None => BTreeMap::new(),
    };
    if scope.git.common_dir.join("shallow").exists() && history.values().any(|commits| commits.len() < fanout::COMMITS)
    {
        return Err(Error::unmeasured(
            "this clone is shallow, so its history is cut short",
            "Run `git fetch --unshallow`.",
        ));
    }
    let commits = diff::files_of(&scope.git, history.values().flatten())?;
    let is_changed = |path: &str| scope.tree.files.get(path) != base.files.get(path);
    let mut missing: BTreeMap<&str, Vec<fanout::Tie<'_>>> = BTreeMap::new();
    for (path, ids) in &history {
        let usual = fanout::companions(path, &ids.iter().map(|id| &commits[id][..]).collect::<Vec<_>>());
        for (other, tie) in usual
            .into_iter()
            .filter(|(other, _)| base.files.contains_key(*other) && !is_changed(other) && *other != WAIVERS_FILE)
        {
            missing.entry(other).or_default().push(tie);
        }
    }
    let blob = |path: &str| base.files.get(path).map_or("", String::as_str);
    let mut findings: Vec<_> =
        missing.iter().map(|(other, ties)| fanout::missing(other, ties).on_branch(blob(ties[0].cause))).collect();
    let changed: Vec<(&str, bool)> = files.iter().map(|file| (&*file.path, file.old_path.is_none())).collect();
    let ruled = scope.policy.config.fanout.iter().filter_map(|rule| fanout::by_rule(rule, &changed));
    findings.extend(ruled.map(|finding| finding.clone().on_branch(blob(&finding.path))));
    if history.is_empty() && scope.policy.config.fanout.is_empty() {
        return Ok(GateReport::new(Gate::Fanout, Verdict::NotApplicable, "no changed source has a history"));
    }
    let read: HashSet<_> = history.values().flatten().collect();
    Ok(GateReport::of(
        Gate::Fanout,
        format!("{} of {}", counted(read.len(), "commit"), counted(history.len(), "file")),
        findings,
    ))
}

pub fn complexity(subject: &Subject<'_>) -> Result<GateReport> {
    let (mut findings, mut count) = (Vec::new(), 0);
    for share in &subject.shares {
        findings.extend(share.unparsed()?);
        for function in share.change()?.changed().filter(|changed| changed.part.role.is_scored()) {
            findings
                .extend(complexity::judge(&function, subject.scope.policy.threshold(Threshold::CognitiveComplexity)));
            count += 1;
        }
    }
    let empty = GateReport::new(Gate::Complexity, Verdict::NotApplicable, "no function changed");
    Ok(if count == 0 {
        GateReport { findings, ..empty }
    } else {
        GateReport::of(Gate::Complexity, counted(count, "function"), findings)
    })
}
