//! Reading and writing files that people own.

use std::io::{Read, Write};
use std::path::Path;

use crate::model::{Error, Result, line_at};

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
    const LARGEST: u64 = LARGEST_MEGABYTES << 20;
    let too_large =
        || Error::setup(format!("{} is over {LARGEST_MEGABYTES} MB", path.display()), "Write a report of fewer files.");
    let file = std::fs::File::open(path).map_err(Error::file(path))?;
    if file.metadata().is_ok_and(|metadata| metadata.len() > LARGEST) {
        return Err(too_large());
    }
    // A pipe has no size to ask for, so the reading has a limit too.
    let mut bytes = Vec::new();
    file.take(LARGEST + 1).read_to_end(&mut bytes).map_err(Error::file(path))?;
    if bytes.len() as u64 > LARGEST {
        return Err(too_large());
    }
    text_of(&path.to_string_lossy(), &bytes)
}

/// The text of a file that people edit.
pub fn text_of(file: &str, bytes: &[u8]) -> Result<String> {
    let text = std::str::from_utf8(bytes).map_err(|cause| {
        Error::setup(format!("{file}:{}: not UTF-8", line_at(bytes, cause.valid_up_to())), "Save the file as UTF-8.")
    })?;
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}

/// Opens the file that stands for a lock. The system releases the lock when its holder dies.
pub fn lock_file(path: &Path) -> Result<std::fs::File> {
    std::fs::create_dir_all(path.parent().unwrap_or(path))
        .and_then(|()| std::fs::File::options().create(true).append(true).open(path))
        .map_err(Error::file(path))
}
