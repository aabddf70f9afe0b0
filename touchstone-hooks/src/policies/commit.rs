//! Refuses a plain `git commit` under `.crap-gated`, because it would skip the commit gates.

use touchstone_core::Result;
use touchstone_core::client::CRAP_MARKER;

use crate::Decision;
use crate::acts::CommitCommand;

/// `has_marker` may have to ask git, so it is called only when the answer matters.
pub(crate) fn judge(command: CommitCommand, has_marker: impl FnOnce(&str) -> Result<bool>) -> Result<Option<Decision>> {
    if command != CommitCommand::GitCommit || !has_marker(CRAP_MARKER)? {
        return Ok(None);
    }
    let text = "`git commit` would skip this repository's commit gates. Run `touchstone commit` with the same options.";
    Ok(Some(Decision::Refuse(text.to_owned())))
}
