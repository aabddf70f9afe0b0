//! A reviewer's finding holds the run only if the program can reproduce it. QA's steps count only if it can run them.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use touchstone_core::client::{Git, ScriptRunner, Side};
use touchstone_core::process::abridged;
use touchstone_core::{Result, Touchstone};

use crate::answers::{Category, ReportedDefect, Review};
use crate::record::{Defect, DefectState, QaResult, Run};

/// A reproducer prints this line while its defect is there. A script that only crashes does not.
const SIGN: &str = "TOUCHSTONE_DEFECT_REPRODUCED";
const TIME: Duration = Duration::from_secs(300);
/// A variable with one of these in its name is kept from a script that a model wrote.
const SECRETS: [&str; 12] = [
    "TOKEN",
    "SECRET",
    "KEY",
    "PASSW",
    "CREDENTIAL",
    "AUTH",
    "COOKIE",
    "ANTHROPIC",
    "CLAUDE",
    "AWS_",
    "SSH_",
    "ASKPASS",
];

#[derive(Debug, Clone, Deserialize, JsonSchema)]
pub struct EvidenceRequest {
    pub run: Run,
    /// Without one, the reproducers and the steps that the run has are tried again.
    pub review: Option<Review>,
    #[serde(default)]
    pub is_qa: bool,
    /// The test database that the scripts get.
    pub database: Option<String>,
}

/// The run's findings and QA steps, as they now stand.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Evidence {
    pub findings: Vec<Defect>,
    pub qa: Option<Vec<QaResult>>,
}

pub fn evidence(touchstone: &Touchstone, request: &EvidenceRequest) -> Result<Evidence> {
    let run = &request.run;
    let git = Git::discover(&run.worktree)?;
    let earlier = git.require_commit(run.last_reviewed().unwrap_or(&run.progress.base_commit))?;
    touchstone.with_scripts(&git, earlier, |runner| {
        let mut scripts = Scripts { runner, database: request.database.as_deref() };
        let mut evidence = Evidence { findings: run.progress.findings.clone(), qa: run.progress.qa.clone() };
        let Some(review) = &request.review else {
            scripts.retry_defects(&mut evidence.findings)?;
            scripts.try_steps(evidence.qa.as_deref_mut().unwrap_or_default())?;
            return Ok(evidence);
        };
        for report in &review.findings {
            if !evidence.findings.iter().any(|known| known.report == *report) {
                evidence.findings.push(scripts.classify(run, report)?);
            }
        }
        if request.is_qa {
            scripts.try_steps(evidence.qa.insert(procedure(run, review)))?;
        }
        Ok(evidence)
    })
}

/// The plan's steps, each with the agent's command for it. Without a plan, the agent's own steps are the procedure.
fn procedure(run: &Run, review: &Review) -> Vec<QaResult> {
    let planned = run.progress.plan.as_ref().map(|plan| plan.qa.as_slice()).unwrap_or_default();
    if planned.is_empty() {
        return review.steps.iter().map(|step| untried(format!("step {}", step.step), &step.command)).collect();
    }
    let mut steps = Vec::new();
    for (number, step) in (1..).zip(planned) {
        let answer = review.steps.iter().find(|answer| answer.step == number);
        steps.push(untried(step.clone(), answer.map_or("", |answer| &answer.command)));
    }
    steps
}

fn untried(step: String, command: &str) -> QaResult {
    QaResult { step, command: command.to_owned(), passes: false, has_passed: false, output: String::new() }
}

struct Scripts<'s, 'r> {
    runner: &'s mut ScriptRunner<'r>,
    database: Option<&'s str>,
}

struct ScriptResult {
    passed: bool,
    reproduced: bool,
    /// Its exit status, or the limit that stopped it.
    end: String,
    printed: String,
}

impl ScriptResult {
    fn evidence(&self) -> String {
        format!("{}\n{}", self.end, self.printed)
    }
}

impl Scripts<'_, '_> {
    fn run(&mut self, side: Side, script: &str) -> Result<ScriptResult> {
        let finished = self.runner.run(side, TIME, |shell| {
            shell.args(["-c", &script.replace('\0', "")]);
            for (name, _) in std::env::vars_os() {
                if SECRETS.iter().any(|word| name.to_string_lossy().to_uppercase().contains(word)) {
                    shell.env_remove(name);
                }
            }
            if let Some(database) = self.database {
                shell.env("TOUCHSTONE_DATABASE", database);
            }
        })?;
        let passed = finished.status.success();
        let printed_the_sign = finished.lines().any(|line| line.trim_end_matches(['\r', '\n']) == SIGN);
        Ok(ScriptResult {
            passed,
            reproduced: printed_the_sign && !passed && finished.exceeded.is_none(),
            end: match finished.exceeded {
                Some(limit) => format!("stopped at its limit: {limit:?}"),
                None => finished.status.to_string(),
            },
            printed: abridged(&finished.text()),
        })
    }

    fn retry_defects(&mut self, defects: &mut [Defect]) -> Result<()> {
        for defect in defects.iter_mut().filter(|defect| defect.state != DefectState::Note) {
            let result = self.run(Side::Head, &defect.report.reproducer)?;
            defect.state = if result.passed { DefectState::Fixed } else { DefectState::Open };
            defect.evidence = result.evidence();
        }
        Ok(())
    }

    fn try_steps(&mut self, steps: &mut [QaResult]) -> Result<()> {
        for step in steps.iter_mut().filter(|step| !step.command.trim().is_empty()) {
            let result = self.run(Side::Head, &step.command)?;
            step.passes = result.passed;
            step.has_passed |= result.passed;
            step.output = result.evidence();
        }
        Ok(())
    }

    fn classify(&mut self, run: &Run, report: &ReportedDefect) -> Result<Defect> {
        let defect =
            |state, evidence: &str| Ok(Defect { report: report.clone(), state, evidence: evidence.to_owned() });
        if let Some(why) = why_not_tried(run, report) {
            return defect(DefectState::Note, &format!("not reproduced: {why}"));
        }
        let result = self.run(Side::Head, &report.reproducer)?;
        if !result.reproduced {
            return defect(DefectState::Note, &format!("not reproduced: {}", result.end));
        }
        // A later review is only about the repairs, or else the rounds would never end.
        if run.last_reviewed().is_some()
            && !self.runner.is_added(&report.path, report.line)?
            && self.run(Side::Earlier, &report.reproducer)?.reproduced
        {
            return defect(DefectState::Note, "reproduced, but not caused by the commits under review");
        }
        defect(DefectState::Open, &result.evidence())
    }
}

fn why_not_tried(run: &Run, report: &ReportedDefect) -> Option<&'static str> {
    if report.category == Category::Other {
        Some("no kind of defect that holds a run")
    } else if report.category == Category::UnmetCriterion && !run.is_quoted(&report.quote) {
        Some("it does not quote the ticket")
    } else if report.reproducer.trim().is_empty() {
        Some("it has no reproducer")
    } else {
        None
    }
}
