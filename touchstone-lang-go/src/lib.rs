//! Go for Touchstone.

mod classify;
mod complexity;
mod coverage;
mod frameworks;
mod misnamed;
mod modules;
mod operators;
mod reachability;
mod syntax;
mod tools;

use std::sync::Arc;

use touchstone_core::language::{
    Complexity, CoverageImport, FileClass, Files, Language, MutationOperator, Reachability, RepoPath, Syntax, Toolbox,
};
use touchstone_core::{Result, SkipReason};

pub use self::frameworks::gotest::GoTest;
use self::modules::manifests;

pub struct Go;

impl Language for Go {
    fn name(&self) -> &'static str {
        "go"
    }

    fn classify(&self, path: &str) -> Option<FileClass> {
        classify::by_path(path)
    }

    fn misnamed(&self, files: &dyn Files, changed: &[&str]) -> Result<Vec<(RepoPath, FileClass)>> {
        misnamed::find(files, changed)
    }

    fn skip_reason(&self, source: &[u8]) -> Option<SkipReason> {
        classify::by_header(source)
    }

    fn parse(&self, path: &str, source: Arc<[u8]>) -> Syntax {
        syntax::parse(path, source)
    }

    fn complexity(&self) -> &dyn Complexity {
        self
    }

    fn coverage(&self) -> &dyn CoverageImport {
        self
    }

    fn reachability(&self) -> &dyn Reachability {
        self
    }

    fn operators(&self) -> &dyn MutationOperator {
        self
    }

    fn toolbox(&self) -> Option<&dyn Toolbox> {
        Some(self)
    }

    fn outside_paths(&self, files: &dyn Files) -> Result<Vec<String>> {
        let mut folders = Vec::new();
        for (_, manifest) in manifests(files, "go.mod")?.into_iter().chain(manifests(files, "go.work")?) {
            folders.extend(manifest.replaces.into_iter().map(|(_, folder)| folder));
            folders.extend(manifest.uses);
        }
        folders.retain(|folder| folder.starts_with("../"));
        Ok(folders)
    }
}
