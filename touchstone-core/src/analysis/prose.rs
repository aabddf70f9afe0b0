//! Which docs are also the input of a program, as an embedded page or a doctest is.

use memchr::memmem::find;

use super::paths::{Purpose, purpose};
use crate::Result;
use crate::host::tree::Tree;
use crate::language::{FileClass, Files, Language, file_name_of, folder_of, within};

/// Those of `paths` that only people read: no code or test setting of the tree names them, their kind or their folder.
pub fn only_for_people<'p>(paths: &[&'p str], tree: &Tree, languages: &[Box<dyn Language>]) -> Result<Vec<&'p str>> {
    let mut prose: Vec<(&str, Vec<String>)> = paths
        .iter()
        .filter(|path| purpose(path, languages) == Purpose::Docs)
        .map(|path| (*path, signs(path)))
        .collect();
    let class_of = |path: &str| languages.iter().find_map(|language| language.classify(path));
    let is_code =
        |path: &&str| matches!(class_of(path), Some(FileClass::Source | FileClass::Test | FileClass::Support));
    let readers: Vec<&str> = tree.paths().into_iter().filter(|_| !prose.is_empty()).filter(is_code).collect();
    tree.preload(readers.iter().copied())?;
    for reader in readers {
        let source = tree.source(reader)?;
        let has = |sign: &str| find(&source, sign.as_bytes()).is_some();
        prose.retain(|(path, signs)| match class_of(reader) {
            // A manifest names the README for the package's page, which no test reads.
            Some(FileClass::Support) => !has("doctest"),
            _ => !(signs.iter().any(|sign| has(sign)) || (within(folder_of(reader), path).is_some() && has(":embed "))),
        });
    }
    Ok(prose.into_iter().map(|(path, _)| path).collect())
}

/// How a string in code would end with the file's name or its kind, or start with its folder.
fn signs(path: &str) -> Vec<String> {
    let kind = path.rsplit_once('.').map(|(_, extension)| format!("*.{extension}"));
    let ends = kind.into_iter().chain([file_name_of(path).to_owned()]);
    let top = path.split_once('/').map(|(top, _)| top);
    let starts = top.into_iter().flat_map(|top| ["\"", "'", "./", "\"/", "'/"].map(|before| format!("{before}{top}")));
    ends.flat_map(|end| ['"', '\'', '`'].map(|quote| format!("{end}{quote}"))).chain(starts).collect()
}
