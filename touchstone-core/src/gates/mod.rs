//! Each gate's rule, as pure functions from evidence to findings.

pub mod crap;
pub mod deadcode;
pub mod mutation;

use crate::policy::waivers::Waivers;
use crate::{Finding, FindingKind, GateReport, Verdict};

/// Gives a measurement its verdict. This comes after recording, so a record serves under any waivers and scope.
pub fn judge(mut report: GateReport, waivers: &Waivers, is_commit: bool) -> GateReport {
    for finding in &mut report.findings {
        // The caller may come in the next commit.
        finding.blocking &= !(is_commit && finding.kind == FindingKind::TestOnly);
        waivers.apply(finding);
    }
    let verdict_of = |finding: &Finding| match finding.kind {
        FindingKind::Unmeasured => Verdict::Unmeasured,
        _ if finding.blocking => Verdict::Fail,
        _ => Verdict::NotApplicable,
    };
    report.verdict = report.findings.iter().map(verdict_of).fold(report.verdict, Verdict::max);
    report
}

pub fn unparsed(path: &str, line: u32, source: &[u8]) -> Finding {
    let finding = Finding::new(FindingKind::Unmeasured, path, "", "syntax").at(line, source);
    finding.saying("this changed code does not parse", "Fix the syntax error.")
}
