//! A checkout as its files show it. Most hook calls need no more, and starting git would triple their time.

use std::fs;
use std::path::{Component, Path, PathBuf};

use super::git::Git;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Checkout {
    pub root: PathBuf,
    pub git_dir: PathBuf,
    pub common_dir: PathBuf,
}

impl Checkout {
    /// The checkout that holds a path, which need not exist.
    pub fn around(path: &Path) -> Option<Self> {
        resolved(path).ancestors().find_map(Self::at)
    }

    fn at(root: &Path) -> Option<Self> {
        let marker = root.join(".git");
        let git_dir = match marker.metadata().ok()?.is_dir() {
            true => marker,
            false => resolved(&root.join(fs::read_to_string(marker).ok()?.strip_prefix("gitdir:")?.trim())),
        };
        let common = fs::read_to_string(git_dir.join("commondir"));
        let common_dir = common.map_or(git_dir.clone(), |common| resolved(&git_dir.join(common.trim())));
        if !git_dir.join("HEAD").exists() {
            return None;
        }
        Some(Self { root: root.to_owned(), git_dir, common_dir })
    }

    pub fn git(&self) -> Git {
        Git::at(&self.root, &self.git_dir, &self.common_dir)
    }

    /// `None` when HEAD is detached.
    pub fn branch(&self) -> crate::model::Result<Option<String>> {
        self.target_of(&self.git_dir, "HEAD", "refs/heads/")
    }

    pub fn remotes(&self) -> Vec<String> {
        let config = self.config_text();
        let names = config.lines().filter_map(|line| line.trim().strip_prefix("[remote \"")?.split('"').next());
        let mut names: Vec<String> = names.map(str::to_owned).collect();
        names.sort_by_key(|name| name != "origin");
        names
    }

    /// Whether one of the remotes is this `owner/name` on some host.
    pub fn has_remote_named(&self, repository: &str) -> bool {
        let short = repository.trim_end_matches(".git").rsplitn(3, '/').take(2).collect::<Vec<_>>();
        let ending = short.into_iter().rev().collect::<Vec<_>>().join("/").to_lowercase();
        let config = self.config_text().to_lowercase();
        config.lines().any(|line| line.trim().trim_end_matches('/').trim_end_matches(".git").ends_with(&ending))
    }

    pub fn default_of(&self, remote: &str) -> crate::model::Result<Option<String>> {
        self.target_of(&self.common_dir, &format!("refs/remotes/{remote}/HEAD"), &format!("refs/remotes/{remote}/"))
    }

    fn target_of(&self, folder: &Path, symbolic: &str, prefix: &str) -> crate::model::Result<Option<String>> {
        let target = match self.common_dir.join("reftable").exists() {
            true => self.git().ask(&["symbolic-ref", "--quiet", symbolic])?,
            false => fs::read_to_string(folder.join(symbolic)).ok().map(|text| text.replacen("ref:", "", 1)),
        };
        Ok(target.and_then(|target| Some(target.trim().strip_prefix(prefix)?.to_owned())))
    }

    fn config_text(&self) -> String {
        fs::read_to_string(self.common_dir.join("config")).unwrap_or_default()
    }

    /// Whether a file is at the root of this checkout or of the main one.
    pub fn shows(&self, marker: &str) -> bool {
        self.git().checkouts().iter().any(|checkout| checkout.root.join(marker).exists())
    }
}

/// The path with its links followed as far as it exists, and without `.` and `..`.
pub fn resolved(path: &Path) -> PathBuf {
    let existing =
        path.ancestors().find_map(|above| Some((above.canonicalize().ok()?, path.strip_prefix(above).ok()?)));
    existing.map_or(path.to_owned(), |(real, rest)| normalized(&real.join(rest)))
}

/// The path without `.` and `..`, as a shell's `cd` reads it.
pub fn normalized(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        if part == Component::ParentDir {
            plain.pop();
        } else {
            plain.push(part);
        }
    }
    plain
}
