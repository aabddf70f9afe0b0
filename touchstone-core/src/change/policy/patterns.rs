//! The patterns in the policy files: gitignore patterns for paths, and globs for names.
//!
//! Each pattern is checked when its file is read, so building a matcher cannot fail.

use std::collections::BTreeSet;

use globset::{Glob, GlobSet};
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::model::{Error, Result};

pub(crate) fn check_gitignore_pattern(pattern: &str) -> Result<()> {
    match GitignoreBuilder::new("").allow_unclosed_class(false).add_line(None, pattern) {
        Ok(_) => Ok(()),
        Err(cause) => Err(Error::setup(cause.to_string(), "Write a gitignore pattern, such as `web/`.")),
    }
}

pub(crate) fn check_glob(pattern: &str) -> Result<()> {
    match Glob::new(pattern) {
        Ok(_) => Ok(()),
        Err(cause) => Err(Error::setup(cause.to_string(), "Write a glob, such as `metrics.*`.")),
    }
}

pub(crate) fn globs(patterns: &BTreeSet<String>) -> GlobSet {
    GlobSet::new(patterns.iter().filter_map(|pattern| Glob::new(pattern).ok())).unwrap_or_default()
}

pub(crate) struct PathPatterns(Gitignore);

impl PathPatterns {
    pub(crate) fn new(patterns: &[String]) -> Self {
        let mut builder = GitignoreBuilder::new("");
        for pattern in patterns {
            let _ = builder.add_line(None, pattern);
        }
        Self(builder.build().unwrap_or_else(|_| Gitignore::empty()))
    }

    pub(crate) fn cover(&self, path: &str) -> bool {
        self.0.matched_path_or_any_parents(path, false).is_ignore()
    }
}

/// The paths that no gate measures. A path is exempt when every list of patterns covers it.
pub(crate) struct Exemptions(Vec<PathPatterns>);

impl Exemptions {
    pub(crate) fn new(lists: &[Vec<String>]) -> Self {
        Self(lists.iter().map(|patterns| PathPatterns::new(patterns)).collect())
    }

    pub(crate) fn cover(&self, path: &str) -> bool {
        self.0.iter().all(|patterns| patterns.cover(path))
    }
}
