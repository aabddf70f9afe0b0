//! SARIF 2.1.0, for code scanning.

use std::collections::BTreeSet;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::model::spelled;
use crate::{Finding, Gate, Report, VERSION, Verdict};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

fn rule(gate: Gate, finding: &Finding) -> String {
    format!("{gate}/{}", spelled(&finding.kind))
}

fn result((gate, finding): (Gate, &Finding)) -> Value {
    let text = [Some(&finding.message), finding.detail.as_ref(), Some(&finding.next)]
        .into_iter()
        .flatten()
        .cloned()
        .collect::<Vec<_>>();
    // In a message, brackets make a link and braces a placeholder.
    let text = text.join("\n").replace('[', "\\[").replace(']', "\\]").replace('{', "{{").replace('}', "}}");
    let uri = utf8_percent_encode(if finding.path.is_empty() { "." } else { &finding.path }, ESCAPED).to_string();
    let accepted = finding.waiver.iter().filter(|waiver| !waiver.proposed);
    json!({
        "ruleId": rule(gate, finding),
        "level": if finding.blocking { "error" } else { "note" },
        "message": { "text": text },
        "locations": [{ "physicalLocation": { "artifactLocation": { "uri": uri }, "region": { "startLine": finding.line.max(1) } } }],
        "partialFingerprints": { "touchstone/v1": finding.id },
        "suppressions": Vec::from_iter(accepted.map(|waiver| json!({ "kind": "external", "justification": waiver.reason }))),
    })
}

impl Report {
    pub fn sarif(&self) -> Value {
        let rules: BTreeSet<String> = self.findings().map(|(gate, finding)| rule(gate, finding)).collect();
        json!({
            "version": "2.1.0",
            "runs": [{
                "tool": { "driver": { "name": "Touchstone", "version": VERSION, "rules": Vec::from_iter(rules.iter().map(|id| json!({ "id": id }))) } },
                "invocations": [{ "executionSuccessful": self.verdict != Verdict::Unmeasured }],
                "results": Vec::from_iter(self.findings().map(result)),
            }],
        })
    }
}
