use std::process::Command;

use super::Touchstone;
use crate::host::confinement::Mechanism;
use crate::host::git::{Git, line};
use crate::measure::scope::{Kind, Scope, default_base};
use crate::measure::subject::Subject;
use crate::measure::testbed::{Lab, require_a_test, require_results};
use crate::measure::types;
use crate::measure::workshop::{Workshop, not_run};
use crate::model::counted;
use crate::process::{Limits, Processes};
use crate::{Diagnosis, DoctorCheck, DoctorRequest, Error, Result};

const PIPELINE_PROGRAMS: [(&str, &str); 3] = [
    ("node --version", "Install Node.js 20 or later."),
    ("gh auth status", "Install the GitHub CLI, then run `gh auth login`."),
    (
        "claude auth status --text",
        "Install Claude Code, then log in. A token in CLAUDE_CODE_OAUTH_TOKEN does not reach an agent.",
    ),
];

impl Touchstone {
    /// Tries everything that the gates depend on, the project's tests included.
    pub fn doctor(&self, request: &DoctorRequest) -> Result<Diagnosis> {
        let git = Git::discover(&request.repo)?;
        let mut checks = vec![check("git", true, git.run(&["--version"]).map(|version| line(&version)))];
        let scope =
            git.snapshot(&["."]).and_then(|tree| Scope::new(&git, &self.languages, Kind::Everything, &tree, vec![]));
        checks.push(check("settings", true, scope.as_ref().map(|_| "valid".to_owned()).map_err(Clone::clone)));
        if let Ok(scope) = &scope {
            let gates: Vec<String> = scope.policy.opted_in().iter().map(ToString::to_string).collect();
            let not_opted_in = Error::setup("no gate is enforced", "Run `touchstone init`.");
            checks.push(check(
                "markers",
                false,
                if gates.is_empty() { Err(not_opted_in) } else { Ok(gates.join(", ")) },
            ));
            checks.push(check("default branch", false, default_base(&git, &self.languages)));
            checks.push(self.try_confinement(scope)?);
            let tried = self.try_languages(scope, &mut checks);
            self.progress.clear();
            tried?;
        }
        let processes = Processes::new(self.cancel.clone())?;
        for (line, remedy) in PIPELINE_PROGRAMS.into_iter().filter(|_| request.pipeline) {
            let ended = processes
                .run(Command::new("sh").args(["-c", line]).env_remove("CLAUDE_CODE_OAUTH_TOKEN"), Limits::NONE)?;
            let said = ended.text().lines().take(2).map(str::trim).collect::<Vec<_>>().join("; ");
            checks.push(check(
                line,
                true,
                if ended.status.success() { Ok(said) } else { Err(Error::setup(said, remedy)) },
            ));
        }
        Ok(Diagnosis { healthy: checks.iter().all(|check| check.ok || !check.required), checks })
    }

    fn try_confinement(&self, scope: &Scope) -> Result<DoctorCheck> {
        let config = &scope.policy.config;
        let mechanism = Mechanism::choose(config.confinement, Processes::new(self.cancel.clone())?.scratch());
        let described = mechanism.map(|mechanism| match Vec::from_iter(config.writable.iter().cloned()).join(", ") {
            writable if writable.is_empty() => mechanism.description().to_owned(),
            writable => format!("{}; also writable: {writable}", mechanism.description()),
        });
        Ok(check("confinement", scope.policy.mutation_gated, described))
    }

    fn try_languages(&self, scope: &Scope, checks: &mut Vec<DoctorCheck>) -> Result<()> {
        let subject = Subject::new(scope, &self.languages, &[], self.progress.as_ref())?;
        let processes = Processes::new(self.cancel.clone())?;
        let lab = Lab::new(&subject, &processes, true);
        if subject.shares.is_empty() {
            let names: Vec<_> = self.languages.iter().map(|language| language.name()).collect();
            let remedy = format!("Touchstone measures: {}.", names.join(", "));
            checks.push(check("source", false, Err(Error::setup("none that can be measured", remedy))));
        }
        for (index, share) in subject.shares.iter().enumerate() {
            let (name, toolchain) = (share.language.name(), lab.toolchain_of(share));
            checks.push(check(name, true, toolchain.clone()));
            if toolchain.is_ok() {
                self.progress.stage("running the tests", None);
                checks.push(check(&format!("{name} tests"), true, try_tests(&lab, index)));
            }
        }
        let (config, mut shop) = (&scope.policy.config, Workshop::new(&subject, &processes, None));
        let database = config.database.iter().flat_map(|database| [(&database.create, true), (&database.drop, true)]);
        let checkers = types::checkers(&shop).unwrap_or_else(|error| {
            checks.push(check("type checkers", true, Err(error)));
            Vec::new()
        });
        // A checker that finds something has still run.
        for checker in checkers {
            let copy = shop.hold(&scope.tree)?;
            checks.push(check(&checker.name, true, copy.diagnostics(&checker).map(|_| "runs".to_owned())));
        }
        for (line, must_pass) in config.cleanliness.commands.iter().map(|line| (line, false)).chain(database) {
            let copy = shop.hold(&scope.tree)?;
            let ran =
                copy.shell(line, &[("TOUCHSTONE_DATABASE", &format!("touchstone_doctor_{}", std::process::id()))]);
            checks.push(check(
                line,
                true,
                ran.and_then(|ended| {
                    if must_pass && !ended.status.success() {
                        Err(not_run(line, "fails", &ended))
                    } else {
                        Ok("runs".to_owned())
                    }
                }),
            ));
        }
        self.cancel.check()
    }
}

fn try_tests(lab: &Lab<'_>, index: usize) -> Result<String> {
    let bed = lab.testbed(index)?;
    let outcomes = bed.run(&bed.project.suites(), &[], false)?.outcomes;
    outcomes.iter().try_for_each(|(suite, outcome)| require_results(suite, outcome))?;
    require_a_test(outcomes.iter())?;
    let failed: Vec<&str> = outcomes.values().flat_map(|o| o.failed()).map(|test| test.name.as_str()).collect();
    if failed.is_empty() {
        return Ok(format!("{} ran, none failed", counted(outcomes.values().map(|o| o.tests.len()).sum(), "test")));
    }
    Err(Error::setup(
        format!("red in the private copy: {}", failed.join(", ")),
        "Repair them; the gates leave them out.",
    ))
}

fn check(name: &str, required: bool, result: Result<String>) -> DoctorCheck {
    let remedy = result.as_ref().err().map(|error| error.remedy().to_owned());
    let detail = result.unwrap_or_else(|error| error.to_string());
    DoctorCheck { name: name.to_owned(), ok: remedy.is_none(), required, detail, remedy }
}
