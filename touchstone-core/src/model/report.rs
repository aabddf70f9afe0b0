//! The result of `check` and `mutate`.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{short_id, spelled};

pub const SCHEMA_VERSION: u32 = 1;

/// What the gates found in one tree.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Report {
    pub schema_version: u32,
    /// The git tree that was measured.
    pub tree: String,
    /// The commit that it was compared with, if any.
    pub base: Option<String>,
    /// Never `not_applicable`.
    pub verdict: Verdict,
    pub gates: Vec<GateReport>,
    /// Files that no gate looked at.
    pub not_measured: Vec<NotMeasured>,
}

/// Ordered from best to worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    NotApplicable,
    Pass,
    Fail,
    Unmeasured,
}

/// Ordered from the cheapest to the dearest, which is the order that they run in.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Gate {
    Deadcode,
    Crap,
    Mutation,
}

impl Gate {
    pub const ALL: [Self; 3] = [Self::Deadcode, Self::Crap, Self::Mutation];
    pub const AT_COMMIT: [Self; 2] = [Self::Deadcode, Self::Crap];
}

impl fmt::Display for Gate {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(&spelled(self))
    }
}

impl FromStr for Gate {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let known = || Self::ALL.map(|gate| gate.to_string()).join(", ");
        Self::ALL.into_iter().find(|gate| gate.to_string() == name).ok_or_else(|| format!("the gates are {}", known()))
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct GateReport {
    pub gate: Gate,
    pub verdict: Verdict,
    /// What was measured, or why nothing was.
    pub reason: String,
    pub findings: Vec<Finding>,
    /// The changed functions, from `crap`.
    pub functions: Vec<FunctionScore>,
    /// From `mutation`.
    pub mutants: Vec<MutantResult>,
    /// The result comes from a record of the same inputs.
    pub reused: bool,
}

impl GateReport {
    pub(crate) fn new(gate: Gate, verdict: Verdict, reason: impl Into<String>) -> Self {
        let reason = reason.into();
        Self { gate, verdict, reason, findings: vec![], functions: vec![], mutants: vec![], reused: false }
    }
}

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
            id: short_id(&[kind.family(), path, symbol, content]),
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
    TestFailed,
    TestLeftOut,
    LooserPolicy,
    Fanout,
    Unmeasured,
}

impl FindingKind {
    fn blocks(self) -> bool {
        use FindingKind::*;
        matches!(self, Dead | TestOnly | NeedsTests | Hard | Survived | Uncovered | TestFailed | Unmeasured)
    }

    /// Kinds of one family are the same fault in more or less degree, so they share an id and a waiver.
    fn family(self) -> &'static str {
        use FindingKind::*;
        match self {
            Dead | TestOnly | PossiblyDead => "deadcode",
            NeedsTests | Hard | Soft | Legacy => "crap",
            Cognitive => "cognitive",
            Survived | Uncovered => "mutant",
            TestFailed | TestLeftOut => "test",
            LooserPolicy => "policy",
            Fanout => "fanout",
            Unmeasured => "unmeasured",
        }
    }

    pub(crate) fn agent_may_waive(self) -> bool {
        self == Self::Fanout
    }

    /// A red test or a failed measurement leaves the rest unknown, so accepting it would prove nothing.
    pub(crate) fn can_be_waived(self) -> bool {
        !matches!(self, Self::TestFailed | Self::TestLeftOut | Self::Unmeasured)
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct AppliedWaiver {
    pub reason: String,
    /// Nobody has accepted it yet, so the finding still blocks.
    pub proposed: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct FunctionScore {
    pub path: String,
    pub name: String,
    pub line: u32,
    pub cyclomatic: u32,
    pub cognitive: u32,
    /// The share of the body's statements that ran, from 0 to 1.
    pub coverage: f64,
    pub crap: f64,
    pub status: CrapStatus,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum CrapStatus {
    Ok,
    Soft,
    Legacy,
    NeedsTests,
    Hard,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct MutantResult {
    pub id: String,
    pub path: String,
    pub line: u32,
    pub symbol: String,
    pub start_byte: usize,
    pub end_byte: usize,
    /// Put between those offsets of the file as git stores it, this is the whole mutant.
    pub replacement: String,
    pub operator: Operator,
    pub description: String,
    pub status: MutantStatus,
    pub killed_by: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum MutantStatus {
    Killed,
    Timeout,
    Survived,
    Uncovered,
    Unviable,
    Error,
    /// Named by `--list` and not run.
    Listed,
}

/// The families of mutation, the same in every language.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Operator {
    Boundary,
    Negation,
    Logical,
    Arithmetic,
    Bitwise,
    Assignment,
    Boolean,
    Number,
    Condition,
    RemoveNegation,
    ReturnValue,
    DeleteStatement,
    LoopControl,
    String,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct NotMeasured {
    pub path: String,
    pub reason: SkipReason,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum SkipReason {
    UnsupportedLanguage,
    Generated,
    Vendored,
    /// The file says that it belongs to no build.
    NeverBuilt,
}
