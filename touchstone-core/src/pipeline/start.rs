//! What a run settles before it needs the network, and what the fresh base then asks of it.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Ticket;
use crate::host::git::Git;
use crate::measure::scope::{Scope, default_base};
use crate::policy::config::PipelineSettings;
use crate::{Error, Gate, RepoRequest, Result, Touchstone};

const CHANGE_TYPES: [&str; 9] = ["feat", "fix", "chore", "refactor", "docs", "test", "perf", "build", "ci"];

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct StartRequest {
    pub repo: PathBuf,
    pub ticket: String,
    pub change_type: Option<String>,
    pub base: Option<String>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Start {
    pub ticket: Ticket,
    /// The main checkout.
    pub root: PathBuf,
    pub worktree: PathBuf,
    pub remote: String,
    /// The branch on the remote that the pull request is for.
    pub base: String,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct BasePolicy {
    /// The gates that the pull request must pass.
    pub gates: Vec<Gate>,
    pub not_opted_in: Vec<Gate>,
    pub settings: PipelineSettings,
}

impl Touchstone {
    pub fn pipeline_start(&self, request: &StartRequest) -> Result<Start> {
        let ticket = Ticket::parse(&request.ticket)?;
        if let Some(unknown) = request.change_type.as_deref().filter(|given| !CHANGE_TYPES.contains(given)) {
            return Err(Error::setup(
                format!("unknown type `{unknown}`"),
                format!("Use one of: {}.", CHANGE_TYPES.join(", ")),
            ));
        }
        let git = Git::discover(&request.repo)?;
        let no_remote = || Error::setup("the repository has no remote", "Add the one that the pull request is for.");
        let remote = git.remote()?.ok_or_else(no_remote)?;
        let base = request.base.clone().map_or_else(|| default_base(&git, &self.languages), Ok)?;
        let base = base.strip_prefix(&format!("{remote}/")).unwrap_or(&base).to_owned();
        if base.starts_with('-') || git.ask(&["check-ref-format", &format!("refs/heads/{base}")])?.is_none() {
            return Err(Error::setup(
                format!("`{base}` is not a branch name"),
                "Give a branch of the remote, such as --base main.",
            ));
        }
        let root = git.main_checkout().unwrap_or(git).root;
        Ok(Start { worktree: root.join(".claude/worktrees").join(&ticket.marker), ticket, root, remote, base })
    }

    /// Read from the worktree before any agent has touched it.
    pub fn pipeline_policy(&self, request: &RepoRequest) -> Result<BasePolicy> {
        let policy = Scope::everything(&Git::discover(&request.repo)?, &self.languages)?.policy;
        let opted_in = policy.opted_in();
        Ok(BasePolicy {
            not_opted_in: Gate::MARKED.into_iter().filter(|gate| !opted_in.contains(gate)).collect(),
            // A pull request that nothing measured is not what anybody starts the pipeline for.
            gates: if opted_in.is_empty() { Gate::MARKED.to_vec() } else { opted_in },
            settings: policy.config.pipeline,
        })
    }
}
