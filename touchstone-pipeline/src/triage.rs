//! What follows from triage.

use schemars::JsonSchema;
use serde::Serialize;
use touchstone_core::client::serde_name;

use crate::answers::{ChangeType, Triage, TriageVerdict};
use crate::halt::{Halt, HaltCode};
use crate::record::Run;

/// Below this many lines, a plan would be longer than the change.
pub(crate) const FEW_LINES: u32 = 10;

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct NextPhases {
    pub halt: Option<Halt>,
    pub branch: String,
    pub needs_probe: bool,
    pub needs_plan: bool,
}

pub fn next_phases(run: &Run) -> NextPhases {
    NextPhases {
        halt: run.progress.triage.as_ref().and_then(halt_after),
        branch: run.ticket.branch_name(&serde_name(&run.change_type()), &run.progress.title),
        needs_probe: run.change_type() == ChangeType::Fix,
        needs_plan: run.estimated_lines() >= FEW_LINES,
    }
}

fn halt_after(triage: &Triage) -> Option<Halt> {
    let code = match triage.verdict {
        TriageVerdict::Confirmed => return None,
        TriageVerdict::FalsePremise => HaltCode::FalsePremise,
        TriageVerdict::Configuration => HaltCode::Configuration,
        TriageVerdict::AsDesigned => HaltCode::AsDesigned,
        TriageVerdict::NotBuilt => HaltCode::NotBuilt,
        TriageVerdict::Unconfirmed => HaltCode::Unconfirmed,
    };
    let next = "No branch was made. If you know more, say so with --answer TEXT, and triage runs again.";
    Some(Halt::new(code, &triage.reason, next))
}
