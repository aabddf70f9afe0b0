//! Removes what tests, and earlier trees, have left in a copy.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::Path;

use crate::Result;
use crate::host::contained::ContainedFolder;

/// What belongs in a folder, by name.
#[derive(Default)]
pub struct Wanted(HashMap<OsString, Entry>);

pub enum Entry {
    /// A file or a link.
    File,
    Folder(Wanted),
    /// Other code looks after this one, whatever it is.
    Untouched,
}

impl Wanted {
    /// The folders above the path are wanted too.
    pub fn add(&mut self, path: &Path, entry: Entry) {
        let Some(name) = path.file_name() else { return };
        let mut folder = self;
        for above in path.parent().into_iter().flatten() {
            match folder.0.entry(above.to_owned()).or_insert_with(|| Entry::Folder(Self::default())) {
                Entry::Folder(inner) => folder = inner,
                Entry::File | Entry::Untouched => return,
            }
        }
        folder.0.insert(name.to_owned(), entry);
    }

    /// Removes everything else, and makes each wanted folder writable again.
    pub fn remove_others(&self, folder: &ContainedFolder) -> Result<()> {
        for (name, kind) in folder.entries()? {
            match self.0.get(&name) {
                Some(Entry::Untouched) => {}
                Some(Entry::File) if !kind.is_dir() => {}
                Some(Entry::Folder(inner)) if kind.is_dir() => inner.remove_others(&folder.folder(&name)?)?,
                _ => folder.remove(&name)?,
            }
        }
        Ok(())
    }
}
