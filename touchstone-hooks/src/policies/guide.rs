//! Refuses an agent's edits until it has read the project's guide for contributors.

use std::path::Path;

use crate::Decision;

/// Where guides are looked for, relative to the checkout's root.
pub(crate) const FOLDERS: [&str; 3] = ["", ".github", "docs"];
const STEMS: [&str; 3] = ["contributing", "development", "developing"];
const EXTENSIONS: [&str; 5] = ["md", "markdown", "rst", "txt", "adoc"];

/// Whether a file's name is a guide's, such as `CONTRIBUTING` or `development.md`.
pub(crate) fn is_guide(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    match name.split_once('.') {
        Some((stem, extension)) => STEMS.contains(&stem) && EXTENSIONS.contains(&extension),
        None => STEMS.contains(&name.as_str()),
    }
}

/// `unread` has the guides' paths, relative to `root`.
pub(crate) fn refusal(root: &Path, unread: &[String]) -> Decision {
    let paths: Vec<String> = unread.iter().map(|guide| root.join(guide).display().to_string()).collect();
    let paths = paths.join(" and ");
    Decision::Refuse(format!("Read {paths} with your tool for reading files, then make this edit again."))
}
