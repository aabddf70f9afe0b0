//! What a run has done so far. It is written after each step, so that the same command resumes.

use std::collections::BTreeSet;
use std::fs::File;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::answers::{ChangeType, ReportedDefect, Triage, Worklist};
use super::ticket::Ticket;
use crate::host::git::Git;
use crate::host::{lock_file, replace_file};
use crate::model::spaced;
use crate::{Confidence, Error, Grade, Plan, RecordedGate, Result, Signal};

pub const FOLDER: &str = ".claude/touchstone-runs";
pub const FORMAT: u32 = 1;

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Run {
    pub format: u32,
    /// Touchstone's.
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
    /// Those that are finished, in order.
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

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Probe {
    pub test: String,
    /// Of what the test demands, which may not change.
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

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Halt {
    pub code: String,
    pub reason: String,
    pub next: String,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Stop {
    pub phase: String,
    #[serde(flatten)]
    pub halt: Halt,
}

impl Halt {
    pub fn new(code: &str, reason: impl Into<String>, next: impl Into<String>) -> Self {
        Self { code: code.to_owned(), reason: reason.into(), next: next.into() }
    }
}

impl Rounds {
    pub fn total(self) -> u32 {
        self.battery + self.fix + self.mutation
    }
}

impl Run {
    pub fn ticket_text(&self) -> String {
        format!("{}\n\n{}\n\n{}", self.progress.title, self.progress.body, self.progress.instructions)
    }

    /// Whether these are the ticket's own words, however its lines are wrapped.
    pub fn is_quoted(&self, words: &str) -> bool {
        !words.trim().is_empty() && spaced(&self.ticket_text()).contains(&spaced(words))
    }

    /// What the gates hold the branch to.
    pub fn gate_plan(&self) -> Plan {
        let probe = self.progress.probe.as_ref().map(|probe| probe.test.clone());
        match self.progress.plan.clone() {
            Some(Worklist { items, expectations, ui_text, .. }) => Plan { items, probe, expectations, ui_text },
            None => Plan {
                probe,
                expectations: self.progress.triage.iter().flat_map(|triage| triage.expectations.clone()).collect(),
                ..Plan::default()
            },
        }
    }

    pub fn cost(&self) -> f64 {
        self.progress.agents.iter().fold(0.0, |cost, agent| cost + agent.cost)
    }
}

pub fn path_of(root: &Path, marker: &str) -> PathBuf {
    root.join(FOLDER).join(format!("{marker}.json"))
}

pub fn save(run: &Run) -> Result<()> {
    replace_file(&path_of(&run.root, &run.ticket.marker), &serde_json::to_vec_pretty(run).expect("a run is plain data"))
}

pub fn load(path: &Path) -> Result<Run> {
    let unusable = |problem: String| {
        Error::setup(format!("{}: {problem}", path.display()), "Remove it, and take over its branch with --existing.")
    };
    let run: Run = serde_json::from_slice(&std::fs::read(path).map_err(Error::file(path))?)
        .map_err(|cause| unusable(cause.to_string()))?;
    if run.format > FORMAT {
        Err(Error::setup(format!("{} is from a newer Touchstone", path.display()), "Upgrade Touchstone."))
    } else {
        Ok(run)
    }
}

pub fn load_all(git: &Git) -> Vec<Result<Run>> {
    let root = git.main_or_self().root;
    let paths: BTreeSet<PathBuf> =
        std::fs::read_dir(root.join(FOLDER)).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.iter().filter(|path| path.extension() == Some("json".as_ref())).map(|path| load(path)).collect()
}

/// The files in which a past run reproduced a defect.
pub fn defect_files(git: &Git) -> BTreeSet<String> {
    let defects = load_all(git).into_iter().flatten().flat_map(|run| run.progress.findings);
    defects.filter(|defect| defect.state != DefectState::Note).map(|defect| defect.report.path).collect()
}

/// Keeps other runs off a record until the file is closed. `None` while another has it.
pub fn lock(record: &Path) -> Result<Option<File>> {
    let path = record.with_extension("lock");
    let file = lock_file(&path)?;
    match file.try_lock() {
        Err(std::fs::TryLockError::WouldBlock) => Ok(None),
        locked => locked.map(|()| Some(file)).map_err(Error::file(&path)),
    }
}
