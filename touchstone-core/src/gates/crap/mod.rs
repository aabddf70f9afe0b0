//! `crap`: no changed function is both complex and poorly tested.
//!
//! A function scores `c² × (1 − coverage)³ + c`, where `c` is its cyclomatic complexity. Tests bring the score down to
//! `c`, and only splitting the function brings it lower.
//!
//! With complexity 4, a function scores 6 when half of it is covered, and passes. With a quarter it scores 10.75, and
//! fails. An old function that was over the limit already passes as `legacy`, as long as it gets no worse.

mod rule;
mod scoring;

use self::scoring::{Scores, scores, spans};
use super::context::GateContext;
use super::declaration::{Circumstance, Declaration, Lane, Need, OptIn, RunsOn, ScoreRule};
use super::measurement::Measurement;
use super::policy::Policy;
use super::{Completeness, Gate};
use crate::change::change_set::DOES_NOT_PARSE;
use crate::change::code::ChangedPart;
use crate::model::{CheckRequest, Result, Verdict, counted};
use crate::testing::language_tests::{BREAKS_A_TEST, LanguageTests};
use crate::testing::session::Extent;

pub(crate) struct Crap;

impl Gate for Crap {
    fn declaration(&self) -> Declaration {
        Declaration {
            runs_by_default: RunsOn::EveryScope,
            opt_in: OptIn::CrapMarker,
            lane: Lane::Tests,
            needs: &[Need::SupportedSource],
            record_depends_on: &[Circumstance::Toolchain, Circumstance::Machine],
            score: ScoreRule { weight: 0, is_hard: true, position: 2 },
        }
    }

    /// Nothing shows that an imported report is of this tree.
    fn completeness(&self, request: &CheckRequest) -> Completeness {
        if request.coverage.is_some() { Completeness::Substitute } else { Completeness::Whole }
    }

    fn measure(&self, context: &GateContext<'_>) -> Result<Measurement> {
        let mut measured = Measurement::not_applicable("no function changed", []);
        for part in context.change.by_language.iter().filter(|part| part.is_measured()) {
            let unparsed = part.unparsed()?;
            if !unparsed.is_empty() {
                measured.findings.extend(unparsed);
                return Ok(Measurement { reason: DOES_NOT_PARSE.to_owned(), ..measured });
            }
            let functions: Vec<_> = part.code()?.changed().filter(|changed| changed.part.role.is_scored()).collect();
            let scored = if let Some(coverage) = &context.imported_coverage {
                Some(scores(&functions, coverage, None, context.policy())?)
            } else {
                let tests = context.tests.tests_of(part)?;
                let scored = scores_from_tests(&tests, &functions, context.policy())?;
                measured.findings.extend(tests.triage().findings.clone());
                scored
            };
            let Some(scored) = scored else { return Ok(Measurement { reason: BREAKS_A_TEST.to_owned(), ..measured }) };
            measured.findings.extend(scored.findings);
            measured.functions.extend(scored.functions);
        }
        if let Some(worst) = measured.functions.iter().map(|function| function.crap).max_by(f64::total_cmp) {
            measured.verdict = Verdict::Pass;
            measured.reason = format!("{}, highest score {worst:.1}", counted(measured.functions.len(), "function"));
            if context.imported_coverage.is_some() {
                measured.reason += "; coverage was imported, so nothing is recorded";
            }
        }
        Ok(measured)
    }
}

/// Runs the tests that seem to load the change, and all of them before anything blocks. `None` if the change broke one.
fn scores_from_tests(
    tests: &LanguageTests<'_, '_>,
    functions: &[ChangedPart<'_>],
    policy: &Policy,
) -> Result<Option<Scores>> {
    tests.stage("running the tests under coverage");
    let spans = spans(functions.iter().map(|function| (function.file, function.part)));
    let mut extent = Extent::Likely;
    while let Some(ran) = tests.run_to_green(&spans, extent)? {
        let scored = scores(functions, &ran.coverage, Some(tests), policy)?;
        if !ran.was_narrowed || !scored.findings.iter().any(|finding| finding.blocking) {
            return Ok(Some(scored));
        }
        extent = Extent::Whole;
    }
    Ok(None)
}
