//! The calls that front ends offer, one file each.

mod calls;
mod check;
mod commit;
mod doctor;
mod init;
mod merge;
mod metrics;
mod pages;
mod runs;
pub(crate) mod schema;
mod score;
mod signals;
mod verify;
mod waive;

use std::path::PathBuf;
use std::sync::Arc;

pub use schema::{schema, schema_names};

use crate::host::git::Git;
use crate::host::progress::Quiet;
use crate::host::tree::Tree;
use crate::language::Language;
use crate::{Cancel, Error, Progress, Result};

/// The gates, for a set of languages. A call never exits, prints, changes directory or keeps global state.
pub struct Touchstone {
    pub(crate) languages: Vec<Box<dyn Language>>,
    pub(crate) progress: Arc<dyn Progress>,
    pub(crate) cancel: Cancel,
}

impl Touchstone {
    pub fn new(languages: Vec<Box<dyn Language>>) -> Self {
        Self { languages, progress: Arc::new(Quiet), cancel: Cancel::default() }
    }

    pub fn with_progress(self, progress: Arc<dyn Progress>) -> Self {
        Self { progress, ..self }
    }

    pub fn with_cancel(self, cancel: Cancel) -> Self {
        Self { cancel, ..self }
    }
}

/// A mistyped path would select nothing and pass, so each must exist in one of the trees.
fn resolve_paths<'t>(
    git: &Git,
    paths: &[PathBuf],
    trees: impl Iterator<Item = &'t Tree> + Clone,
) -> Result<Vec<String>> {
    let resolve = |given: &PathBuf| {
        let path = git.relative(if given.ends_with("...") { given.parent().unwrap_or(given) } else { given })?;
        if trees.clone().any(|tree| tree.contains(&path)) {
            return Ok(path);
        }
        Err(Error::setup(
            format!("{} is not in the measured tree", given.display()),
            "Check the path. With --staged it must be staged, and with --base or --all it must be committed.",
        ))
    };
    paths.iter().map(resolve).collect()
}
