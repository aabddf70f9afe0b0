//! Whether the final commit makes a ready pull request, a draft or a halt.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use touchstone_core::client::{Git, ScoreInput, ScoreRule};
use touchstone_core::{Confidence, Grade, Report, Result, RowStatus, Scorecard, Touchstone};
use touchstone_report::Text;

use crate::halt::{Halt, HaltCode};
use crate::pull_request;
use crate::record::{DefectState, Probe, QaResult, Run};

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

pub fn conclude(touchstone: &Touchstone, ConclusionRequest { run, reports }: &ConclusionRequest) -> Result<Conclusion> {
    let card = scorecard(touchstone, run)?;
    let text = card.text(false);
    let mut waive_commands = Vec::new();
    for (_, finding) in reports.iter().flat_map(Report::findings) {
        if finding.blocking {
            waive_commands.push(format!("touchstone waive {} --reason TEXT", finding.id));
        }
    }

    let git = Git::discover(&run.worktree)?;
    let tree = git.tree_of(&git.require_commit(&card.commit)?)?;
    let is_current = reports.iter().all(|report| report.tree == tree) && run.last_reviewed() == Some(&card.commit);
    let halt = if !is_current || run.defects(DefectState::Open).next().is_some() {
        let reason = "the final commit is not the one that was measured and reviewed";
        Some(Halt::new(HaltCode::BranchMoved, reason, "Run this again."))
    } else if !waive_commands.is_empty() {
        let commands = waive_commands.join("\n");
        let next =
            format!("In the worktree, accept each one or write its test. Then commit, and run this again.\n{commands}");
        Some(Halt::new(HaltCode::WaiversProposed, "only findings with a proposed waiver remain", next))
    } else if card.verdict == Confidence::Low {
        let reason = format!("too little was executed\n{text}");
        Some(Halt::new(HaltCode::LowConfidence, reason, "Review the draft by hand."))
    } else {
        None
    };
    let body = pull_request::body(run, &card, reports, &waive_commands);
    Ok(Conclusion { commit: card.commit, verdict: card.verdict, text, body, halt })
}

/// The gates' rows, and the two that only a run has.
fn scorecard(touchstone: &Touchstone, run: &Run) -> Result<Scorecard> {
    let mut rows = Vec::new();
    rows.extend(run.progress.probe.as_ref().map(diagnosis_row));
    rows.extend(run.progress.qa.as_deref().map(qa_row));
    Ok(Scorecard {
        base: run.base.clone(),
        rounds: Some(run.progress.rounds.total()),
        seconds: run.progress.seconds,
        ..touchstone.score_with(&run.branch_request(), rows)?
    })
}

fn diagnosis_row(probe: &Probe) -> ScoreInput {
    ScoreInput {
        name: "diagnosis".to_owned(),
        rule: ScoreRule { weight: 20, is_hard: false, position: 1 },
        status: RowStatus::Pass,
        grade: probe.grade,
        value: 1.0,
        evidence: probe.evidence.clone(),
        lacks_record: false,
    }
}

fn qa_row(steps: &[QaResult]) -> ScoreInput {
    let passed = steps.iter().filter(|step| step.passes).count();
    let mut row = ScoreInput {
        name: "qa".to_owned(),
        rule: ScoreRule { weight: 10, is_hard: true, position: 3 },
        status: RowStatus::Pass,
        grade: Grade::A,
        value: passed as f64 / steps.len().max(1) as f64,
        evidence: format!("{passed} of {} steps ran and passed", steps.len()),
        lacks_record: false,
    };
    if let Some(broken) = steps.iter().find(|step| step.is_broken()) {
        row.status = RowStatus::Fail;
        row.evidence = format!("no longer passes: {}", broken.step);
    }
    row
}
