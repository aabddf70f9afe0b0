//! Reads the policy files, from a tree or from a checkout. All of them lie at the repository's root.

use serde::de::DeserializeOwned;

use super::marker::{COMMENT_MARKER, CRAP_MARKER, MUTATION_MARKER};
use crate::host::files::text_of;
use crate::host::git::Git;
use crate::host::tree::{Files, Tree};
use crate::model::{Error, Result, WAIVERS_FILE, line_at};

pub const CONFIG_FILE: &str = "touchstone.toml";
pub const POLICY_FILES: [&str; 5] = [CRAP_MARKER, MUTATION_MARKER, COMMENT_MARKER, CONFIG_FILE, WAIVERS_FILE];

pub fn is_policy_file(path: &str) -> bool {
    POLICY_FILES.contains(&path)
}

pub(crate) fn text_in(tree: &Tree, file: &str) -> Result<Option<String>> {
    if tree.links.contains_key(file) {
        return Err(Error::setup(format!("{file} is a symbolic link"), "Replace it with a regular file."));
    }
    tree.read(file)?.map(|bytes| text_of(file, &bytes)).transpose()
}

/// The file as it is on disk.
pub fn working_text(git: &Git, file: &str) -> Result<Option<String>> {
    let path = git.root.join(file);
    if !path.exists() {
        return Ok(None);
    }
    let bytes = std::fs::read(&path).map_err(Error::file(&path))?;
    text_of(file, &bytes).map(Some)
}

/// A marker in the main checkout also holds in every worktree and branch that lacks it. `text` is the file of the
/// worktree or branch. The main checkout's staged marker is preferred, so that an unstaged edit cannot loosen it.
pub(crate) fn or_marker_of_main_checkout(text: Option<String>, git: &Git, file: &str) -> Result<Option<String>> {
    if text.is_some() || file == CONFIG_FILE {
        return Ok(text);
    }
    let main = git.main_or_self();
    match main.ask(&["cat-file", "blob", &format!(":0:{file}")])? {
        Some(staged) => text_of(file, staged.as_bytes()).map(Some),
        None => working_text(&main, file),
    }
}

pub(crate) fn parse_toml<T: DeserializeOwned>(file: &str, text: &str, remedy: &str) -> Result<T> {
    toml::from_str(text).map_err(|cause| {
        let line = line_at(text.as_bytes(), cause.span().map_or(0, |span| span.start));
        Error::setup(format!("{file}:{line}: {}", cause.message()), format!("Correct that line. {remedy}"))
    })
}
