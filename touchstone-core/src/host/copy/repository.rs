//! The copy's own `.git`, for tests and builds that ask git for a version or a root.
//!
//! It borrows the user's objects and settings, and has a copy of the refs. So `git describe` gives the user's answer,
//! and a test that commits or tags changes nothing but the copy.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use super::strays::{Entry, Wanted};
use super::tracked::PLAIN_CHECKOUT;
use crate::host::contained::ContainedFolder;
use crate::host::git::{Git, finish, line};
use crate::host::tree::Tree;
use crate::model::{CommitId, locked};
use crate::model::{Error, Result};

/// The parts of `.git` that change when a test commits, tags, switches branches or changes a setting.
pub(super) const STATE: [&str; 6] = ["HEAD", "config", "packed-refs", "refs", "refs/heads", "refs/tags"];
/// Touchstone keeps its probes' log and its runtime here too, where no test runner looks.
const TOUCHSTONES_OWN: [&str; 2] = ["probe.log", "runtime"];
/// Files that the user's repository may have, and that decide what git answers.
const BORROWED: [&str; 3] = ["shallow", "info/exclude", "info/attributes"];
const OWN_SETTINGS: [(&str, &str); 4] =
    [("core.bare", "false"), ("core.worktree", ".."), ("gc.auto", "0"), ("maintenance.auto", "false")];
const SHA_256_DIGITS: usize = 64;

/// A repository's refs.
pub(super) struct History {
    head: Option<String>,
    branch: Option<String>,
    /// Every ref, as `packed-refs` lists them.
    packed: Vec<u8>,
    /// The default branch of each remote.
    remote_heads: Vec<(String, String)>,
}

/// Reads each repository's history once, since a copy may be restored after every mutant.
#[derive(Default)]
pub(super) struct Histories(Mutex<HashMap<PathBuf, Arc<History>>>);

impl Histories {
    pub(super) fn of(&self, git: &Git) -> Result<Arc<History>> {
        if let Some(known) = locked(&self.0).get(&git.git_dir) {
            return Ok(known.clone());
        }
        let history = Arc::new(History::read(git)?);
        locked(&self.0).insert(git.git_dir.clone(), history.clone());
        Ok(history)
    }
}

impl History {
    fn read(git: &Git) -> Result<Self> {
        let checkout = git.checkout();
        let mut history = Self { head: None, branch: checkout.branch()?, packed: Vec::new(), remote_heads: Vec::new() };
        // This fails in a repository that has no commit yet, which has no refs to copy either.
        let listing = finish(git.command().args(["show-ref", "--head"]), None)?.stdout;
        for row in listing.split_inclusive(|&byte| byte == b'\n') {
            if let Some(commit) = row.strip_suffix(b" HEAD\n") {
                history.head = Some(line(commit));
            } else if !row.ends_with(b" refs/stash\n") {
                history.packed.extend(row);
            }
        }
        for remote in checkout.remotes() {
            if let Some(branch) = checkout.default_of(&remote)? {
                history.remote_heads.push((remote, branch));
            }
        }
        Ok(history)
    }

    /// HEAD is the user's own, but on the base it is that commit.
    fn head_for(&self, tree: &Tree) -> String {
        let commit = tree.commit.as_ref().map(CommitId::as_str).or(self.head.as_deref());
        match (&self.branch, commit) {
            (Some(branch), _) if commit == self.head.as_deref() => format!("ref: refs/heads/{branch}\n"),
            (_, Some(commit)) => format!("{commit}\n"),
            (_, None) => "ref: refs/heads/main\n".to_owned(),
        }
    }
}

/// Undoes whatever tests have done to the repository in `folder`. `index` lists the tree that is checked out there.
pub(super) fn restore(folder: &ContainedFolder, git: &Git, history: &History, tree: &Tree, index: &Path) -> Result<()> {
    let mut files: BTreeMap<PathBuf, Vec<u8>> = BTreeMap::new();
    files.insert("HEAD".into(), history.head_for(tree).into());
    files.insert("config".into(), config(git, &tree.id()?));
    files.insert("packed-refs".into(), history.packed.clone());
    // The store of snapshots borrows the user's objects in its turn.
    let objects = git.snapshots().map_or(git.common_dir.join("objects"), Path::to_owned);
    files.insert("objects/info/alternates".into(), objects.as_os_str().as_bytes().to_vec());
    for (remote, branch) in &history.remote_heads {
        let target = format!("ref: refs/remotes/{remote}/{branch}\n");
        files.insert(format!("refs/remotes/{remote}/HEAD").into(), target.into());
    }
    for name in BORROWED {
        if let Ok(content) = fs::read(git.common_dir.join(name)) {
            files.insert(name.into(), content);
        }
    }

    let own = folder.folder(".git")?;
    let mut wanted = Wanted::default();
    for name in ["refs/heads", "refs/tags", "hooks"] {
        own.folder(name)?;
        wanted.add(Path::new(name), Entry::Folder(Wanted::default()));
    }
    for (path, content) in &files {
        own.write_if_changed(path, content)?;
        wanted.add(path, Entry::File);
    }
    own.copy_file(index, &index.metadata().map_err(Error::file(index))?, Path::new("index"))?;
    wanted.add(Path::new("index"), Entry::File);
    for name in TOUCHSTONES_OWN {
        wanted.add(Path::new(name), Entry::Untouched);
    }
    wanted.remove_others(&own)
}

/// The user's settings are included and not copied, so `git config` in a test changes only this file.
fn config(git: &Git, tree_id: &str) -> Vec<u8> {
    let mut text = b"[include]\npath = \"".to_vec();
    for &byte in git.common_dir.join("config").as_os_str().as_bytes() {
        if matches!(byte, b'"' | b'\\') {
            text.push(b'\\');
        }
        text.push(byte);
    }
    text.extend(b"\"\n");
    let format: &[(&str, &str)] = if tree_id.len() == SHA_256_DIGITS {
        &[("core.repositoryFormatVersion", "1"), ("extensions.objectFormat", "sha256")]
    } else {
        &[("core.repositoryFormatVersion", "0")]
    };
    for (key, value) in format.iter().chain(&PLAIN_CHECKOUT).chain(&OWN_SETTINGS) {
        text.extend(format!("[{} = {value}\n", key.replace('.', "]\n")).bytes());
    }
    text
}
