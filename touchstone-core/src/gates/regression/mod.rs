//! `regression`: every test that passed on the base still passes, or has a successor that does.
//!
//! If a branch changes `total()`, and a test of another package that calls it now fails, the branch fails. It also
//! fails if that test has been kept from running, or from noticing.
//!
//! | File | Finds |
//! |---|---|
//! | `testing/triage.rs` | whose fault a red test is |
//! | `silenced.rs` | tests and cases that pass on the base, and no longer run |
//! | `old_tests.rs` | tests that fail on the branch's code as the base has them |
//! | `testing/transplant.rs` | how one side's tests can run on the other's code |
//! | `lineage.rs` | what has become of a test of the base |

mod lineage;
mod old_tests;
mod silenced;

use self::lineage::Lineage;
use super::Gate;
use super::context::GateContext;
use super::declaration::{Circumstance, Declaration, Lane, Need, OptIn, RunsOn, ScoreRule};
use super::measurement::Measurement;
use crate::model::{Finding, Grade, Result, counted};
use crate::testing::language_tests::{BREAKS_A_TEST, LanguageTests};
use crate::testing::skips::skipping_suite;
use crate::testing::{Outcome, Outcomes};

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
        let mut ran: Vec<Outcome> = Vec::new();
        let mut left_out = 0;
        let mut skipping_suites = Vec::new();
        for part in &context.change.by_language {
            let tests = context.tests.tests_of(part)?;
            tests.stage("running the tests");
            let outcomes = tests.whole_run()?;
            findings.extend(tests.triage().findings.clone());
            let Some(outcomes) = outcomes else { return Ok(Measurement::of(BREAKS_A_TEST, findings)) };
            findings.extend(account_for_the_base(&tests, &outcomes)?);
            left_out += tests.triage().excused_errors.len();
            let language = part.language.name();
            skipping_suites
                .extend(outcomes.iter().filter_map(|(suite, outcome)| skipping_suite(language, suite, outcome)));
            ran.extend(outcomes.into_values());
        }
        Ok(Measurement { skipping_suites, ..summed_up(&ran, left_out, findings) })
    }
}

fn account_for_the_base(tests: &LanguageTests<'_, '_>, now: &Outcomes) -> Result<Vec<Finding>> {
    if tests.session.change.scope.base_commit().is_none() {
        return Ok(Vec::new());
    }
    let source = tests.session.changed_tests(tests.part.language)?.unwrap_or_default();
    let lineage = Lineage::new(tests, &source);
    let silenced = silenced::find(tests, &lineage, now)?;
    let mut findings = silenced.findings;
    findings.extend(old_tests::find(tests, &lineage, now, &silenced.functions)?);
    Ok(findings)
}

fn summed_up(ran: &[Outcome], left_out: usize, findings: Vec<Finding>) -> Measurement {
    let passed_by_suite: Vec<usize> =
        ran.iter().map(|outcome| outcome.passed().count()).filter(|&count| count > 0).collect();
    let passed = passed_by_suite.iter().sum();
    if passed + left_out == 0 && !findings.iter().any(|finding| finding.blocking) {
        return Measurement::not_applicable("no test loads the change", findings);
    }
    let reason = format!("{} in {}", counted(passed, "test"), counted(passed_by_suite.len(), "suite"));
    if left_out == 0 {
        return Measurement::of(reason, findings);
    }
    Measurement { grade: Grade::B, ..Measurement::of(format!("{reason}; {left_out} left out"), findings) }
}
