//! The result of `check` and `mutate`.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Finding, Grade, spelled};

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
    /// The part of the mutants that was run, as `I/N`.
    #[serde(default)]
    pub shard: Option<String>,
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

/// Ordered from the cheapest to the dearest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Gate {
    Size,
    Fanout,
    Complexity,
    Deadcode,
    Types,
    Cleanliness,
    Crap,
    Regression,
    Tamper,
    Behaviors,
    Checks,
    Realworld,
    Mutation,
}

impl Gate {
    pub const ALL: [Self; 13] = [
        Self::Size,
        Self::Fanout,
        Self::Complexity,
        Self::Deadcode,
        Self::Types,
        Self::Cleanliness,
        Self::Crap,
        Self::Regression,
        Self::Tamper,
        Self::Behaviors,
        Self::Checks,
        Self::Realworld,
        Self::Mutation,
    ];
    /// Those that a marker opts in to.
    pub const MARKED: [Self; 3] = [Self::Deadcode, Self::Crap, Self::Mutation];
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
    #[serde(default)]
    pub grade: Grade,
}

impl GateReport {
    pub(crate) fn new(gate: Gate, verdict: Verdict, reason: impl Into<String>) -> Self {
        let reason = reason.into();
        Self {
            gate,
            verdict,
            reason,
            findings: vec![],
            functions: vec![],
            mutants: vec![],
            reused: false,
            grade: Grade::A,
        }
    }

    /// A gate that measured something. It passes unless a finding blocks.
    pub(crate) fn of(gate: Gate, reason: impl Into<String>, findings: impl IntoIterator<Item = Finding>) -> Self {
        Self { findings: findings.into_iter().collect(), ..Self::new(gate, Verdict::Pass, reason) }
    }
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
