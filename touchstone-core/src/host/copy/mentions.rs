//! Makes an ignored file that names the checkout name the copy instead.
//!
//! A `.env` may say `DB=/home/user/app/dev.sqlite`, and a framework may cache its settings with absolute paths. Tests
//! that empty that database have to empty the copy's, as they do if a link leads there.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use crate::host::checkout::resolved;
use crate::host::contained::ContainedFolder;
use crate::host::git::Git;
use crate::model::Result;

/// No file of settings is larger.
const MOST_BYTES: u64 = 256 << 10;

pub(super) struct Mentions<'a> {
    /// The roots of the checkouts. A worktree may lie inside the main checkout, so the longest comes first.
    roots: Vec<String>,
    copy: &'a ContainedFolder,
}

impl<'a> Mentions<'a> {
    pub(super) fn new(checkouts: &[Git], copy: &'a ContainedFolder) -> Self {
        let spellings = checkouts.iter().flat_map(|git| [git.root.clone(), resolved(&git.root)]);
        let mut roots: Vec<String> = spellings.filter_map(|root| root.to_str().map(str::to_owned)).collect();
        roots.sort_by_key(|root| Reverse(root.len()));
        Self { roots, copy }
    }

    /// Rewrites those of the copy's `paths` that are small files of text.
    pub(super) fn point_at_the_copy<'p>(&self, paths: impl Iterator<Item = &'p PathBuf>) -> Result<()> {
        for path in paths {
            let file = self.copy.join(path);
            if let Ok(metadata) = file.symlink_metadata()
                && metadata.is_file()
                && metadata.len() <= MOST_BYTES
                && let Ok(text) = std::fs::read_to_string(&file)
                && self.roots.iter().any(|root| text.contains(root))
            {
                self.copy.write_with_mode(path, self.rewritten(&text).as_bytes(), metadata.permissions())?;
            }
        }
        Ok(())
    }

    fn rewritten(&self, text: &str) -> String {
        let mut rewritten = String::new();
        let mut rest = text;
        while let Some(next) = rest.chars().next() {
            let starts_a_path = next == '/' && !rewritten.ends_with(|c| is_in_a_name(c) || c == '~' || c == '}');
            if starts_a_path && let Some(root) = self.roots.iter().find(|root| self.names_the_checkout(rest, root)) {
                rewritten += &self.copy.to_string_lossy();
                rest = &rest[root.len()..];
            } else {
                rewritten.push(next);
                rest = &rest[next.len_utf8()..];
            }
        }
        rewritten
    }

    /// Whether `text` starts with a path in this checkout that the copy can stand in for.
    fn names_the_checkout(&self, text: &str, root: &str) -> bool {
        let Some(after) = text.strip_prefix(root) else { return false };
        if after.starts_with(is_in_a_name) {
            return false;
        }
        let length = after.find(|c| !is_in_a_name(c) && c != '/').unwrap_or(after.len());
        let inside = Path::new(after[..length].trim_start_matches('/'));
        let root = Path::new(root);
        // A short root, such as `/app`, may as well be the start of a URL.
        if root.parent() == Some(Path::new("/")) && (inside.as_os_str().is_empty() || !root.join(inside).exists()) {
            return false;
        }
        // A folder that is left out of the copy, such as a virtual environment, is used where it is.
        let is_left_out = |folder: &Path| root.join(folder).is_dir() && !self.copy.join(folder).exists();
        !inside.ancestors().any(is_left_out)
    }
}

fn is_in_a_name(character: char) -> bool {
    character.is_alphanumeric() || "._-".contains(character)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_path_that_the_copy_can_serve_is_rewritten() {
        let scratch = tempfile::tempdir().unwrap();
        let home = scratch.path().canonicalize().unwrap();
        for folder in ["app/.venv/bin", "app/data", "copy/data"] {
            std::fs::create_dir_all(home.join(folder)).unwrap();
        }
        let copy = ContainedFolder::open(&home.join("copy")).unwrap();
        let home = home.to_str().unwrap();
        let mentions = Mentions { roots: vec![format!("{home}/app/trees/work"), format!("{home}/app")], copy: &copy };
        let cases = [
            ("DB=HOME/app/data/dev.db\r\n", "DB=HOME/copy/data/dev.db\r\n"),
            ("URL=sqlite:///HOME/app/new.db?mode=rw", "URL=sqlite:///HOME/copy/new.db?mode=rw"),
            ("['HOME/app', \"HOME/app/trees/work/a\"]", "['HOME/copy', \"HOME/copy/a\"]"),
            ("HOME/app-old/a /mntHOME/app ~HOME/app", "HOME/app-old/a /mntHOME/app ~HOME/app"),
            ("HOME/app/.venv/bin/python", "HOME/app/.venv/bin/python"),
        ];
        for (text, expected) in cases {
            assert_eq!(mentions.rewritten(&text.replace("HOME", home)), expected.replace("HOME", home));
        }
    }
}
