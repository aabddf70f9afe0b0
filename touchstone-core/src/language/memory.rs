//! Files that are held in memory, with which a language can be tested without git.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Files;
use crate::model::Result;

#[derive(Default)]
pub struct MemoryFiles(BTreeMap<String, Arc<[u8]>>);

impl MemoryFiles {
    pub fn with(mut self, path: &str, source: &str) -> Self {
        self.0.insert(path.to_owned(), source.as_bytes().into());
        self
    }

    /// It is empty for a file that is not there.
    pub fn source(&self, path: &str) -> Arc<[u8]> {
        self.0.get(path).cloned().unwrap_or_default()
    }
}

impl Files for MemoryFiles {
    fn paths(&self) -> Vec<&str> {
        self.0.keys().map(String::as_str).collect()
    }

    fn read(&self, path: &str) -> Result<Option<Arc<[u8]>>> {
        Ok(self.0.get(path).cloned())
    }

    fn preload(&self, _: &[&str]) -> Result<()> {
        Ok(())
    }
}
