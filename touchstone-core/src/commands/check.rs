//! `check` and `mutate`: from a request to a report.

use std::collections::BTreeSet;

use super::{Touchstone, resolve_paths};
use crate::change::change_set::ChangeSet;
use crate::change::policy::marker::CRAP_MARKER;
use crate::change::scope::{Scope, ScopeKind};
use crate::change::selection::exempting_pattern;
use crate::gates::context::GateContext;
use crate::gates::declaration::Need;
use crate::gates::declaration_of;
use crate::gates::runner::GateRunner;
use crate::gates::scope::{GatedScope, default_base};
use crate::gates::verdict::judge;
use crate::host::confinement::ConfinementSetting;
use crate::host::files::read_report;
use crate::host::git::Git;
use crate::host::records::Records;
use crate::host::tree::Tree;
use crate::language::{Coverage, coverage};
use crate::model::{CheckRequest, CommitId, Error, GateName, Report, Result, SCHEMA_VERSION, SkipReason, Verdict};
use crate::testing::session::{Extent, TestSession};

impl Touchstone {
    /// Runs gates on a scope, and records what they find.
    pub fn check(&self, request: &CheckRequest) -> Result<Report> {
        if request.jobs == Some(0) {
            return Err(Error::setup("the number of jobs is 0", "Use 1 or more."));
        }
        let git = &Git::discover(&request.repo)?;
        let scope = match (request.staged, &request.base, request.all) {
            (false, None, false) => Scope::working_tree(git, || default_base(git, &self.languages))?,
            (true, None, false) => Scope::staged(git)?,
            (false, Some(base), false) => Scope::branch(git, &git.require_commit("HEAD")?, base)?,
            (false, None, true) => Scope::everything(git, &git.require_commit("HEAD")?)?,
            _ => return Err(Error::setup("more than one scope was given", "Choose one of staged, base and all.")),
        };
        self.check_scope(scope, request)
    }

    /// The mutation gate alone.
    pub fn mutate(&self, request: &CheckRequest) -> Result<Report> {
        self.check(&CheckRequest { gates: vec![GateName::Mutation], ..request.clone() })
    }

    pub(super) fn check_scope(&self, scope: Scope, request: &CheckRequest) -> Result<Report> {
        let report = self.run_gates(&self.gated(scope)?, request);
        self.progress.clear();
        report
    }

    fn run_gates(&self, gated: &GatedScope, request: &CheckRequest) -> Result<Report> {
        let scope = &gated.scope;
        let records = Records::of(&scope.git);
        records.remember(&gated.loosenings)?;
        let trees: Vec<&Tree> = scope.bases.iter().chain([&scope.tree]).collect();
        let asked = resolve_paths(&scope.git, &request.paths, &trees)?;
        let wanted = wanted_gates(request, scope.kind);
        let is_needed = |need: Need| wanted.iter().any(|&gate| declaration_of(gate).needs.contains(&need));

        self.progress.stage("reading the change", None);
        let mut change = gated.change(&self.languages, &asked, self.progress.as_ref())?;
        if is_needed(Need::SupportedSource) {
            refuse_unsupported_source(gated, &change)?;
        }
        if is_needed(Need::TestInputs) {
            change.add_test_inputs()?;
        }

        let processes = self.processes()?;
        let mut confinement = gated.policy.config.confinement_settings();
        if request.unconfined {
            confinement.setting = ConfinementSetting::Off;
        }
        let extent = if is_needed(Need::WholeTestRun) { Extent::Whole } else { Extent::Likely };
        let tests = TestSession::new(&change, &self.frameworks, &processes, confinement, extent);
        let imported_coverage = self.imported_coverage(&scope.tree, request)?;
        let context = GateContext { request, gated, change: &change, tests, records, imported_coverage };
        let mut reports = GateRunner { context }.run(&wanted)?;

        // `tamper` blocks on these. Without it, the user still has to hear that the base's settings were used.
        if !wanted.contains(&GateName::Tamper) {
            reports[0].findings.extend(gated.loosenings.iter().cloned());
        }
        let gates: Vec<_> = reports.into_iter().map(|report| judge(report, &gated.waivers, scope.kind)).collect();
        Ok(Report {
            schema_version: SCHEMA_VERSION,
            tree: scope.tree.id()?,
            base: scope.base_commit().map(CommitId::to_string),
            verdict: gates.iter().map(|gate| gate.verdict).fold(Verdict::Pass, Verdict::max),
            gates,
            not_measured: change.not_measured.clone(),
            shard: request.shard.clone(),
        })
    }

    fn imported_coverage(&self, tree: &Tree, request: &CheckRequest) -> Result<Option<Coverage>> {
        let Some(file) = &request.coverage else { return Ok(None) };
        let text = read_report(&request.repo.join(file))?;
        coverage::import::import(&file.to_string_lossy(), &text, tree, &self.languages).map(Some)
    }
}

fn wanted_gates(request: &CheckRequest, scope: ScopeKind) -> Vec<GateName> {
    if !request.gates.is_empty() {
        return request.gates.clone();
    }
    GateName::all().filter(|&gate| declaration_of(gate).runs_by_default.includes(scope)).collect()
}

/// An opted-in repository must not look gated while its source changes unmeasured.
fn refuse_unsupported_source(gated: &GatedScope, change: &ChangeSet<'_>) -> Result<()> {
    let unsupported = change.not_measured.iter().filter(|file| file.reason == SkipReason::UnsupportedLanguage);
    let paths: Vec<&str> = unsupported.map(|file| file.path.as_str()).collect();
    if paths.is_empty() || gated.policy.opted_in().is_empty() || gated.scope.kind == ScopeKind::Everything {
        return Ok(());
    }
    let patterns: BTreeSet<String> = paths.iter().map(|path| format!("`{}`", exempting_pattern(path))).collect();
    let patterns = Vec::from_iter(patterns).join(" and ");
    let mut remedy = format!("To leave it unmeasured, add {patterns} to {CRAP_MARKER}, one pattern to a line.");
    // The branch may have added just that pattern, and be waiting for a person to accept it.
    for note in gated.loosenings.iter().filter(|note| note.waiver.as_ref().is_none_or(|waiver| waiver.proposed)) {
        remedy += &format!(" Note that {}. {}", note.message, note.next);
    }
    let more = if paths.len() > 1 { format!(" (and {} more)", paths.len() - 1) } else { String::new() };
    Err(Error::setup(format!("{}{more} is in a language that Touchstone cannot measure", paths[0]), remedy))
}
