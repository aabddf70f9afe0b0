//! What the earlier commands of a line will have done to repositories by the time that a later one runs.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::Rev;
use crate::Result;
use crate::hooks::shell::{UNKNOWN, is_known};
use crate::host::checkout::{Checkout, resolved};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Plans {
    /// Some program has run, so a folder that is missing now may be there by then.
    pub may_make_folders: bool,
    pub(super) folders: BTreeSet<PathBuf>,
    pub(super) repositories: BTreeMap<PathBuf, Place>,
    /// By the checkout's root.
    heads: BTreeMap<PathBuf, Head>,
    /// The branches that are made or moved, and where each then stands.
    branches: BTreeMap<(PathBuf, String), Rev>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Place {
    In(Checkout),
    /// No repository, or a new one with neither a remote nor a marker.
    Unguarded,
    Unknown,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Head {
    /// Its name may not be known.
    On(String),
    Detached(Rev),
}

impl Plans {
    pub fn makes(&self, folder: &Path) -> bool {
        folder.starts_with("/nonexistent/mktemp") || self.folders.iter().any(|made| made.starts_with(folder))
    }

    pub fn branch_in(&self, checkout: &Checkout) -> Option<String> {
        self.branch(checkout).ok().flatten()
    }

    pub(super) fn place(&self, folder: Option<&Path>) -> Place {
        let Some(folder) = folder else { return Place::Unknown };
        let planned = resolved(folder).ancestors().find_map(|above| self.repositories.get(above)).cloned();
        planned.unwrap_or_else(|| Checkout::around(folder).map_or(Place::Unguarded, Place::In))
    }

    pub(super) fn branch(&self, checkout: &Checkout) -> Result<Option<String>> {
        match self.heads.get(&checkout.root) {
            Some(Head::On(branch)) => Ok(Some(branch.clone())),
            Some(Head::Detached(_)) => Ok(None),
            None => checkout.branch(),
        }
    }

    pub(super) fn switch(&mut self, checkout: &Checkout, head: Head) {
        self.heads.insert(checkout.root.clone(), head);
    }

    pub(super) fn has_made(&self, checkout: &Checkout, branch: &str) -> bool {
        self.branches.contains_key(&(checkout.common_dir.clone(), branch.to_owned()))
    }

    pub(super) fn set(&mut self, checkout: &Checkout, branch: &str, to: Rev) {
        self.branches.insert((checkout.common_dir.clone(), branch.to_owned()), to);
    }

    pub(super) fn move_head(&mut self, checkout: &Checkout) -> Result<()> {
        let moved = Err("an earlier part of this line moves the commit that has to be verified".to_owned());
        match self.branch(checkout)? {
            Some(branch) => self.set(checkout, &branch, moved),
            None => self.switch(checkout, Head::Detached(moved)),
        }
        Ok(())
    }

    /// A name for the same commit that holds now, before the line runs.
    pub(super) fn rev(&self, checkout: &Checkout, rev: &str) -> Result<Rev> {
        let (name, suffix) = rev.split_at(rev.find(['~', '^']).unwrap_or(rev.len()));
        let name = match (name, self.heads.get(&checkout.root)) {
            ("HEAD" | "@", Some(Head::Detached(at))) => return Ok(at.clone().map(|at| at + suffix)),
            ("HEAD" | "@", _) => self.branch(checkout)?.unwrap_or("HEAD".to_owned()),
            ("-", _) if !self.heads.is_empty() => UNKNOWN.into(),
            ("-", _) => "@{-1}".to_owned(),
            _ => name.strip_prefix("refs/heads/").unwrap_or(name).to_owned(),
        };
        let is_lost = self.branches.keys().any(|(_, branch)| !is_known(branch));
        if !is_known(&name) || !is_known(suffix) || is_lost {
            return Ok(Err("the commit is named by a value that is not known yet".to_owned()));
        }
        let planned = self.branches.get(&(checkout.common_dir.clone(), name.clone())).cloned();
        Ok(planned.unwrap_or(Ok(name)).map(|at| at + suffix))
    }
}
