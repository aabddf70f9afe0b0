//! What a run has done so far. It is written after each step, so that the same command resumes.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use touchstone_core::client::spaced;
use touchstone_core::{BranchRequest, Confidence, Grade, Plan, RecordedGate, Signal};

use crate::answers::{ChangeType, Rating, ReportedDefect, Triage, Worklist};
use crate::halt::Halt;
use crate::ticket::Ticket;

pub(crate) const FORMAT: u32 = 1;

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Run {
    pub format: u32,
    /// The version of Touchstone that last ran it.
    pub version: String,
    pub ticket: Ticket,
    /// The main checkout.
    pub root: PathBuf,
    pub worktree: PathBuf,
    pub remote: String,
    /// The branch on the remote that the pull request is for.
    pub base: String,
    #[serde(flatten)]
    pub progress: RunProgress,
}

/// In the stored format, text that is not known yet is empty.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct RunProgress {
    pub host_version: String,
    pub base_commit: String,
    pub title: String,
    pub body: String,
    /// What the person added, their answers included.
    pub instructions: String,
    pub change_type: Option<ChangeType>,
    /// The phases that are finished, in order.
    pub phases: Vec<String>,
    pub triage: Option<Triage>,
    pub probe: Option<Probe>,
    pub branch: String,
    pub plan: Option<Worklist>,
    /// The last commit up to which no agent has overstepped.
    pub trusted: String,
    pub summary: String,
    /// The repository's template, as an agent filled it in.
    pub description: String,
    /// The last commit that review has seen.
    pub reviewed: String,
    pub findings: Vec<Defect>,
    /// Absent unless the QA agent was called.
    pub qa: Option<Vec<QaResult>>,
    pub rounds: Rounds,
    pub gates: Vec<RecordedGate>,
    pub signals: Vec<Signal>,
    pub changed_lines: u32,
    pub agents: Vec<AgentUse>,
    pub seconds: f64,
    /// The part of `seconds` in which an agent, a gate or a reproducer ran.
    pub waiting_seconds: f64,
    pub pull_request: String,
    pub verdict: Option<Confidence>,
    pub halt: Option<Stop>,
    /// `ready`, `draft`, `merged` or `closed`.
    pub outcome: String,
}

/// The test that shows a ticket's defect.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Probe {
    pub test: String,
    /// A digest of what the test demands, which may not change.
    pub fingerprint: String,
    pub grade: Grade,
    pub evidence: String,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Defect {
    pub report: ReportedDefect,
    pub state: DefectState,
    /// How its reproducer last ended, or why it is only a note.
    pub evidence: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum DefectState {
    Open,
    Fixed,
    Note,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct QaResult {
    pub step: String,
    /// Empty where the agent gave none.
    pub command: String,
    pub passes: bool,
    /// It has passed on some commit of this run.
    pub has_passed: bool,
    pub output: String,
}

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Rounds {
    pub battery: u32,
    pub fix: u32,
    pub mutation: u32,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct AgentUse {
    pub stage: String,
    pub output_tokens: u64,
    /// In US dollars.
    pub cost: f64,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Stop {
    pub phase: String,
    #[serde(flatten)]
    pub halt: Halt,
}

impl Rounds {
    pub(crate) fn total(self) -> u32 {
        self.battery + self.fix + self.mutation
    }
}

impl QaResult {
    /// It passed on an earlier commit of this run, and does not now.
    pub(crate) fn is_broken(&self) -> bool {
        self.has_passed && !self.passes
    }
}

impl Run {
    /// Whether these are the ticket's own words, however its lines are wrapped.
    pub(crate) fn is_quoted(&self, words: &str) -> bool {
        let RunProgress { title, body, instructions, .. } = &self.progress;
        !words.trim().is_empty() && spaced(&format!("{title} {body} {instructions}")).contains(&spaced(words))
    }

    pub(crate) fn has_started(&self) -> bool {
        !self.progress.base_commit.is_empty()
    }

    pub(crate) fn last_reviewed(&self) -> Option<&str> {
        if self.progress.reviewed.is_empty() { None } else { Some(&self.progress.reviewed) }
    }

    /// Asks about the run's branch, against the commit that it was cut from.
    pub(crate) fn branch_request(&self) -> BranchRequest {
        BranchRequest { repo: self.worktree.clone(), base: Some(self.progress.base_commit.clone()) }
    }

    /// What the gates hold the branch to.
    pub(crate) fn gate_plan(&self) -> Plan {
        let probe = self.progress.probe.as_ref().map(|probe| probe.test.clone());
        if let Some(Worklist { items, expectations, ui_text, .. }) = self.progress.plan.clone() {
            return Plan { items, probe, expectations, ui_text };
        }
        let expectations = self.progress.triage.as_ref().map(|triage| triage.expectations.clone());
        Plan { probe, expectations: expectations.unwrap_or_default(), ..Plan::default() }
    }

    /// The person's choice goes before triage's.
    pub(crate) fn change_type(&self) -> ChangeType {
        let of_triage = self.progress.triage.as_ref().map(|triage| triage.change_type);
        self.progress.change_type.or(of_triage).unwrap_or(ChangeType::Feat)
    }

    /// `involved` costs more, so it counts only where triage gave its reasons.
    pub(crate) fn rating(&self) -> Rating {
        match &self.progress.triage {
            Some(triage) if triage.rating != Rating::Involved || !triage.reasons.is_empty() => triage.rating,
            _ => Rating::Routine,
        }
    }

    pub(crate) fn estimated_lines(&self) -> u32 {
        self.progress.triage.as_ref().map_or(0, |triage| triage.estimated_lines)
    }

    pub(crate) fn defects(&self, state: DefectState) -> impl Iterator<Item = &Defect> {
        self.progress.findings.iter().filter(move |defect| defect.state == state)
    }

    pub(crate) fn qa_steps(&self) -> &[QaResult] {
        self.progress.qa.as_deref().unwrap_or_default()
    }

    /// In US dollars.
    pub(crate) fn cost(&self) -> f64 {
        // `sum` gives minus zero for no agents.
        self.progress.agents.iter().fold(0.0, |cost, agent| cost + agent.cost)
    }
}

impl ReportedDefect {
    /// `path:line: summary`
    pub(crate) fn headline(&self) -> String {
        format!("{}:{}: {}", self.path, self.line, self.summary)
    }
}
