//! The results of `score` and `signals`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Waiver;

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Scorecard {
    pub commit: String,
    /// The ref that it was compared with.
    pub base: String,
    pub rows: Vec<ScoreRow>,
    /// Those that a finding of this tree uses.
    pub waivers: Vec<Waiver>,
    /// Rounds of repair, in a pipeline run.
    pub rounds: Option<u32>,
    /// What the gates took, or the whole pipeline run.
    pub seconds: f64,
    /// From 0 to 100. It measures how much was executed, and not correctness.
    pub score: f64,
    pub verdict: Confidence,
    /// What holds the verdict below `high`.
    pub limits: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct ScoreRow {
    /// A gate's name, `diagnosis` or `qa`.
    pub name: String,
    pub weight: u32,
    /// Unless it passes, the score is 0.
    pub hard: bool,
    pub status: RowStatus,
    pub grade: Grade,
    /// From 0 to 1.
    pub value: f64,
    pub evidence: String,
    /// The gate has not run on this tree.
    #[serde(default)]
    pub lacks_record: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum RowStatus {
    Pass,
    Fail,
    Unmeasured,
    NotApplicable,
    NotEnabled,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum Grade {
    /// Executed on this tree.
    #[default]
    A,
    /// Imported, proxied or deferred to CI.
    B,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Confidence {
    Low,
    Medium,
    High,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Signals {
    pub commit: String,
    pub base: String,
    pub signals: Vec<Signal>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Signal {
    pub name: String,
    /// Absent when it is unmeasured.
    pub value: Option<SignalValue>,
    /// What the value rests on, or why there is none.
    pub evidence: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum SignalValue {
    Truth(bool),
    Count(u32),
    Number(f64),
}
