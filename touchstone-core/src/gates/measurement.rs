//! What a gate returns.

use crate::host::records::SkippingSuite;
use crate::model::{Finding, FunctionScore, GateName, GateReport, Grade, MutantResult, Verdict};

/// A gate's result before waivers. The fields are those of a [`GateReport`].
pub(crate) struct Measurement {
    /// A finding that blocks makes this worse later on.
    pub verdict: Verdict,
    pub reason: String,
    pub findings: Vec<Finding>,
    pub functions: Vec<FunctionScore>,
    pub mutants: Vec<MutantResult>,
    pub grade: Grade,
    /// With another environment this run might have ended otherwise, so a failure is not reused, and a pass only with
    /// the same variables.
    pub depends_on_machine: bool,
    /// A pass stands for a later run only while these skip the same tests.
    pub skipping_suites: Vec<SkippingSuite>,
}

impl Measurement {
    /// Something was measured, and `reason` says what. It passes unless a finding blocks.
    pub(crate) fn of(reason: impl Into<String>, findings: impl IntoIterator<Item = Finding>) -> Self {
        Self {
            verdict: Verdict::Pass,
            reason: reason.into(),
            findings: findings.into_iter().collect(),
            functions: Vec::new(),
            mutants: Vec::new(),
            grade: Grade::A,
            depends_on_machine: false,
            skipping_suites: Vec::new(),
        }
    }

    /// There was nothing to measure, and `reason` says why.
    pub(crate) fn not_applicable(reason: impl Into<String>, findings: impl IntoIterator<Item = Finding>) -> Self {
        Self { verdict: Verdict::NotApplicable, ..Self::of(reason, findings) }
    }

    pub(crate) fn into_report(self, gate: GateName) -> GateReport {
        let Self { verdict, reason, findings, functions, mutants, grade, .. } = self;
        GateReport { gate, verdict, reason, findings, functions, mutants, reused: false, grade }
    }
}
