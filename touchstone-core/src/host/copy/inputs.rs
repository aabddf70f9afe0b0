//! What a copy is given beside the tree: the files that git ignores, and the folders above the root that a build uses.

use std::collections::BTreeSet;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::CopyRules;
use super::ignored::{COPIED_FILES, IgnoredFiles};
use super::links::Links;
use crate::host::contained::ContainedFolder;
use crate::host::git::Git;
use crate::host::tree::Tree;
use crate::model::{Result, path_on_disk, path_text};

/// A package manager lists what it has installed no deeper than this in its folder.
const DEPTH_OF_PACKAGE_LISTS: usize = 2;

pub(crate) struct UntrackedInputs {
    /// It changes whenever one of them does.
    pub digest: String,
    /// The ignored files other than installed packages.
    pub ignored: Vec<IgnoredFile>,
}

pub(crate) struct IgnoredFile {
    pub path: String,
    pub original: PathBuf,
}

impl UntrackedInputs {
    pub(crate) fn of(git: &Git, tree: &Tree, rules: &dyn CopyRules) -> Result<Self> {
        let checkouts = git.checkouts();
        let root = &ContainedFolder::open(&git.root)?;
        let cache: &Path = &git.cache()?.copies;
        let listed = IgnoredFiles { root, links: &Links::new(&checkouts, root), cache, linked: &[], rules };
        let mut tops = Vec::from_iter(listed.list(&checkouts, tree)?);
        for path in rules.outside_paths(tree)?.iter().map(|path| path_on_disk(path)) {
            let original = checkouts.iter().find_map(|git| git.root.join(&path).canonicalize().ok());
            tops.extend(original.map(|original| (path, original)));
        }

        // A link may lead out of the checkout, as Composer's to a package that is worked on beside it.
        let mut followed = BTreeSet::new();
        let mut outside_target_of = |link: &Path| {
            let target = link.canonicalize().ok()?;
            let is_apart = |git: &Git| !target.starts_with(&git.root) && !git.root.starts_with(&target);
            if checkouts.iter().all(is_apart) && followed.insert(target.clone()) {
                Some((PathBuf::from(".."), target))
            } else {
                None
            }
        };
        tops.extend(tree.links.keys().filter_map(|link| outside_target_of(&link.under(&git.root))));

        let mut hasher = blake3::Hasher::new();
        let mut ignored = Vec::new();
        while let Some((top, original)) = tops.pop() {
            let holds_packages = rules.holds_packages(&text_of(&top));
            let path_of = |file: &Path| text_of(&top.join(file.strip_prefix(&original).unwrap_or(file)));
            let walk = WalkDir::new(&original).follow_root_links(false).sort_by_file_name();
            let walk = if holds_packages { walk.max_depth(DEPTH_OF_PACKAGE_LISTS) } else { walk };
            let entries = walk.into_iter().filter_entry(|entry| {
                entry.file_name() != ".git" && entry.path() != cache && !rules.leaves_out(&path_of(entry.path()))
            });
            for entry in entries.flatten().take(COPIED_FILES).filter(|entry| !entry.file_type().is_dir()) {
                let Ok(data) = entry.metadata() else { continue };
                let path = path_of(entry.path());
                let stamp = format!("{path}\0{} {:?}\0", data.len(), data.modified().ok());
                hasher.update(stamp.as_bytes());
                if entry.file_type().is_symlink() && !top.starts_with("..") {
                    tops.extend(outside_target_of(entry.path()));
                }
                if !holds_packages && !top.starts_with("..") {
                    ignored.push(IgnoredFile { path, original: entry.into_path() });
                }
            }
        }
        Ok(Self { digest: hasher.finalize().to_hex()[..16].to_owned(), ignored })
    }
}

fn text_of(path: &Path) -> String {
    path_text(path.as_os_str().as_bytes()).trim_end_matches('/').to_owned()
}
