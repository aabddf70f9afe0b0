//! One thing that a gate found.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{path_in_id, short_id};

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
    /// A fingerprint of the enclosing declaration. A waiver lapses when it changes.
    pub code: Option<String>,
    pub waiver: Option<AppliedWaiver>,
}

impl Finding {
    pub(crate) fn new(kind: FindingKind, path: &str, symbol: &str, content: &str) -> Self {
        Self {
            id: short_id(&[kind.family(), &path_in_id(path), symbol, content]),
            kind,
            path: path.to_owned(),
            line: 0,
            symbol: symbol.to_owned(),
            message: String::new(),
            next: String::new(),
            blocking: kind.blocks(),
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

    /// Has its waiver hold while the base is in this `state`, which merging the branch ends.
    pub(crate) fn on_branch(self, state: &str) -> Self {
        Self { code: Some(format!("{ON_BRANCH}{}", short_id(&[state]))), ..self }
    }

    pub(crate) fn showing(self, detail: impl Into<String>) -> Self {
        Self { detail: Some(detail.into()).filter(|detail| !detail.is_empty()), ..self }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum FindingKind {
    Dead,
    TestOnly,
    PossiblyDead,
    NeedsTests,
    Hard,
    Soft,
    Legacy,
    Cognitive,
    Survived,
    Uncovered,
    /// A mutant that confinement kept from being measured.
    Confined,
    TestFailed,
    TestLeftOut,
    LooserPolicy,
    Size,
    Fanout,
    Complex,
    TypeError,
    Suppression,
    Unclean,
    CheckFailed,
    RealWorld,
    Behavior,
    TestRemoved,
    SkipAdded,
    EarlyExit,
    AssertionRemoved,
    AssertionWeakened,
    ExpectationChanged,
    RunnerNarrowed,
    MarkedGenerated,
    /// Touchstone's own code failed inside the tests, and a slower way was taken.
    OwnFault,
    Unmeasured,
}

impl FindingKind {
    fn blocks(self) -> bool {
        use FindingKind::*;
        !matches!(self, PossiblyDead | Soft | Legacy | Cognitive | TestLeftOut | LooserPolicy | Suppression | OwnFault)
    }

    /// Kinds of one family are the same fault in more or less degree, so they share an id and a waiver.
    fn family(self) -> &'static str {
        use FindingKind::*;
        match self {
            Dead | TestOnly | PossiblyDead => "deadcode",
            NeedsTests | Hard | Soft | Legacy => "crap",
            Cognitive => "cognitive",
            Survived | Uncovered | Confined => "mutant",
            TestFailed | TestLeftOut => "test",
            LooserPolicy => "policy",
            Fanout => "fanout",
            Size => "size",
            Complex => "complexity",
            TypeError | Suppression => "types",
            Unclean => "cleanliness",
            CheckFailed => "checks",
            RealWorld => "realworld",
            Behavior => "behaviors",
            TestRemoved | SkipAdded | EarlyExit | AssertionRemoved | AssertionWeakened | ExpectationChanged
            | RunnerNarrowed | MarkedGenerated => "tamper",
            Unmeasured | OwnFault => "unmeasured",
        }
    }

    pub(crate) fn agent_may_waive(self) -> bool {
        self == Self::Fanout
    }

    /// A red test or a failed measurement leaves the rest unknown, so accepting it would prove nothing.
    pub(crate) fn can_be_waived(self) -> bool {
        !matches!(self, Self::TestFailed | Self::TestLeftOut | Self::Unmeasured | Self::OwnFault)
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct AppliedWaiver {
    pub reason: String,
    /// Nobody has accepted it yet, so the finding still blocks.
    pub proposed: bool,
}
