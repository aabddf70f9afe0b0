//! One git tree, read without a checkout.

use std::collections::{BTreeMap, HashMap};
use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard};

use rayon::iter::Either;
use rayon::prelude::*;
use sha1::{Digest, Sha1};

use super::git::{Git, entries, succeed};
use crate::language::{Files, folder_of, folders_up, locked};
use crate::model::digest;
use crate::policy::waivers::WAIVERS_FILE;
use crate::{Error, Result};

type Blobs = Arc<Mutex<HashMap<String, Arc<[u8]>>>>;

pub struct Tree {
    /// Empty for the tree that has no files.
    pub id: String,
    /// The commit that a copy of this tree has as its HEAD. `None` for the user's own HEAD.
    pub commit: Option<String>,
    /// The tree's identity without the waivers, which apply after measuring.
    pub fingerprint: String,
    /// The blob of each regular file.
    pub files: BTreeMap<String, String>,
    pub links: BTreeMap<String, String>,
    /// The commit of each submodule.
    pub submodules: BTreeMap<String, String>,
    git: Git,
    blobs: Blobs,
    is_whole: bool,
}

impl Tree {
    pub fn open(git: &Git, id: &str) -> Result<Self> {
        Self::list(git, id, Blobs::default(), true)
    }

    /// Only the files at the root, which takes the same time in a repository of any size.
    pub fn top(git: &Git, id: &str) -> Result<Self> {
        Self::list(git, id, Blobs::default(), false)
    }

    /// Another tree of the same repository, sharing what has been read.
    pub fn beside(&self, id: &str) -> Result<Self> {
        Self::list(&self.git, id, self.blobs.clone(), self.is_whole)
    }

    /// The same for a commit's tree.
    pub fn of_commit(&self, commit: &str) -> Result<Self> {
        Ok(Self { commit: Some(commit.to_owned()), ..self.beside(commit)? })
    }

    fn list(git: &Git, id: &str, blobs: Blobs, is_whole: bool) -> Result<Self> {
        let options = if is_whole { "-rtz" } else { "-z" };
        let listing = match id {
            "" => Vec::new(),
            _ => succeed(git.command_with_snapshots().args(["ls-tree", options, "--full-tree", id]), None)?,
        };
        let rows: Vec<String> = entries(&listing).collect();
        let (mut files, mut links, mut submodules) = (Vec::new(), Vec::new(), Vec::new());
        let mut measured = Vec::new();
        for row in &rows {
            let Some((entry, path)) = row.split_once('\t') else { continue };
            measured.extend((path != WAIVERS_FILE && !path.contains('/')).then_some(row.as_str()));
            let list = match &entry[..6] {
                "040000" => continue,
                "120000" => &mut links,
                "160000" => &mut submodules,
                _ => &mut files,
            };
            list.push((path.to_owned(), entry.rsplit(' ').next().unwrap_or_default().to_owned()));
        }
        Ok(Self {
            id: id.to_owned(),
            commit: None,
            fingerprint: digest(&measured),
            files: files.into_iter().collect(),
            links: links.into_iter().collect(),
            submodules: submodules.into_iter().collect(),
            git: git.clone(),
            blobs,
            is_whole,
        })
    }

    /// Whether the tree has a file at this path or below it.
    pub fn contains(&self, path: &str) -> bool {
        let folder = format!("{path}/");
        let below = |map: &BTreeMap<String, String>| {
            map.contains_key(path) || map.range(folder.clone()..).next().is_some_and(|(p, _)| p.starts_with(&folder))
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
        let file = self.git.root.join(path);
        let content = file.is_file().then(|| fs::read(file).ok())??;
        let hash = Sha1::new().chain_update(format!("blob {}\0", content.len())).chain_update(&content).finalize();
        (format!("{hash:x}") == id).then(|| content.into())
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
        self.files.keys().map(String::as_str).collect()
    }

    fn preload(&self, paths: &[&str]) -> Result<()> {
        Self::preload(self, paths.iter().copied())
    }

    fn read(&self, path: &str) -> Result<Option<Arc<[u8]>>> {
        self.preload([path])?;
        Ok(self.files.get(path).and_then(|id| self.loaded().get(id).cloned()))
    }
}
