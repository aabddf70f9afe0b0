//! `regression`: every test that might load the change passes.
//!
//! A test that is red on the base too, or that is flaky, is left out with a note; `testing/triage.rs` decides that.
//! A branch also fails if a test that the base passes no longer runs, although its text is still there.
//!
//! If a branch changes `total()`, and a test of another package that calls it now fails, the branch fails.

mod silenced;

use super::Gate;
use super::context::GateContext;
use super::declaration::{Circumstance, Declaration, Lane, Need, OptIn, RunsOn, ScoreRule};
use super::measurement::Measurement;
use crate::model::{Result, counted};
use crate::testing::language_tests::BREAKS_A_TEST;

pub(crate) struct Regression;

impl Gate for Regression {
    fn declaration(&self) -> Declaration {
        Declaration {
            runs_by_default: RunsOn::Branches,
            opt_in: OptIn::Always,
            lane: Lane::Tests,
            needs: &[Need::TestInputs, Need::WholeTestRun],
            record_depends_on: &[Circumstance::Toolchain, Circumstance::Machine],
            score: ScoreRule { weight: 15, is_hard: true, position: 1 },
        }
    }

    fn measure(&self, context: &GateContext<'_>) -> Result<Measurement> {
        let mut findings = Vec::new();
        let mut passed_by_suite = Vec::new();
        for part in &context.change.by_language {
            let tests = context.tests.tests_of(part)?;
            tests.stage("running the tests");
            let outcomes = tests.whole_run()?;
            findings.extend(tests.triage().findings.clone());
            let Some(outcomes) = outcomes else { return Ok(Measurement::of(BREAKS_A_TEST, findings)) };
            findings.extend(silenced::find(&tests, &outcomes)?);
            passed_by_suite
                .extend(outcomes.values().map(|outcome| outcome.passed().count()).filter(|&count| count > 0));
        }
        let passed = passed_by_suite.iter().sum();
        if passed == 0 && !findings.iter().any(|finding| finding.blocking) {
            return Ok(Measurement::not_applicable("no test loads the change", findings));
        }
        Ok(Measurement::of(
            format!("{} in {}", counted(passed, "test"), counted(passed_by_suite.len(), "suite")),
            findings,
        ))
    }
}
