//! What a repository asks of the gates, for a caller that has to prepare work there.

use std::collections::BTreeMap;

use super::Touchstone;
use crate::change::policy::files::{or_marker_of_main_checkout, working_text};
use crate::change::purpose::{Purpose, purpose};
use crate::change::scope::{Scope, ScopeKind};
use crate::change::selection::is_foreign_source;
use crate::change::tool_copy::variables_in_checkout;
use crate::gates::checks::notes;
use crate::gates::policy::Policy;
use crate::gates::scope::default_base;
use crate::host::copy::ignored::fill_worktree;
use crate::host::git::Git;
use crate::host::tree::Tree;
use crate::language::FileClass;
use crate::model::{CommitId, RepoRequest, Result};

pub struct CommitPolicy {
    pub policy: Policy,
    /// The commands of the `checks` gate.
    pub checks: Vec<String>,
    /// Most of the source is in a language that no gate measures.
    pub is_mostly_unsupported: bool,
}

impl Touchstone {
    /// As the files on disk have it.
    pub fn working_policy(&self, git: &Git) -> Result<Policy> {
        Policy::read(&self.languages.names(), |file| or_marker_of_main_checkout(working_text(git, file)?, git, file))
    }

    pub fn base_or_default(&self, git: &Git, base: Option<&str>) -> Result<String> {
        match base {
            Some(base) => Ok(base.to_owned()),
            None => default_base(git, &self.languages),
        }
    }

    pub fn policy_of_commit(&self, git: &Git, commit: &CommitId) -> Result<CommitPolicy> {
        let gated = self.gated(Scope::everything(git, commit)?)?;
        let tree = &gated.scope.tree;
        let listed = notes::listed_in(tree)?.map(|listed| listed.checks).unwrap_or_default();
        Ok(CommitPolicy {
            checks: listed.into_iter().map(|check| check.command).collect(),
            is_mostly_unsupported: self.is_mostly_unsupported(tree),
            policy: gated.policy,
        })
    }

    fn is_mostly_unsupported(&self, tree: &Tree) -> bool {
        let mut supported = 0;
        let mut unsupported = 0;
        for path in tree.files.keys().filter(|path| purpose(path, &self.languages) == Purpose::Product) {
            if self.languages.class_of(path) == Some(FileClass::Source) {
                supported += 1;
            } else if is_foreign_source(path) {
                unsupported += 1;
            }
        }
        unsupported > supported
    }

    /// Gives a new worktree the main checkout's ignored files. Returns the variables with which its tests run there.
    pub fn prepare_worktree(&self, request: &RepoRequest) -> Result<BTreeMap<String, String>> {
        let git = Git::discover(&request.repo)?;
        let head = git.require_commit("HEAD")?;
        // Compared with itself, the tree has no change to read.
        let gated = self.gated(Scope::new(&git, ScopeKind::Everything, head.as_str(), std::slice::from_ref(&head))?)?;
        fill_worktree(&git, &gated.scope.tree, &gated.policy.config.link, &self.languages)?;
        Ok(variables_in_checkout(&self.whole_change(&gated)?, &self.processes()?))
    }
}
