//! The `git` program, through plumbing that the user's settings cannot reword.

use std::ffi::OsStr;
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use super::cache::CacheEntry;
use super::checkout::Checkout;
use super::logging;
use super::process::{GIT_LOCATION, not_started};
use crate::model::joined;
use crate::model::{CommitId, path_text};
use crate::model::{Error, Result};

/// Options under which writing an index runs no hook, whether from the folder or from git's settings.
pub(super) const NO_HOOKS: [&str; 4] = ["-c", "core.hooksPath=/dev/null", "-c", "hook.post-index-change.enabled=false"];

#[derive(Debug, Clone)]
pub struct Git {
    /// The top of this worktree.
    pub root: PathBuf,
    /// Where the caller stands, relative to `root`.
    pub prefix: String,
    pub git_dir: PathBuf,
    pub common_dir: PathBuf,
    /// Inside a hook this is the index that git is about to commit.
    pub(super) index: PathBuf,
    cache: Arc<OnceLock<Result<CacheEntry>>>,
    /// Where the objects of snapshots are stored.
    pub(super) snapshots: Arc<OnceLock<Result<PathBuf>>>,
}

impl Git {
    pub fn discover(folder: &Path) -> Result<Self> {
        Self::locate(&mut Command::new("git"), folder)
    }

    pub(super) fn at(root: &Path, git_dir: &Path, common_dir: &Path) -> Self {
        Self {
            root: root.into(),
            prefix: String::new(),
            git_dir: git_dir.into(),
            common_dir: common_dir.into(),
            index: git_dir.join("index"),
            cache: Arc::default(),
            snapshots: Arc::default(),
        }
    }

    /// Another repository than the one that a surrounding hook's variables describe.
    pub fn other(folder: &Path) -> Result<Self> {
        Self::locate(&mut unlocated(), folder)
    }

    fn locate(command: &mut Command, folder: &Path) -> Result<Self> {
        command.arg("-C").arg(folder).args(["rev-parse", "--path-format=absolute", "--show-toplevel", "--git-dir"]);
        let found = finish(command.args(["--git-common-dir", "--git-path", "index", "--show-prefix"]), None)?;
        let lines: Vec<&Path> = found.stdout.split(|&b| b == b'\n').map(|l| OsStr::from_bytes(l).as_ref()).collect();
        match lines[..] {
            [root, git_dir, common_dir, index, prefix, ..] if found.status.success() && root.is_absolute() => {
                Ok(Self {
                    prefix: joined("", &path_text(prefix.as_os_str().as_bytes())),
                    index: index.into(),
                    ..Self::at(root, git_dir, common_dir)
                })
            }
            _ => Err(Error::setup(
                format!("no git working tree here: {}", String::from_utf8_lossy(&found.stderr).trim()),
                "Run Touchstone inside a repository, or name one with -C. It needs git 2.31 or later.",
            )),
        }
    }

    pub fn command(&self) -> Command {
        let mut command = unlocated();
        command.current_dir(&self.root).env("GIT_DIR", &self.git_dir).env("GIT_WORK_TREE", &self.root);
        command.env("GIT_INDEX_FILE", &self.index).env("GIT_OPTIONAL_LOCKS", "0");
        command
    }

    pub fn run(&self, args: &[&str]) -> Result<Vec<u8>> {
        succeed(self.command().args(args), None)
    }

    /// The answer to a question that git may answer with "no".
    pub fn ask(&self, args: &[&str]) -> Result<Option<String>> {
        let output = finish(self.command().args(args), None)?;
        Ok(if output.status.success() { Some(line(&output.stdout)) } else { None })
    }

    pub fn commit_of(&self, rev: &str) -> Result<Option<CommitId>> {
        let id = self.ask(&["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{rev}^{{commit}}")])?;
        Ok(id.map(CommitId::from_git))
    }

    /// [`Self::commit_of`] for each, with one call of git.
    pub fn commits_of(&self, revs: &[&str]) -> Result<Vec<Option<CommitId>>> {
        let asked: String = revs.iter().map(|rev| format!("{}^{{commit}}\n", rev.replace('\n', " "))).collect();
        let answer = succeed(self.command().args(["cat-file", "--batch-check=%(objectname)"]), Some(asked.as_bytes()))?;
        // Git answers a name that it does not know with that name and the word "missing".
        let commit_in = |row: &str| if row.contains(' ') { None } else { Some(CommitId::from_git(row)) };
        Ok(line(&answer).lines().map(commit_in).collect())
    }

    pub(crate) fn parents_of(&self, commit: &CommitId) -> Result<Vec<CommitId>> {
        let parents = self.run(&["rev-parse", &format!("{commit}^@")])?;
        Ok(line(&parents).lines().map(CommitId::from_git).collect())
    }

    pub fn require_commit(&self, rev: &str) -> Result<CommitId> {
        self.commit_of(rev)?.ok_or_else(|| {
            let remedy = match rev {
                "HEAD" => "Make a first commit, or check the files with `touchstone check --staged`.",
                _ => "Check the name, or fetch it with `git fetch`.",
            };
            Error::setup(format!("`{rev}` names no commit"), remedy)
        })
    }

    pub fn tree_of(&self, commit: &CommitId) -> Result<String> {
        Ok(line(&self.run(&["rev-parse", &format!("{commit}^{{tree}}")])?))
    }

    pub fn merge_base(&self, base: &str, commit: &CommitId) -> Result<CommitId> {
        if let Some(found) = self.ask(&["merge-base", "--end-of-options", base, commit.as_str()])? {
            return Ok(CommitId::from_git(found));
        }
        self.require_commit(base)?;
        let remedy = if self.is_shallow() {
            "This clone is shallow: run `git fetch --unshallow` (in GitHub Actions, set `fetch-depth: 0`)."
        } else {
            "Name a base that shares history with this branch, or use --all."
        };
        Err(Error::setup(format!("no merge base with `{base}`"), remedy))
    }

    pub(crate) fn is_shallow(&self) -> bool {
        self.common_dir.join("shallow").exists()
    }

    pub fn remote(&self) -> Result<Option<String>> {
        let remotes = line(&self.run(&["remote"])?);
        Ok(remotes.lines().find(|name| *name == "origin").or(remotes.lines().next()).map(str::to_owned))
    }

    /// The first of [`default_branch_names`] that the remote has, or else the first that this repository has.
    pub(crate) fn default_branch(&self, named: Option<&str>) -> Result<String> {
        let names = default_branch_names(named, Some("HEAD"));
        let mut refs = Vec::new();
        if let Some(remote) = self.remote()? {
            refs.extend(names.iter().map(|name| format!("refs/remotes/{remote}/{name}")));
        }
        refs.extend(names.iter().map(|name| format!("refs/heads/{name}")));
        let format = "--format=%(refname) %(if)%(symref)%(then)%(symref:short)%(else)%(refname:short)%(end)";
        let listed = line(&succeed(self.command().args(["for-each-ref", format]).args(&refs), None)?);
        let short = |name: &String| listed.lines().find_map(|row| row.strip_prefix(name)?.strip_prefix(' '));
        refs.iter().find_map(short).map(str::to_owned).ok_or_else(|| {
            Error::setup(
                format!("cannot find the default branch ({})", named.unwrap_or("the remote's HEAD, main or master")),
                "Name it with --base REF, or set `base_branches` in touchstone.toml.",
            )
        })
    }

    /// The other parents of the merge that is under way.
    pub fn merge_heads(&self) -> Vec<CommitId> {
        let heads = std::fs::read_to_string(self.git_dir.join("MERGE_HEAD")).unwrap_or_default();
        heads.lines().map(CommitId::from_git).collect()
    }

    /// The checkout that owns the repository, when this one is a linked worktree.
    pub fn main_checkout(&self) -> Option<Self> {
        let is_linked = self.git_dir != self.common_dir;
        if !is_linked || !self.common_dir.ends_with(".git") {
            return None;
        }
        Some(Self::at(self.common_dir.parent()?, &self.common_dir, &self.common_dir))
    }

    pub fn main_or_self(&self) -> Self {
        self.main_checkout().unwrap_or_else(|| self.clone())
    }

    /// This worktree, then the main one if that is another.
    pub fn checkouts(&self) -> Vec<Self> {
        [self.clone()].into_iter().chain(self.main_checkout()).collect()
    }

    /// The top of every worktree of the repository.
    pub fn worktree_roots(&self) -> Vec<PathBuf> {
        let mut roots: Vec<PathBuf> = self.checkouts().into_iter().map(|git| git.root).collect();
        for linked in std::fs::read_dir(self.common_dir.join("worktrees")).into_iter().flatten().flatten() {
            let marker = std::fs::read(linked.path().join("gitdir")).unwrap_or_default();
            if !marker.is_empty() {
                roots.push(linked.path().join(OsStr::from_bytes(marker.trim_ascii_end())).with_file_name(""));
            }
        }
        roots
    }

    pub fn checkout(&self) -> Checkout {
        Checkout { root: self.root.clone(), git_dir: self.git_dir.clone(), common_dir: self.common_dir.clone() }
    }

    /// This repository's folder in Touchstone's cache.
    pub fn cache(&self) -> Result<&CacheEntry> {
        self.cache.get_or_init(|| CacheEntry::of_repository(&self.common_dir)).as_ref().map_err(Clone::clone)
    }

    /// Turns a path that the caller gave into one relative to the root.
    pub fn relative(&self, path: &Path) -> Result<String> {
        let resolved = if path.is_absolute() { path.canonicalize().unwrap_or(path.into()) } else { path.into() };
        let relative = match resolved.strip_prefix(&self.root) {
            Ok(inside) => joined("", &path_text(inside.as_os_str().as_bytes())),
            Err(_) if path.is_absolute() => "..".to_owned(),
            Err(_) => joined(&self.prefix, &path_text(path.as_os_str().as_bytes())),
        };
        match relative.split('/').next() {
            Some("..") => Err(Error::setup(
                format!("{} is outside the repository", path.display()),
                "Name a path inside it, or choose another repository with -C.",
            )),
            _ => Ok(relative),
        }
    }
}

/// The names that the default branch may have, the likeliest first. `configured` is the first of `base_branches`, and
/// replaces all guesses. `remote_head` names what the remote's HEAD points to.
pub fn default_branch_names<'n>(configured: Option<&'n str>, remote_head: Option<&'n str>) -> Vec<&'n str> {
    match configured {
        Some(name) => vec![name],
        None => remote_head.into_iter().chain(["main", "master"]).collect(),
    }
}

fn unlocated() -> Command {
    let mut command = Command::new("git");
    for name in GIT_LOCATION.iter().filter(|name| **name != "GIT_CONFIG_PARAMETERS") {
        command.env_remove(name);
    }
    command
}

pub(crate) fn line(output: &[u8]) -> String {
    String::from_utf8_lossy(output).trim_end().to_owned()
}

/// The entries of `-z` output.
pub fn entries(output: &[u8]) -> impl Iterator<Item = String> {
    output.split(|&byte| byte == 0).filter(|entry| !entry.is_empty()).map(path_text)
}

pub(crate) fn finish(command: &mut Command, input: Option<&[u8]>) -> Result<Output> {
    let started = Instant::now();
    let stdin = if input.is_some() { Stdio::piped() } else { Stdio::null() };
    let spawned = command.stdin(stdin).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let output = spawned.and_then(|mut child| {
        std::thread::scope(|scope| {
            if let Some((mut pipe, input)) = child.stdin.take().zip(input) {
                scope.spawn(move || pipe.write_all(input));
            }
            child.wait_with_output()
        })
    });
    let output = output.map_err(|cause| not_started(command, &cause))?;
    logging::ran(command, output.status, started.elapsed());
    Ok(output)
}

pub(crate) fn succeed(command: &mut Command, input: Option<&[u8]>) -> Result<Vec<u8>> {
    let output = finish(command, input)?;
    if output.status.success() {
        return Ok(output.stdout);
    }
    Err(Error::setup(format!("git failed: {}", line(&output.stderr)), "Fix what git reports, then run this again."))
}
