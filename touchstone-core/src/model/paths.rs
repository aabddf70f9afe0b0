//! Paths in a repository. They are relative to its root, use `/`, and the root itself is the empty path.
//!
//! Such a path differs from the one on disk only for a name that is not UTF-8. Its stray bytes are spelled as escapes,
//! so the Latin-1 `café.txt` is `caf\xE9.txt`.

use std::borrow::Borrow;
use std::ffi::OsString;
use std::fmt;
use std::ops::Deref;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};

/// The path of a file in a tree. It reads as a `str`, but only [`Self::under`] makes a path on disk of it.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RepoPath(String);

impl RepoPath {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Where the file is in the checkout or the copy at `root`.
    pub fn under(&self, root: &Path) -> PathBuf {
        root.join(path_on_disk(&self.0))
    }
}

impl Deref for RepoPath {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

/// Lets a map of paths be searched with a `str`.
impl Borrow<str> for RepoPath {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl From<&str> for RepoPath {
    fn from(path: &str) -> Self {
        Self(path.to_owned())
    }
}

impl From<String> for RepoPath {
    fn from(path: String) -> Self {
        Self(path)
    }
}

impl PartialEq<str> for RepoPath {
    fn eq(&self, other: &str) -> bool {
        self.0 == other
    }
}

impl PartialEq<&str> for RepoPath {
    fn eq(&self, other: &&str) -> bool {
        self.0 == *other
    }
}

impl fmt::Display for RepoPath {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(&self.0)
    }
}

impl fmt::Debug for RepoPath {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(out)
    }
}

pub(crate) fn path_text(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text += chunk.valid();
        for byte in chunk.invalid() {
            text += &format!("\\x{byte:02X}");
        }
    }
    text
}

/// The inverse of [`path_text`].
pub fn path_on_disk(text: &str) -> PathBuf {
    let mut pieces = text.split("\\x");
    let mut bytes = pieces.next().unwrap_or_default().as_bytes().to_vec();
    for piece in pieces {
        match piece.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok()) {
            Some(byte) if !byte.is_ascii() => {
                bytes.push(byte);
                bytes.extend(piece[2..].bytes());
            }
            _ => bytes.extend(format!("\\x{piece}").bytes()),
        }
    }
    // A name can hold a real backslash, and then it was never escaped.
    if path_text(&bytes) != text {
        return text.into();
    }
    OsString::from_vec(bytes).into()
}

/// The spelling that goes into a finding's id, which users store in their waivers.
pub(crate) fn path_in_id(text: &str) -> String {
    path_on_disk(text).to_string_lossy().into_owned()
}

/// The folder that holds `path`.
pub fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

pub fn file_name_of(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// The folder, then each that holds it, up to the root.
pub fn folders_up(folder: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder), |folder| if folder.is_empty() { None } else { Some(folder_of(folder)) })
}

/// `path` relative to `folder`, when it is that folder or lies in it.
pub fn within<'p>(folder: &str, path: &'p str) -> Option<&'p str> {
    let rest = path.strip_prefix(folder)?;
    if folder.is_empty() || rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}

/// `folder/relative` without its `.` and inner `..` parts. It starts with `..` if it leaves the root.
pub fn joined(folder: &str, relative: &str) -> String {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(relative.split('/')) {
        if part == ".." && parts.last().is_some_and(|last| *last != "..") {
            parts.pop();
        } else if !part.is_empty() && part != "." {
            parts.push(part);
        }
    }
    parts.join("/")
}

/// A folder as a message shows it, where the root is `.`.
pub(crate) fn shown_folder(folder: &str) -> &str {
    if folder.is_empty() { "." } else { folder }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_does_not_contain_its_namesake_prefix() {
        assert_eq!(within("api", "api/x.txt"), Some("x.txt"));
        assert_eq!(within("api", "api"), Some(""));
        assert_eq!(within("", "api"), Some("api"));
        assert_eq!(within("api", "apiv2/x.txt"), None);
    }

    #[test]
    fn joining_resolves_dots() {
        assert_eq!(joined("a/b", "../c/./d"), "a/c/d");
        assert_eq!(joined("a", "../../../x"), "../../x");
        assert_eq!(joined("", "."), "");
    }

    #[test]
    fn every_name_comes_back_as_it_was() {
        let names: [&[u8]; 6] =
            [b"a/b.txt", b"caf\xe9/\xff", "café".as_bytes(), br"a\x41", br"\xC3\xA9", b"\\x\xe8\\x"];
        for name in names {
            assert_eq!(path_on_disk(&path_text(name)).as_os_str().as_encoded_bytes(), name);
        }
    }

    #[test]
    fn an_id_spells_a_stray_byte_as_the_replacement_character() {
        assert_eq!(path_text(b"caf\xe9"), r"caf\xE9");
        assert_eq!(path_in_id(r"caf\xE9"), "caf\u{fffd}");
    }
}
