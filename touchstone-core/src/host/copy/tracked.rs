//! Checks a tree out into the copy, with its submodules.
//!
//! This runs in the user's repository, so that its filters and attributes apply, but with an index that is kept
//! beside the copy.

use std::collections::{BTreeMap, BTreeSet};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::ignored::{IgnoredFiles, Originals};
use super::links::{LinkPlan, Links};
use super::strays::{Entry, Wanted};
use super::{PrivateCopy, repository};
use crate::host::contained::ContainedFolder;
use crate::host::git::{Git, NO_HOOKS, entries, succeed};
use crate::host::tree::{Depth, Tree};
use crate::model::Result;
use crate::model::{CommitId, file_name_of};
use crate::model::{path_on_disk, short_id};

/// Settings under which a checkout gives every file, and runs no hook or monitor of the user's.
pub(super) const PLAIN_CHECKOUT: [(&str, &str); 7] = [
    ("core.sparseCheckout", "false"),
    ("core.splitIndex", "false"),
    ("core.fsmonitor", "false"),
    ("core.ignoreStat", "false"),
    ("core.untrackedCache", "false"),
    ("core.autocrlf", "false"),
    ("submodule.recurse", "false"),
];

pub(super) struct TrackedFiles<'a> {
    pub copy: &'a PrivateCopy,
    pub links: &'a Links<'a>,
    pub ignored: &'a IgnoredFiles<'a>,
}

impl TrackedFiles<'_> {
    /// Checks the first of `checkouts` out at `place` in the copy, and removes all else there but `ignored`.
    /// Returns the links that had to be redirected.
    pub(super) fn check_out(
        &self,
        checkouts: &[Git],
        tree: &Tree,
        place: &Path,
        ignored: &Originals,
    ) -> Result<BTreeSet<PathBuf>> {
        let git = &checkouts[0];
        let folder = self.copy.root.folder(place)?;
        let redirected = self.redirected_links(git, tree, place)?;
        wanted(tree, ignored.keys().chain(redirected.keys())).remove_others(&folder)?;

        let index = Index::of(self.copy, git, &folder, place);
        index.read_tree(tree, &redirected)?;
        for (path, plan) in &redirected {
            match plan {
                LinkPlan::Link(target) => folder.link(path, target)?,
                LinkPlan::Content(original) => self.ignored.provide(original, &place.join(path))?,
            }
        }
        repository::restore(&folder, git, &*self.copy.histories.of(git)?, tree, &index.path())?;

        let mut redirected: BTreeSet<PathBuf> = redirected.into_keys().map(|path| place.join(path)).collect();
        for (path, commit) in &tree.submodules {
            redirected.extend(self.check_out_submodule(checkouts, &path_on_disk(path), commit, place)?);
        }
        Ok(redirected)
    }

    fn check_out_submodule(&self, outer: &[Git], path: &Path, commit: &str, place: &Path) -> Result<BTreeSet<PathBuf>> {
        let folders = outer.iter().map(|checkout| checkout.root.join(path));
        let mut checkouts: Vec<Git> = folders
            .filter(|folder| folder.join(".git").exists())
            .filter_map(|folder| Git::other(&folder).ok())
            .collect();
        let commit = &CommitId::from_git(commit);
        checkouts.retain(|git| git.tree_of(commit).is_ok());
        let place = place.join(path);
        let Some(git) = checkouts.first() else {
            // As in a checkout where it was never initialised.
            Wanted::default().remove_others(&self.copy.root.folder(place)?)?;
            return Ok(BTreeSet::new());
        };
        let tree = Tree::empty(git, Depth::Whole).of_commit(commit)?;
        self.check_out(&checkouts, &tree, &place, &Originals::new())
    }

    /// The tracked links that would lead astray if they were checked out as they are.
    fn redirected_links(&self, git: &Git, tree: &Tree, place: &Path) -> Result<BTreeMap<PathBuf, LinkPlan>> {
        let mut redirected = BTreeMap::new();
        for (path, target) in tree.link_targets()? {
            let path = path_on_disk(path);
            let plan = self.links.plan(&place.join(&path), &git.root.join(&path).with_file_name(""), &target);
            if plan != LinkPlan::Link(target) {
                redirected.insert(path, plan);
            }
        }
        Ok(redirected)
    }
}

fn wanted<'p>(tree: &Tree, provided: impl Iterator<Item = &'p PathBuf>) -> Wanted {
    let mut wanted = Wanted::default();
    for path in tree.files.keys().chain(tree.links.keys()) {
        wanted.add(&path_on_disk(path), Entry::File);
    }
    for path in tree.submodules.keys() {
        wanted.add(&path_on_disk(path), Entry::Untouched);
    }
    for path in provided {
        wanted.add(path, Entry::Untouched);
    }
    wanted.add(Path::new(".git"), Entry::Untouched);
    wanted
}

/// The files of the copy that differ from its tree, and the new ones that git would not ignore.
pub(super) fn differences(copy: &PrivateCopy) -> Result<Vec<String>> {
    let mut command = Index::of(copy, &copy.git, &copy.root, Path::new("")).command();
    command.args(["ls-files", "-z", "--modified", "--others", "--exclude-standard", "--deduplicate"]);
    Ok(entries(&succeed(command.arg("--exclude=node_modules"), None)?).collect())
}

/// Git's record of what it has checked out into one folder of the copy.
struct Index<'a> {
    git: &'a Git,
    folder: &'a Path,
    slot: &'a ContainedFolder,
    name: PathBuf,
}

impl<'a> Index<'a> {
    fn of(copy: &'a PrivateCopy, git: &'a Git, folder: &'a Path, place: &Path) -> Self {
        let name = format!("index-{}", short_id(&[&place.to_string_lossy()])).into();
        Self { git, folder, slot: &copy.slot, name }
    }

    fn path(&self) -> PathBuf {
        self.slot.join(&self.name)
    }

    fn command(&self) -> Command {
        let mut command = self.git.command_with_snapshots();
        command.current_dir(self.folder).env("GIT_WORK_TREE", self.folder).env("GIT_INDEX_FILE", self.path());
        command.args(NO_HOOKS);
        for (key, value) in PLAIN_CHECKOUT {
            command.arg("-c").arg(format!("{key}={value}"));
        }
        command
    }

    fn read_tree(&self, tree: &Tree, redirected: &BTreeMap<PathBuf, LinkPlan>) -> Result<()> {
        // The lease proves that whoever took this lock is dead.
        self.slot.remove(self.name.with_extension("lock"))?;
        let mut links = Vec::new();
        for path in redirected.keys() {
            links.extend(path.as_os_str().as_bytes());
            links.push(0);
        }
        // Git does not write a file again when only its attributes have changed, or when it was told to leave it.
        let conditions_file = self.name.with_extension("conditions");
        let conditions = [attributes(tree).as_bytes(), &links].concat();
        let is_reusable = std::fs::read(self.slot.join(&conditions_file)).is_ok_and(|known| known == conditions);

        let read_tree = || succeed(self.command().args(["read-tree", "--reset", "-u", &tree.id()?]), None);
        if !is_reusable || read_tree().is_err() {
            self.slot.remove(&self.name)?;
            self.slot.write(&conditions_file, &conditions)?;
            read_tree()?;
        }
        if !links.is_empty() {
            // Git then neither puts these back nor calls them modified.
            succeed(self.command().args(["update-index", "--skip-worktree", "-z", "--stdin"]), Some(&links))?;
        }
        Ok(())
    }
}

fn attributes(tree: &Tree) -> String {
    let files = tree.files.iter().filter(|(path, _)| file_name_of(path) == ".gitattributes");
    files.map(|(path, blob)| format!("{blob} {path}\n")).collect()
}
