//! `pre-commit`: the commit gates on whatever the pre-commit framework has been asked to check.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::PathBuf;

use super::Touchstone;
use crate::change::scope::ScopeKind;
use crate::gates::declaration_of;
use crate::host::git::{Git, entries};
use crate::model::{CheckRequest, Error, GateName, Report, Result, path_text};

pub struct PreCommitRequest {
    pub repo: PathBuf,
    /// The framework's `--from-ref` and `--to-ref`.
    pub from: Option<String>,
    pub to: Option<String>,
    /// The files that it passes. At a commit they are the staged ones, and with `--all-files` they are all.
    pub files: Vec<OsString>,
}

impl Touchstone {
    pub fn pre_commit(&self, request: &PreCommitRequest) -> Result<Report> {
        let git = Git::discover(&request.repo)?;
        let is_a_commit_gate = |gate: &GateName| declaration_of(*gate).runs_by_default.includes(ScopeKind::Commit);
        let gates = GateName::all().filter(is_a_commit_gate).collect();
        let check = CheckRequest { repo: request.repo.clone(), gates, ..CheckRequest::default() };
        if let Some(from) = &request.from {
            let to = request.to.as_deref().unwrap_or("HEAD");
            if git.require_commit(to)? != git.require_commit("HEAD")? {
                return Err(Error::setup(format!("`{to}` is not checked out"), "Check it out, or use --to-ref HEAD."));
            }
            return self.check(&CheckRequest { base: Some(from.clone()), ..check });
        }
        let staged: BTreeSet<String> =
            entries(&git.run(&["diff", "--cached", "--name-only", "--no-renames", "-z"])?).collect();
        let is_a_commit = !git.merge_heads().is_empty()
            || request.files.iter().all(|file| staged.contains(&path_text(file.as_encoded_bytes())));
        self.check(&CheckRequest { staged: is_a_commit, all: !is_a_commit, ..check })
    }
}
