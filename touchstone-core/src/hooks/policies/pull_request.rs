//! Work is offered for merging only once the opted-in gates have passed on it.

use crate::hooks::Decision;
use crate::{Verdict, Verification};

pub fn judge(verification: &Verification, could_be_draft: bool) -> Option<Decision> {
    let Verification { commit, base, verified, gates } = verification;
    let lacking = gates.iter().filter(|gate| gate.verdict.is_none_or(|verdict| verdict > Verdict::Pass));
    let lacking: Vec<String> = lacking.map(|gate| gate.gate.to_string()).collect();
    let draft = if could_be_draft { " A draft (`--draft`) needs no record." } else { "" };
    (!verified).then(|| {
        Decision::Refuse(format!(
            "{} has no passing record for {}. With it checked out, run `touchstone check --base {base}` as a command of its own, and resolve its findings.{draft}",
            &commit[..12],
            lacking.join(", "),
        ))
    })
}

pub fn undecided(why: &str) -> Decision {
    Decision::Refuse(format!(
        "This cannot be checked: {why}. Run the commit, push, merge or `gh pr` as a plain command of its own, with literal names."
    ))
}

pub fn deletion(branch: &str) -> Decision {
    Decision::Refuse(format!("`{branch}` is a base branch, so only a person deletes it."))
}

pub fn not_here() -> Decision {
    Decision::Ask("This work is not checked out here, so its gates cannot be verified. `gh pr checkout` or `git fetch` brings it.".to_owned())
}

pub fn without_base(base: &str) -> Decision {
    Decision::Ask(format!(
        "The remote's `{base}` is not known here, so there is nothing to verify against. `git fetch` brings it, if it exists."
    ))
}
