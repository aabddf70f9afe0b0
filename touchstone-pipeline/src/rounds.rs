//! What follows a run of the gates, or of the reproducers.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use touchstone_core::{CheckRequest, Finding, FindingKind, Gate, Report, Result, Touchstone, Verdict};
use touchstone_report::Text;

use crate::halt::{Halt, HaltCode};
use crate::record::{DefectState, Run};

const MOST_ROUNDS: u32 = 3;

#[derive(Debug, Clone, Deserialize, JsonSchema)]
pub struct RoundRequest {
    pub run: Run,
    pub gates: Vec<Gate>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Round {
    pub report: Report,
    pub text: String,
    /// Nothing is left for an agent to do. What still blocks waits for a person.
    pub is_settled: bool,
    /// The branch's files that the formatters would change.
    pub unformatted: Vec<String>,
    /// The id of the finding that `--large-change` answers.
    pub oversize: Option<String>,
    /// Set where it is not settled and no round is left.
    pub halt: Option<Halt>,
}

pub fn round(touchstone: &Touchstone, RoundRequest { run, gates }: &RoundRequest) -> Result<Round> {
    let report = touchstone.check(&CheckRequest {
        repo: run.worktree.clone(),
        base: Some(run.progress.base_commit.clone()),
        plan: Some(run.gate_plan()),
        gates: gates.clone(),
        // An agent can write to the records, so none of them is believed.
        fresh: true,
        ..CheckRequest::default()
    })?;
    let open: Vec<&Finding> =
        report.findings().map(|(_, finding)| finding).filter(|finding| finding.blocking).collect();
    let of_kind = |kind| open.iter().filter(move |finding| finding.kind == kind);
    let is_settled = report.verdict != Verdict::Unmeasured && open.iter().all(|finding| finding.waiver.is_some());
    let text = report.text(false);
    Ok(Round {
        unformatted: of_kind(FindingKind::Unclean).map(|finding| finding.path.clone()).collect(),
        oversize: of_kind(FindingKind::Size).next().map(|finding| finding.id.clone()),
        halt: if is_settled { None } else { out_of_rounds(run, gates, &text) },
        is_settled,
        text,
        report,
    })
}

fn out_of_rounds(run: &Run, gates: &[Gate], report_text: &str) -> Option<Halt> {
    let is_mutation = gates == [Gate::Mutation];
    let used = if is_mutation { run.progress.rounds.mutation } else { run.progress.rounds.battery };
    if used < MOST_ROUNDS {
        return None;
    }
    Some(Halt::new(
        if is_mutation { HaltCode::MutantsSurvive } else { HaltCode::GatesRed },
        format!("the gates are not green after {MOST_ROUNDS} rounds of repair\n{report_text}"),
        "Resolve the findings in the worktree, commit, and run this again.",
    ))
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
pub struct RepairRequest {
    pub run: Run,
    /// The scripts that failed before the last round.
    pub before: Vec<String>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Repairs {
    /// What is to be fixed, for the agent. Empty when nothing is.
    pub text: String,
    pub scripts: Vec<String>,
    pub halt: Option<Halt>,
}

/// A defect that is open, or a QA step that passed once and no longer does.
struct FailingScript<'r> {
    title: String,
    script: &'r str,
    output: &'r str,
}

pub fn repairs(RepairRequest { run, before }: &RepairRequest) -> Repairs {
    let mut failing = Vec::new();
    for defect in run.defects(DefectState::Open) {
        let title = defect.report.headline();
        failing.push(FailingScript { title, script: &defect.report.reproducer, output: &defect.evidence });
    }
    for step in run.qa_steps().iter().filter(|step| step.is_broken()) {
        failing.push(FailingScript {
            title: format!("QA: {}", step.step),
            script: &step.command,
            output: &step.output,
        });
    }

    let mut repairs = Repairs { text: String::new(), scripts: Vec::new(), halt: None };
    for FailingScript { title, script, output } in &failing {
        repairs.text += &format!("{title}\n\nIts script:\n{script}\n\nHow that ended: {output}\n\n");
        repairs.scripts.push((*script).to_owned());
    }
    let is_stuck = !before.is_empty() && before.iter().all(|script| repairs.scripts.contains(script));
    if is_stuck || run.progress.rounds.fix >= MOST_ROUNDS {
        let opening = if is_stuck { "a round fixed none of these:" } else { "these are open after the last round:" };
        let titles: Vec<&str> = failing.iter().map(|script| script.title.as_str()).collect();
        repairs.halt = Some(Halt::new(
            HaltCode::FindingsOpen,
            format!("{opening}\n{}", titles.join("\n")),
            "Fix them in the worktree, commit, and run this again. The run's record has their scripts.",
        ));
    }
    repairs
}
