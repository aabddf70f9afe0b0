//! What follows a run of the gates.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::policy::config::CONFIG_FILE;
use crate::policy::marker::{CRAP_MARKER, MUTATION_MARKER};
use crate::policy::waivers::WAIVERS_FILE;
use crate::render::Text;
use crate::{Finding, Report, Verdict};

const MOST_REPAIRS: u32 = 3;

#[derive(Debug, Clone, Deserialize, Serialize, JsonSchema)]
pub struct Round {
    pub report: Report,
    /// How many times findings have been sent back so far.
    pub repairs: u32,
    /// Every path that differs from the base.
    pub changed_paths: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[serde(tag = "action", rename_all = "snake_case")]
pub enum NextStep {
    Open,
    Repair { findings: String },
    Halt { code: String, reason: String, next: String },
}

pub fn next_step(round: &Round) -> NextStep {
    let halt = |code: &str, reason: String, next: &str| NextStep::Halt { code: code.into(), reason, next: next.into() };
    let findings: Vec<&Finding> = round.report.gates.iter().flat_map(|gate| &gate.findings).collect();
    let uses_waiver = findings.iter().any(|finding| finding.waiver.as_ref().is_some_and(|waiver| !waiver.proposed));
    let is_policy = |path: &&String| match path.as_str() {
        CRAP_MARKER | MUTATION_MARKER | CONFIG_FILE => true,
        path => path == WAIVERS_FILE && uses_waiver,
    };
    if let Some(path) = round.changed_paths.iter().find(is_policy) {
        let next =
            "Only a person may change the gates. Review that change, and open the pull request by hand if it is right.";
        return halt("policy_changed", format!("the agent changed {path}"), next);
    }
    let shown = round.report.text(false);
    if round.report.verdict == Verdict::Pass {
        NextStep::Open
    } else if findings.iter().all(|finding| !finding.blocking || finding.waiver.is_some()) {
        let next = "Accept each with `touchstone waive ID --reason TEXT`, or write the test.";
        halt("waivers_proposed", format!("only findings with a proposed waiver remain\n{shown}"), next)
    } else if round.repairs < MOST_REPAIRS {
        NextStep::Repair { findings: shown }
    } else {
        let reason = format!("the gates are not green after {MOST_REPAIRS} rounds of repair\n{shown}");
        halt("gates_red", reason, "Resolve the findings in the worktree, then open the pull request by hand.")
    }
}
