//! Workflow commands, which GitHub Actions shows on a pull request's lines.

use touchstone_core::Report;
use touchstone_core::client::serde_name;

use crate::wording::{accepted_waiver, in_full, printable};

/// A report as annotations for GitHub Actions.
pub fn github(report: &Report) -> String {
    let mut out = String::new();
    for (gate, finding) in report.findings() {
        if accepted_waiver(finding).is_some() {
            continue;
        }
        out += if finding.blocking { "::error " } else { "::notice " };
        if !finding.path.is_empty() {
            out += &format!("file={},", as_property(&finding.path));
        }
        if finding.line > 0 {
            out += &format!("line={},", finding.line);
        }
        out += &format!("title={gate} {}::{}\n", as_property(&finding.id), as_message(&in_full(finding)));
    }
    out + &format!("Touchstone: {}\n", serde_name(&report.verdict))
}

fn as_message(text: &str) -> String {
    let escaped = printable(&text.replace('\r', "")).replace('%', "%25").replace('\n', "%0A");
    // The runner also takes `##[` for the start of a command, anywhere in a line.
    escaped.replace("##[", "## [")
}

fn as_property(text: &str) -> String {
    as_message(text).replace(':', "%3A").replace(',', "%2C")
}
