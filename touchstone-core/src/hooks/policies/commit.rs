//! Under `.crap-gated`, each commit passes the commit gates.

use crate::hooks::Decision;

pub fn refusal() -> Decision {
    let text = "`git commit` would skip this repository's commit gates. Run `touchstone commit` with the same options.";
    Decision::Refuse(text.to_owned())
}
