//! Refuses a gate whose exit status a pipe hides, because a failure would look like a pass.

use crate::Decision;

pub(crate) fn refusal(command: &str) -> Decision {
    Decision::Refuse(format!(
        "The pipe hides the exit status of `{command}`. Run it alone, or put `set -o pipefail;` before it."
    ))
}
