//! SARIF 2.1.0, for code scanning.

use std::collections::BTreeSet;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use touchstone_core::client::serde_name;
use touchstone_core::{Finding, Gate, Report, VERSION, Verdict};

use crate::wording::{accepted_waiver, in_full};

const ESCAPED_IN_PATHS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// A report as a SARIF log.
pub fn sarif(report: &Report) -> Value {
    let rule_ids: BTreeSet<String> = report.findings().map(|(gate, finding)| rule_id(gate, finding)).collect();
    let rules: Vec<Value> = rule_ids.iter().map(|id| json!({ "id": id })).collect();
    let results: Vec<Value> = report.findings().map(|(gate, finding)| result(gate, finding)).collect();
    json!({
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": "Touchstone", "version": VERSION, "rules": rules } },
            "invocations": [{ "executionSuccessful": report.verdict != Verdict::Unmeasured }],
            "results": results,
        }],
    })
}

fn rule_id(gate: Gate, finding: &Finding) -> String {
    format!("{gate}/{}", serde_name(&finding.kind))
}

fn result(gate: Gate, finding: &Finding) -> Value {
    // In a message, brackets make a link and braces a placeholder.
    let text = in_full(finding).replace('[', "\\[").replace(']', "\\]").replace('{', "{{").replace('}', "}}");
    let path = if finding.path.is_empty() { "." } else { &finding.path };
    let location = json!({
        "artifactLocation": { "uri": utf8_percent_encode(path, ESCAPED_IN_PATHS).to_string() },
        "region": { "startLine": finding.line.max(1) },
    });
    let mut suppressions = Vec::new();
    if let Some(waiver) = accepted_waiver(finding) {
        suppressions.push(json!({ "kind": "external", "justification": waiver.reason }));
    }
    json!({
        "ruleId": rule_id(gate, finding),
        "level": if finding.blocking { "error" } else { "note" },
        "message": { "text": text },
        "locations": [{ "physicalLocation": location }],
        "partialFingerprints": { "touchstone/v1": finding.id },
        "suppressions": suppressions,
    })
}
