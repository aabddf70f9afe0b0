//! The calls of [`Touchstone`], one file each.
//!
//! The first group are the commands that users run. The second serves the hooks, the pipeline and the reports.

mod check;
mod commit;
mod doctor;
mod init;
mod merge;
mod metrics;
pub(crate) mod pre_commit;
pub(crate) mod score;
mod signals;
mod verify;
mod waive;

pub(crate) mod added_tests;
pub(crate) mod changed_files;
pub(crate) mod report_context;
pub(crate) mod repository;
pub(crate) mod scripts;

use std::path::PathBuf;
use std::sync::Arc;

use crate::change::change_set::ChangeSet;
use crate::change::scope::Scope;
use crate::gates::scope::GatedScope;
use crate::host::git::Git;
use crate::host::process::Processes;
use crate::host::progress::{Cancel, Progress, Quiet};
use crate::host::tree::Tree;
use crate::language::{Language, Languages};
use crate::model::{BranchRequest, CommitId, Error, Result};
use crate::testing::TestFramework;
use crate::testing::choice::Frameworks;
use crate::testing::session::{Extent, TestSession};

/// The gates, for some languages and test frameworks.
///
/// A call never exits, prints, reads standard input, changes directory or keeps global state.
#[derive(Clone)]
pub struct Touchstone {
    languages: Languages,
    frameworks: Frameworks,
    progress: Arc<dyn Progress>,
    cancel: Cancel,
}

/// HEAD, against its merge base with a base branch.
struct Branch {
    gated: GatedScope,
    commit: CommitId,
    /// The name of the base branch.
    base: String,
}

impl Touchstone {
    pub fn new(languages: Vec<Box<dyn Language>>) -> Self {
        Self {
            languages: Languages::new(languages),
            frameworks: Frameworks::default(),
            progress: Arc::new(Quiet),
            cancel: Cancel::default(),
        }
    }

    /// Where this claims the same project as an earlier framework, this one runs it.
    pub fn with_framework(mut self, framework: Box<dyn TestFramework>) -> Self {
        self.frameworks.add(framework);
        self
    }

    pub fn with_progress(self, progress: Arc<dyn Progress>) -> Self {
        Self { progress, ..self }
    }

    pub fn with_cancel(self, cancel: Cancel) -> Self {
        Self { cancel, ..self }
    }

    pub fn languages(&self) -> &Languages {
        &self.languages
    }

    /// Gives [`Error::Cancelled`] once the call has been cancelled.
    pub fn check_cancel(&self) -> Result<()> {
        self.cancel.check()
    }

    fn processes(&self) -> Result<Processes> {
        Processes::new(self.cancel.clone())
    }

    fn gated(&self, scope: Scope) -> Result<GatedScope> {
        GatedScope::new(scope, &self.languages)
    }

    fn whole_change<'a>(&'a self, gated: &'a GatedScope) -> Result<ChangeSet<'a>> {
        gated.change(&self.languages, &[], self.progress.as_ref())
    }

    fn test_session<'a>(
        &'a self,
        gated: &'a GatedScope,
        change: &'a ChangeSet<'a>,
        processes: &'a Processes,
        extent: Extent,
    ) -> TestSession<'a> {
        TestSession::new(change, &self.frameworks, processes, gated.policy.config.confinement_settings(), extent)
    }

    fn branch(&self, request: &BranchRequest) -> Result<Branch> {
        let git = Git::discover(&request.repo)?;
        let commit = git.require_commit("HEAD")?;
        let base = self.base_or_default(&git, request.base.as_deref())?;
        Ok(Branch { gated: self.gated(Scope::branch(&git, &commit, &base)?)?, commit, base })
    }
}

/// The paths from the repository's root. A mistyped one would select nothing and pass, so each must be in some tree.
fn resolve_paths(git: &Git, paths: &[PathBuf], trees: &[&Tree]) -> Result<Vec<String>> {
    let mut resolved = Vec::new();
    for given in paths {
        // People are used to writing `./api/...` for a folder and all below it.
        let path = git.relative(if given.ends_with("...") { given.parent().unwrap_or(given) } else { given })?;
        if !trees.iter().any(|tree| tree.contains(&path)) {
            return Err(Error::setup(
                format!("{} is not in the measured tree", given.display()),
                "Check the path. With --staged it must be staged, and with --base or --all it must be committed.",
            ));
        }
        resolved.push(path);
    }
    Ok(resolved)
}
