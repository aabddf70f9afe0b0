//! Refuses a plain `git commit` under `.crap-gated`, because it would skip the commit gates.

use crate::hooks::Decision;

pub(crate) fn refusal() -> Decision {
    let text = "`git commit` would skip this repository's commit gates. Run `touchstone commit` with the same options.";
    Decision::Refuse(text.to_owned())
}
