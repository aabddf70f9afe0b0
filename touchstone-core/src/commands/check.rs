use super::{Touchstone, resolve_paths};
use crate::analysis::coverage;
use crate::gates::judge;
use crate::host::git::Git;
use crate::host::read_report;
use crate::host::records::Records;
use crate::language::Coverage;
use crate::measure::battery::Battery;
use crate::measure::scope::{Kind, Scope};
use crate::measure::subject::Subject;
use crate::measure::testbed::Lab;
use crate::process::Processes;
use crate::{CheckRequest, Error, Gate, Report, Result, SCHEMA_VERSION, Verdict};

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
        let by_default = match scope.kind {
            Kind::Commit => &Gate::AT_COMMIT[..],
            Kind::Everything => &Gate::MARKED,
            Kind::Branch | Kind::WorkingTree => &Gate::ALL,
        };
        let wanted = if request.gates.is_empty() { by_default } else { &request.gates };
        let wants = |gates: &[Gate]| gates.iter().any(|gate| wanted.contains(gate));
        let mut subject = Subject::new(scope, &self.languages, &paths, self.progress.as_ref())?;
        if wants(&Gate::MARKED) || wants(&[Gate::Complexity]) {
            subject.refuse_unsupported()?;
        }
        if wants(&[Gate::Regression, Gate::Behaviors, Gate::Tamper, Gate::Types]) {
            subject.widen()?;
        }
        let processes = Processes::new(self.cancel.clone())?;
        let lab = Lab::new(&subject, &processes, wants(&[Gate::Regression, Gate::Behaviors]));
        let mut gates = Battery { lab, request, records, imported: self.import(scope, request)? }.run(wanted)?;
        gates[0].findings.extend(scope.looser.iter().filter(|_| !wants(&[Gate::Tamper])).cloned());
        let gates: Vec<_> =
            gates.into_iter().map(|report| judge(report, &scope.waivers, scope.kind == Kind::Commit)).collect();
        Ok(Report {
            schema_version: SCHEMA_VERSION,
            tree: scope.tree.id.clone(),
            base: scope.base_commits.first().cloned(),
            verdict: gates.iter().map(|gate| gate.verdict).fold(Verdict::Pass, Verdict::max),
            gates,
            not_measured: subject.not_measured.clone(),
            shard: request.shard.clone(),
        })
    }

    fn import(&self, scope: &Scope, request: &CheckRequest) -> Result<Option<Coverage>> {
        let Some(file) = &request.coverage else { return Ok(None) };
        let text = read_report(&request.repo.join(file))?;
        coverage::import(&file.to_string_lossy(), &text, &scope.tree, &self.languages).map(Some)
    }
}
