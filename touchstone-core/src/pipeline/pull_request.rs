//! The pull request's text. What was measured comes from the report, and the agent's words stay quoted.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Assignment;
use crate::Report;
use crate::model::{counted, spelled};
use crate::render::markdown::{code, longest_backticks, one_line};

/// GitHub refuses a body of more than 65,536 characters and a title of more than 256.
const SUMMARY_LENGTH: usize = 4000;
const TITLE_LENGTH: usize = 200;
const NOTES_SHOWN: usize = 50;

/// What an agent says when it has finished.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WorkSummary {
    /// What you changed and why, in a few plain sentences for a reviewer.
    pub summary: String,
}

pub fn work_summary_schema() -> serde_json::Value {
    crate::commands::schema::read::<WorkSummary>().to_value()
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Delivery {
    pub assignment: Assignment,
    pub summary: String,
    pub commit: String,
    pub report: Report,
    pub repairs: u32,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct PullRequestText {
    pub title: String,
    pub body: String,
}

pub fn pull_request(delivery: &Delivery) -> PullRequestText {
    let Delivery { assignment, summary, commit, report, repairs } = delivery;
    let title = format!("{}: {}", assignment.change_type(), one_line(&assignment.title));
    let summary: String = summary.trim().chars().take(SUMMARY_LENGTH).collect();
    let fence = "`".repeat(longest_backticks(&summary).max(2) + 1);
    let mut body = format!(
        "Closes {}\n\n## The agent's summary\n\n{fence}text\n{summary}\n{fence}\n\n## Measured by Touchstone\n\n\
         On commit {commit}, after {} of repair.\n\n| Gate | Verdict | Evidence |\n|---|---|---|\n",
        assignment.ticket.mention,
        counted(*repairs as usize, "round"),
    );
    for gate in &report.gates {
        let verdict = spelled(&gate.verdict).replace('_', " ");
        body += &format!("| {} | {verdict} | {} |\n", gate.gate, code(&gate.reason).replace('|', "\\|"));
    }
    let findings = report.gates.iter().flat_map(|gate| &gate.findings).map(|finding| {
        let waiver =
            finding.waiver.as_ref().map_or(String::new(), |waiver| format!(", waived: {}", code(&waiver.reason)));
        format!("{}{waiver}", code(&format!("{}: {}", finding.path, finding.message)))
    });
    let skipped = report.not_measured.iter().map(|file| format!("Not measured: {}", code(&file.path)));
    let notes: Vec<String> = skipped.chain(findings).map(|note| format!("- {note}\n")).collect();
    if !notes.is_empty() {
        body += &format!("\n## Notes\n\n{}", notes[..notes.len().min(NOTES_SHOWN)].concat());
    }
    if notes.len() > NOTES_SHOWN {
        body += &format!("- and {} more\n", notes.len() - NOTES_SHOWN);
    }
    PullRequestText { title: title.chars().take(TITLE_LENGTH).collect(), body }
}
