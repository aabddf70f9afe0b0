//! Touchstone's cache, which only its user can enter.
//!
//! ```text
//! copies/ID/          one repository's private copies and snapshots
//! copies/ID/origin    the path of that repository; once it is gone, the folder is removed
//! copies/ID.lock      held by every run that uses the folder
//! copies/shared/      what tools keep for all repositories, such as bytecode
//! ```

use std::ffi::OsStr;
use std::fs::{self, File};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use etcetera::BaseStrategy;
use walkdir::WalkDir;

use super::contained::ContainedFolder;
use super::files::lock_file;
use crate::model::short_id;
use crate::model::{Error, Result};

/// Idle folders beyond this many bytes are removed, the longest unused first, whenever a new copy is made.
const KEPT_BYTES: u64 = 4 << 30;
const COPIES: &str = "copies";
const SHARED: &str = "shared";
const ORIGIN: &str = "origin";
const PRIVATE: u32 = 0o700;

/// A folder of the cache, which is not pruned while this value lives.
#[derive(Debug)]
pub struct CacheEntry {
    pub folder: ContainedFolder,
    /// The folder that holds every entry.
    pub copies: ContainedFolder,
    _lock: File,
}

impl CacheEntry {
    pub fn of_repository(common_dir: &Path) -> Result<Self> {
        let entry = Self::open(&short_id(&[&common_dir.to_string_lossy()]), common_dir)?;
        entry.prune_orphans();
        Ok(entry)
    }

    pub fn shared() -> Result<Self> {
        Self::open(SHARED, Path::new("/"))
    }

    fn open(name: &str, origin: &Path) -> Result<Self> {
        if let Some(chosen) = std::env::var_os("TOUCHSTONE_CACHE_DIR").filter(|folder| !folder.is_empty()) {
            return Self::open_in(Path::new(&chosen), name, origin);
        }
        let in_home = match etcetera::choose_base_strategy() {
            Ok(home) => Self::open_in(&home.cache_dir().join("touchstone"), name, origin),
            Err(_) => Err(Error::setup("there is no home folder to keep a cache in", "Set TOUCHSTONE_CACHE_DIR.")),
        };
        // An agent's sandbox often refuses every write to the home folder.
        in_home.or_else(|error| Self::open_in(&root_in_temp().ok_or(error)?, name, origin))
    }

    fn open_in(root: &Path, name: &str, origin: &Path) -> Result<Self> {
        let copies = copies_in(root)?;
        let lock = hold(&copies.join(name).with_extension("lock"))?;
        let folder = copies.folder(name)?;
        if !fs::read(folder.join(ORIGIN)).is_ok_and(|known| known == origin.as_os_str().as_bytes()) {
            super::files::replace_file(&folder.join(ORIGIN), origin.as_os_str().as_bytes())?;
        }
        Ok(Self { folder, copies, _lock: lock })
    }

    /// A copy holds the repository's secrets, so it must not outlive the repository.
    fn prune_orphans(&self) {
        for lock in self.locks() {
            let origin = fs::read(lock.with_extension("").join(ORIGIN)).unwrap_or_default();
            if !Path::new(OsStr::from_bytes(&origin)).exists() {
                self.remove_if_idle(&lock);
            }
        }
    }

    pub fn prune_by_size(&self) {
        let mut locks = self.locks();
        locks.sort_by_cached_key(|lock| std::cmp::Reverse(lock.metadata().and_then(|data| data.modified()).ok()));
        let mut kept = 0;
        for lock in locks {
            let entries = WalkDir::new(lock.with_extension("")).into_iter().flatten();
            kept += entries.filter_map(|entry| entry.metadata().ok()).map(|data| data.len().max(4096)).sum::<u64>();
            if kept > KEPT_BYTES {
                self.remove_if_idle(&lock);
            }
        }
    }

    fn locks(&self) -> Vec<PathBuf> {
        let paths = fs::read_dir(&self.copies).into_iter().flatten().flatten().map(|entry| entry.path());
        paths.filter(|path| path.extension() == Some(OsStr::new("lock"))).collect()
    }

    /// What cannot be removed now is left for a later run.
    fn remove_if_idle(&self, lock: &Path) {
        let Ok(file) = File::open(lock) else { return };
        let Some(name) = lock.file_stem() else { return };
        if file.try_lock().is_err() || !is_same_file(&file, lock) || self.copies.remove(name).is_err() {
            return;
        }
        // A tool's shared cache mirrors the paths of the files that it has read, as Python's bytecode does.
        let mirrored: PathBuf = self.copies.join(name).components().skip(1).collect();
        for tool in fs::read_dir(self.copies.join(SHARED)).into_iter().flatten().flatten() {
            let _ = self.copies.remove(Path::new(SHARED).join(tool.file_name()).join(&mirrored));
        }
        let _ = self.copies.remove(Path::new(name).with_extension("lock"));
    }
}

fn copies_in(root: &Path) -> Result<ContainedFolder> {
    fs::DirBuilder::new().recursive(true).mode(PRIVATE).create(root).map_err(Error::file(root))?;
    let root = ContainedFolder::open(root)?;
    // Paths in the cache are handed to the tests in JSON.
    if root.to_str().is_none() {
        let problem = format!("the cache's path is not UTF-8: {}", root.display());
        return Err(Error::setup(problem, "Set TOUCHSTONE_CACHE_DIR to another folder."));
    }
    let copies = root.folder(COPIES)?;
    copies.set_mode(PRIVATE)?;
    if !copies.join(".gitignore").exists() {
        // The cache may lie inside a repository, as a CI cache often has to.
        super::files::replace_file(&copies.join(".gitignore"), b"*\n")?;
        // The user may have chosen a folder that holds other things, whose mode is not ours to change.
        if root.entries()?.len() == 1 {
            let _ = root.set_mode(PRIVATE);
        }
    }
    Ok(copies)
}

/// `None` unless the folder is this user's own, since anybody can make one of that name.
fn root_in_temp() -> Option<PathBuf> {
    let user = rustix::process::geteuid().as_raw();
    let root = std::env::temp_dir().join(format!("touchstone-{user}"));
    let _ = fs::DirBuilder::new().mode(PRIVATE).create(&root);
    let present = root.symlink_metadata().ok()?;
    if present.is_dir() && present.uid() == user { Some(root) } else { None }
}

/// Takes a lock that other runs may share, and that pruning needs to itself.
fn hold(path: &Path) -> Result<File> {
    loop {
        let lock = lock_file(path)?;
        lock.lock_shared().map_err(Error::file(path))?;
        // Pruning may have removed the file while this run waited for it.
        if is_same_file(&lock, path) {
            let _ = lock.set_modified(SystemTime::now());
            return Ok(lock);
        }
    }
}

fn is_same_file(file: &File, path: &Path) -> bool {
    match (file.metadata(), path.metadata()) {
        (Ok(opened), Ok(named)) => opened.ino() == named.ino(),
        _ => false,
    }
}
