use super::Touchstone;
use crate::analysis::paths::{Purpose, purpose};
use crate::analysis::selection::{differing, is_foreign_source};
use crate::gates::{judge, score};
use crate::host::git::Git;
use crate::host::records::Records;
use crate::language::FileClass;
use crate::measure::scope::{Scope, default_base};
use crate::{BranchRequest, Gate, GateReport, Grade, Result, RowStatus, ScoreRow, Scorecard, Verdict};

impl Touchstone {
    /// The confidence block of HEAD, from the records of that exact tree. It runs no gate.
    pub fn score(&self, request: &BranchRequest) -> Result<Scorecard> {
        let (scope, commit, base) = self.branch_of(request)?;
        Ok(self.scorecard(&scope, commit, base, Vec::new()))
    }

    /// `own` are the rows that only a pipeline run has.
    pub(crate) fn scorecard(&self, scope: &Scope, commit: String, base: String, own: Vec<ScoreRow>) -> Scorecard {
        let (mut rows, mut seconds, mut used) = (own, 0.0, Vec::new());
        let recorded = |gate| {
            Records::of(&scope.git)
                .load(&scope.key(gate))
                .map(|record| (judge(record.report, &scope.waivers, false), record.seconds))
        };
        for gate in Gate::ALL {
            let Some((mut report, took)) = recorded(gate).filter(|_| scope.policy.enables(gate)) else {
                let (status, why) = if scope.policy.enables(gate) {
                    (RowStatus::Unmeasured, "no record")
                } else {
                    (RowStatus::NotEnabled, "")
                };
                rows.push(score::row(&gate.to_string(), status, Grade::A, 0.0, why.to_owned()));
                continue;
            };
            if let Some((tests, _)) = recorded(Gate::Regression)
                .filter(|_| gate == Gate::Realworld && report.verdict == Verdict::NotApplicable)
            {
                report = GateReport {
                    gate,
                    reason: "the regression run stands in".to_owned(),
                    findings: Vec::new(),
                    ..tests
                };
            }
            seconds += took;
            used.extend(
                report.findings.iter().filter(|finding| finding.waiver.is_some()).map(|finding| finding.id.clone()),
            );
            rows.push(row_of(&report));
        }
        rows.sort_by_key(|row| score::ROWS.iter().position(|known| known.0 == row.name));
        let (score, verdict, limits) = score::total(&rows, &self.unmeasured_source(scope));
        let waivers = scope.waivers.entries.iter().filter(|waiver| used.contains(&waiver.id)).cloned().collect();
        Scorecard { commit, base, rows, waivers, rounds: None, seconds, score, verdict, limits }
    }

    /// The scope, its commit and the name of its base.
    pub(crate) fn branch_of(&self, request: &BranchRequest) -> Result<(Scope, String, String)> {
        let git = Git::discover(&request.repo)?;
        let (commit, base) = (
            git.require_commit("HEAD")?,
            request.base.clone().map_or_else(|| default_base(&git, &self.languages), Ok)?,
        );
        Ok((Scope::branch(&git, &self.languages, &commit, &base)?, commit, base))
    }

    fn unmeasured_source(&self, scope: &Scope) -> Vec<String> {
        let exempt = scope.policy.exemptions();
        let is_unmeasured = |path: &&str| match self.languages.iter().find_map(|language| language.classify(path)) {
            Some(class) => class == FileClass::Source && exempt.cover(path),
            None => is_foreign_source(path),
        };
        let changed = differing(&scope.tree, &scope.bases[0]).into_iter();
        changed
            .filter(|path| purpose(path, &self.languages) == Purpose::Product)
            .filter(is_unmeasured)
            .map(Into::into)
            .collect()
    }
}

fn row_of(report: &GateReport) -> ScoreRow {
    let status = match report.verdict {
        Verdict::NotApplicable => RowStatus::NotApplicable,
        Verdict::Pass => RowStatus::Pass,
        Verdict::Fail => RowStatus::Fail,
        Verdict::Unmeasured => RowStatus::Unmeasured,
    };
    let evidence =
        report.findings.iter().find(|finding| finding.blocking).map_or(&report.reason, |finding| &finding.message);
    score::row(&report.gate.to_string(), status, report.grade, 1.0, evidence.clone())
}
