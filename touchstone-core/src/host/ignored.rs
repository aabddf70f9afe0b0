//! Gives the private copy the files that git ignores and tests may need.

use std::collections::BTreeMap;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::git::{Git, entries};
use super::tree::Tree;
use crate::language::{FileClass, Language, file_name_of, joined};
use crate::{Error, Result};

/// A mutant may delete or overwrite anything that a test can see, so ignored files are copied and not linked.
/// Past these bounds that costs too much, and they are left out.
const COPIED_FILES: usize = 30_000;
const COPIED_BYTES: u64 = 1 << 30;
/// How far to look for a checkout inside an ignored folder.
const LOOKED_AT: usize = 2000;

/// Each ignored file or folder, with the first checkout's original of it.
pub fn list(checkouts: &[Git], tree: &Tree, languages: &[Box<dyn Language>]) -> Result<BTreeMap<String, PathBuf>> {
    let mut found = BTreeMap::new();
    for git in checkouts {
        let listing = git.run(&["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"])?;
        for entry in entries(&listing) {
            let path = entry.trim_end_matches('/');

            let provided = Path::new(path).ancestors().any(|above| found.contains_key(&*above.to_string_lossy()));
            let original = git.root.join(path);
            // The pipeline's records and plans are no input to tests, and are not for reviewers to read.
            let is_own = path.starts_with(".claude") || path.starts_with(".touchstone");
            if !is_own
                && !is_unwanted(path, languages)
                && !provided
                && !tree.contains(path)
                && !holds_a_checkout(&original)
            {
                found.insert(path.to_owned(), original);
            }
        }
    }
    Ok(found)
}

/// A test that is not in the tree must not help the tree to pass.
fn is_unwanted(path: &str, languages: &[Box<dyn Language>]) -> bool {
    languages.iter().any(|language| matches!(language.classify(path), Some(FileClass::Test | FileClass::Residue)))
}

/// Linked worktrees are often kept in an ignored folder, and are no input to the tests.
fn holds_a_checkout(original: &Path) -> bool {
    let mut near = WalkDir::new(original).follow_root_links(false).max_depth(3).into_iter().flatten().take(LOOKED_AT);
    near.any(|entry| entry.file_name() == ".git" && entry.file_type().is_file())
}

pub fn is_linked(path: &str, linked: &[String]) -> bool {
    linked.iter().any(|other| joined("", other) == path) || file_name_of(path) == "node_modules"
}

pub fn provide(
    original: &Path,
    root: &Path,
    path: &str,
    is_linked: bool,
    languages: &[Box<dyn Language>],
) -> Result<()> {
    let (copy, mut bytes) = (root.join(path), 0);
    let is_too_large = |(count, entry): (usize, walkdir::DirEntry)| {
        bytes += entry.metadata().map_or(0, |data| data.len());
        count > COPIED_FILES || bytes > COPIED_BYTES
    };
    let inside = WalkDir::new(original).follow_root_links(false).into_iter().flatten();
    let is_wanted =
        |inner: &Path| !inner.strip_prefix(root).is_ok_and(|inner| is_unwanted(&inner.to_string_lossy(), languages));
    let provided = fs::create_dir_all(copy.parent().unwrap_or(root)).and_then(|()| match is_linked {
        true => link(original, &copy),
        false if inside.enumerate().any(is_too_large) => remove(&copy),
        false => mirror(original, &copy, &is_wanted),
    });
    provided.map_err(Error::file(&copy))
}

fn link(target: &Path, copy: &Path) -> io::Result<()> {
    if fs::read_link(copy).is_ok_and(|current| current == target) {
        return Ok(());
    }
    remove(copy)?;
    std::os::unix::fs::symlink(target, copy)
}

fn mirror(original: &Path, copy: &Path, is_wanted: &dyn Fn(&Path) -> bool) -> io::Result<()> {
    // Another program may remove its own temporary file at any moment.
    let Some(wanted) = original.symlink_metadata().ok().filter(|_| is_wanted(copy)) else { return remove(copy) };
    let present = copy.symlink_metadata().ok();
    if wanted.is_symlink() {
        return link(&fs::read_link(original)?, copy);
    }
    if wanted.is_dir() {
        if !present.is_some_and(|data| data.is_dir()) {
            remove(copy)?;
            fs::create_dir(copy)?;
        }
        let names = |folder| fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.file_name());
        let names: std::collections::BTreeSet<_> = names(original).chain(names(copy)).collect();
        return names.iter().try_for_each(|name| mirror(&original.join(name), &copy.join(name), is_wanted));
    }
    let stamp = |data: &fs::Metadata| (data.is_file(), data.len(), data.modified().ok());
    if present.is_some_and(|data| stamp(&data) == stamp(&wanted)) {
        return Ok(());
    }
    remove(copy)?;
    // A socket or a file that the user cannot read is of no use to the user's tests either.
    if wanted.is_file() && fs::File::open(original).is_ok() {
        fs::copy(original, copy)?;
        fs::File::open(copy)?.set_modified(wanted.modified()?)?;
    }
    Ok(())
}

fn remove(path: &Path) -> io::Result<()> {
    match path.symlink_metadata() {
        Ok(data) if data.is_dir() => fs::remove_dir_all(path),
        Ok(_) => fs::remove_file(path),
        Err(_) => Ok(()),
    }
}
