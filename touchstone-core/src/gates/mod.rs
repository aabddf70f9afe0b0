//! Each gate's rule, as pure functions from evidence to findings.

pub mod behaviors;
pub mod checks;
pub mod complexity;
pub mod crap;
pub mod deadcode;
pub mod fanout;
pub mod mutation;
pub mod score;
pub mod size;
pub mod tamper;
#[cfg(test)]
mod tests;
pub mod types;

use crate::language::parsing::{DEEPEST, LARGEST_MEGABYTES};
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
        FindingKind::Confined if finding.blocking => Verdict::Unmeasured,
        _ if finding.blocking => Verdict::Fail,
        _ => Verdict::NotApplicable,
    };
    report.verdict = report.findings.iter().map(verdict_of).fold(report.verdict, Verdict::max);
    report
}

/// What follows the first line of `message` is its evidence.
pub fn unmeasured(message: &str, remedy: &str) -> Finding {
    let (summary, output) = message.split_once('\n').unwrap_or((message, ""));
    Finding::new(FindingKind::Unmeasured, "", "", summary).saying(summary, remedy).showing(output)
}

pub fn unparsed(path: &str, line: u32, source: &[u8]) -> Finding {
    let finding = Finding::new(FindingKind::Unmeasured, path, "", "syntax").at(line, source);
    let limits = format!(", or split the file if it is over {LARGEST_MEGABYTES} MB or nests over {DEEPEST} deep");
    finding.saying(
        "this changed code does not parse",
        format!("Fix the syntax error{}.", if line == 1 { &limits } else { "" }),
    )
}
