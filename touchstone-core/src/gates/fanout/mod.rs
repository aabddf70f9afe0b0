//! `fanout`: the files that history, or a rule, ties to a changed file have changed too.
//!
//! An agent edits the file that it found, and misses its twin. If each of the last five commits to `schema.sql` also
//! changed `docs/schema.md`, a branch that changes only the first fails.

mod rule;
pub(crate) mod settings;

use std::collections::{BTreeMap, HashSet};

use self::rule::Tie;
use super::Gate;
use super::context::GateContext;
use super::declaration::{Declaration, Lane, OptIn, RunsOn, ScoreRule};
use super::measurement::Measurement;
use crate::change::change_set::ChangeSet;
use crate::change::purpose::Purpose;
use crate::change::scope::Scope;
use crate::host::diff;
use crate::model::{Error, Finding, Result, WAIVERS_FILE, counted};

/// How many of a file's last commits are read.
const COMMITS: usize = 30;

pub(crate) struct Fanout;

/// The ids of each file's last commits.
type History<'p> = BTreeMap<&'p str, Vec<String>>;

impl Gate for Fanout {
    fn declaration(&self) -> Declaration {
        Declaration {
            runs_by_default: RunsOn::Branches,
            opt_in: OptIn::Always,
            lane: Lane::History,
            needs: &[],
            record_depends_on: &[],
            score: ScoreRule { weight: 10, is_hard: false, position: 2 },
        }
    }

    fn measure(&self, context: &GateContext<'_>) -> Result<Measurement> {
        let change = context.change;
        let rules = &context.policy().config.fanout;
        let history = history_of_changed_source(change)?;
        if history.is_empty() && rules.is_empty() {
            return Ok(Measurement::not_applicable("no changed source has a history", []));
        }
        let mut findings = unchanged_companions(change.scope, &history)?;
        for rule in rules {
            if let Some(finding) = rule::broken(rule, change.diff()?) {
                let cause = change.scope.base().blob_for_digest(&finding.path);
                findings.push(finding.for_this_branch(cause));
            }
        }
        let commits: HashSet<&String> = history.values().flatten().collect();
        Ok(Measurement::of(
            format!("{} of {}", counted(commits.len(), "commit"), counted(history.len(), "file")),
            findings,
        ))
    }
}

fn history_of_changed_source<'c>(change: &'c ChangeSet<'_>) -> Result<History<'c>> {
    let git = &change.scope.git;
    let mut paths: Vec<&str> = change.diff()?.iter().filter_map(|file| file.old_path.as_deref()).collect();
    // A test or a changelog usually changes with source, but changing one alone calls for no change to the source.
    paths.retain(|path| matches!(change.purpose(path), Purpose::Product | Purpose::Migration) && *path != WAIVERS_FILE);
    let history = match change.scope.base_commit() {
        Some(start) if !paths.is_empty() => diff::last_commits(git, start, &paths, COMMITS)?,
        _ => History::new(),
    };
    if git.is_shallow() && history.values().any(|commits| commits.len() < COMMITS) {
        return Err(Error::unmeasured(
            "this clone is shallow, so its history is cut short",
            "Run `git fetch --unshallow`.",
        ));
    }
    Ok(history)
}

fn unchanged_companions(scope: &Scope, history: &History<'_>) -> Result<Vec<Finding>> {
    let base = scope.base();
    let is_unchanged = |path: &str| base.files.contains_key(path) && scope.tree.files.get(path) == base.files.get(path);
    let files_of_commit = diff::files_of(&scope.git, history.values().flatten())?;
    let mut by_companion: BTreeMap<&str, Vec<Tie<'_>>> = BTreeMap::new();
    for (path, commits) in history {
        let commits: Vec<&[String]> = commits.iter().map(|commit| &files_of_commit[commit][..]).collect();
        for tie in rule::ties(path, &commits) {
            if is_unchanged(tie.companion) && tie.companion != WAIVERS_FILE {
                by_companion.entry(tie.companion).or_default().push(tie);
            }
        }
    }
    let finding = |ties: &Vec<Tie<'_>>| rule::missing(ties).for_this_branch(base.blob_for_digest(ties[0].cause));
    Ok(by_companion.values().map(finding).collect())
}
