//! Markdown for a pull request. Whatever came from a file, a tool or a model stands in a code span or a fence.

use super::report::place;
use crate::model::spelled;
use crate::{Finding, Report};

/// GitHub refuses a comment of more than 65,536 characters.
const FINDINGS_SHOWN: usize = 30;
const SPAN_LENGTH: usize = 400;
const DETAIL_LENGTH: usize = 800;

pub fn report(report: &Report) -> String {
    let mut out =
        format!("## Touchstone: {}\n\n| Gate | Verdict | Evidence |\n|---|---|---|\n", spelled(&report.verdict));
    for gate in &report.gates {
        out += &format!("| {} | {} | {} |\n", gate.gate, spelled(&gate.verdict).replace('_', " "), cell(&gate.reason));
    }
    let (blocking, notes): (Vec<_>, Vec<_>) =
        report.findings().map(|(_, finding)| finding).partition(|finding| finding.blocking);
    let skipped = report.not_measured.iter().map(|file| format!("Not measured: {}", code(&file.path)));
    out + &list("Findings", blocking.into_iter().map(explained))
        + &list("Notes", skipped.chain(notes.into_iter().map(brief)))
}

pub fn brief(finding: &Finding) -> String {
    let place = if finding.path.is_empty() { String::new() } else { code(&place(finding)) + " " };
    let waiver = finding.waiver.as_ref().map(|waiver| {
        format!(", {}: {}", if waiver.proposed { "waiver proposed" } else { "waived" }, code(&waiver.reason))
    });
    format!("{place}{} ({}){}", code(&finding.message), code(&finding.id), waiver.unwrap_or_default())
}

fn explained(finding: &Finding) -> String {
    let detail: String = finding.detail.iter().flat_map(|detail| detail.chars()).take(DETAIL_LENGTH).collect();
    let indented: String =
        block(format!("{detail}\n{}", finding.next).trim_start()).lines().map(|line| format!("\n  {line}")).collect();
    brief(finding) + &indented
}

/// Nothing where there are no items.
pub fn list(title: &str, items: impl IntoIterator<Item = String>) -> String {
    let mut items: Vec<String> = items.into_iter().collect();
    if items.len() > FINDINGS_SHOWN {
        let more = items.split_off(FINDINGS_SHOWN).len();
        items.push(format!("and {more} more"));
    }
    if items.is_empty() { String::new() } else { format!("\n### {title}\n\n- {}\n", items.join("\n- ")) }
}

pub fn one_line(text: &str) -> String {
    text.split(|c: char| c.is_whitespace() || c.is_control())
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
}

pub fn longest_backticks(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

/// A code span, in which nothing is markup, a mention or a closing keyword.
pub fn code(text: &str) -> String {
    let text: String = one_line(text).chars().take(SPAN_LENGTH).collect();
    let ticks = "`".repeat(longest_backticks(&text) + 1);
    if text.is_empty() { text } else { format!("{ticks} {text} {ticks}") }
}

pub fn cell(text: &str) -> String {
    // A backslash of the text's own would undo the one that keeps a bar in its cell.
    code(text).replace("\\|", "\\ |").replace('|', "\\|")
}

pub fn block(text: &str) -> String {
    let fence = "`".repeat(longest_backticks(text).max(2) + 1);
    format!("{fence}text\n{}\n{fence}\n", super::printable(&text.replace('\r', "")).trim_end())
}
