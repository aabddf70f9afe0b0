//! Gives a measurement its verdict. This comes after recording, so that a record serves under any waivers and scope.

use crate::change::policy::waivers::Waivers;
use crate::change::scope::ScopeKind;
use crate::model::{Finding, FindingKind, GateReport, Verdict};

/// Applies the waivers. The verdict is then that of the worst finding, or the gate's own if that is worse.
pub(crate) fn judge(mut report: GateReport, waivers: &Waivers, scope: ScopeKind) -> GateReport {
    for finding in &mut report.findings {
        // Code that only tests call may get its caller in the next commit.
        if scope == ScopeKind::Commit && finding.kind == FindingKind::TestOnly {
            finding.blocking = false;
        }
        waivers.apply(finding);
    }
    report.verdict = report.findings.iter().map(verdict_of).fold(report.verdict, Verdict::max);
    report
}

fn verdict_of(finding: &Finding) -> Verdict {
    match finding.kind {
        FindingKind::Unmeasured => Verdict::Unmeasured,
        _ if !finding.blocking => Verdict::NotApplicable,
        FindingKind::Confined => Verdict::Unmeasured,
        _ => Verdict::Fail,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gates::measurement::Measurement;
    use crate::model::GateName;

    fn verdict(kind: FindingKind, scope: ScopeKind) -> Verdict {
        let report = Measurement::of("", [Finding::new(kind, "a", "f", "")]).into_report(GateName::Deadcode);
        judge(report, &Waivers::default(), scope).verdict
    }

    #[test]
    fn a_verdict_is_that_of_the_worst_finding() {
        for scope in [ScopeKind::Branch, ScopeKind::Commit] {
            assert_eq!(verdict(FindingKind::Dead, scope), Verdict::Fail);
            assert_eq!(verdict(FindingKind::Soft, scope), Verdict::Pass);
            assert_eq!(verdict(FindingKind::Unmeasured, scope), Verdict::Unmeasured);
            assert_eq!(verdict(FindingKind::Confined, scope), Verdict::Unmeasured);
        }
    }

    #[test]
    fn code_that_only_tests_reach_blocks_a_branch_but_not_a_commit() {
        assert_eq!(verdict(FindingKind::TestOnly, ScopeKind::Branch), Verdict::Fail);
        assert_eq!(verdict(FindingKind::TestOnly, ScopeKind::Commit), Verdict::Pass);
    }
}
