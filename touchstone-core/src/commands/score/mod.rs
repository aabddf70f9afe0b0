//! `score`: the confidence block of a commit, from the records of that exact tree. `total.rs` has the arithmetic.

pub(crate) mod total;
mod unmeasured;

use std::collections::BTreeSet;

use self::total::ScoreInput;
use super::Touchstone;
use crate::change::policy::files::text_in;
use crate::change::policy::waivers::Waivers;
use crate::gates::declaration_of;
use crate::gates::scope::GatedScope;
use crate::model::{
    BranchRequest, GateName, GateReport, Grade, Result, RowStatus, Scorecard, Verdict, WAIVERS_FILE, counted,
};

impl Touchstone {
    /// The confidence block of HEAD, from the records of that exact tree. It runs no gate.
    pub fn score(&self, request: &BranchRequest) -> Result<Scorecard> {
        self.score_with(request, Vec::new())
    }

    /// The same with further rows, such as those that only a run of the pipeline has.
    pub fn score_with(&self, request: &BranchRequest, further: Vec<ScoreInput>) -> Result<Scorecard> {
        let branch = self.branch(request)?;
        self.scorecard(&branch.gated, branch.commit.as_str(), &branch.base, further)
    }

    pub(super) fn scorecard(
        &self,
        gated: &GatedScope,
        commit: &str,
        base: &str,
        mut inputs: Vec<ScoreInput>,
    ) -> Result<Scorecard> {
        let mut seconds = 0.0;
        let mut waived_ids = Vec::new();
        let mut limits = Vec::from_iter(unmeasured::limit(gated, &self.languages)?);
        let mut own_waivers = BTreeSet::new();
        let base_waivers = waivers_of_the_base(gated);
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
            for finding in &report.findings {
                let is_accepted = finding.waiver.as_ref().is_some_and(|waiver| !waiver.proposed);
                if finding.waiver.is_some() {
                    waived_ids.push(finding.id.clone());
                }
                if is_accepted && !finding.kind.agent_may_waive() && !base_waivers.apply(&mut finding.clone()) {
                    own_waivers.insert(finding.id.clone());
                } else if !is_accepted && finding.kind.limits_confidence() {
                    limits.push(format!("{}: {}", finding.path, finding.message));
                }
            }
            inputs.push(input_of(&report));
        }
        let rows = total::rows(inputs);
        if !own_waivers.is_empty() {
            limits.push(format!("this branch adds {}", counted(own_waivers.len(), "waiver")));
        }
        let total = total::of(&rows, limits);
        Ok(Scorecard {
            commit: commit.to_owned(),
            base: base.to_owned(),
            rows,
            waivers: gated.waivers.entries.iter().filter(|waiver| waived_ids.contains(&waiver.id)).cloned().collect(),
            rounds: None,
            seconds,
            score: total.score,
            verdict: total.verdict,
            limits: total.limits,
        })
    }
}

/// A file that cannot be read waives nothing.
fn waivers_of_the_base(gated: &GatedScope) -> Waivers {
    let text = text_in(gated.scope.base(), WAIVERS_FILE).ok().flatten();
    Waivers::parse(text.unwrap_or_default()).unwrap_or_default()
}

/// A change that has no page and no migration is tried by its tests, so their run fills the row of `realworld`.
fn or_stand_in(report: GateReport, gated: &GatedScope) -> GateReport {
    if report.gate == GateName::Realworld
        && report.verdict == Verdict::NotApplicable
        && let Some(tests) = gated.record_of(GateName::Regression)
    {
        let reason = "the regression run stands in".to_owned();
        let tests = gated.judge_as_branch(tests.report);
        // A test that was left out lowers the grade of its own row, and not of both.
        return GateReport { gate: report.gate, reason, findings: Vec::new(), grade: Grade::A, ..tests };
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
