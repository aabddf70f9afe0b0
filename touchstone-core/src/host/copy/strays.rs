//! Removes what tests, and earlier trees, have left in a copy.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::Path;

use crate::host::contained::ContainedFolder;
use crate::model::Result;

/// What belongs in a folder, by name.
#[derive(Default)]
pub(super) struct Wanted(HashMap<OsString, Entry>);

pub(super) enum Entry {
    /// A file or a link.
    File,
    Folder(Wanted),
    /// Other code looks after this one, whatever it is.
    Untouched,
}

impl Wanted {
    /// The folders above the path are wanted too.
    pub(super) fn add(&mut self, path: &Path, entry: Entry) {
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
    pub(super) fn remove_others(&self, folder: &ContainedFolder) -> Result<()> {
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
