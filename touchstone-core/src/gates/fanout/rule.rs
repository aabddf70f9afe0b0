//! Which files belong together, by history or by a setting.

use std::collections::BTreeMap;

use super::settings::FanoutRule;
use crate::change::policy::patterns::PathPatterns;
use crate::host::diff::FileDiff;
use crate::model::{Finding, FindingKind};

/// A commit of more files than this is a sweep, and says nothing about which belong together.
const MOST_FILES_IN_A_COMMIT: usize = 30;
const FEWEST_COMMITS_TOGETHER: usize = 3;

/// How often `companion` changed in the last commits to `cause`, which the branch changes.
pub(super) struct Tie<'p> {
    pub companion: &'p str,
    pub cause: &'p str,
    together: usize,
    commits: usize,
}

/// The files that changed in at least half of these commits to `cause`. A commit is given as its files.
pub(super) fn ties<'p>(cause: &'p str, commits: &[&'p [String]]) -> Vec<Tie<'p>> {
    let commits: Vec<&[String]> =
        commits.iter().copied().filter(|files| files.len() <= MOST_FILES_IN_A_COMMIT).collect();
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    for other in commits.iter().copied().flatten().filter(|other| *other != cause) {
        *counts.entry(other).or_default() += 1;
    }
    counts.retain(|_, together| *together >= FEWEST_COMMITS_TOGETHER && 2 * *together >= commits.len());
    counts.into_iter().map(|(companion, together)| Tie { companion, cause, together, commits: commits.len() }).collect()
}

/// For an unchanged file and all of its ties. Only a tie that no commit has broken blocks, because two in five real
/// commits break a weaker one.
pub(super) fn missing(ties: &[Tie<'_>]) -> Finding {
    let mut ties = Vec::from_iter(ties);
    ties.sort_by_key(|tie| tie.commits - tie.together);
    let evidence: Vec<String> = ties
        .iter()
        .map(|tie| format!("{} of the last {} commits to {}", tie.together, tie.commits, tie.cause))
        .collect();
    let strongest = ties[0];
    let blocking = strongest.together == strongest.commits;
    let finding = Finding::new(FindingKind::Fanout, strongest.companion, "", "");
    let next = if blocking {
        format!("Change it too, or say why it needs no change: `touchstone waive {} --reason TEXT`.", finding.id)
    } else {
        "Look at whether it needs a change too.".to_owned()
    };
    let finding = finding
        .saying(format!("{} is unchanged, but it changed in {}", strongest.companion, evidence[0]), next)
        .showing(evidence[1..].join("\n"));
    Finding { blocking, ..finding }
}

pub(super) fn broken(rule: &FanoutRule, changed: &[FileDiff]) -> Option<Finding> {
    let when = PathPatterns::new(&rule.when);
    let expect = PathPatterns::new(&rule.expect);
    let cause = &changed.iter().find(|file| when.cover(&file.path))?.path;
    if changed.iter().any(|file| expect.cover(&file.path) && (file.old_path.is_none() || !rule.new)) {
        return None;
    }
    let kind = if rule.new { "new" } else { "changed" };
    let message = format!("{cause} changed, so a {kind} file is expected in {}", rule.expect.join(" or "));
    let finding = Finding::new(FindingKind::Fanout, cause, "", "");
    Some(finding.saying(message, "Make that change, or waive this with the reason."))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `a` changed so often with `b`, in commits of so many files, and so often alone.
    fn found(together: usize, files: usize, alone: usize) -> Option<Finding> {
        let mut with_b = vec!["a".to_owned(); files];
        with_b[1] = "b".to_owned();
        let commits = [vec![&with_b[..]; together], vec![&with_b[..1]; alone]].concat();
        ties("a", &commits).pop().map(|tie| missing(&[tie]))
    }

    #[test]
    fn a_companion_is_in_three_commits_and_in_half_and_blocks_if_it_is_in_all() {
        let blocks = |finding: Option<Finding>| finding.map(|finding| finding.blocking);
        assert_eq!(found(3, 30, 3).unwrap().message, "b is unchanged, but it changed in 3 of the last 6 commits to a");
        assert_eq!([found(2, 2, 0), found(3, 2, 4), found(3, 31, 0)].map(blocks), [None; 3]);
        assert_eq!(
            [found(4, 2, 4), found(29, 2, 1), found(3, 2, 0)].map(blocks),
            [Some(false), Some(false), Some(true)]
        );
    }

    #[test]
    fn a_rule_wants_a_changed_file_or_a_new_one() {
        let added = |path: &str| FileDiff { path: path.into(), old_path: None, added: 1, deleted: 0 };
        let edited = |path: &str| FileDiff { old_path: Some(path.into()), ..added(path) };
        let any_b = FanoutRule { when: vec!["a".into()], expect: vec!["b".into()], new: false };
        let new_b = FanoutRule { new: true, ..any_b.clone() };
        assert!(broken(&any_b, &[added("a")]).is_some());
        assert!(broken(&any_b, &[edited("c")]).is_none());
        assert!(broken(&any_b, &[edited("a"), edited("b")]).is_none());
        assert!(broken(&new_b, &[edited("a"), edited("b")]).is_some());
        assert!(broken(&new_b, &[edited("a"), added("b")]).is_none());
    }
}
