//! The results of the calls other than `check` and `mutate`.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{GateName, Report, Verdict};

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Committed {
    /// The gates' result; absent when git stopped before there was a tree to measure.
    pub report: Option<Report>,
    pub commit: Option<String>,
    /// What git and its hooks printed, unless they had a terminal.
    pub git_output: String,
    pub exit_code: u8,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Verification {
    pub commit: String,
    /// The ref that it was compared with.
    pub base: String,
    pub verified: bool,
    /// One row for each opted-in gate.
    pub gates: Vec<RecordedGate>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct RecordedGate {
    pub gate: GateName,
    /// Absent when there is no record.
    pub verdict: Option<Verdict>,
}

/// An entry of `touchstone-waivers.toml`.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Waiver {
    pub id: String,
    pub reason: String,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub proposed: bool,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub path: String,
    /// What the finding said, for the reviewer.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub finding: String,
    /// The fingerprint of the code that was accepted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub code: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Waived {
    pub waiver: Waiver,
    pub revoked: bool,
    /// The ids of lapsed waivers that were removed.
    pub pruned: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Metrics {
    pub functions: Vec<FunctionMetrics>,
    /// `path:line` of each part that does not parse.
    pub unparsed: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct FunctionMetrics {
    pub path: String,
    pub name: String,
    pub line: u32,
    pub cyclomatic: u32,
    pub cognitive: u32,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Initialized {
    pub created: Vec<String>,
    pub kept: Vec<String>,
    /// Patterns for the source that no gate can measure, and that is refused until it is exempted.
    pub unsupported: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Diagnosis {
    pub healthy: bool,
    pub checks: Vec<DoctorCheck>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct DoctorCheck {
    pub name: String,
    pub ok: bool,
    /// The gates cannot run without it.
    pub required: bool,
    pub detail: String,
    pub remedy: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Runs {
    pub versions: Vec<RunSummary>,
    /// The records that could not be read or refreshed.
    pub problems: Vec<String>,
}

/// The pipeline's runs under one version of Touchstone.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct RunSummary {
    pub version: String,
    pub runs: usize,
    pub merged: usize,
    pub halts_by_phase: BTreeMap<String, usize>,
    /// In US dollars, for each changed line of code.
    pub cost_per_line: Option<f64>,
    pub mean_rounds: f64,
    /// By keys such as `high and merged`.
    pub verdict_and_outcome: BTreeMap<String, usize>,
}
