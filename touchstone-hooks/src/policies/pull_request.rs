//! Lets work be offered for merging, or put on a base branch, only after the opted-in gates have passed on it.

use crate::Decision;
use touchstone_core::{Verdict, Verification};

/// `could_be_draft` is true for a new pull request, which the agent may open as a draft instead.
pub(crate) fn judge(verification: &Verification, could_be_draft: bool) -> Option<Decision> {
    if verification.verified {
        return None;
    }
    let mut lacking = Vec::new();
    for recorded in &verification.gates {
        let has_passed = recorded.verdict.is_some_and(|verdict| verdict <= Verdict::Pass);
        if !has_passed {
            lacking.push(recorded.gate.to_string());
        }
    }
    let lacking = lacking.join(", ");
    let commit = &verification.commit[..12];
    let base = &verification.base;
    let mut text = format!(
        "{commit} has no passing record for {lacking}. With it checked out, run `touchstone check --base {base}` as a \
         command of its own, and resolve its findings."
    );
    if could_be_draft {
        text += " A draft (`--draft`) needs no record.";
    }
    Some(Decision::Refuse(text))
}

/// For a command whose commit, branch or repository cannot be worked out before it runs.
pub(crate) fn undecided(why: &str) -> Decision {
    Decision::Refuse(format!(
        "This cannot be checked: {why}. Run the commit, push, merge or `gh pr` as a plain command of its own, with \
         literal names."
    ))
}

/// For a push that deletes a base branch.
pub(crate) fn deletion(branch: &str) -> Decision {
    Decision::Refuse(format!("`{branch}` is a base branch, so only a person deletes it."))
}

/// For work whose commit the local repository does not have.
pub(crate) fn not_here() -> Decision {
    let text = "This work is not checked out here, so its gates cannot be verified. `gh pr checkout` or `git fetch` \
        brings it.";
    Decision::Ask(text.to_owned())
}

/// For work whose base branch the local repository does not have.
pub(crate) fn without_base(base: &str) -> Decision {
    Decision::Ask(format!(
        "The remote's `{base}` is not known here, so there is nothing to verify against. `git fetch` brings it, if it \
         exists."
    ))
}
