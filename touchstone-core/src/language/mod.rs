//! What a language supplies. It says what a node means; the core counts, walks and schedules.

mod assertions;
mod complexity;
mod coverage;
pub mod forking;
mod mutation;
pub mod operators;
pub mod parsing;
pub mod probe;
mod reachability;
mod syntax;
mod testing;
pub mod text;
mod tools;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub use assertions::*;
pub use complexity::*;
pub use coverage::*;
pub use mutation::*;
pub use reachability::*;
pub use syntax::*;
pub use testing::*;
pub use tools::*;
pub use tree_sitter;

use crate::Result;
pub use crate::analysis::coverage::{LineHits, by_path as coverage_by_path};
pub use crate::host::confinement::Refusal;
pub use crate::host::contained::ContainedFolder;
pub use crate::policy::config::LanguageSettings;

pub trait Language: Send + Sync {
    /// Lower case; also the name of its table in `touchstone.toml`.
    fn name(&self) -> &'static str;

    /// `None` for a file that is not this language's concern.
    fn classify(&self, path: &str) -> Option<FileClass>;

    /// Why a source file with this content is not measured, if it is not.
    fn skip_reason(&self, source: &[u8]) -> Option<crate::SkipReason>;

    fn parse(&self, path: &str, source: Arc<[u8]>) -> Syntax;

    fn complexity(&self) -> &dyn Complexity;
    fn coverage(&self) -> &dyn CoverageImport;
    fn reachability(&self) -> &dyn Reachability;
    fn operators(&self) -> &dyn MutationOperator;
    fn runner(&self) -> &dyn TestRunner;

    /// Without it, `tamper` and `behaviors` pass over this language's tests.
    fn test_syntax(&self) -> Option<&dyn TestSyntax> {
        None
    }

    fn toolbox(&self) -> Option<&dyn Toolbox> {
        None
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FileClass {
    Source,
    Test,
    /// Data that tests read, whatever it looks like.
    Fixture,
    /// Not measured, but part of the build: a manifest, a lock file, assembly.
    Support,
    Vendored,
    /// What tools leave behind, such as bytecode. The private copy is better off without it.
    Residue,
}

/// The files of one git tree. Paths are relative to the repository's root and use `/`.
pub trait Files: Sync {
    /// Sorted. Symbolic links and submodules are left out.
    fn paths(&self) -> Vec<&str>;

    fn read(&self, path: &str) -> Result<Option<Arc<[u8]>>>;

    /// Makes reading all of these cheaper than reading them one by one.
    fn preload(&self, paths: &[&str]) -> Result<()>;
}

/// A panic in one worker ends the call anyway, so a poisoned lock needs no handling of its own.
pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The folder that holds `path`; empty for the root.
pub fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

pub fn file_name_of(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// The folder, then each that holds it, up to the root.
pub fn folders_up(folder: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder), |folder| (!folder.is_empty()).then(|| folder_of(folder)))
}

/// `path` relative to `folder`, when it is that folder or lies in it.
pub fn within<'p>(folder: &str, path: &'p str) -> Option<&'p str> {
    match path.strip_prefix(folder)? {
        rest if folder.is_empty() || rest.is_empty() => Some(rest),
        rest => rest.strip_prefix('/'),
    }
}

/// `folder/relative` without its `.` and inner `..` parts. It starts with `..` if it leaves the root.
pub fn joined(folder: &str, relative: &str) -> String {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(relative.split('/')) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    parts.join("/")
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
}
