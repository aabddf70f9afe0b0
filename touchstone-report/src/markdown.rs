//! Markdown for a pull request. Whatever came from a file, a tool or a model stands in a code span or a fence.

use touchstone_core::client::serde_name;
use touchstone_core::{Finding, Report};

use crate::wording::{blocking, in_words, notes, place, printable};

// GitHub refuses a comment of more than 65,536 characters.
const ITEMS_SHOWN: usize = 30;
const SPAN_LENGTH: usize = 400;
const DETAIL_LENGTH: usize = 800;

pub(crate) fn report(report: &Report) -> String {
    let mut out = format!("## Touchstone: {}\n\n", serde_name(&report.verdict));
    out += "| Gate | Verdict | Evidence |\n|---|---|---|\n";
    for gate in &report.gates {
        out += &format!("| {} | {} | {} |\n", gate.gate, in_words(&gate.verdict), cell(&gate.reason));
    }
    out += &list("Findings", blocking(report).into_iter().map(explained));
    out + &list("Notes", not_measured(report).chain(notes(report).into_iter().map(brief)))
}

/// A line for each file that no gate looked at.
pub fn not_measured(report: &Report) -> impl Iterator<Item = String> {
    report.not_measured.iter().map(|file| format!("Not measured: {}", code(&file.path)))
}

/// A finding on one line.
pub fn brief(finding: &Finding) -> String {
    let mut line = String::new();
    if !finding.path.is_empty() {
        line += &format!("{} ", code(&place(finding)));
    }
    line += &format!("{} ({})", code(&finding.message), code(&finding.id));
    if let Some(waiver) = &finding.waiver {
        let state = if waiver.proposed { "waiver proposed" } else { "waived" };
        line += &format!(", {state}: {}", code(&waiver.reason));
    }
    line
}

fn explained(finding: &Finding) -> String {
    let detail: String = finding.detail.as_deref().unwrap_or_default().chars().take(DETAIL_LENGTH).collect();
    let mut item = brief(finding);
    for line in block(format!("{detail}\n{}", finding.next).trim_start()).lines() {
        item += &format!("\n  {line}");
    }
    item
}

/// A heading and its items. It is empty where there are none.
pub fn list(title: &str, items: impl IntoIterator<Item = String>) -> String {
    let mut items: Vec<String> = items.into_iter().collect();
    if items.is_empty() {
        return String::new();
    }
    if items.len() > ITEMS_SHOWN {
        let more = items.split_off(ITEMS_SHOWN).len();
        items.push(format!("and {more} more"));
    }
    format!("\n### {title}\n\n- {}\n", items.join("\n- "))
}

pub fn one_line(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ")
}

/// A code span, in which nothing is markup, a mention or a closing keyword.
pub fn code(text: &str) -> String {
    let text: String = one_line(text).chars().take(SPAN_LENGTH).collect();
    if text.is_empty() {
        return text;
    }
    let ticks = "`".repeat(most_backticks_in_a_row(&text) + 1);
    format!("{ticks} {text} {ticks}")
}

/// A code span that stays in its cell of a table.
pub(crate) fn cell(text: &str) -> String {
    // A backslash of the text's own would undo the one that escapes the bar.
    code(text).replace("\\|", "\\ |").replace('|', "\\|")
}

/// A fenced block that the text cannot close.
pub fn block(text: &str) -> String {
    let fence = "`".repeat(most_backticks_in_a_row(text).max(2) + 1);
    format!("{fence}text\n{}\n{fence}\n", printable(&text.replace('\r', "")).trim_end())
}

fn most_backticks_in_a_row(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}
