//! The pull request's text. What was measured comes from records, and an agent's words stay quoted.

use std::sync::LazyLock;

use regex::Regex;
use schemars::JsonSchema;
use serde::Serialize;

use super::record::{DefectState, Run};
use crate::model::{counted, spelled};
use crate::policy::pipeline::TrackerKind;
use crate::render::Text;
use crate::render::markdown::{block, brief, code, list, one_line};
use crate::{Report, Scorecard};

/// GitHub refuses a body of more than 65,536 characters and a title of more than 256.
const WORDS_LENGTH: usize = 8000;
const BODY_LENGTH: usize = 64_000;
const TITLE_LENGTH: usize = 200;

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Draft {
    pub title: String,
    /// Claims nothing.
    pub body: String,
    /// The comment that reports the run's halt; empty without one.
    pub halt: String,
}

pub fn draft(run: &Run) -> Draft {
    let title = format!("{}: {}", spelled(&run.change_type()), one_line(&run.progress.title))
        .chars()
        .take(TITLE_LENGTH)
        .collect();
    let halt = run.progress.halt.as_ref().map(|stop| {
        let words = clipped(&format!("{}\n\n{}", stop.halt.reason, stop.halt.next));
        format!("Touchstone halted in {} ({}).\n\n{}", code(&stop.phase), code(&stop.halt.code), block(&words))
    });
    Draft {
        title,
        body: format!("{}\n\nTouchstone is working on this. Nothing has been verified yet.\n", reference(run)),
        halt: halt.unwrap_or_default(),
    }
}

fn reference(run: &Run) -> String {
    format!("{} {}", if run.ticket.tracker == TrackerKind::Github { "Closes" } else { "For" }, run.ticket.mention)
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

/// `commands` accept the proposed waivers.
pub fn body(run: &Run, card: &Scorecard, reports: &[Report], commands: &[String]) -> String {
    let progress = &run.progress;
    let words = if progress.description.is_empty() {
        block(&clipped(&progress.summary))
    } else {
        quoted(&clipped(&progress.description))
    };
    let defects = |state| {
        let of_state = progress.findings.iter().filter(move |defect| defect.state == state);
        of_state.map(move |defect| {
            let why = if state == DefectState::Note { format!(" ({})", code(&defect.evidence)) } else { String::new() };
            code(&format!("{}:{}: {}", defect.report.path, defect.report.line, defect.report.summary)) + &why
        })
    };
    let untried = progress
        .qa
        .iter()
        .flatten()
        .filter(|step| !step.passes)
        .map(|step| format!("QA step without a passing command: {}", code(&step.step)));
    let skipped = reports
        .iter()
        .take(1)
        .flat_map(|report| &report.not_measured)
        .map(|file| format!("Not measured: {}", code(&file.path)));
    let notes = reports
        .iter()
        .flat_map(Report::findings)
        .filter(|(_, finding)| finding.waiver.is_none())
        .map(|(_, finding)| brief(finding));
    let tokens: u64 = progress.agents.iter().map(|agent| agent.output_tokens).sum();
    let parts = [
        format!("{}\n\n## In the agent's words\n\n{words}\n", reference(run)),
        card.markdown(),
        format!(
            "\n{}, {tokens} output tokens, {:.2} US dollars.\n",
            counted(progress.agents.len(), "agent"),
            run.cost()
        ),
        list("For a person to accept", commands.iter().map(|command| code(command))),
        list("Found in review, reproduced and fixed", defects(DefectState::Fixed)),
        list("Notes", defects(DefectState::Note).chain(untried).chain(skipped).chain(notes)),
    ];
    let mut whole = parts.concat();
    while whole.len() > BODY_LENGTH {
        whole.truncate(whole.trim_end().rfind('\n').unwrap_or(0));
    }
    whole
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_filled_template_keeps_its_form_and_cannot_act() {
        let quoted = super::quoted("## Why\r- [x] Closes #1 @all <img> ![a](b)");
        assert_eq!(quoted, "> ## Why\n> - [x] Closes #\u{200b}1 @\u{200b}all &lt;img> !\u{200b}[a](b)\n");
    }
}
