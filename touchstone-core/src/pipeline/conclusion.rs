//! Whether the final commit makes a ready pull request, a draft or a halt.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::pull_request;
use super::record::{DefectState, Halt, QaResult, Run};
use crate::gates::score::row;
use crate::render::Text;
use crate::{BranchRequest, Confidence, Grade, Report, Result, RowStatus, ScoreRow, Touchstone};

#[derive(Debug, Clone, Deserialize, JsonSchema)]
pub struct ConclusionRequest {
    pub run: Run,
    /// The gates' last reports, which are of the final commit.
    pub reports: Vec<Report>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Conclusion {
    pub commit: String,
    pub verdict: Confidence,
    /// The confidence block, for a terminal.
    pub text: String,
    pub body: String,
    /// Why it cannot be marked ready, even once CI is green.
    pub halt: Option<Halt>,
}

impl Touchstone {
    pub(crate) fn conclude(&self, ConclusionRequest { run, reports }: &ConclusionRequest) -> Result<Conclusion> {
        let (scope, commit, _) = self
            .branch_of(&BranchRequest { repo: run.worktree.clone(), base: Some(run.progress.base_commit.clone()) })?;
        let diagnosis = run
            .progress
            .probe
            .iter()
            .map(|probe| row("diagnosis", RowStatus::Pass, probe.grade, 1.0, probe.evidence.clone()));
        let own = diagnosis.chain(run.progress.qa.as_deref().map(qa_row)).collect();
        let mut card = self.scorecard(&scope, commit.clone(), run.base.clone(), own);
        (card.rounds, card.seconds) = (Some(run.progress.rounds.total()), run.progress.seconds);
        let waiting: Vec<_> = reports
            .iter()
            .flat_map(Report::findings)
            .map(|(_, finding)| finding)
            .filter(|finding| finding.blocking)
            .collect();
        let is_current = reports.iter().all(|report| report.tree == scope.tree.id) && run.progress.reviewed == commit;
        let (text, commands) = (
            card.text(false),
            Vec::from_iter(waiting.iter().map(|finding| format!("touchstone waive {} --reason TEXT", finding.id))),
        );
        let halt = if !is_current || run.progress.findings.iter().any(|defect| defect.state == DefectState::Open) {
            Some(Halt::new(
                "branch_moved",
                "the final commit is not the one that was measured and reviewed",
                "Run this again.",
            ))
        } else if !waiting.is_empty() {
            let next = format!(
                "In the worktree, accept each one or write its test. Then commit, and run this again.\n{}",
                commands.join("\n")
            );
            Some(Halt::new("waivers_proposed", "only findings with a proposed waiver remain", next))
        } else {
            (card.verdict == Confidence::Low).then(|| {
                Halt::new("low_confidence", format!("too little was executed\n{text}"), "Review the draft by hand.")
            })
        };
        Ok(Conclusion {
            body: pull_request::body(run, &card, reports, &commands),
            commit,
            verdict: card.verdict,
            text,
            halt,
        })
    }
}

fn qa_row(steps: &[QaResult]) -> ScoreRow {
    let passed = steps.iter().filter(|step| step.passes).count();
    match steps.iter().find(|step| step.has_passed && !step.passes) {
        Some(broken) => row("qa", RowStatus::Fail, Grade::A, 0.0, format!("no longer passes: {}", broken.step)),
        None => row(
            "qa",
            RowStatus::Pass,
            Grade::A,
            passed as f64 / steps.len().max(1) as f64,
            format!("{passed} of {} steps ran and passed", steps.len()),
        ),
    }
}
