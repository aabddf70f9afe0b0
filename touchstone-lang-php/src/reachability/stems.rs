//! Finds the stems of computed names: the last word of each string that something is joined to.
//!
//! `'on' . $event` has the stem `on`, and may reach any method whose name starts with it. `'App\\Handler\\' . $name`
//! has the stem `handler`, and may reach any class in a namespace that ends with it.

use std::collections::BTreeSet;

use touchstone_core::Result;
use touchstone_core::language::text::words;
use touchstone_core::language::{FileClass, Files};

use crate::classify::by_path;

/// The stems in all the source files of a tree, in lower case.
pub(super) fn of_tree(files: &dyn Files) -> Result<BTreeSet<String>> {
    let mut paths = files.paths();
    paths.retain(|path| by_path(path) == Some(FileClass::Source));
    files.preload(&paths)?;
    let mut stems = BTreeSet::new();
    for path in paths {
        let source = files.read(path)?.unwrap_or_default().to_ascii_lowercase();
        for (at, word) in words(&source) {
            let follows_quote_or_namespace = at > 0 && matches!(source[at - 1], b'\'' | b'"' | b'\\');
            if follows_quote_or_namespace && continues_with_a_value(&source[at + word.len()..]) {
                stems.insert(String::from_utf8_lossy(word).into_owned());
            }
        }
    }
    Ok(stems)
}

/// Whether the text after a word, apart from backslashes, adds a value to the string.
fn continues_with_a_value(mut rest: &[u8]) -> bool {
    while let [b'\\', after @ ..] = rest {
        rest = after;
    }
    match rest {
        // Concatenation.
        [b'\'' | b'"', after @ ..] => after.trim_ascii_start().starts_with(b"."),
        // Interpolation, or a format for `sprintf`.
        _ => rest.starts_with(b"{$") || rest.starts_with(b"$") || rest.starts_with(b"%s"),
    }
}
