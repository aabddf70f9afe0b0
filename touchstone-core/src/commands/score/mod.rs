//! `score`: the confidence block of a commit, from the records of that exact tree. `total.rs` has the arithmetic.

pub(crate) mod total;

use self::total::ScoreInput;
use super::Touchstone;
use crate::change::purpose::{Purpose, purpose};
use crate::change::selection::is_foreign_source;
use crate::gates::declaration_of;
use crate::gates::scope::GatedScope;
use crate::language::FileClass;
use crate::model::{BranchRequest, GateName, GateReport, Grade, Result, RowStatus, Scorecard, Verdict};

impl Touchstone {
    /// The confidence block of HEAD, from the records of that exact tree. It runs no gate.
    pub fn score(&self, request: &BranchRequest) -> Result<Scorecard> {
        self.score_with(request, Vec::new())
    }

    /// The same with further rows, such as those that only a run of the pipeline has.
    pub fn score_with(&self, request: &BranchRequest, further: Vec<ScoreInput>) -> Result<Scorecard> {
        let branch = self.branch(request)?;
        Ok(self.scorecard(&branch.gated, branch.commit.as_str(), &branch.base, further))
    }

    pub(super) fn scorecard(
        &self,
        gated: &GatedScope,
        commit: &str,
        base: &str,
        mut inputs: Vec<ScoreInput>,
    ) -> Scorecard {
        let mut seconds = 0.0;
        let mut waived_ids = Vec::new();
        for gate in GateName::all() {
            if !gated.policy.enables(gate) {
                inputs.push(input(gate, RowStatus::NotEnabled, Grade::A, ""));
                continue;
            }
            let Some(record) = gated.record_of(gate) else {
                inputs.push(ScoreInput {
                    lacks_record: true,
                    ..input(gate, RowStatus::Unmeasured, Grade::A, "no record")
                });
                continue;
            };
            seconds += record.seconds;
            let report = or_stand_in(gated.judge_as_branch(record.report), gated);
            let waived = report.findings.iter().filter(|finding| finding.waiver.is_some());
            waived_ids.extend(waived.map(|finding| finding.id.clone()));
            inputs.push(input_of(&report));
        }
        let rows = total::rows(inputs);
        let total = total::of(&rows, self.unmeasured_source(gated));
        Scorecard {
            commit: commit.to_owned(),
            base: base.to_owned(),
            rows,
            waivers: gated.waivers.entries.iter().filter(|waiver| waived_ids.contains(&waiver.id)).cloned().collect(),
            rounds: None,
            seconds,
            score: total.score,
            verdict: total.verdict,
            limits: total.limits,
        }
    }

    /// The first changed file of the product that is source, and that no gate measures.
    fn unmeasured_source<'g>(&self, gated: &'g GatedScope) -> Option<&'g str> {
        let exempt = gated.policy.exemptions();
        let is_unmeasured = |path: &str| match self.languages.class_of(path) {
            Some(class) => class == FileClass::Source && exempt.cover(path),
            None => is_foreign_source(path),
        };
        let changed = gated.scope.tree.differing_from(gated.scope.base());
        changed.into_iter().find(|path| purpose(path, &self.languages) == Purpose::Product && is_unmeasured(path))
    }
}

/// A change that has no page and no migration is tried by its tests, so their run fills the row of `realworld`.
fn or_stand_in(report: GateReport, gated: &GatedScope) -> GateReport {
    if report.gate == GateName::Realworld
        && report.verdict == Verdict::NotApplicable
        && let Some(tests) = gated.record_of(GateName::Regression)
    {
        let reason = "the regression run stands in".to_owned();
        return GateReport { gate: report.gate, reason, findings: Vec::new(), ..gated.judge_as_branch(tests.report) };
    }
    report
}

fn input_of(report: &GateReport) -> ScoreInput {
    let status = match report.verdict {
        Verdict::NotApplicable => RowStatus::NotApplicable,
        Verdict::Pass => RowStatus::Pass,
        Verdict::Fail => RowStatus::Fail,
        Verdict::Unmeasured => RowStatus::Unmeasured,
    };
    let first_blocking = report.findings.iter().find(|finding| finding.blocking);
    input(report.gate, status, report.grade, first_blocking.map_or(&report.reason, |finding| &finding.message))
}

fn input(gate: GateName, status: RowStatus, grade: Grade, evidence: &str) -> ScoreInput {
    let rule = declaration_of(gate).score;
    ScoreInput {
        name: gate.to_string(),
        rule,
        status,
        grade,
        value: 1.0,
        evidence: evidence.to_owned(),
        lacks_record: false,
    }
}
