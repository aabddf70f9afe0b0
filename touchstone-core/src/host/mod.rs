//! The edge: git, processes and storage. Nothing else in the core starts a program.

pub mod cache;
pub mod checkout;
pub mod confinement;
pub mod contained;
pub mod copy;
pub mod database;
pub mod diff;
pub mod gh;
pub mod git;
pub mod git_commit;
pub mod git_hooks;
pub mod journal;
pub mod process;
pub mod progress;
pub mod reads;
mod reaper;
pub mod records;
pub mod server;
pub mod snapshot;
pub mod tree;
mod watchdog;

use std::io::{Read, Write};
use std::path::Path;

use crate::{Error, Result};

/// Replaces a file in one step, so that a reader or a crash never meets half of it.
pub fn replace_file(path: &Path, content: &[u8]) -> Result<()> {
    let folder = path.parent().unwrap_or(path);
    let write = || -> std::io::Result<()> {
        std::fs::create_dir_all(folder)?;
        let readable = std::os::unix::fs::PermissionsExt::from_mode(0o666);
        let mut file = tempfile::Builder::new().permissions(readable).tempfile_in(folder)?;
        file.write_all(content)?;
        file.persist(path)?;
        Ok(())
    };
    write().map_err(Error::file(path))
}

/// The text of a report or a plan.
pub fn read_report(path: &Path) -> Result<String> {
    const LARGEST_MEGABYTES: u64 = 256;
    let (file, mut bytes) = (std::fs::File::open(path).map_err(Error::file(path))?, Vec::new());
    // A pipe has no size to ask for.
    let size = file.metadata().map_or(0, |metadata| metadata.len());
    let read =
        |bytes: &mut Vec<u8>| file.take((LARGEST_MEGABYTES << 20) + 1).read_to_end(bytes).map_err(Error::file(path));
    if size > LARGEST_MEGABYTES << 20 || read(&mut bytes)? as u64 > LARGEST_MEGABYTES << 20 {
        let message = format!("{} is over {LARGEST_MEGABYTES} MB", path.display());
        return Err(Error::setup(message, "Write a report of fewer files."));
    }
    crate::policy::text_of(&path.to_string_lossy(), &bytes)
}

/// Opens the file that stands for a lock. The system releases the lock when its holder dies.
pub fn lock_file(path: &Path) -> Result<std::fs::File> {
    std::fs::create_dir_all(path.parent().unwrap_or(path))
        .and_then(|()| std::fs::File::options().create(true).append(true).open(path))
        .map_err(Error::file(path))
}
