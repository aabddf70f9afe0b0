//! A list that grows as work is done, so that an interrupted run can go on from it.

use std::io::Write;
use std::path::PathBuf;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::files::lock_file;
use super::records::{sealed, unsealed};
use crate::model::{Error, Result};

pub(crate) struct Journal(pub PathBuf);

impl Journal {
    /// A line that a crash cut short is passed over.
    pub(crate) fn entries<T: DeserializeOwned>(&self) -> Vec<T> {
        String::from_utf8_lossy(&std::fs::read(&self.0).unwrap_or_default()).lines().filter_map(unsealed).collect()
    }

    pub(crate) fn append<T: Serialize>(&self, entries: &[T]) -> Result<()> {
        let lines: String = entries.iter().map(sealed).collect();
        lock_file(&self.0)?.write_all(lines.as_bytes()).map_err(Error::file(&self.0))
    }

    pub(crate) fn discard(&self) {
        let _ = std::fs::remove_file(&self.0);
    }
}
