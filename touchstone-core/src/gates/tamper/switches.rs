//! Finds the ways to switch a check off without touching a test.

use std::collections::BTreeSet;

use crate::change::change_set::ChangeSet;
use crate::change::outline::{Detail, Outline};
use crate::change::policy::marker::COMMENT_MARKER;
use crate::change::scope::Scope;
use crate::host::diff::added_lines;
use crate::host::tree::{Files, Tree};
use crate::language::{FileClass, Language};
use crate::model::{Finding, FindingKind, Result, SkipReason};
use crate::testing::TestSyntax;

/// The rules that the comment marker had on the base, and no longer has on any line.
pub(super) fn dropped_comment_rules(scope: &Scope) -> Result<Vec<Finding>> {
    let before = scope.base().source(COMMENT_MARKER)?;
    let now = scope.tree.source(COMMENT_MARKER)?;
    let text_now = String::from_utf8_lossy(&now);
    let mut findings = Vec::new();
    for (_, line) in added_lines(&now, &before) {
        let rule = line.trim();
        if !rule.is_empty() && !rule.starts_with('#') && !text_now.lines().any(|line| line.trim() == rule) {
            findings.push(narrowed(COMMENT_MARKER, &format!("lacks the rule `{rule}`")));
        }
    }
    Ok(findings)
}

/// The new settings that keep some of the base's tests from running or from failing.
pub(super) fn narrowed_runner(
    change: &ChangeSet<'_>,
    language: &dyn Language,
    syntax: &dyn TestSyntax,
) -> Result<Vec<Finding>> {
    let tree = &change.scope.tree;
    let base = change.scope.base();
    let can_exclude = |path: &&str| syntax.exclusions(path, b"", &[]).is_some();
    let settings_now: Vec<&str> = change.new_paths().into_iter().filter(can_exclude).collect();
    if settings_now.is_empty() {
        return Ok(Vec::new());
    }
    let mut old_tests = tree.paths();
    old_tests.retain(|path| base.files.contains_key(*path) && language.classify(path) == Some(FileClass::Test));
    if old_tests.is_empty() {
        return Ok(Vec::new());
    }
    let exclusions_in = |tree: &Tree, path: &str| -> Result<BTreeSet<String>> {
        Ok(syntax.exclusions(path, &tree.source(path)?, &old_tests).unwrap_or_default())
    };
    // Settings may move from one file to another, so those of all the old files are known.
    let mut known = BTreeSet::new();
    for path in change.old_paths().into_iter().filter(can_exclude) {
        known.extend(exclusions_in(base, path)?);
    }
    let mut findings = Vec::new();
    for path in settings_now {
        findings.extend(exclusions_in(tree, path)?.difference(&known).map(|exclusion| narrowed(path, exclusion)));
    }
    Ok(findings)
}

fn narrowed(path: &str, exclusion: &str) -> Finding {
    Finding::new(FindingKind::RunnerNarrowed, path, "", exclusion)
        .saying(format!("this file now {exclusion}"), "Take that out, and make the tests pass.")
}

/// The files that say that they are generated, and take the place of code that was written by hand.
pub(super) fn marked_generated(change: &ChangeSet<'_>, language: &dyn Language) -> Result<Vec<Finding>> {
    let tree = &change.scope.tree;
    let base = change.scope.base();
    let is_code = |path: &&str| language.classify(path).is_some_and(FileClass::is_code);
    let is_generated = |tree: &Tree, path: &str| -> Result<bool> {
        Ok(language.skip_reason(&tree.source(path)?) == Some(SkipReason::Generated))
    };
    let mut findings = Vec::new();
    for path in change.new_paths().into_iter().filter(is_code) {
        if !is_generated(tree, path)? {
            continue;
        }
        let mut was_written = base.files.contains_key(path) && !is_generated(base, path)?;
        if !base.files.contains_key(path) {
            let functions = functions_in(language, tree, path)?;
            for old in change.old_paths().into_iter().filter(is_code).filter(|old| !tree.contains(old)) {
                was_written |= !is_generated(base, old)? && !functions_in(language, base, old)?.is_disjoint(&functions);
            }
        }
        if was_written {
            let message = "this code was written by hand, and now says that it is generated";
            findings
                .push(Finding::new(FindingKind::MarkedGenerated, path, "", "").saying(message, "Remove that header."));
        }
    }
    Ok(findings)
}

fn functions_in(language: &dyn Language, tree: &Tree, path: &str) -> Result<BTreeSet<String>> {
    let parts = Outline::new(language, path, tree.source(path)?, Detail::Counts).parts;
    let functions = parts.into_iter().filter(|part| part.role.is_function()).map(|part| part.symbol);
    // Any file may have one of these.
    Ok(functions.filter(|symbol| symbol != "init" && symbol != "main").collect())
}
