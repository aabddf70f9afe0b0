//! What follows a run of the gates, or of the reproducers.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::record::{DefectState, Halt, Run};
use crate::render::Text;
use crate::{CheckRequest, FindingKind, Gate, Report, Result, Touchstone, Verdict};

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

impl Touchstone {
    pub(crate) fn round(&self, RoundRequest { run, gates }: &RoundRequest) -> Result<Round> {
        let (repo, base, plan) = (run.worktree.clone(), Some(run.progress.base_commit.clone()), Some(run.gate_plan()));
        // An agent can write to the records, so none of them is believed.
        let report = self.check(&CheckRequest {
            repo,
            base,
            plan,
            gates: gates.clone(),
            fresh: true,
            ..CheckRequest::default()
        })?;
        let open: Vec<_> = report.findings().map(|(_, finding)| finding).filter(|finding| finding.blocking).collect();
        let is_settled = report.verdict != Verdict::Unmeasured && open.iter().all(|finding| finding.waiver.is_some());
        let of_kind = |kind| open.iter().filter(move |finding| finding.kind == kind);
        let (rounds, text) = (run.progress.rounds, report.text(false));
        let (code, used) = if gates == &[Gate::Mutation] {
            ("mutants_survive", rounds.mutation)
        } else {
            ("gates_red", rounds.battery)
        };
        let halt = Halt::new(
            code,
            format!("the gates are not green after {MOST_ROUNDS} rounds of repair\n{text}"),
            "Resolve the findings in the worktree, commit, and run this again.",
        );
        Ok(Round {
            unformatted: of_kind(FindingKind::Unclean).map(|finding| finding.path.clone()).collect(),
            oversize: of_kind(FindingKind::Size).map(|finding| finding.id.clone()).next(),
            halt: (!is_settled && used >= MOST_ROUNDS).then_some(halt),
            is_settled,
            text,
            report,
        })
    }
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

/// The defects that are open, and the QA steps that passed once and no longer do.
pub fn repairs(RepairRequest { run, before }: &RepairRequest) -> Repairs {
    let open = run.progress.findings.iter().filter(|defect| defect.state == DefectState::Open);
    let defects = open.map(|it| {
        (format!("{}:{}: {}", it.report.path, it.report.line, it.report.summary), &it.report.reproducer, &it.evidence)
    });
    let steps = run
        .progress
        .qa
        .iter()
        .flatten()
        .filter(|step| step.has_passed && !step.passes)
        .map(|it| (format!("QA: {}", it.step), &it.command, &it.output));
    let all: Vec<_> = defects.chain(steps).collect();
    let scripts: Vec<String> = all.iter().map(|(_, script, _)| (*script).clone()).collect();
    let is_stuck = !before.is_empty() && before.iter().all(|script| scripts.contains(script));
    let reason = format!(
        "{}\n{}",
        if is_stuck { "a round fixed none of these:" } else { "these are open after the last round:" },
        all.iter().map(|it| &*it.0).collect::<Vec<_>>().join("\n")
    );
    let halt = Halt::new(
        "findings_open",
        reason,
        "Fix them in the worktree, commit, and run this again. The run's record has their scripts.",
    );
    Repairs {
        text: all
            .iter()
            .map(|(what, script, output)| format!("{what}\n\nIts script:\n{script}\n\nHow that ended: {output}\n\n"))
            .collect(),
        halt: (is_stuck || run.progress.rounds.fix >= MOST_ROUNDS).then_some(halt),
        scripts,
    }
}
