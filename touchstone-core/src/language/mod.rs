//! What a language supplies. It says what a node means; the core counts, walks and schedules.
//!
//! How its tests run is the business of a [test framework](crate::testing).

mod complexity;
pub(crate) mod coverage;
pub(crate) mod diagnostics;
pub(crate) mod logging;
mod memory;
mod mutation;
pub mod operators;
mod owner;
pub mod parsing;
mod projects;
mod reachability;
pub(crate) mod reclassified;
pub(crate) mod settings;
mod site;
pub mod splice;
mod syntax;
pub mod text;
mod tools;
pub mod vendoring;

use std::sync::Arc;

pub use tree_sitter;

pub use self::complexity::*;
pub use self::coverage::import::{LineHits, by_path as coverage_by_path};
pub use self::coverage::{Coverage, CoverageImport, Position, Region};
pub use self::memory::MemoryFiles;
pub use self::mutation::{Edit, Mutant, MutationOperator};
pub use self::owner::{Languages, Owner};
pub use self::projects::ProjectFolders;
pub use self::reachability::*;
pub use self::settings::LanguageSettings;
pub use self::site::{Site, prepend};
pub use self::syntax::*;
pub use self::tools::{Tool, ToolJob, Toolbox};
pub use crate::host::contained::ContainedFolder;
pub use crate::host::tree::Files;
pub use crate::model::paths::{RepoPath, file_name_of, folder_of, folders_up, joined, within};
pub use crate::model::text::{line_at, line_starts};
use crate::model::{Result, SkipReason};

/// The folders into which package managers install.
pub const PACKAGE_FOLDERS: [&str; 2] = ["vendor", "node_modules"];

/// Whether a folder of this name holds other people's code, by the custom of most languages.
pub fn is_vendor_folder(name: &str) -> bool {
    PACKAGE_FOLDERS.contains(&name) || name == "third_party"
}

pub trait Language: Send + Sync {
    /// Lower case; also the name of its table in `touchstone.toml`.
    fn name(&self) -> &'static str;

    /// `None` for a file that is not this language's concern. [`Languages::owner`] decides between two that claim one.
    fn classify(&self, path: &str) -> Option<FileClass>;

    /// The files that are not what [`Self::classify`] takes them for, since the product imports or builds them: a
    /// package of its own that is called `vendor`, say. It may give nothing unless one of them is among `changed`.
    fn misnamed(&self, _files: &dyn Files, _changed: &[&str]) -> Result<Vec<(RepoPath, FileClass)>> {
        Ok(Vec::new())
    }

    /// Why a source file with this content is not measured, if it is not.
    fn skip_reason(&self, source: &[u8]) -> Option<SkipReason>;

    fn parse(&self, path: &str, source: Arc<[u8]>) -> Syntax;

    fn complexity(&self) -> &dyn Complexity;
    fn coverage(&self) -> &dyn CoverageImport;
    fn reachability(&self) -> &dyn Reachability;
    fn operators(&self) -> &dyn MutationOperator;

    fn toolbox(&self) -> Option<&dyn Toolbox> {
        None
    }

    /// Paths above the repository's root that the build refers to, such as `../other-module`.
    fn outside_paths(&self, _files: &dyn Files) -> Result<Vec<String>> {
        Ok(Vec::new())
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

impl FileClass {
    pub fn is_code(self) -> bool {
        matches!(self, Self::Source | Self::Test)
    }
}
