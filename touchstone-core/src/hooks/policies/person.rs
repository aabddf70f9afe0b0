//! Only a person loosens the gates.

use crate::Finding;
use crate::hooks::Decision;
use crate::policy::is_policy_file;

/// `finding` is absent where no recent run has the id.
pub fn about_waiver(finding: Option<&Finding>) -> Option<Decision> {
    let what = finding.map_or(String::new(), |finding| format!(" ({}: {})", finding.path, finding.message));
    finding.is_none_or(|finding| !finding.kind.agent_may_waive()).then(|| {
        Decision::Ask(format!(
            "A waiver{what} is a person's decision. An agent can run `touchstone waive --propose ID --reason TEXT`."
        ))
    })
}

pub fn about_edit(file: &str, is_record: bool) -> Option<Decision> {
    (is_record || is_policy_file(file))
        .then(|| Decision::Ask(format!("{file} decides what the gates accept, so changing it is a person's decision.")))
}

pub fn about_unconfined() -> Decision {
    Decision::Ask("With --unconfined a mutant can delete any of the user's files, so it is a person's decision.".into())
}
