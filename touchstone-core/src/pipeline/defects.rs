//! A reviewer's finding holds the run only if the program can reproduce it. QA's steps count only if it can run them.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::answers::{Category, ReportedDefect, Review};
use super::record::{Defect, DefectState, QaResult, Run};
use crate::host::git::Git;
use crate::host::tree::Tree;
use crate::measure::scope::{Kind, Scope};
use crate::measure::subject::Subject;
use crate::measure::workshop::Workshop;
use crate::process::{Processes, abridged};
use crate::{Result, Touchstone};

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

struct Trial {
    passed: bool,
    reproduced: bool,
    output: String,
}

struct Bench<'a> {
    shop: Workshop<'a>,
    database: Option<&'a str>,
}

impl Touchstone {
    pub(crate) fn evidence(&self, request: &EvidenceRequest) -> Result<Evidence> {
        let (run, git) = (&request.run, Git::discover(&request.run.worktree)?);
        let since = if run.progress.reviewed.is_empty() { &run.progress.base_commit } else { &run.progress.reviewed };
        let scope = Scope::new(&git, &self.languages, Kind::WorkingTree, &git.tree_of("HEAD")?, vec![since.clone()])?;
        let (subject, processes) =
            (Subject::new(&scope, &self.languages, &[], self.progress.as_ref())?, Processes::new(self.cancel.clone())?);
        let mut bench =
            Bench { shop: Workshop::new(&subject, &processes, None), database: request.database.as_deref() };
        let (mut findings, mut qa) = (run.progress.findings.clone(), run.progress.qa.clone());
        for defect in findings.iter_mut().filter(|defect| request.review.is_none() && defect.state != DefectState::Note)
        {
            let trial = bench.run(&scope.tree, &defect.report.reproducer)?;
            (defect.state, defect.evidence) =
                (if trial.passed { DefectState::Fixed } else { DefectState::Open }, trial.output);
        }
        for report in request.review.iter().flat_map(|review| &review.findings) {
            if !findings.iter().any(|known| known.report == *report) {
                findings.push(bench.classify(run, report)?);
            }
        }
        if let Some(review) = request.review.as_ref().filter(|_| request.is_qa) {
            qa = Some(procedure(run, review));
        }
        for step in qa
            .iter_mut()
            .flatten()
            .filter(|step| !step.command.trim().is_empty() && (request.is_qa || request.review.is_none()))
        {
            let Trial { passed, output, .. } = bench.run(&scope.tree, &step.command)?;
            (step.passes, step.has_passed, step.output) = (passed, step.has_passed || passed, output);
        }
        Ok(Evidence { findings, qa })
    }
}

/// The plan's steps, each with the agent's command for it. Without a plan the agent's own are the procedure.
fn procedure(run: &Run, review: &Review) -> Vec<QaResult> {
    let untried = |step: String, command: String| QaResult {
        step,
        command,
        passes: false,
        has_passed: false,
        output: String::new(),
    };
    match run.progress.plan.as_ref().filter(|plan| !plan.qa.is_empty()) {
        Some(plan) => {
            let command = |number| {
                review
                    .steps
                    .iter()
                    .find(|step| step.step == number)
                    .map(|step| step.command.clone())
                    .unwrap_or_default()
            };
            plan.qa.iter().zip(1..).map(|(step, number)| untried(step.clone(), command(number))).collect()
        }
        None => review.steps.iter().map(|step| untried(format!("step {}", step.step), step.command.clone())).collect(),
    }
}

impl<'a> Bench<'a> {
    fn run(&mut self, tree: &'a Tree, script: &str) -> Result<Trial> {
        let mut shell = self.shop.hold(tree)?.command("sh", "");
        for (name, _) in std::env::vars_os()
            .filter(|(name, _)| SECRETS.iter().any(|word| name.to_string_lossy().to_uppercase().contains(word)))
        {
            shell.env_remove(name);
        }
        shell.args(["-c", &script.replace('\0', "")]).envs(self.database.map(|name| ("TOUCHSTONE_DATABASE", name)));
        let ended = self.shop.processes.run(&mut shell, self.shop.processes.trial_limits(TIME))?;
        let (passed, end) = (
            ended.status.success(),
            ended.exceeded.map_or(ended.status.to_string(), |limit| format!("stopped at its limit: {limit:?}")),
        );
        let reproduced = !passed
            && ended.exceeded.is_none()
            && ended.lines().any(|line| line.trim_end_matches(['\r', '\n']) == SIGN);
        Ok(Trial { passed, reproduced, output: format!("{end}\n{}", abridged(&ended.text())) })
    }

    fn classify(&mut self, run: &Run, report: &ReportedDefect) -> Result<Defect> {
        let (subject, note) = (self.shop.subject, |why: &str| {
            Ok(Defect { report: report.clone(), state: DefectState::Note, evidence: why.to_owned() })
        });
        match report.category {
            Category::Other => return note("not reproduced: no kind of defect that holds a run"),
            Category::UnmetCriterion if !run.is_quoted(&report.quote) => {
                return note("not reproduced: it does not quote the ticket");
            }
            _ if report.reproducer.trim().is_empty() => return note("not reproduced: it has no reproducer"),
            _ => {}
        }
        let trial = self.run(&subject.scope.tree, &report.reproducer)?;
        if !trial.reproduced {
            return note(&format!("not reproduced: {}", trial.output.lines().next().unwrap_or_default()));
        }
        if !run.progress.reviewed.is_empty()
            && !subject.is_added(&report.path, report.line)?
            && self.run(&subject.scope.bases[0], &report.reproducer)?.reproduced
        {
            return note("reproduced, but not caused by the commits under review");
        }
        Ok(Defect { report: report.clone(), state: DefectState::Open, evidence: trial.output })
    }
}
