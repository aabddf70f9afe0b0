//! `tamper`: the branch's tests demand no less than the base's did, and it does not loosen its own gates.
//!
//! The quickest way to make a red test green is to weaken it. If `assert total(cart) == 30` becomes
//! `assert total(cart) > 0`, the branch fails.
//!
//! | File | Finds |
//! |---|---|
//! | `testing/source/pairing.rs` | which new test each old one has become |
//! | `accounting/` | assertions and cases that are gone, weaker or changed |
//! | `evasions.rs` | new skips and early exits |
//! | `weakenings.rs` | removed tests, and the words for all of these |
//! | `excuses.rs` | those of them that are honest, as when a test goes with the code that it tested |
//! | `expectations.rs` | whether another expected value hides anything |
//! | `switches.rs` | settings and headers that switch checks off |

mod accounting;
mod evasions;
mod excuses;
mod expectations;
mod switches;
#[cfg(test)]
mod tests;
mod usage;
pub(crate) mod weakenings;

use std::collections::BTreeMap;

use self::weakenings::{Weakening, weakenings};
use super::Gate;
use super::context::GateContext;
use super::declaration::{Circumstance, Declaration, Lane, Need, OptIn, RunsOn, ScoreRule};
use super::measurement::Measurement;
use crate::change::purpose::Purpose;
use crate::change::scope::Scope;
use crate::host::tree::Tree;
use crate::language::Language;
use crate::model::{Error, Finding, FindingKind, Result, counted};
use crate::testing::source::Unit;
use crate::testing::source::changed::ChangedTests;
use crate::testing::source::pairing::TestPairing;

pub(crate) const RESTORE: &str =
    "Put it back. If it is right to drop it, ask a person with `touchstone waive --propose`.";

pub(crate) struct Tamper;

impl Gate for Tamper {
    fn declaration(&self) -> Declaration {
        Declaration {
            runs_by_default: RunsOn::Branches,
            opt_in: OptIn::Always,
            // It runs tests only to judge a changed expectation.
            lane: Lane::Tests,
            needs: &[Need::TestInputs],
            record_depends_on: &[Circumstance::Plan],
            score: ScoreRule { weight: 0, is_hard: true, position: 5 },
        }
    }

    fn measure(&self, context: &GateContext<'_>) -> Result<Measurement> {
        let change = context.change;
        let mut findings = switches::dropped_comment_rules(change.scope)?;
        let mut compared = 0;
        let mut unread = change.old_paths();
        unread.retain(|path| change.purpose(path) == Purpose::Test);
        for language in change.languages.iter() {
            let Some(ChangedTests { old, new, unparsed }) = context.tests.changed_tests(language)? else { continue };
            compared += old.iter().filter(|unit| unit.is_test).count();
            unread.retain(|path| !old.iter().any(|unit| unit.is_test && unit.path == *path));
            for syntax in context.tests.frameworks.syntaxes(language) {
                findings.extend(switches::narrowed_runner(change, language, syntax)?);
            }
            findings.extend(switches::marked_generated(change, language)?);
            if unparsed.is_empty() {
                findings.extend(weakened_tests(context, language, &old, &new)?);
            }
            findings.extend(unparsed);
        }
        // Under every other gate these are notes, and the base's settings quietly hold.
        let as_blocking = |note: &Finding| Finding { blocking: true, waiver: None, ..note.clone() };
        let mut all: Vec<Finding> = context.gated.loosenings.iter().map(as_blocking).collect();
        for finding in findings {
            all.push(placed(finding, change.scope)?);
        }
        Ok(summed_up(compared, unread.len(), all))
    }
}

/// `unread` counts the changed test files in which no test could be read.
fn summed_up(compared: usize, unread: usize, findings: Vec<Finding>) -> Measurement {
    let left = format!("{} with no test to read, which `regression` judges by running", counted(unread, "file"));
    match (compared, unread) {
        (0, 0) => Measurement::of("no test of the base has changed", findings),
        (0, _) => Measurement::not_applicable(left, findings),
        (_, 0) => Measurement::of(format!("{} compared", counted(compared, "test")), findings),
        _ => Measurement::of(format!("{} compared; {left}", counted(compared, "test")), findings),
    }
}

fn weakened_tests(
    context: &GateContext<'_>,
    language: &dyn Language,
    old: &[Unit],
    new: &[Unit],
) -> Result<Vec<Finding>> {
    let pairing = TestPairing::new(old, new);
    let mut found = weakenings(&pairing);
    excuses::drop_tests_that_have_a_copy(&context.tests, language, old, &mut found)?;
    excuses::drop_tests_of_deleted_code(context.change, language, &mut found)?;
    let mut findings = Vec::new();
    match expectations::try_them(&context.tests, language, &pairing, &mut found, context.request.plan.as_ref()) {
        Err(Error::Unmeasured { message, remedy }) => findings.push(Finding::unmeasured(&message, &remedy)),
        tried => tried?,
    }
    findings.extend(one_for_each_removed_file(found, &context.change.scope.tree));
    Ok(findings)
}

fn one_for_each_removed_file(found: Vec<Weakening>, tree: &Tree) -> Vec<Finding> {
    let mut tests_by_removed_file: BTreeMap<String, usize> = BTreeMap::new();
    let mut others = Vec::new();
    for Weakening { finding, .. } in found {
        if tree.contains(&finding.path) {
            others.push(finding);
        } else {
            *tests_by_removed_file.entry(finding.path).or_default() += 1;
        }
    }
    let removed_file = |(path, tests): (String, usize)| {
        Finding::new(FindingKind::TestRemoved, &path, "", "")
            .saying(format!("this file is removed, and {} with it", counted(tests, "test")), RESTORE)
    };
    tests_by_removed_file.into_iter().map(removed_file).chain(others).collect()
}

/// Adds the line of source, and makes a waiver last only for this branch.
fn placed(mut finding: Finding, scope: &Scope) -> Result<Finding> {
    if finding.kind == FindingKind::Unmeasured {
        return Ok(finding);
    }
    if finding.line > 0 {
        let source = scope.tree.source(&finding.path)?;
        let line = finding.line;
        finding = finding.at(line, &source);
    }
    let on_the_base = scope.base().blob_for_digest(&finding.path);
    Ok(finding.for_this_branch(on_the_base))
}
