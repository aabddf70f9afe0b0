//! Runs a caller's own scripts in a private copy, on HEAD or on an earlier commit.

use std::process::Command;
use std::time::Duration;

use super::Touchstone;
use crate::change::scope::{Scope, ScopeKind};
use crate::change::tool_copy::{BaseResults, ToolCopy};
use crate::host::git::Git;
use crate::host::process::Finished;
use crate::model::{CommitId, Result};

#[derive(Clone, Copy)]
pub enum Side {
    Head,
    Earlier,
}

pub struct ScriptRunner<'a>(ToolCopy<'a>);

impl Touchstone {
    pub fn with_scripts<T>(
        &self,
        git: &Git,
        earlier: CommitId,
        work: impl FnOnce(&mut ScriptRunner<'_>) -> Result<T>,
    ) -> Result<T> {
        let head = git.tree_of(&git.require_commit("HEAD")?)?;
        let gated = self.gated(Scope::new(git, ScopeKind::WorkingTree, &head, &[earlier])?)?;
        let change = self.whole_change(&gated)?;
        work(&mut ScriptRunner(ToolCopy::new(&change, &self.processes()?, BaseResults::Fresh)))
    }
}

impl ScriptRunner<'_> {
    /// Runs `sh` at the root of a fresh copy, in the project's own environment. `prepare` gives it its arguments.
    pub fn run(&mut self, side: Side, time: Duration, prepare: impl FnOnce(&mut Command)) -> Result<Finished> {
        let scope = self.0.change.scope;
        let tree = match side {
            Side::Head => &scope.tree,
            Side::Earlier => scope.base(),
        };
        let mut shell = self.0.hold(tree)?.command("sh", "");
        prepare(&mut shell);
        self.0.processes.run(&mut shell, self.0.processes.trial_limits(time))
    }

    /// Whether HEAD has added this line since the earlier commit.
    pub fn is_added(&self, path: &str, line: u32) -> Result<bool> {
        self.0.change.is_added(path, line)
    }
}
