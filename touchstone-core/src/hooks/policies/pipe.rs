//! A gate whose exit status is lost looks green.

use crate::hooks::Decision;

pub fn refusal(command: &str) -> Decision {
    Decision::Refuse(format!(
        "The pipe hides the exit status of `{command}`. Run it alone, or put `set -o pipefail;` before it."
    ))
}
