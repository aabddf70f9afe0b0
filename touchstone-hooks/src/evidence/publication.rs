//! Which commit a publication is about, and whether it has passed.

use std::time::Duration;

use serde::Deserialize;

use super::HookEvaluator;
use crate::Decision;
use crate::acts::Work;
use crate::policies::pull_request;
use touchstone_core::Result;
use touchstone_core::client::Checkout;
use touchstone_core::client::{default_branch_names, gh};

const GH_TIME: Duration = Duration::from_secs(4);

#[derive(Deserialize)]
struct PullRequest {
    #[serde(rename = "headRefOid")]
    commit: String,
    #[serde(rename = "baseRefName")]
    base: String,
}

/// What is published, and where to. What the command does not say is `None`.
struct Target {
    rev: Option<String>,
    remote: Option<String>,
    base: Option<String>,
}

impl HookEvaluator<'_> {
    pub(super) fn publication(&self, checkout: &Checkout, work: &Work) -> Result<Option<Decision>> {
        let target = match work {
            Work::Deleted { branch } | Work::Landed { branch, .. } if !self.is_base(checkout, branch)? => {
                return Ok(None);
            }
            Work::Deleted { branch } => return Ok(Some(pull_request::deletion(branch))),
            Work::Landed { rev: Err(why), .. } => return Ok(Some(pull_request::undecided(why))),
            Work::Landed { rev: Ok(rev), remote, branch } => {
                Target { rev: Some(rev.clone()), remote: remote.clone(), base: Some(branch.clone()) }
            }
            Work::Offered { rev, base } => Target { rev: Some(rev.clone()), remote: None, base: base.clone() },
            Work::Open { selector, rev } => open_pull_request(checkout, selector.as_deref(), rev.as_deref()),
        };
        let remotes = checkout.remotes();
        let remote = remotes.iter().find(|name| target.remote.as_ref() == Some(name)).or(remotes.first());
        let names = self.names_of_base(checkout, &target, remote)?;
        let mut bases = Vec::new();
        if let Some(remote) = remote {
            bases.extend(names.iter().map(|name| format!("{remote}/{name}")));
        }
        // The local branch says nothing about a push, for which it is the very thing that is sent.
        let is_push = matches!(work, Work::Landed { remote: Some(_), .. });
        if !is_push {
            bases.extend_from_slice(&names);
        }

        // One call to git resolves them all.
        let git = checkout.git();
        let mut revs = vec![target.rev.as_deref().unwrap_or_default()];
        revs.extend(bases.iter().map(String::as_str));
        let commits = git.commits_of(&revs)?;
        let Some(commit) = &commits[0] else { return Ok(Some(pull_request::not_here())) };
        let Some((base, _)) = bases.iter().zip(&commits[1..]).find(|(_, tip)| tip.is_some()) else {
            return Ok(Some(pull_request::without_base(&names[0])));
        };
        let merge_base = git.merge_base(base, commit)?;
        if merge_base == *commit {
            return Ok(None);
        }
        let verification = self.touchstone.verify_commit(&git, commit, base, merge_base)?;
        Ok(pull_request::judge(&verification, matches!(work, Work::Offered { .. })))
    }

    /// The names that the base branch may have, the likeliest first.
    fn names_of_base(&self, checkout: &Checkout, target: &Target, remote: Option<&String>) -> Result<Vec<String>> {
        // A branch that names itself would be compared with itself.
        let own = checkout.branch()?;
        let configured = || self.configured_bases(checkout).into_iter().find(|name| Some(name) != own.as_ref());
        let named = target.base.clone().or_else(configured);
        let remote_head = match remote {
            Some(remote) => checkout.default_of(remote)?,
            None => None,
        };
        Ok(default_branch_names(named.as_deref(), remote_head.as_deref()).into_iter().map(str::to_owned).collect())
    }
}

/// Only the host knows the commit and the base of a pull request that exists. Without an answer, `rev` is judged.
fn open_pull_request(checkout: &Checkout, selector: Option<&str>, rev: Option<&str>) -> Target {
    let selector = selector.or(rev.filter(|rev| *rev != "HEAD"));
    match gh::pull_request(&checkout.root, selector, "headRefOid,baseRefName", GH_TIME) {
        Some(PullRequest { commit, base }) => Target { rev: Some(commit), remote: None, base: Some(base) },
        None => Target { rev: rev.map(str::to_owned), remote: None, base: None },
    }
}
