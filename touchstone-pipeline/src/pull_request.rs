//! The pull request's text. What was measured comes from records, and an agent's words stay quoted.

use std::sync::LazyLock;

use regex::Regex;
use schemars::JsonSchema;
use serde::Serialize;
use touchstone_core::client::{TrackerKind, counted, serde_name};
use touchstone_core::{Report, Scorecard};
use touchstone_report::Text;
use touchstone_report::markdown::{block, brief, code, list, not_measured, one_line};

use crate::record::{DefectState, Run, Stop};

// GitHub refuses a body of more than 65,536 characters and a title of more than 256.
const WORDS_LENGTH: usize = 8000;
const BODY_LENGTH: usize = 64_000;
const TITLE_LENGTH: usize = 200;

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Draft {
    pub title: String,
    /// It makes no claim, since nothing has been verified yet.
    pub body: String,
    /// The comment that reports the run's halt.
    pub halt: Option<String>,
}

pub fn draft(run: &Run) -> Draft {
    let title = format!("{}: {}", serde_name(&run.change_type()), one_line(&run.progress.title));
    Draft {
        title: title.chars().take(TITLE_LENGTH).collect(),
        body: format!("{}\n\nTouchstone is working on this. Nothing has been verified yet.\n", reference(run)),
        halt: run.progress.halt.as_ref().map(halt_comment),
    }
}

fn halt_comment(Stop { phase, halt }: &Stop) -> String {
    let words = clipped(&format!("{}\n\n{}", halt.reason, halt.next));
    format!("Touchstone halted in {} ({}).\n\n{}", code(phase), code(&serde_name(&halt.code)), block(&words))
}

fn reference(run: &Run) -> String {
    let keyword = if run.ticket.tracker == TrackerKind::Github { "Closes" } else { "For" };
    format!("{keyword} {}", run.ticket.mention)
}

fn clipped(text: &str) -> String {
    text.trim().chars().take(WORDS_LENGTH).collect()
}

/// Keeps headings, lists and boxes to tick, and nothing that acts: no HTML, image, mention or closing keyword.
fn quoted(markdown: &str) -> String {
    static ACTIVE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?i)(@|#|&|GH-|/issues/)(\w)").expect("it is valid"));
    let inert = ACTIVE.replace_all(markdown, "${1}\u{200b}${2}").replace('<', "&lt;").replace("![", "!\u{200b}[");
    inert.split(['\n', '\r']).map(|line| format!("> {line}\n")).collect()
}

/// `waive_commands` are those with which a person accepts the proposed waivers.
pub(crate) fn body(run: &Run, card: &Scorecard, reports: &[Report], waive_commands: &[String]) -> String {
    let progress = &run.progress;
    let words = if progress.description.is_empty() {
        block(&clipped(&progress.summary))
    } else {
        quoted(&clipped(&progress.description))
    };
    let agents = counted(progress.agents.len(), "agent");
    let tokens: u64 = progress.agents.iter().map(|agent| agent.output_tokens).sum();
    let fixed = run.defects(DefectState::Fixed).map(|defect| code(&defect.report.headline()));

    let mut body = format!("{}\n\n## In the agent's words\n\n{words}\n", reference(run));
    body += &card.markdown();
    body += &format!("\n{agents}, {tokens} output tokens, {:.2} US dollars.\n", run.cost());
    body += &list("For a person to accept", waive_commands.iter().map(|command| code(command)));
    body += &list("Found in review, reproduced and fixed", fixed);
    body += &list("Notes", notes(run, reports));
    while body.len() > BODY_LENGTH {
        body.truncate(body.trim_end().rfind('\n').unwrap_or(0));
    }
    body
}

fn notes(run: &Run, reports: &[Report]) -> Vec<String> {
    let mut notes = Vec::new();
    for defect in run.defects(DefectState::Note) {
        notes.push(format!("{} ({})", code(&defect.report.headline()), code(&defect.evidence)));
    }
    for step in run.qa_steps().iter().filter(|step| !step.passes) {
        notes.push(format!("QA step without a passing command: {}", code(&step.step)));
    }
    // Every report lists the same files.
    if let Some(report) = reports.first() {
        notes.extend(not_measured(report));
    }
    for (_, finding) in reports.iter().flat_map(Report::findings) {
        if finding.waiver.is_none() {
            notes.push(brief(finding));
        }
    }
    notes
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_filled_template_keeps_its_form_and_cannot_act() {
        let quoted = super::quoted("## Why\r- [x] Closes #1 @all <img> ![a](b)");
        assert_eq!(quoted, "> ## Why\n> - [x] Closes #\u{200b}1 @\u{200b}all &lt;img> !\u{200b}[a](b)\n");
    }
}
