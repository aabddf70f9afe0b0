//! `doctor`: tries everything that the gates depend on, and names the fix for what is missing.

use std::process::Command;

use super::Touchstone;
use crate::change::change_set::{ChangeSet, LanguageChange};
use crate::change::scope::{Scope, ScopeKind};
use crate::change::tool_copy::{BaseResults, ToolCopy, not_run};
use crate::gates::policy::Policy;
use crate::gates::scope::{GatedScope, default_base};
use crate::gates::settings::Config;
use crate::gates::types;
use crate::host::confinement::Mechanism;
use crate::host::git::{Git, line};
use crate::host::process::{Limits, Processes};
use crate::model::{Diagnosis, DoctorCheck, DoctorRequest, Error, Result, counted};
use crate::testing::outcome::{require_a_test, require_results};
use crate::testing::session::{Extent, TestSession};

/// A line for `sh`, and what to do if it fails.
const PIPELINE_PROGRAMS: [(&str, &str); 3] = [
    ("node --version", "Install Node.js 26 or later."),
    ("gh auth status", "Install the GitHub CLI, then run `gh auth login`."),
    (
        "claude auth status --text",
        "Install Claude Code, then log in. A token in CLAUDE_CODE_OAUTH_TOKEN does not reach an agent.",
    ),
];

#[derive(Default)]
struct Checks(Vec<DoctorCheck>);

impl Checks {
    /// For something that the gates cannot run without.
    fn require(&mut self, name: &str, result: Result<String>) {
        let remedy = result.as_ref().err().map(|error| error.remedy().to_owned());
        let detail = result.unwrap_or_else(|error| error.to_string());
        self.0.push(DoctorCheck { name: name.to_owned(), ok: remedy.is_none(), required: true, detail, remedy });
    }

    fn suggest(&mut self, name: &str, result: Result<String>) {
        self.require(name, result);
        self.0.last_mut().expect("it has just been added").required = false;
    }
}

impl Touchstone {
    /// Tries everything that the gates depend on, the project's tests included.
    pub fn doctor(&self, request: &DoctorRequest) -> Result<Diagnosis> {
        let git = Git::discover(&request.repo)?;
        let processes = self.processes()?;
        let mut checks = Checks::default();
        checks.require("git", git.run(&["--version"]).map(|version| line(&version)));
        let gated =
            git.snapshot(&["."]).and_then(|tree| self.gated(Scope::new(&git, ScopeKind::Everything, &tree, &[])?));
        checks.require("settings", gated.as_ref().map(|_| "valid".to_owned()).map_err(Clone::clone));
        if let Ok(gated) = &gated {
            checks.suggest("markers", enforced_gates(&gated.policy));
            checks.suggest("default branch", default_base(&git, &self.languages));
            let confinement = describe_confinement(&gated.policy.config, &processes);
            if gated.policy.mutation_gated {
                checks.require("confinement", confinement);
            } else {
                checks.suggest("confinement", confinement);
            }
            let tried = self.try_project(gated, &processes, &mut checks);
            self.progress.clear();
            tried?;
        }
        if request.pipeline {
            try_pipeline_programs(&processes, &mut checks)?;
        }
        let checks = checks.0;
        Ok(Diagnosis { healthy: checks.iter().all(|check| check.ok || !check.required), checks })
    }

    fn try_project(&self, gated: &GatedScope, processes: &Processes, checks: &mut Checks) -> Result<()> {
        let change = self.whole_change(gated)?;
        if change.by_language.is_empty() {
            let remedy = format!("Touchstone measures: {}.", self.languages.names().join(", "));
            checks.suggest("source", Err(Error::setup("none that can be measured", remedy)));
        }
        let session = self.test_session(gated, &change, processes, Extent::Whole);
        for part in &change.by_language {
            let name = part.language.name();
            let toolchain = session.toolchain_of(part.language);
            checks.require(name, toolchain.clone());
            if toolchain.is_ok() {
                self.progress.stage("running the tests", None);
                checks.require(&format!("{name} tests"), try_tests(&session, part));
            }
        }
        try_commands(&change, &gated.policy.config, processes, checks)?;
        self.cancel.check()
    }
}

fn enforced_gates(policy: &Policy) -> Result<String> {
    let gates: Vec<String> = policy.opted_in().iter().map(ToString::to_string).collect();
    if gates.is_empty() {
        return Err(Error::setup("no gate is enforced", "Run `touchstone init`."));
    }
    Ok(gates.join(", "))
}

fn describe_confinement(config: &Config, processes: &Processes) -> Result<String> {
    let mut description = Mechanism::choose(config.confinement, processes.scratch())?.description().to_owned();
    if !config.writable.is_empty() {
        description += &format!("; also writable: {}", Vec::from_iter(config.writable.iter().cloned()).join(", "));
    }
    Ok(description)
}

fn try_tests(session: &TestSession<'_>, part: &LanguageChange<'_>) -> Result<String> {
    let tests = session.tests_of(part)?;
    let outcomes = tests.run(&tests.suites.affected())?;
    require_results(&outcomes)?;
    require_a_test(&outcomes)?;
    let failed: Vec<&str> =
        outcomes.values().flat_map(|outcome| outcome.failed()).map(|test| test.id.spelling()).collect();
    if !failed.is_empty() {
        let problem = format!("red in the private copy: {}", failed.join(", "));
        return Err(Error::setup(problem, "Repair them; the gates leave them out."));
    }
    Ok(format!("{} ran, none failed", counted(outcomes.values().map(|outcome| outcome.tests.len()).sum(), "test")))
}

/// A checker or a formatter that finds something has still run. The database's commands have to pass.
fn try_commands(change: &ChangeSet<'_>, config: &Config, processes: &Processes, checks: &mut Checks) -> Result<()> {
    const RUNS: &str = "runs";
    let tree = &change.scope.tree;
    let mut copy = ToolCopy::new(change, processes, BaseResults::Fresh);
    match types::checkers(&copy, &config.types) {
        Err(error) => checks.require("type checkers", Err(error)),
        Ok(checkers) => {
            for checker in checkers {
                checks.require(&checker.name, copy.hold(tree)?.diagnostics(&checker).map(|_| RUNS.to_owned()));
            }
        }
    }
    let database_name = format!("touchstone_doctor_{}", std::process::id());
    let variables = [("TOUCHSTONE_DATABASE", database_name.as_str())];
    for line in &config.cleanliness.commands {
        checks.require(line, copy.hold(tree)?.run_line(line, &variables).map(|_| RUNS.to_owned()));
    }
    for line in config.database.iter().flat_map(|database| [&database.create, &database.drop]) {
        let result = match copy.hold(tree)?.run_line(line, &variables) {
            Ok(ended) if !ended.status.success() => Err(not_run(line, "fails", &ended)),
            ran => ran.map(|_| RUNS.to_owned()),
        };
        checks.require(line, result);
    }
    Ok(())
}

fn try_pipeline_programs(processes: &Processes, checks: &mut Checks) -> Result<()> {
    for (line, remedy) in PIPELINE_PROGRAMS {
        let ended =
            processes.run(Command::new("sh").args(["-c", line]).env_remove("CLAUDE_CODE_OAUTH_TOKEN"), Limits::NONE)?;
        let said = ended.text().lines().take(2).map(str::trim).collect::<Vec<_>>().join("; ");
        checks.require(line, if ended.status.success() { Ok(said) } else { Err(Error::setup(said, remedy)) });
    }
    Ok(())
}
