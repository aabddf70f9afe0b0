//! Whether the tests that were skipped for a record are skipped still.
//!
//! Anything may have made one skip, such as a server that was down, and no key can hold that. So they are run again,
//! without the tests that passed.

use std::collections::{BTreeMap, BTreeSet};

use super::language_tests::Selection;
use super::session::{Extent, TestSession};
use super::{Outcome, Suite, TestId, TestSets};
use crate::host::records::SkippingSuite;
use crate::model::Result;

/// `None` for a suite in which nothing was skipped.
pub(crate) fn skipping_suite(language: &str, suite: &Suite, outcome: &Outcome) -> Option<SkippingSuite> {
    if !outcome.has_a_skip() {
        return None;
    }
    let passed = outcome.passed().filter(|test| !test.has_a_skip()).map(|test| test.id.to_string()).collect();
    Some(SkippingSuite {
        language: language.to_owned(),
        folder: suite.folder().to_owned(),
        others: others(outcome, &passed),
        passed,
    })
}

fn others(outcome: &Outcome, passed: &BTreeSet<String>) -> BTreeSet<String> {
    let tests = outcome.tests.iter().filter(|test| !passed.contains(test.id.spelling()));
    tests.flat_map(|test| test.cases()).map(|(id, status)| format!("{status:?} {id}")).collect()
}

impl TestSession<'_> {
    pub(crate) fn skips_the_same(&self, recorded: &[SkippingSuite]) -> Result<bool> {
        for part in &self.change.by_language {
            let own = recorded.iter().filter(|suite| suite.language == part.language.name());
            let own: BTreeMap<Suite, &SkippingSuite> =
                own.map(|suite| (Suite::in_folder(&suite.folder), suite)).collect();
            if own.is_empty() {
                continue;
            }
            let passed_in = |suite: &SkippingSuite| suite.passed.iter().map(|name| TestId::named(name)).collect();
            let skip: TestSets = own.iter().map(|(suite, recorded)| (suite.clone(), passed_in(recorded))).collect();
            let suites = Vec::from_iter(own.keys().cloned());
            let tests = self.tests_of(part)?;
            tests.stage("running the skipped tests again");
            tests.reset()?;
            let ran =
                tests.run_as_it_is(Selection { suites: &suites, skip: &skip, cover: &[], extent: Extent::Whole })?;
            let is_the_same = |(suite, outcome): (&Suite, &Outcome)| {
                outcome.is_green() && others(outcome, &own[suite].passed) == own[suite].others
            };
            if !ran.outcomes.iter().all(is_the_same) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
