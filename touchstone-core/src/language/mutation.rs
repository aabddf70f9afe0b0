//! The mutants that a language makes.

use std::ops::Range;
use std::sync::Arc;

use super::{Step, Syntax};
use crate::model::Operator;
use crate::model::RepoPath;

pub trait MutationOperator: Sync {
    /// True for a node in which nothing is worth mutating, such as a call to a logger.
    fn is_inert(&self, step: Step<'_, '_>, file: &Syntax) -> bool;

    /// True for an inert statement that is so because it only logs. A call in its arguments is still mutated.
    fn only_logs(&self, _step: Step<'_, '_>, _file: &Syntax) -> bool {
        false
    }

    /// What a call or a call statement invokes, as written, for the `exclude_calls` setting.
    fn callee<'t>(&self, step: Step<'_, '_>, file: &'t Syntax) -> Option<&'t str>;

    fn edits(&self, step: Step<'_, '_>, file: &Syntax) -> Vec<Edit>;
}

/// One mutation. Applied alone, it is the whole mutant.
#[derive(Debug, Clone)]
pub struct Edit {
    pub range: Range<usize>,
    pub replacement: String,
    pub operator: Operator,
    /// The same change as a person would write it, where `replacement` has to keep the compiler content.
    pub plain: Option<String>,
}

impl Edit {
    pub fn new(range: Range<usize>, operator: Operator, replacement: impl Into<String>) -> Self {
        Self { range, replacement: replacement.into(), operator, plain: None }
    }

    pub fn shown_as(self, plain: impl Into<String>) -> Self {
        Self { plain: Some(plain.into()), ..self }
    }

    pub fn apply(&self, source: &[u8]) -> Vec<u8> {
        [&source[..self.range.start], self.replacement.as_bytes(), &source[self.range.end..]].concat()
    }
}

#[derive(Debug, Clone)]
pub struct Mutant {
    pub path: RepoPath,
    pub source: Arc<[u8]>,
    pub edit: Edit,
}
