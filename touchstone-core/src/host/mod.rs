//! The edge: git, processes and storage. Nothing else in the core starts a program.

pub mod checkout;
pub mod copy;
pub mod database;
pub mod diff;
pub mod gh;
pub mod git;
pub mod git_commit;
pub mod git_hooks;
pub mod ignored;
pub mod journal;
pub mod process;
pub mod progress;
pub mod reads;
mod reaper;
pub mod records;
pub mod server;
pub mod tree;
mod watchdog;

use std::io::Write;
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

/// Opens the file that stands for a lock. The system releases the lock when its holder dies.
pub fn lock_file(path: &Path) -> Result<std::fs::File> {
    std::fs::create_dir_all(path.parent().unwrap_or(path))
        .and_then(|()| std::fs::File::options().create(true).append(true).open(path))
        .map_err(Error::file(path))
}
