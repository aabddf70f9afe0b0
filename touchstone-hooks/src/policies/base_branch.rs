//! Refuses a commit on a base branch, because work reaches a shared branch through a pull request.

use crate::Decision;

const USUAL_BASES: [&str; 8] = ["main", "master", "trunk", "develop", "dev", "release", "staging", "production"];

/// The configured names decide. If there are none, the usual names count, and so does each remote's default branch.
pub(crate) fn is_base<'n>(
    branch: &str,
    configured: &[String],
    mut remote_defaults: impl Iterator<Item = &'n String>,
) -> bool {
    if !configured.is_empty() {
        return configured.iter().any(|name| name == branch);
    }
    USUAL_BASES.contains(&branch) || remote_defaults.any(|name| name == branch)
}

pub(crate) fn refusal(branch: &str) -> Decision {
    Decision::Refuse(format!(
        "`{branch}` is a base branch, so nothing is committed on it. Run `git switch -c NAME` first."
    ))
}
