//! Files that history, or a rule, says should have changed too.

use std::collections::BTreeMap;

use crate::policy::battery::FanoutRule;
use crate::policy::marker::covers;
use crate::{Finding, FindingKind};

pub const COMMITS: usize = 30;
/// A commit of more files than this is a sweep, and says nothing about which belong together.
const BULK: usize = 30;
const FEWEST: usize = 3;

/// How often a file changed with one that the branch changes.
pub struct Tie<'p> {
    pub cause: &'p str,
    together: usize,
    commits: usize,
}

/// The files that usually change with `path`, given those of its last commits.
pub fn companions<'c>(path: &'c str, commits: &[&'c [String]]) -> Vec<(&'c str, Tie<'c>)> {
    let commits: Vec<&[String]> = commits.iter().copied().filter(|files| files.len() <= BULK).collect();
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    for other in commits.iter().copied().flatten().filter(|other| *other != path) {
        *counts.entry(other).or_default() += 1;
    }
    let usual = counts.into_iter().filter(|&(_, count)| count >= FEWEST && 2 * count >= commits.len());
    usual.map(|(other, together)| (other, Tie { cause: path, together, commits: commits.len() })).collect()
}

/// Only a tie that no commit has broken blocks: two in five real commits break a weaker one.
pub fn missing(companion: &str, ties: &[Tie<'_>]) -> Finding {
    let mut ties = Vec::from_iter(ties);
    ties.sort_by_key(|tie| tie.commits - tie.together);
    let evidence: Vec<String> = ties
        .iter()
        .map(|tie| format!("{} of the last {} commits to {}", tie.together, tie.commits, tie.cause))
        .collect();
    let finding = Finding::new(FindingKind::Fanout, companion, "", "");
    let blocking = ties[0].together == ties[0].commits;
    let next = match blocking {
        true => {
            format!("Change it too, or say why it needs no change: `touchstone waive {} --reason TEXT`.", finding.id)
        }
        false => "Look at whether it needs a change too.".to_owned(),
    };
    let finding = finding.saying(format!("{companion} is unchanged, but it changed in {}", evidence[0]), next);
    Finding { blocking, ..finding.showing(evidence[1..].join("\n")) }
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
