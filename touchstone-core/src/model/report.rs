//! The result of `check` and `mutate`.

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Finding, GateName, Grade};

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

impl Report {
    /// Each finding once, with the first gate that met it.
    pub fn findings(&self) -> impl Iterator<Item = (GateName, &Finding)> {
        let all = self.gates.iter().flat_map(|report| report.findings.iter().map(|finding| (report.gate, finding)));
        let mut seen = HashSet::new();
        all.filter(move |(_, finding)| seen.insert((&finding.id, finding.line)))
    }

    pub fn exit_code(&self) -> u8 {
        match self.verdict {
            Verdict::Pass | Verdict::NotApplicable => 0,
            Verdict::Fail => 1,
            Verdict::Unmeasured => 4,
        }
    }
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

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct GateReport {
    pub gate: GateName,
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
    /// A pattern in `.crap-gated` covers it.
    Exempt,
}
