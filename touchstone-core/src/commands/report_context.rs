//! What a page about a report shows besides the report. The repository has to hold the report's tree.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use super::Touchstone;
use crate::change::policy::marker::Threshold;
use crate::change::scope::{Scope, ScopeKind};
use crate::gates::scope::GatedScope;
use crate::host::git::Git;
use crate::model::{CommitId, Error, FunctionScore, GateName, Report, Result, Scorecard, require_object_id};

pub struct ReportContext {
    /// `None` for a report that has no base.
    pub scorecard: Option<Scorecard>,
    /// From the report, or else from the record of `crap` for the same tree.
    pub functions: Vec<FunctionScore>,
    pub crap_soft: f64,
    pub crap_hard: f64,
    pub sources: MutatedSources,
}

/// By path.
pub type MutatedSources = BTreeMap<String, MutatedSource>;

pub struct MutatedSource {
    pub language: Option<&'static str>,
    pub text: Arc<[u8]>,
}

impl Touchstone {
    pub fn report_context(&self, repo: &Path, report: &Report) -> Result<ReportContext> {
        let gated = self.scope_of_report(repo, report)?;
        let crap = report.gates.iter().find(|gate| gate.gate == GateName::Crap).cloned();
        let crap = crap.or_else(|| gated.record_of(GateName::Crap).map(|record| record.report));
        Ok(ReportContext {
            scorecard: report
                .base
                .as_ref()
                .map(|base| self.scorecard(&gated, &report.tree, base, Vec::new()))
                .transpose()?,
            functions: crap.map(|gate| gate.functions).unwrap_or_default(),
            crap_soft: gated.policy.threshold(Threshold::CrapSoft),
            crap_hard: gated.policy.threshold(Threshold::CrapHard),
            sources: self.sources_in(&gated.scope, report)?,
        })
    }

    /// The files that the report's mutants are in.
    pub fn mutated_sources(&self, repo: &Path, report: &Report) -> Result<MutatedSources> {
        self.sources_in(&self.scope_of_report(repo, report)?.scope, report)
    }

    pub(super) fn scope_of_report(&self, repo: &Path, report: &Report) -> Result<GatedScope> {
        let git = Git::discover(repo)?;
        let base = report.base.as_deref().map(CommitId::parse).transpose()?;
        require_object_id(&report.tree)?;
        // A report of the index or the working tree is of a snapshot.
        git.open_snapshots()?;
        let kind = if base.is_some() { ScopeKind::Branch } else { ScopeKind::Everything };
        self.gated(Scope::new(&git, kind, &report.tree, base.as_slice())?)
    }

    fn sources_in(&self, scope: &Scope, report: &Report) -> Result<MutatedSources> {
        let mut sources = MutatedSources::new();
        for mutant in report.gates.iter().flat_map(|gate| &gate.mutants) {
            let text = scope.tree.source(&mutant.path)?;
            if text.get(mutant.start_byte..mutant.end_byte).is_none() {
                let problem = format!("the report does not fit {}", mutant.path);
                return Err(Error::setup(problem, "Give a report that Touchstone wrote."));
            }
            let language = self.languages.owner(&mutant.path).map(|owner| owner.language.name());
            sources.insert(mutant.path.clone(), MutatedSource { language, text });
        }
        Ok(sources)
    }
}
