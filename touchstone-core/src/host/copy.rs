//! The private copy in which tests run. Its path is stable, so the compilers' caches stay warm.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use etcetera::BaseStrategy;
use walkdir::WalkDir;

use super::git::{Git, NO_HOOKS, succeed};
use super::tree::Tree;
use super::{ignored, lock_file};
use crate::language::Language;
use crate::model::short_id;
use crate::{Error, Result};

/// Idle copies beyond this many bytes are removed, the longest unused first, whenever a new one is made.
const KEPT_BYTES: u64 = 4 << 30;
/// Settings under which a checkout gives every file as it was committed, and runs nothing of the user's.
const PLAIN_CHECKOUT: [&str; 7] = [
    "core.sparseCheckout=false",
    "core.splitIndex=false",
    "core.fsmonitor=false",
    "core.ignoreStat=false",
    "core.untrackedCache=false",
    "core.autocrlf=false",
    "submodule.recurse=false",
];

pub struct PrivateCopy {
    pub root: PathBuf,
    slot: PathBuf,
    git: Git,
    /// The ignored paths that are linked instead of copied.
    linked: Vec<String>,
    _lock: File,
}

impl PrivateCopy {
    /// Takes the first of this repository's copies that no other run is using.
    /// Each `job` has its own, since a compiler's cache is warm only for the path at which it was filled.
    pub fn lease(git: &Git, job: &str, linked: &[String]) -> Result<Self> {
        let copies = cache_folder()?.join("copies");
        let repository = short_id(&[&git.common_dir.to_string_lossy(), job]);
        for number in 0.. {
            let slot = copies.join(format!("{repository}-{number}"));
            let lock = lock_file(&slot.with_extension("lock"))?;
            match lock.try_lock() {
                Err(fs::TryLockError::WouldBlock) => continue,
                locked => locked.map_err(Error::file(&slot))?,
            }
            let _ = lock.set_modified(SystemTime::now());
            if !slot.exists() {
                prune(&copies);
            }
            // The two spare levels leave room for links to what the build expects above the root.
            let name = git.main_or_self().root;
            // A colon would split the copy's path in PYTHONPATH and its like.
            let name = name.file_name().unwrap_or("tree".as_ref()).to_string_lossy().replace(':', "_");
            let root = slot.join("a/b").join(name);
            let root = fs::create_dir_all(&root).and_then(|()| root.canonicalize()).map_err(Error::file(&root))?;
            return Ok(Self { root, slot, git: git.clone(), linked: linked.to_vec(), _lock: lock });
        }
        unreachable!("the numbers do not run out")
    }

    /// Makes the copy equal to `tree` plus the user's ignored files, touching only what differs.
    pub fn update(&self, tree: &Tree, languages: &[Box<dyn Language>]) -> Result<()> {
        let checkouts = self.git.checkouts();
        let (checked_out, extras) = rayon::join(
            || check_out(&self.git, &checkouts, tree, &self.root),
            || ignored::list(&checkouts, tree, languages),
        );
        let extras = checked_out.and(extras)?;
        remove_strays(&self.git, &self.root, extras.keys())?;
        for (path, original) in &extras {
            ignored::provide(original, &self.root, path, ignored::is_linked(path, &self.linked), languages)?;
        }
        for language in languages {
            for path in language.runner().outside_paths(tree)? {
                self.link_outside(&path, &checkouts)?;
            }
        }
        Ok(())
    }

    fn link_outside(&self, path: &str, checkouts: &[Git]) -> Result<()> {
        let original = checkouts.iter().find_map(|git| git.root.join(path).canonicalize().ok());
        let link = self.root.join(path);
        let Some(original) = original.filter(|_| path.matches("../").count() <= 3 && !link.exists()) else {
            return Ok(());
        };
        let _ = fs::remove_file(&link);
        fs::create_dir_all(link.parent().unwrap_or(&self.slot))
            .and_then(|()| std::os::unix::fs::symlink(original, &link))
            .map_err(Error::file(&link))
    }

    /// The files that differ from the tree, and the new ones that git would not ignore.
    pub fn disturbed(&self) -> Result<Vec<String>> {
        let options = [
            "ls-files",
            "-z",
            "--modified",
            "--others",
            "--exclude-standard",
            "--exclude=node_modules",
            "--deduplicate",
        ];
        let listing = succeed(in_copy(&self.git, &self.root).args(options), None)?;
        Ok(super::git::entries(&listing).collect())
    }

    /// The file system's own clock, which runs behind the system's.
    pub fn now(&self) -> Result<SystemTime> {
        let stamp = self.slot.join("stamp");
        fs::write(&stamp, "now").and_then(|()| stamp.metadata()?.modified()).map_err(Error::file(&stamp))
    }
}

/// A folder beside the copies, which is pruned like an idle one.
pub(super) fn shared_folder(name: &str) -> Result<PathBuf> {
    let folder = cache_folder()?.join("copies").join(name);
    let _ = lock_file(&folder.with_extension("lock"))?.set_modified(SystemTime::now());
    Ok(folder)
}

fn cache_folder() -> Result<PathBuf> {
    if let Some(folder) = std::env::var_os("TOUCHSTONE_CACHE_DIR").filter(|folder| !folder.is_empty()) {
        return std::path::absolute(&folder).map_err(Error::file(folder.as_ref()));
    }
    let base = etcetera::choose_base_strategy();
    base.map(|base| base.cache_dir().join("touchstone"))
        .map_err(|_| Error::setup("there is no home folder to keep a cache in", "Set TOUCHSTONE_CACHE_DIR."))
}

fn in_copy(git: &Git, root: &Path) -> std::process::Command {
    let mut command = git.command();
    command.current_dir(root).env("GIT_WORK_TREE", root).env("GIT_INDEX_FILE", root.join(".git/index"));
    command.args(NO_HOOKS).args(PLAIN_CHECKOUT.iter().flat_map(|setting| ["-c", setting]));
    command
}

fn check_out(git: &Git, checkouts: &[Git], tree: &Tree, root: &Path) -> Result<()> {
    // A repository of its own serves the tests that ask git for the root, and keeps them out of the user's.
    let own = root.join(".git");
    let prepare = || {
        fs::create_dir_all(own.join("objects/info"))?;
        fs::create_dir_all(own.join("refs"))?;
        fs::write(own.join("objects/info/alternates"), git.common_dir.join("objects").as_os_str().as_encoded_bytes())?;
        fs::write(own.join("HEAD"), "ref: refs/heads/touchstone\n")
    };
    prepare().map_err(Error::file(&own))?;
    // The lease proves that whoever took this lock is dead.
    let _ = fs::remove_file(own.join("index.lock"));
    let read_tree = || succeed(in_copy(git, root).args(["read-tree", "--reset", "-u", &tree.id]), None);
    if read_tree().is_err() {
        let _ = fs::remove_file(own.join("index"));
        read_tree()?;
    }
    for (path, commit) in &tree.submodules {
        let folders = checkouts.iter().map(|checkout| checkout.root.join(path));
        let found: Vec<Git> = folders.filter(|f| f.join(".git").exists()).filter_map(|f| Git::other(&f).ok()).collect();
        if let Some((inner, id)) = found.iter().find_map(|inner| Some((inner, inner.tree_of(commit).ok()?))) {
            check_out(inner, &found, &Tree::open(inner, &id)?, &root.join(path))?;
            remove_strays(inner, &root.join(path), [].iter())?;
        }
    }
    Ok(())
}

fn remove_strays<'p>(git: &Git, root: &Path, kept: impl Iterator<Item = &'p String>) -> Result<()> {
    let literal = |path: &String| path.chars().flat_map(|c| ['\\', c]).collect::<String>().replace("\\/", "/");
    let kept = kept.map(|path| format!("--exclude=/{}", literal(path)));
    succeed(in_copy(git, root).args(["clean", "-ffdxq"]).args(kept), None).map(drop)
}

fn prune(copies: &Path) {
    let locks = fs::read_dir(copies).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut locks: Vec<PathBuf> = locks.filter(|path| path.extension().is_some()).collect();
    locks.sort_by_cached_key(|lock| std::cmp::Reverse(lock.metadata().and_then(|data| data.modified()).ok()));
    let mut kept = 0;
    for lock in locks {
        let slot = lock.with_extension("");
        let sizes = WalkDir::new(&slot).into_iter().flatten().filter_map(|entry| entry.metadata().ok());
        kept += sizes.map(|data| data.len().max(4096)).sum::<u64>();
        if kept > KEPT_BYTES
            && let Ok(file) = File::open(&lock)
            && file.try_lock().is_ok()
        {
            let _ = fs::remove_dir_all(slot);
        }
    }
}
