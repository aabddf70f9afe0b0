//! What the earlier commands of a line will have done to repositories by the time that a later one runs.
//!
//! A hook judges a line before any of it has run. In `git switch -c fix && git push origin fix`, git does not know
//! `fix` yet. The plans record that it will stand where the current branch does, so the push is judged by that commit.
//! With a `git commit` in between, they record that `fix` will have moved to a commit that cannot be verified yet.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::Rev;
use crate::shell::{TEMPORARY_FOLDER, UNKNOWN, is_known};
use touchstone_core::Result;
use touchstone_core::client::{Checkout, resolved};

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Plans {
    /// Whether some program will have run, which may have made any folder that is missing.
    pub(crate) may_make_folders: bool,
    /// The folders that are sure to be made.
    pub(super) folders: BTreeSet<PathBuf>,
    /// New repositories and worktrees, by their root.
    pub(super) repositories: BTreeMap<PathBuf, Place>,
    /// Where HEAD is switched to, by the checkout's root.
    heads: BTreeMap<PathBuf, Head>,
    /// Where each branch that is made or moved will stand.
    branches: BTreeMap<Branch, Rev>,
}

/// The repository that a folder is in.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum Place {
    In(Checkout),
    /// No repository, or a new one with neither a remote nor a marker.
    Unguarded,
    Unknown,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Head {
    /// On this branch, whose name may have unknown parts.
    On(String),
    Detached(Rev),
}

/// A branch belongs to a repository, and all its worktrees share it.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Branch {
    common_dir: PathBuf,
    name: String,
}

impl Branch {
    fn new(checkout: &Checkout, name: &str) -> Self {
        Self { common_dir: checkout.common_dir.clone(), name: name.to_owned() }
    }
}

impl Plans {
    /// Whether the folder is sure to be made, by itself or as the parent of another.
    pub(crate) fn makes_folder(&self, folder: &Path) -> bool {
        folder.starts_with(TEMPORARY_FOLDER) || self.folders.iter().any(|made| made.starts_with(folder))
    }

    /// The repository that the folder will be in. `folder` is `None` if it is not known.
    pub(super) fn place(&self, folder: Option<&Path>) -> Place {
        let Some(folder) = folder else { return Place::Unknown };
        for ancestor in resolved(folder).ancestors() {
            if let Some(planned) = self.repositories.get(ancestor) {
                return planned.clone();
            }
        }
        match Checkout::around(folder) {
            Some(checkout) => Place::In(checkout),
            None => Place::Unguarded,
        }
    }

    /// The branch that will be checked out, or `None` if HEAD will be detached.
    pub(crate) fn current_branch(&self, checkout: &Checkout) -> Result<Option<String>> {
        match self.heads.get(&checkout.root) {
            Some(Head::On(branch)) => Ok(Some(branch.clone())),
            Some(Head::Detached(_)) => Ok(None),
            None => checkout.branch(),
        }
    }

    pub(super) fn switch(&mut self, checkout: &Checkout, head: Head) {
        self.heads.insert(checkout.root.clone(), head);
    }

    /// Whether an earlier command makes or moves this branch.
    pub(super) fn has_branch(&self, checkout: &Checkout, name: &str) -> bool {
        self.branches.contains_key(&Branch::new(checkout, name))
    }

    pub(super) fn set_branch(&mut self, checkout: &Checkout, name: &str, to: Rev) {
        self.branches.insert(Branch::new(checkout, name), to);
    }

    /// Records that HEAD moves to a commit that cannot be named yet, as after a commit or a rebase.
    pub(super) fn move_head(&mut self, checkout: &Checkout) -> Result<()> {
        let moved = Err("an earlier part of this line moves the commit that has to be verified".to_owned());
        match self.current_branch(checkout)? {
            Some(branch) => self.set_branch(checkout, &branch, moved),
            None => self.switch(checkout, Head::Detached(moved)),
        }
        Ok(())
    }

    /// Translates a revision in a later command into one that names the same commit before the line runs.
    pub(super) fn resolve(&self, checkout: &Checkout, rev: &str) -> Result<Rev> {
        // In `main~2`, the name is `main` and the suffix is `~2`.
        let suffix_start = rev.find(['~', '^']).unwrap_or(rev.len());
        let (name, suffix) = rev.split_at(suffix_start);
        let name = match name {
            "HEAD" | "@" => {
                if let Some(Head::Detached(commit)) = self.heads.get(&checkout.root) {
                    return Ok(commit.clone().map(|commit| commit + suffix));
                }
                self.current_branch(checkout)?.unwrap_or("HEAD".to_owned())
            }
            // `-` is the previous branch, which git's log of HEAD gives only if this line has not switched yet.
            "-" if self.heads.is_empty() => "@{-1}".to_owned(),
            "-" => UNKNOWN.into(),
            _ => name.strip_prefix("refs/heads/").unwrap_or(name).to_owned(),
        };

        // A branch of unknown name may be this one.
        let unknown_branch_has_moved = self.branches.keys().any(|branch| !is_known(&branch.name));
        if !is_known(&name) || !is_known(suffix) || unknown_branch_has_moved {
            return Ok(Err("the commit is named by a value that is not known yet".to_owned()));
        }
        let commit = match self.branches.get(&Branch::new(checkout, &name)) {
            Some(planned) => planned.clone(),
            None => Ok(name),
        };
        Ok(commit.map(|commit| commit + suffix))
    }
}
