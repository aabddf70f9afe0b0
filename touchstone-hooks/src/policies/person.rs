//! Asks a person before anything that loosens the gates: a waiver, an edit to the policy, or unconfined mutants.

use crate::Decision;
use touchstone_core::Finding;
use touchstone_core::client::is_policy_file;

/// `finding` is `None` if no recent run has a finding with the waiver's id.
pub(crate) fn about_waiver(finding: Option<&Finding>) -> Option<Decision> {
    let waiver = match finding {
        Some(finding) if finding.kind.agent_may_waive() => return None,
        Some(finding) => format!("A waiver ({}: {})", finding.path, finding.message),
        None => "A waiver".to_owned(),
    };
    Some(Decision::Ask(format!(
        "{waiver} is a person's decision. An agent can run `touchstone waive --propose ID --reason TEXT`."
    )))
}

/// `is_record` says whether the file is among Touchstone's records of past results.
pub(crate) fn about_edit(file: &str, is_record: bool) -> Option<Decision> {
    if !is_record && !is_policy_file(file) {
        return None;
    }
    Some(Decision::Ask(format!("{file} decides what the gates accept, so changing it is a person's decision.")))
}

pub(crate) fn about_unconfined() -> Decision {
    Decision::Ask("With --unconfined a mutant can delete any of the user's files, so it is a person's decision.".into())
}
