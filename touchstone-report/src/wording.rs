//! The pieces of text that several formats share.

use serde::Serialize;
use touchstone_core::client::serde_name;
use touchstone_core::{AppliedWaiver, Finding, MutantResult, Report};

/// Keeps what a file or a test printed from steering the terminal.
pub(crate) fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n' && c != '\t', "\u{fffd}")
}

/// The same on one line, so that a file's name cannot pass for a line of the report.
pub(crate) fn printable_line(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}

/// A variant's name as words, such as "not applicable".
pub(crate) fn in_words(variant: &impl Serialize) -> String {
    serde_name(variant).replace('_', " ")
}

/// `path:line`, or the path alone for a finding about a whole file.
pub(crate) fn place(finding: &Finding) -> String {
    let path = printable_line(&finding.path);
    if finding.line == 0 { path } else { format!("{path}:{}", finding.line) }
}

/// The message, the evidence and what to do next, each starting a line.
pub(crate) fn in_full(finding: &Finding) -> String {
    match &finding.detail {
        Some(detail) => format!("{}\n{detail}\n{}", finding.message, finding.next),
        None => format!("{}\n{}", finding.message, finding.next),
    }
}

/// A waiver that is only proposed does not count.
pub(crate) fn accepted_waiver(finding: &Finding) -> Option<&AppliedWaiver> {
    finding.waiver.as_ref().filter(|waiver| !waiver.proposed)
}

pub(crate) fn blocking(report: &Report) -> Vec<&Finding> {
    report.findings().map(|(_, finding)| finding).filter(|finding| finding.blocking).collect()
}

pub(crate) fn notes(report: &Report) -> Vec<&Finding> {
    report.findings().map(|(_, finding)| finding).filter(|finding| !finding.blocking).collect()
}

pub(crate) fn mutants(report: &Report) -> impl Iterator<Item = &MutantResult> {
    report.gates.iter().flat_map(|gate| &gate.mutants)
}
