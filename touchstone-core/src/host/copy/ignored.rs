//! Gives a copy the files that git ignores and tests may need.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::CopyRules;
use super::links::{LinkPlan, Links};
use super::mentions::Mentions;
use crate::host::contained::ContainedFolder;
use crate::host::git::Git;
use crate::host::tree::Tree;
use crate::model::Result;
use crate::model::joined;
use crate::model::{path_on_disk, path_text};

/// A test may delete or overwrite anything that it can see, so ignored files are copied and not linked.
/// Past these bounds that costs too much, and they are left out.
pub(super) const COPIED_FILES: usize = 30_000;
const COPIED_BYTES: u64 = 1 << 30;
/// A larger `node_modules` becomes a real folder with a link to each package.
const COPIED_PACKAGE_FILES: usize = 2000;
/// The folders of `node_modules` in which a package manager keeps the packages themselves.
const PACKAGE_STORES: [&str; 4] = [".pnpm", ".bun", ".store", ".deno"];
/// How far to look for a checkout inside an ignored folder.
const LOOKED_AT: usize = 2000;

/// Paths in the copy, each with the user's own file or folder.
pub(crate) type Originals = BTreeMap<PathBuf, PathBuf>;

pub(crate) struct IgnoredFiles<'a> {
    pub root: &'a ContainedFolder,
    pub links: &'a Links<'a>,
    /// Touchstone's cache, which may lie in an ignored folder and must not be copied into itself.
    pub cache: &'a Path,
    /// The paths that the `link` setting names.
    pub linked: &'a [String],
    pub rules: &'a dyn CopyRules,
}

/// How a folder's own folders get into the copy.
#[derive(Clone, Copy, PartialEq)]
enum Folders {
    Copied,
    LinkedAsPackages,
}

/// Gives a new worktree the ignored files of the main checkout that it lacks.
pub(crate) fn fill_worktree(git: &Git, tree: &Tree, linked: &[String], rules: &dyn CopyRules) -> Result<()> {
    let root = &ContainedFolder::open(&git.root)?;
    let links = &Links::new(&git.checkouts(), root);
    let ignored = IgnoredFiles { root, links, cache: &git.cache()?.copies, linked, rules };
    let mut originals = ignored.list(git.main_checkout().as_slice(), tree)?;
    // What is there may be somebody's work, and so may a link that stands where a folder would go.
    originals.retain(|path, _| {
        let is_behind_a_link = path.ancestors().any(|above| root.join(above).is_symlink());
        !is_behind_a_link && !root.join(path).exists()
    });
    ignored.provide_all(&originals)?;
    Mentions::new(&git.checkouts(), root).point_at_the_copy(originals.keys())
}

impl IgnoredFiles<'_> {
    /// Each ignored file or folder, with the first checkout's original of it.
    pub(crate) fn list(&self, checkouts: &[Git], tree: &Tree) -> Result<Originals> {
        let mut found = Originals::new();
        for git in checkouts {
            let listing = git.run(&["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"])?;
            for entry in listing.split(|&byte| byte == 0).filter(|entry| !entry.is_empty()) {
                let is_folder = entry.ends_with(b"/");
                let text = path_text(entry.strip_suffix(b"/").unwrap_or(entry));
                let path = path_on_disk(&text);
                let original = git.root.join(&path);
                // The pipeline's records and plans are no input to tests, and are not for reviewers to read.
                let is_left_out = text.starts_with(".claude")
                    || text.starts_with(".touchstone")
                    || self.is_unwanted(&path, &original)
                    || path.ancestors().any(|above| found.contains_key(above))
                    || tree.contains(&text)
                    || tree.has_entry_above(&text)
                    || (is_folder && self.holds_a_checkout(&original));
                if !is_left_out {
                    found.insert(path, original);
                }
            }
        }
        Ok(found)
    }

    pub(crate) fn provide_all(&self, originals: &Originals) -> Result<()> {
        let originals: Vec<_> = originals.iter().collect();
        for siblings in originals.chunk_by(|(a, _), (b, _)| a.parent() == b.parent()) {
            let folder = self.root.folder(siblings[0].0.with_file_name(""))?;
            for (path, original) in siblings {
                self.provide_in(&folder, original, path)?;
            }
        }
        Ok(())
    }

    pub(crate) fn provide(&self, original: &Path, path: &Path) -> Result<()> {
        self.provide_in(&self.root.folder(path.with_file_name(""))?, original, path)
    }

    /// `folder` is the one that holds `path`.
    fn provide_in(&self, folder: &ContainedFolder, original: &Path, path: &Path) -> Result<()> {
        let name = name_of(path);
        if self.linked.iter().any(|linked| Path::new(&joined("", linked)) == path) {
            return folder.link(name, original);
        }
        if name == Path::new("node_modules")
            && let Ok(packages) = original.canonicalize()
        {
            let is_large = self.is_larger(&packages, COPIED_PACKAGE_FILES);
            return self.mirror(
                folder,
                &packages,
                path,
                if is_large { Folders::LinkedAsPackages } else { Folders::Copied },
            );
        }
        if self.is_larger(original, COPIED_FILES) {
            return folder.remove(name);
        }
        self.mirror(folder, original, path, Folders::Copied)
    }

    fn mirror(&self, folder: &ContainedFolder, original: &Path, path: &Path, folders: Folders) -> Result<()> {
        let name = name_of(path);
        if self.is_unwanted(path, original) {
            return folder.remove(name);
        }
        // Another program may remove its own temporary file at any moment.
        let Ok(wanted) = original.symlink_metadata() else { return folder.remove(name) };
        if wanted.is_file() {
            return folder.copy_file(original, &wanted, name);
        }
        if wanted.is_dir() {
            let copy = folder.folder(name)?;
            copy.set_mode(std::os::unix::fs::MetadataExt::mode(&wanted))?;
            return self.mirror_entries(&copy, original, path, folders);
        }
        // What is left is a link, or a socket or the like, which is of no use in a copy.
        let Ok(target) = fs::read_link(original) else { return folder.remove(name) };
        match self.links.plan(path, &original.with_file_name(""), &target) {
            LinkPlan::Link(target) => folder.link(name, &target),
            LinkPlan::Content(original) => self.provide_in(folder, &original, path),
        }
    }

    fn mirror_entries(&self, copy: &ContainedFolder, original: &Path, path: &Path, folders: Folders) -> Result<()> {
        let mut strays: BTreeSet<OsString> = copy.entries()?.into_iter().map(|(name, _)| name).collect();
        for entry in fs::read_dir(original).into_iter().flatten().flatten() {
            let name = entry.file_name();
            let inner = path.join(&name);
            let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
            if folders == Folders::Copied || !is_folder || is_package_scope(&name) {
                self.mirror(copy, &entry.path(), &inner, folders)?;
            } else if is_package(&name) {
                copy.link(Path::new(&name), &entry.path())?;
            } else {
                // Tools write to the other folders, such as `.cache` and `.vite`.
                self.provide_in(copy, &entry.path(), &inner)?;
            }
            strays.remove(&name);
        }
        strays.iter().try_for_each(|name| copy.remove(name))
    }

    fn is_unwanted(&self, path: &Path, original: &Path) -> bool {
        let text = path_text(path.as_os_str().as_bytes());
        original.starts_with(self.cache) || self.rules.leaves_out(&text)
    }

    fn is_larger(&self, original: &Path, most_files: usize) -> bool {
        let mut bytes = 0;
        for (count, entry) in self.walk(WalkDir::new(original)).enumerate() {
            bytes += entry.metadata().map_or(0, |data| data.len());
            if count > most_files || bytes > COPIED_BYTES {
                return true;
            }
        }
        false
    }

    /// Linked worktrees are often kept in an ignored folder, and are no input to the tests.
    fn holds_a_checkout(&self, original: &Path) -> bool {
        let mut near = self.walk(WalkDir::new(original).max_depth(3)).take(LOOKED_AT);
        near.any(|entry| entry.file_name() == ".git" && entry.file_type().is_file())
    }

    fn walk(&self, walk: WalkDir) -> impl Iterator<Item = walkdir::DirEntry> {
        walk.follow_root_links(false).into_iter().filter_entry(|entry| entry.path() != self.cache).flatten()
    }
}

fn name_of(path: &Path) -> &Path {
    Path::new(path.file_name().unwrap_or_default())
}

/// A folder such as `@acme`, which may hold a link to one of the workspace's own packages.
fn is_package_scope(name: &OsStr) -> bool {
    name.as_bytes().starts_with(b"@")
}

fn is_package(name: &OsStr) -> bool {
    !name.as_bytes().starts_with(b".") || PACKAGE_STORES.iter().any(|store| name == *store)
}
