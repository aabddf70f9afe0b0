//! One value that has every call: those of the core, the hooks, the pipeline and the reports.

use std::ops::Deref;
use std::path::Path;
use std::sync::Arc;

use touchstone_lang_go::GoTest;
use touchstone_lang_php::PhpUnit;
use touchstone_lang_python::Pytest;
use touchstone_pipeline::store::defective_files;

use crate::language::Language;
use crate::testing::TestFramework;
use crate::{BranchRequest, Cancel, HookRequest, Progress, RepoRequest, Report, Result, Runs, Signals};

/// The gates, for some languages. `check`, `commit` and most other commands come from the core, through `Deref`.
///
/// A call never exits, prints, reads standard input, changes directory or keeps global state.
#[derive(Clone)]
pub struct Touchstone(touchstone_core::Touchstone);

impl Deref for Touchstone {
    type Target = touchstone_core::Touchstone;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl Touchstone {
    /// The built-in test frameworks come with it. Each serves only if its language is among these.
    pub fn new(languages: Vec<Box<dyn Language>>) -> Self {
        Self(touchstone_core::Touchstone::new(languages))
            .with_framework(Box::new(GoTest))
            .with_framework(Box::new(Pytest))
            .with_framework(Box::new(PhpUnit))
    }

    /// Where this claims the same project as an earlier framework, this one runs it.
    pub fn with_framework(self, framework: Box<dyn TestFramework>) -> Self {
        Self(self.0.with_framework(framework))
    }

    pub fn with_progress(self, progress: Arc<dyn Progress>) -> Self {
        Self(self.0.with_progress(progress))
    }

    pub fn with_cancel(self, cancel: Cancel) -> Self {
        Self(self.0.with_cancel(cancel))
    }

    /// Facts about a branch that tell a reviewer where to look. None of them blocks.
    pub fn signals(&self, request: &BranchRequest) -> Result<Signals> {
        self.0.signals(request, &defective_files(&request.repo)?)
    }

    /// Judges one tool call of an agent, and gives what to print for its host. An empty text lets the call go on.
    pub fn hook(&self, request: HookRequest) -> String {
        touchstone_hooks::hook(self, request)
    }

    /// Asks `gh` what became of each open pull request, and sums the pipeline's runs up by Touchstone's version.
    pub fn runs(&self, request: &RepoRequest) -> Result<Runs> {
        touchstone_pipeline::runs::runs(self, request)
    }

    /// A report as one HTML page. The repository has to hold the report's tree.
    pub fn html(&self, repo: &Path, report: &Report) -> Result<String> {
        Ok(touchstone_report::html(report, &self.report_context(repo, report)?))
    }

    /// A report's mutants in Stryker's format. The repository has to hold the report's tree.
    pub fn stryker(&self, repo: &Path, report: &Report) -> Result<serde_json::Value> {
        Ok(touchstone_report::stryker(report, &self.mutated_sources(repo, report)?))
    }
}
