//! Files that history, or a rule, says should have changed too.

use std::collections::BTreeMap;

use crate::policy::battery::FanoutRule;
use crate::policy::marker::covers;
use crate::{Finding, FindingKind};

pub const COMMITS: usize = 30;
/// A commit of more files than this is a sweep, and says nothing about which belong together.
const BULK: usize = 30;
const FEWEST: usize = 3;

/// The files that usually change with `path`, given those of its last commits, each with its evidence.
pub fn companions<'c>(path: &str, commits: &[&'c [String]]) -> Vec<(&'c str, String)> {
    let commits: Vec<_> = commits.iter().filter(|files| files.len() <= BULK).collect();
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    commits
        .iter()
        .copied()
        .copied()
        .flatten()
        .filter(|other| *other != path)
        .for_each(|other| *counts.entry(other).or_default() += 1);
    let usual = counts.into_iter().filter(|&(_, count)| count >= FEWEST && 2 * count >= commits.len());
    usual.map(|(other, count)| (other, format!("{count} of the last {} commits to {path}", commits.len()))).collect()
}

pub fn missing(companion: &str, evidence: &[String]) -> Finding {
    let finding = Finding::new(FindingKind::Fanout, companion, "", "");
    let next =
        format!("Change it too, or say why it needs no change: `touchstone waive {} --reason TEXT`.", finding.id);
    finding
        .saying(format!("{companion} is unchanged, but it changed in {}", evidence[0]), next)
        .showing(evidence[1..].join("\n"))
}

/// `changed` has each path of the diff, and whether the file is new.
pub fn by_rule(rule: &FanoutRule, changed: &[(&str, bool)]) -> Option<Finding> {
    let (cause, _) = changed.iter().find(|(path, _)| covers(&rule.when, path))?;
    let expected = rule.expect.join(" or ");
    let message =
        format!("{cause} changed, so a {} file is expected in {expected}", if rule.new { "new" } else { "changed" });
    let finding = Finding::new(FindingKind::Fanout, cause, "", "")
        .saying(message, "Make that change, or waive this with the reason.");
    (!changed.iter().any(|(path, is_new)| covers(&rule.expect, path) && (*is_new || !rule.new))).then_some(finding)
}
