//! Gates that measure a change in a git repository, with every supported language registered.
//!
//! Each command is a method of [`Touchstone`]. A gate that fails is a result. Only a call that gives no answer is an
//! [`Error`], which carries its remedy.
//!
//! ```no_run
//! use touchstone::render::Text;
//! use touchstone::{BranchRequest, CheckRequest};
//!
//! let gates = touchstone::new();
//! let report = gates.check(&CheckRequest { base: Some("main".into()), ..Default::default() })?;
//! for (gate, finding) in report.findings().filter(|(_, finding)| finding.blocking) {
//!     println!("{gate}: {}:{}: {}", finding.path, finding.line, finding.message);
//! }
//! print!("{}", gates.score(&BranchRequest { base: Some("main".into()), ..Default::default() })?.markdown());
//! # Ok::<(), touchstone::Error>(())
//! ```
//!
//! A long call reports its progress, and another thread can end it:
//!
//! ```
//! use std::sync::Arc;
//! use touchstone::{Cancel, CheckRequest, Error, Reporter};
//!
//! let cancel = Cancel::default();
//! let progress = Reporter::new(|step| eprintln!("{}: {}", step.stage, step.done));
//! let gates = touchstone::new().with_cancel(cancel.clone()).with_progress(Arc::new(progress));
//! let error = gates.mutate(&CheckRequest { repo: "/no/such/folder".into(), ..Default::default() }).unwrap_err();
//! assert!(matches!(error, Error::Setup { .. }) && error.remedy().contains("inside a repository"));
//! ```
//!
//! For a language of your own, implement [`language::Language`] and give it to [`Touchstone::new`], beside
//! [`languages`] if you like. Its tests are run by a [`testing::TestFramework`], which
//! [`Touchstone::with_framework`] takes. `examples/shell-language` in the repository does both.

mod calls;
mod gates;
mod schema;

pub use touchstone_core::{
    AppliedWaiver, BranchRequest, Cancel, CheckRequest, CommitRequest, Committed, Confidence, CrapStatus, Diagnosis,
    DoctorCheck, DoctorRequest, Error, Finding, FindingKind, FunctionMetrics, FunctionScore, Gate, GateReport, Grade,
    InitRequest, Initialized, ItemKind, MergeRequest, Metrics, MetricsRequest, MutantResult, MutantStatus, NotMeasured,
    Operator, Plan, PlanItem, PreCommitRequest, Progress, ProgressStep, RecordedGate, RepoRequest, Report, Reporter,
    Result, RowStatus, RunSummary, Runs, SCHEMA_VERSION, ScoreRow, Scorecard, Signal, SignalValue, Signals, SkipReason,
    VERSION, Verdict, Verification, VerifyRequest, WaiveRequest, Waived, Waiver, language, locked, path_on_disk,
    process, read_report, testing,
};
pub use touchstone_hooks::{HookRequest, Host};

pub use self::gates::Touchstone;
pub use self::schema::{schema, schema_names};

/// Results as text, Markdown and the formats of other programs.
pub mod render {
    pub use touchstone_report::{Text, github, sarif};
}

/// What the pipeline's program needs besides [`Touchstone::answer`].
pub mod pipeline {
    pub use touchstone_pipeline::store::lock;
}

/// Go, Python and PHP.
pub fn languages() -> Vec<Box<dyn language::Language>> {
    vec![Box::new(touchstone_lang_go::Go), Box::new(touchstone_lang_python::Python), Box::new(touchstone_lang_php::Php)]
}

/// The gates for every supported language.
pub fn new() -> Touchstone {
    Touchstone::new(languages())
}
