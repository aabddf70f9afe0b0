//! Which commit a publication is about, and whether it has passed.

use std::time::Duration;

use serde::Deserialize;

use super::Judge;
use crate::Result;
use crate::hooks::Decision;
use crate::hooks::acts::Work;
use crate::hooks::policies::pull_request;
use crate::host::checkout::Checkout;
use crate::host::gh;

const GH_TIME: Duration = Duration::from_secs(4);

#[derive(Deserialize)]
struct PullRequest {
    #[serde(rename = "headRefOid")]
    commit: String,
    #[serde(rename = "baseRefName")]
    base: String,
}

impl Judge<'_> {
    pub(super) fn publication(&self, checkout: &Checkout, work: &Work) -> Result<Option<Decision>> {
        let git = checkout.git();
        let (rev, remote, base) = match work {
            Work::Deleted { branch } => {
                return Ok(self.is_base(checkout, branch)?.then(|| pull_request::deletion(branch)));
            }
            Work::Landed { branch, .. } if !self.is_base(checkout, branch)? => return Ok(None),
            Work::Landed { rev: Err(why), .. } => return Ok(Some(pull_request::undecided(why))),
            Work::Landed { rev: Ok(rev), remote, branch } => (Some(rev.clone()), remote.clone(), Some(branch.clone())),
            Work::Offered { rev, base } => (Some(rev.clone()), None, base.clone()),
            Work::Open { selector, rev } => {
                let selector = selector.as_deref().or(rev.as_deref().filter(|rev| *rev != "HEAD"));
                match gh::pull_request(&git.root, selector, "headRefOid,baseRefName", GH_TIME) {
                    Some(PullRequest { commit, base }) => (Some(commit), None, Some(base)),
                    None => (rev.clone(), None, None),
                }
            }
        };
        let remotes = checkout.remotes();
        let remote = remote.filter(|name| remotes.contains(name)).or(remotes.into_iter().next());
        let default = remote.as_deref().map(|remote| checkout.default_of(remote)).transpose()?.flatten();
        let names = match base.or(self.configured_bases(checkout).into_iter().next()).or(default) {
            Some(name) => vec![name],
            None => vec!["main".to_owned(), "master".to_owned()],
        };
        let tracking = names.iter().flat_map(|name| remote.iter().map(move |remote| format!("{remote}/{name}")));
        // The local branch says nothing about a push, for which it is the very thing that is sent.
        let is_push = matches!(work, Work::Landed { remote: Some(_), .. });
        let bases: Vec<String> = tracking.chain(names.iter().filter(|_| !is_push).cloned()).collect();
        let asked: Vec<&str> =
            [rev.as_deref().unwrap_or_default()].into_iter().chain(bases.iter().map(String::as_str)).collect();
        let commits = git.commits_of(&asked)?;
        let Some(commit) = &commits[0] else { return Ok(Some(pull_request::not_here())) };
        let Some((base, _)) = bases.iter().zip(&commits[1..]).find(|(_, tip)| tip.is_some()) else {
            return Ok(Some(pull_request::without_base(&names[0])));
        };
        let merge_base = git.merge_base(base, commit)?;
        if merge_base == *commit {
            return Ok(None);
        }
        let verification = self.touchstone.verification(&git, commit, base, merge_base)?;
        Ok(pull_request::judge(&verification, matches!(work, Work::Offered { .. })))
    }
}
