use std::path::Path;

use super::Touchstone;
use crate::host::git::Git;
use crate::host::records::Records;
use crate::measure::scope::{Kind, Scope};
use crate::policy::marker::Threshold;
use crate::render::{Sources, html, stryker};
use crate::{Error, Gate, Report, Result};

impl Touchstone {
    /// A report as one page. The repository has to hold the report's tree.
    pub fn html(&self, repo: &Path, report: &Report) -> Result<String> {
        let scope = self.scope_of(repo, report)?;
        let crap = report.gates.iter().find(|gate| gate.gate == Gate::Crap).cloned();
        let crap = crap.or_else(|| Records::of(&scope.git).load(&scope.key(Gate::Crap)).map(|record| record.report));
        let page = html::Page {
            report,
            scorecard: report
                .base
                .as_ref()
                .map(|base| self.scorecard(&scope, report.tree.clone(), base.clone(), Vec::new())),
            functions: crap.map(|gate| gate.functions).unwrap_or_default(),
            limits: [Threshold::CrapSoft, Threshold::CrapHard].map(|limit| scope.policy.threshold(limit)),
            sources: self.sources(&scope, report)?,
        };
        Ok(page.html())
    }

    /// A report's mutants in Stryker's format. The repository has to hold the report's tree.
    pub fn stryker(&self, repo: &Path, report: &Report) -> Result<serde_json::Value> {
        Ok(stryker::report(report, &self.sources(&self.scope_of(repo, report)?, report)?))
    }

    pub(super) fn scope_of(&self, repo: &Path, report: &Report) -> Result<Scope> {
        let git = Git::discover(repo)?;
        if let Some(odd) = report
            .base
            .iter()
            .chain([&report.tree])
            .find(|id| id.is_empty() || !id.bytes().all(|byte| byte.is_ascii_hexdigit()))
        {
            return Err(Error::setup(format!("`{odd}` is no id of git's"), "Give a report that Touchstone wrote."));
        }
        // A report of the index or the working tree is of a snapshot.
        git.open_snapshots()?;
        Scope::new(
            &git,
            &self.languages,
            if report.base.is_some() { Kind::Branch } else { Kind::Everything },
            &report.tree,
            report.base.iter().cloned().collect(),
        )
    }

    fn sources(&self, scope: &Scope, report: &Report) -> Result<Sources> {
        let mut sources = Sources::new();
        for mutant in report.gates.iter().flat_map(|gate| &gate.mutants) {
            let (language, source) = (
                self.languages.iter().find(|language| language.classify(&mutant.path).is_some()),
                scope.tree.source(&mutant.path)?,
            );
            if source.get(mutant.start_byte..mutant.end_byte).is_none() {
                return Err(Error::setup(
                    format!("the report does not fit {}", mutant.path),
                    "Give a report that Touchstone wrote.",
                ));
            }
            sources.insert(mutant.path.clone(), (language.map_or("", |language| language.name()), source));
        }
        Ok(sources)
    }
}
