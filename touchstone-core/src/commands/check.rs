use super::{Touchstone, resolve_paths};
use crate::analysis::coverage;
use crate::gates::judge;
use crate::host::git::Git;
use crate::host::records::{Record, Records};
use crate::language::Coverage;
use crate::measure::scope::{Kind, Scope};
use crate::measure::subject::Subject;
use crate::measure::testbed::Lab;
use crate::measure::{crap, deadcode, mutation};
use crate::model::digest;
use crate::policy::text_of;
use crate::process::Processes;
use crate::{CheckRequest, Error, Finding, FindingKind, Gate, GateReport, Report, Result, SCHEMA_VERSION, Verdict};

impl Touchstone {
    /// Runs gates on a scope, and records what they find.
    pub fn check(&self, request: &CheckRequest) -> Result<Report> {
        if request.jobs == Some(0) {
            return Err(Error::setup("the number of jobs is 0", "Use 1 or more."));
        }
        let (git, languages) = (&Git::discover(&request.repo)?, &self.languages);
        let scope = match (request.staged, &request.base, request.all) {
            (false, None, false) => Scope::working_tree(git, languages),
            (true, None, false) => Scope::staged(git, languages),
            (false, Some(base), false) => Scope::branch(git, languages, &git.require_commit("HEAD")?, base),
            (false, None, true) => Scope::everything(git, languages),
            _ => Err(Error::setup("more than one scope was given", "Choose one of staged, base and all.")),
        };
        self.check_scope(&scope?, request)
    }

    /// The mutation gate alone.
    pub fn mutate(&self, request: &CheckRequest) -> Result<Report> {
        self.check(&CheckRequest { gates: vec![Gate::Mutation], ..request.clone() })
    }

    pub(super) fn check_scope(&self, scope: &Scope, request: &CheckRequest) -> Result<Report> {
        let report = self.run_gates(scope, request);
        self.progress.clear();
        report
    }

    fn run_gates(&self, scope: &Scope, request: &CheckRequest) -> Result<Report> {
        let records = Records::of(&scope.git);
        records.remember(&scope.looser)?;
        let paths = resolve_paths(&scope.git, &request.paths, scope.bases.iter().chain([&scope.tree]))?;
        self.progress.stage("reading the change", None);
        let subject = Subject::new(scope, &self.languages, &paths, self.progress.as_ref())?;
        subject.refuse_unsupported()?;
        let processes = Processes::new(self.cancel.clone())?;
        let run = Run { lab: Lab::new(&subject, &processes), request, records, imported: self.import(scope, request)? };
        let by_default = if scope.kind == Kind::Commit { &Gate::AT_COMMIT[..] } else { &Gate::ALL };
        let wanted = if request.gates.is_empty() { by_default } else { &request.gates };
        let mut gates = Vec::new();
        for gate in Gate::ALL.into_iter().filter(|gate| wanted.contains(gate)) {
            self.cancel.check()?;
            let mut report = run.measured(gate)?;
            report.findings.extend(scope.looser.iter().filter(|_| gates.is_empty()).cloned());
            gates.push(judge(report, &scope.waivers, scope.kind == Kind::Commit));
        }
        Ok(Report {
            schema_version: SCHEMA_VERSION,
            tree: scope.tree.id.clone(),
            base: scope.base_commits.first().cloned(),
            verdict: gates.iter().map(|gate| gate.verdict).fold(Verdict::Pass, Verdict::max),
            gates,
            not_measured: subject.not_measured.clone(),
        })
    }

    fn import(&self, scope: &Scope, request: &CheckRequest) -> Result<Option<Coverage>> {
        let Some(file) = &request.coverage else { return Ok(None) };
        let (path, name) = (request.repo.join(file), file.to_string_lossy());
        let text = text_of(&name, &std::fs::read(&path).map_err(Error::file(&path))?)?;
        coverage::import(&name, &text, &scope.tree, &self.languages).map(Some)
    }
}

struct Run<'a> {
    lab: Lab<'a>,
    request: &'a CheckRequest,
    records: Records,
    imported: Option<Coverage>,
}

impl Run<'_> {
    /// A gate's result before waivers, from its record where that will do.
    fn measured(&self, gate: Gate) -> Result<GateReport> {
        let (subject, request) = (self.lab.subject, self.request);
        let report = match (gate, &self.imported) {
            (Gate::Mutation, _) if request.list => mutation::list(subject, &request.ids)?,
            (Gate::Crap, Some(coverage)) => crap::measure(&self.lab, Some(coverage))?,
            _ => self.recorded(gate)?,
        };
        self.records.remember(&report.findings)?;
        Ok(report)
    }

    fn recorded(&self, gate: Gate) -> Result<GateReport> {
        let (scope, request) = (self.lab.subject.scope, self.request);
        let toolchain = if gate == Gate::Deadcode { String::new() } else { self.lab.toolchain()? };
        let key = scope.key(gate);
        let is_whole = self.lab.subject.selector.paths.iter().all(String::is_empty) && request.ids.is_empty();
        if is_whole
            && !request.fresh
            && !request.slow
            && let Some(record) = self.records.load(&key).filter(|r| r.repeatable && r.toolchain == toolchain)
        {
            return Ok(GateReport { reused: true, ..record.report });
        }
        let measured = match gate {
            Gate::Deadcode => deadcode::measure(self.lab.subject).map(|report| (report, false)),
            Gate::Crap => crap::measure(&self.lab, None).map(|report| (report, true)),
            Gate::Mutation => {
                let inputs = digest(&[&key, &toolchain, &request.slow.to_string()]);
                mutation::measure(&self.lab, request, &self.records, &inputs)
            }
        };
        let (report, may_depend_on_environment) = match measured {
            Err(Error::Unmeasured { message, remedy }) => (unmeasured(gate, &message, &remedy), true),
            measured => measured?,
        };
        let verdict = judge(report.clone(), &scope.waivers, false).verdict;
        if is_whole {
            let met_red_tests = report.findings.iter().any(|finding| !finding.kind.can_be_waived());
            let repeatable = verdict <= Verdict::Pass || !(met_red_tests || may_depend_on_environment);
            self.records.store(&key, &Record { toolchain, repeatable, report: report.clone() })?;
        } else if verdict > Verdict::Pass {
            // A part that fails outweighs an earlier pass of the whole.
            let earlier = self.records.load(&key).map(|record| judge(record.report, &scope.waivers, false).verdict);
            if earlier.is_some_and(|earlier| earlier <= Verdict::Pass) {
                self.records.forget(&key)?;
            }
        }
        Ok(report)
    }
}

fn unmeasured(gate: Gate, message: &str, remedy: &str) -> GateReport {
    let (summary, output) = message.split_once('\n').unwrap_or((message, ""));
    let finding = Finding::new(FindingKind::Unmeasured, "", "", summary).saying(summary, remedy).showing(output);
    GateReport { findings: vec![finding], ..GateReport::new(gate, Verdict::Unmeasured, summary) }
}
