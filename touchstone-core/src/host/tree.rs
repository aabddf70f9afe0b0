//! One git tree, read without a checkout.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard};

use rayon::iter::Either;
use rayon::prelude::*;
use sha1::{Digest, Sha1};

use super::git::{Git, entries, line, succeed};
use crate::model::{CommitId, WAIVERS_FILE, digest, folder_of, folders_up, locked};
use crate::model::{Error, Result};
use crate::model::{RepoPath, path_on_disk};

type Blobs = Arc<Mutex<HashMap<String, Arc<[u8]>>>>;

/// The files of one git tree. Paths are relative to the repository's root and use `/`.
pub trait Files: Sync {
    /// Sorted. Symbolic links and submodules are left out.
    fn paths(&self) -> Vec<&str>;

    fn read(&self, path: &str) -> Result<Option<Arc<[u8]>>>;

    /// Makes reading all of these cheaper than reading them one by one.
    fn preload(&self, paths: &[&str]) -> Result<()>;
}

/// How much of a tree is listed.
#[derive(Clone, Copy)]
pub(crate) enum Depth {
    Whole,
    /// Only the files at the root, which takes the same time in a repository of any size.
    Top,
}

pub struct Tree {
    /// The id of the tree or of its commit. `None` for the tree that has no files.
    id: Option<String>,
    /// The commit that a copy of this tree has as its HEAD. `None` for the user's own HEAD.
    pub commit: Option<CommitId>,
    /// The tree's identity without the waivers, which apply after measuring.
    pub fingerprint: String,
    /// The blob of each regular file.
    pub files: BTreeMap<RepoPath, String>,
    executables: BTreeSet<RepoPath>,
    pub links: BTreeMap<RepoPath, String>,
    /// The commit of each submodule.
    pub submodules: BTreeMap<RepoPath, String>,
    git: Git,
    blobs: Blobs,
    depth: Depth,
}

impl Tree {
    /// The tree that has no files. The trees that are opened beside it are listed to `depth`.
    pub(crate) fn empty(git: &Git, depth: Depth) -> Self {
        Self {
            id: None,
            commit: None,
            fingerprint: digest(&[]),
            files: BTreeMap::new(),
            executables: BTreeSet::new(),
            links: BTreeMap::new(),
            submodules: BTreeMap::new(),
            git: git.clone(),
            blobs: Blobs::default(),
            depth,
        }
    }

    pub fn open(git: &Git, id: &str) -> Result<Self> {
        Self::empty(git, Depth::Whole).beside(id)
    }

    /// Another tree of the same repository, which shares what has been read.
    pub fn beside(&self, id: &str) -> Result<Self> {
        let options = match self.depth {
            Depth::Whole => "-rtz",
            Depth::Top => "-z",
        };
        let listing = succeed(self.git.command_with_snapshots().args(["ls-tree", options, "--full-tree", id]), None)?;
        let rows: Vec<String> = entries(&listing).collect();
        let mut files = Vec::new();
        let mut executables = BTreeSet::new();
        let mut links = Vec::new();
        let mut submodules = Vec::new();
        let mut top_rows = Vec::new();
        for row in &rows {
            let Some((entry, path)) = row.split_once('\t') else { continue };
            if path != WAIVERS_FILE && !path.contains('/') {
                top_rows.push(row.as_str());
            }
            if entry.starts_with("100755") {
                executables.insert(RepoPath::from(path));
            }
            let list = match &entry[..6] {
                "040000" => continue,
                "120000" => &mut links,
                "160000" => &mut submodules,
                _ => &mut files,
            };
            list.push((RepoPath::from(path), entry.rsplit(' ').next().unwrap_or_default().to_owned()));
        }
        Ok(Self {
            id: Some(id.to_owned()),
            commit: None,
            fingerprint: digest(&top_rows),
            files: files.into_iter().collect(),
            executables,
            links: links.into_iter().collect(),
            submodules: submodules.into_iter().collect(),
            git: self.git.clone(),
            blobs: self.blobs.clone(),
            depth: self.depth,
        })
    }

    /// The same for a commit's tree.
    pub fn of_commit(&self, commit: &CommitId) -> Result<Self> {
        Ok(Self { commit: Some(commit.clone()), ..self.beside(commit.as_str())? })
    }

    /// The id by which git knows this tree.
    pub fn id(&self) -> Result<String> {
        match &self.id {
            Some(id) => Ok(id.clone()),
            None => Ok(line(&succeed(self.git.command().args(["hash-object", "-t", "tree", "--stdin"]), Some(b""))?)),
        }
    }

    /// The paths whose content `other` does not have at the same path.
    pub fn differing_from(&self, other: &Self) -> Vec<&str> {
        let differing = self.files.iter().filter(|(path, blob)| other.files.get(*path) != Some(blob));
        differing.map(|(path, _)| path.as_str()).collect()
    }

    /// The executable files, links and submodules that `other` does not have as they are here.
    pub(crate) fn differing_in_kind_from<'t>(&'t self, other: &'t Self) -> Vec<&'t str> {
        let links = self.links.iter().filter(|(path, target)| other.links.get(*path) != Some(target));
        let submodules = self.submodules.iter().filter(|(path, commit)| other.submodules.get(*path) != Some(commit));
        let entries = links.chain(submodules).map(|(path, _)| path);
        entries.chain(self.executables.difference(&other.executables)).map(RepoPath::as_str).collect()
    }

    /// The id of a file's blob, for a digest. A file that is missing counts as the empty string there.
    pub(crate) fn blob_for_digest(&self, path: &str) -> &str {
        self.files.get(path).map_or("", String::as_str)
    }

    /// Whether the tree has a file at this path or below it.
    pub fn contains(&self, path: &str) -> bool {
        let folder = format!("{path}/");
        let below = |map: &BTreeMap<RepoPath, String>| {
            let next = map.range(RepoPath::from(folder.as_str())..).next();
            map.contains_key(path) || next.is_some_and(|(next, _)| next.starts_with(&folder))
        };
        path.is_empty() || [&self.files, &self.links, &self.submodules].into_iter().any(below)
    }

    /// Whether one of the folders above this path is a file or a link in the tree.
    pub fn has_entry_above(&self, path: &str) -> bool {
        folders_up(folder_of(path)).any(|above| self.files.contains_key(above) || self.links.contains_key(above))
    }

    /// Each link, with the text that it points to.
    pub fn link_targets(&self) -> Result<Vec<(&str, PathBuf)>> {
        let mut missing: Vec<&str> = self.links.values().map(String::as_str).collect();
        missing.retain(|id| !self.loaded().contains_key(*id));
        self.load_from_git(&missing)?;
        Ok(self.links.iter().map(|(path, id)| (path.as_str(), OsStr::from_bytes(&self.loaded()[id]).into())).collect())
    }

    /// Reads many files at once, so that `read` finds them in memory.
    pub fn preload<'p>(&self, paths: impl IntoIterator<Item = &'p str>) -> Result<()> {
        let mut wanted: Vec<_> = paths.into_iter().filter_map(|path| self.files.get_key_value(path)).collect();
        wanted.retain(|(_, id)| !self.loaded().contains_key(*id));
        let (on_disk, in_git): (Vec<_>, Vec<&str>) =
            wanted.into_par_iter().with_min_len(64).partition_map(|(path, id)| match self.checked_out(path, id) {
                Some(content) => Either::Left((id.clone(), content)),
                None => Either::Right(id.as_str()),
            });
        self.loaded().extend(on_disk);
        self.load_from_git(&in_git)
    }

    fn load_from_git(&self, blobs: &[&str]) -> Result<()> {
        // In pieces, so that git's whole answer is never held beside the copies made of it.
        const BATCH: usize = 2000;
        for ids in blobs.chunks(BATCH) {
            let request = ids.join("\n") + "\n";
            let mut command = self.git.command_with_snapshots();
            let answer = succeed(command.args(["cat-file", "--batch", "--buffer"]), Some(request.as_bytes()))?;
            let mut rest = &answer[..];
            for id in ids {
                let (content, after) = next_blob(rest).ok_or_else(|| {
                    Error::setup(format!("git does not have object {id}"), "Run `git fetch`, or `git fsck`.")
                })?;
                self.loaded().insert((*id).to_owned(), content.into());
                rest = after;
            }
        }
        Ok(())
    }

    /// The working file, if it hashes to the blob's id. That is several times as fast as inflating the blob.
    fn checked_out(&self, path: &str, id: &str) -> Option<Arc<[u8]>> {
        let file = self.git.root.join(path_on_disk(path));
        if !file.is_file() {
            return None;
        }
        let content = fs::read(file).ok()?;
        let hash = Sha1::new().chain_update(format!("blob {}\0", content.len())).chain_update(&content).finalize();
        if hex::encode(hash) == id { Some(content.into()) } else { None }
    }

    fn loaded(&self) -> MutexGuard<'_, HashMap<String, Arc<[u8]>>> {
        locked(&self.blobs)
    }

    /// A file that is known to be in the tree.
    pub fn source(&self, path: &str) -> Result<Arc<[u8]>> {
        Ok(self.read(path)?.unwrap_or_default())
    }
}

fn next_blob(batch: &[u8]) -> Option<(&[u8], &[u8])> {
    let (header, rest) = batch.split_at(memchr::memchr(b'\n', batch)? + 1);
    let size: usize = std::str::from_utf8(header).ok()?.trim_end().rsplit(' ').next()?.parse().ok()?;
    Some((rest.get(..size)?, rest.get(size + 1..)?))
}

impl Files for Tree {
    fn paths(&self) -> Vec<&str> {
        self.files.keys().map(RepoPath::as_str).collect()
    }

    fn preload(&self, paths: &[&str]) -> Result<()> {
        Self::preload(self, paths.iter().copied())
    }

    fn read(&self, path: &str) -> Result<Option<Arc<[u8]>>> {
        self.preload([path])?;
        Ok(self.files.get(path).and_then(|id| self.loaded().get(id).cloned()))
    }
}
