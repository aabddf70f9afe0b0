//! The id of a commit.

use std::fmt;

use super::{Error, Result};

/// A commit's id. Unlike the name of a branch, it cannot move, and git cannot take it for an option.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct CommitId(String);

impl CommitId {
    /// For an id that git has just printed.
    pub(crate) fn from_git(id: impl Into<String>) -> Self {
        Self(id.into())
    }

    /// For an id from a report, which anybody may have written.
    pub(crate) fn parse(text: &str) -> Result<Self> {
        require_object_id(text)?;
        Ok(Self(text.to_owned()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for CommitId {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(&self.0)
    }
}

pub(crate) fn require_object_id(text: &str) -> Result<()> {
    if text.is_empty() || !text.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return Err(Error::setup(format!("`{text}` is no id of git's"), "Give a report that Touchstone wrote."));
    }
    Ok(())
}
