//! Tells the docs that only people read from those that a program reads too, as an embedded page or a doctest.

use super::purpose::{Purpose, purpose};
use crate::host::tree::{Files, Tree};
use crate::language::text::contains;
use crate::language::{FileClass, Languages};
use crate::model::{Result, file_name_of, folder_of, within};

struct Document<'p> {
    path: &'p str,
    /// The texts by which code would refer to it.
    references: Vec<String>,
}

/// The docs among `paths` that no code or test setting of the tree names, by their name, their kind or their folder.
pub(crate) fn only_for_people<'p>(paths: &[&'p str], tree: &Tree, languages: &Languages) -> Result<Vec<&'p str>> {
    let docs = paths.iter().copied().filter(|path| purpose(path, languages) == Purpose::Docs);
    let mut unread: Vec<Document<'_>> = docs.map(|path| Document { path, references: references_to(path) }).collect();
    if unread.is_empty() {
        return Ok(Vec::new());
    }
    let mut readers = tree.paths();
    readers.retain(|path| languages.class_of(path).is_some_and(|class| class.is_code() || class == FileClass::Support));
    tree.preload(readers.iter().copied())?;
    for reader in readers {
        let source = tree.source(reader)?;
        if languages.class_of(reader) != Some(FileClass::Support) {
            unread.retain(|document| !document.is_read_by(reader, &source));
        } else if contains(&source, "doctest") {
            // Only this counts in a manifest. It also names the README, but for the package's page.
            unread.clear();
        }
    }
    Ok(unread.into_iter().map(|document| document.path).collect())
}

impl Document<'_> {
    fn is_read_by(&self, reader: &str, source: &[u8]) -> bool {
        let may_be_embedded = within(folder_of(reader), self.path).is_some() && contains(source, ":embed ");
        may_be_embedded || self.references.iter().any(|reference| contains(source, reference))
    }
}

/// For `docs/a.md`: strings that end in `*.md` or in `a.md`, and strings that start with `docs`.
fn references_to(path: &str) -> Vec<String> {
    let mut endings = vec![file_name_of(path).to_owned()];
    if let Some((_, extension)) = path.rsplit_once('.') {
        endings.push(format!("*.{extension}"));
    }
    let mut references = Vec::new();
    for ending in endings {
        references.extend(['"', '\'', '`'].map(|quote| format!("{ending}{quote}")));
    }
    if let Some((top_folder, _)) = path.split_once('/') {
        references.extend(["\"", "'", "./", "\"/", "'/"].map(|before| format!("{before}{top_folder}")));
    }
    references
}
