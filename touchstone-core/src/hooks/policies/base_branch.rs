//! Work reaches a shared branch through a pull request.

use crate::hooks::Decision;

const USUAL: [&str; 8] = ["main", "master", "trunk", "develop", "dev", "release", "staging", "production"];

pub fn is_base<'n>(branch: &str, configured: &[String], mut remote_defaults: impl Iterator<Item = &'n String>) -> bool {
    match configured {
        [] => USUAL.contains(&branch) || remote_defaults.any(|name| name == branch),
        names => names.iter().any(|name| name == branch),
    }
}

pub fn refusal(branch: &str) -> Decision {
    Decision::Refuse(format!(
        "`{branch}` is a base branch, so nothing is committed on it. Run `git switch -c NAME` first."
    ))
}
