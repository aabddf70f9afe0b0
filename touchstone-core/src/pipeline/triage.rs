//! What follows from triage.

use schemars::JsonSchema;
use serde::Serialize;

use super::answers::{ChangeType, Rating, TriageVerdict};
use super::record::{Halt, Run};
use crate::model::spelled;

/// Below this many lines, a plan would be longer than the change.
pub const FEW_LINES: u32 = 10;

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Course {
    pub halt: Option<Halt>,
    pub branch: String,
    pub needs_probe: bool,
    pub needs_plan: bool,
}

impl Run {
    pub fn change_type(&self) -> ChangeType {
        self.progress
            .change_type
            .or(self.progress.triage.as_ref().map(|triage| triage.change_type))
            .unwrap_or(ChangeType::Feat)
    }

    pub fn rating(&self) -> Rating {
        let triage = self.progress.triage.as_ref();
        triage
            .filter(|triage| triage.rating != Rating::Involved || !triage.reasons.is_empty())
            .map_or(Rating::Routine, |triage| triage.rating)
    }

    pub fn estimated_lines(&self) -> u32 {
        self.progress.triage.as_ref().map_or(0, |triage| triage.estimated_lines)
    }
}

pub fn course(run: &Run) -> Course {
    let doubted = run.progress.triage.as_ref().filter(|triage| triage.verdict != TriageVerdict::Confirmed);
    let next = "No branch was made. If you know more, say so with --answer TEXT, and triage runs again.";
    Course {
        halt: doubted.map(|triage| Halt::new(&spelled(&triage.verdict), &triage.reason, next)),
        branch: run.ticket.branch_name(&spelled(&run.change_type()), &run.progress.title),
        needs_probe: run.change_type() == ChangeType::Fix,
        needs_plan: run.estimated_lines() >= FEW_LINES,
    }
}
