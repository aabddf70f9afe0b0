//! One thing that a gate found.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{FindingKind, path_in_id, short_id};

/// Begins the `code` of a finding whose waiver is for one branch.
pub(crate) const ON_BRANCH: &str = "branch ";

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Finding {
    /// Made from the path, the symbol and the content, so it survives edits elsewhere.
    pub id: String,
    pub kind: FindingKind,
    pub path: String,
    /// 0 where the finding is about a whole file or folder.
    pub line: u32,
    pub symbol: String,
    pub message: String,
    /// What to do about it.
    pub next: String,
    pub blocking: bool,
    /// Evidence: a diff, a test's output, the uncovered lines.
    pub detail: Option<String>,
    /// The source line at `line`.
    pub excerpt: Option<String>,
    /// A waiver lapses when this changes. It is a fingerprint of the enclosing declaration, or else of the base.
    pub code: Option<String>,
    pub waiver: Option<AppliedWaiver>,
}

impl Finding {
    /// The id is made from all four arguments. `content` is whatever else tells this finding from one like it.
    pub fn new(kind: FindingKind, path: &str, symbol: &str, content: &str) -> Self {
        Self {
            id: short_id(&[kind.family(), &path_in_id(path), symbol, content]),
            kind,
            path: path.to_owned(),
            line: 0,
            symbol: symbol.to_owned(),
            message: String::new(),
            next: String::new(),
            blocking: !kind.is_note(),
            detail: None,
            excerpt: None,
            code: None,
            waiver: None,
        }
    }

    pub(crate) fn saying(self, message: impl Into<String>, next: impl Into<String>) -> Self {
        Self { message: message.into(), next: next.into(), ..self }
    }

    pub(crate) fn at(self, line: u32, source: &[u8]) -> Self {
        let text = source.split(|&byte| byte == b'\n').nth(line.saturating_sub(1) as usize);
        let excerpt = text.map(|text| String::from_utf8_lossy(text).trim_end().to_owned());
        Self { line, excerpt, ..self }
    }

    /// Makes a waiver of this finding lapse once the branch is merged. `base_state` is something of the base that the
    /// merge changes, such as the id of a file's blob.
    pub(crate) fn for_this_branch(self, base_state: &str) -> Self {
        Self { code: Some(format!("{ON_BRANCH}{}", short_id(&[base_state]))), ..self }
    }

    pub(crate) fn showing(self, detail: impl Into<String>) -> Self {
        let detail = detail.into();
        if detail.is_empty() {
            return self;
        }
        Self { detail: Some(detail), ..self }
    }

    /// For something that could not be measured. What follows the first line of `message` is its evidence.
    pub(crate) fn unmeasured(message: &str, remedy: &str) -> Self {
        let (summary, output) = message.split_once('\n').unwrap_or((message, ""));
        Self::new(FindingKind::Unmeasured, "", "", summary).saying(summary, remedy).showing(output)
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct AppliedWaiver {
    pub reason: String,
    /// Nobody has accepted it yet, so the finding still blocks.
    pub proposed: bool,
}
