//! A language that has been told the class of some files, and is otherwise as it was.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{
    Complexity, CoverageImport, FileClass, Files, Language, MutationOperator, Reachability, RepoPath, Syntax, Toolbox,
};
use crate::model::{Result, SkipReason};

pub(crate) type Classes = BTreeMap<RepoPath, FileClass>;

pub(super) struct Reclassified {
    pub language: Arc<dyn Language>,
    pub classes: Classes,
}

impl Language for Reclassified {
    fn classify(&self, path: &str) -> Option<FileClass> {
        self.classes.get(path).copied().or_else(|| self.language.classify(path))
    }

    fn name(&self) -> &'static str {
        self.language.name()
    }

    fn skip_reason(&self, source: &[u8]) -> Option<SkipReason> {
        self.language.skip_reason(source)
    }

    fn parse(&self, path: &str, source: Arc<[u8]>) -> Syntax {
        self.language.parse(path, source)
    }

    fn complexity(&self) -> &dyn Complexity {
        self.language.complexity()
    }

    fn coverage(&self) -> &dyn CoverageImport {
        self.language.coverage()
    }

    fn reachability(&self) -> &dyn Reachability {
        self.language.reachability()
    }

    fn operators(&self) -> &dyn MutationOperator {
        self.language.operators()
    }

    fn toolbox(&self) -> Option<&dyn Toolbox> {
        self.language.toolbox()
    }

    fn outside_paths(&self, files: &dyn Files) -> Result<Vec<String>> {
        self.language.outside_paths(files)
    }
}
