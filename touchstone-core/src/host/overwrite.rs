//! Puts a mutant, or a file with probes, into a private copy for a while.

use std::fs::File;
use std::io::Read;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use super::contained::ContainedFolder;
use crate::model::{Error, Result, path_on_disk};

/// Gives a file of a private copy another content, until it is dropped.
pub(crate) struct Overwrite {
    root: ContainedFolder,
    path: PathBuf,
    original: Vec<u8>,
    modified: SystemTime,
}

impl Overwrite {
    pub(crate) fn new(root: &ContainedFolder, path: &str, content: &[u8]) -> Result<Self> {
        let path = path_on_disk(path);
        // Bytecode caches tell versions apart by the second and the size, so each content gets a past second of its own.
        let seconds =
            u32::from_le_bytes(*blake3::hash(content).as_bytes().first_chunk().expect("a hash has 32 bytes")) >> 2;
        let overwrite = || -> std::io::Result<Self> {
            let mut file = root.open_file(&path)?;
            let mut original = Vec::new();
            file.read_to_end(&mut original)?;
            let modified = file.metadata()?.modified()?;
            fill(&file, content, SystemTime::UNIX_EPOCH + Duration::from_secs(400_000_000 + u64::from(seconds)))?;
            Ok(Self { root: root.clone(), path: path.clone(), original, modified })
        };
        overwrite().map_err(Error::file(&root.join(&path)))
    }
}

impl Drop for Overwrite {
    fn drop(&mut self) {
        // A file that cannot be put back has been disturbed by a test, and the whole copy is then restored.
        let _ = self.root.open_file(&self.path).and_then(|file| fill(&file, &self.original, self.modified));
    }
}

fn fill(file: &File, content: &[u8], modified: SystemTime) -> std::io::Result<()> {
    // Emptying a file first would make some file systems flush it to the disk on closing.
    std::os::unix::fs::FileExt::write_all_at(file, content, 0)?;
    file.set_len(content.len() as u64)?;
    file.set_modified(modified)
}
