//! Runs the base's tests on the branch's code, where the branch has edited tests, their helpers or their data.
//!
//! An old test that is red there marks a change of behaviour. That is honest if what the test has become demands the
//! new behaviour, and so is red on the base's code. Say that a branch breaks `fee()`:
//!
//! | The branch also | The new test on the old code | Result |
//! |---|---|---|
//! | writes the new result into a golden file | red | a note |
//! | has the test patch `fee` with the old result | green | it blocks |
//!
//! None of this needs to know how a test asserts.

use std::collections::BTreeSet;

use super::lineage::{Fate, Lineage};
use crate::change::purpose::Purpose;
use crate::change::renames::Renames;
use crate::gates::tamper::RESTORE;
use crate::host::process::abridged;
use crate::model::{Finding, FindingKind, Result, first_few};
use crate::testing::language_tests::LanguageTests;
use crate::testing::mixed::{Excerpt, MixedRuns};
use crate::testing::source::Unit;
use crate::testing::source::pairing::likeness;
use crate::testing::transplant::{Transplant, Transplanted};
use crate::testing::verdicts::TestVerdict;
use crate::testing::{Outcomes, Suite, TestFunction, TestId, TestResult};

const FILES_NAMED: usize = 3;
/// The share of their names that two tests of one thing have in common.
const ALIKE: f64 = 0.5;
const SEE_TO_IT: &str = "See that it demands no less than it did.";

/// A test of the base that fails on the branch's code.
struct RedTest<'l> {
    suite: Suite,
    result: TestResult,
    /// `None` where no changed file has its text, so that it is its own successor.
    successor: Option<&'l Unit>,
}

impl RedTest<'_> {
    fn is_succeeded_by(&self, suite: &Suite, id: &TestId) -> bool {
        match self.successor {
            Some(successor) => successor.is_run_as(suite, id),
            None => *suite == self.suite && id.function() == self.result.id.function(),
        }
    }

    fn result_in<'o>(&self, outcomes: &'o Outcomes) -> Option<&'o TestResult> {
        outcomes.get(&self.suite)?.tests.iter().find(|test| test.id == self.result.id)
    }

    fn successors_in<'o>(&self, outcomes: &'o Outcomes) -> Vec<&'o TestResult> {
        let all = outcomes.iter().flat_map(|(suite, outcome)| outcome.tests.iter().map(move |test| (suite, test)));
        all.filter(|(suite, test)| self.is_succeeded_by(suite, &test.id)).map(|(_, test)| test).collect()
    }
}

/// `now` are the outcomes of the branch's tests. Those in `reported` have a finding already.
pub(super) fn find(
    tests: &LanguageTests<'_, '_>,
    lineage: &Lineage<'_>,
    now: &Outcomes,
    reported: &BTreeSet<TestFunction>,
) -> Result<Vec<Finding>> {
    let change = tests.session.change;
    let scope = change.scope;
    let is_product = |path: &str| !matches!(change.purpose(path), Purpose::Test | Purpose::Docs);
    let excerpt = concerned_tests(tests, lineage, now);
    if excerpt.suites().is_empty() || !change.test_inputs().into_iter().any(is_product) {
        return Ok(Vec::new());
    }
    tests.stage("running the base's tests on the branch's code");
    let renames = Renames::of(change, tests.part)?;
    let old_tests = Transplant::new(tests, scope.base(), &scope.tree, &renames)?;
    let mut runs = MixedRuns::new(tests, excerpt)?;
    let Transplanted { outcomes, unbuilt } = old_tests.run(&runs)?;
    let mut findings = uncompared(lineage, |old| {
        unbuilt.iter().any(|suite| is_innermost(suite, &old.path, now))
            || tests.verdict(old, &outcomes) == Some(TestVerdict::Unbuilt)
    });
    let mut red = red_tests(tests, lineage, outcomes);
    red.retain(|test| !reported.contains(test.result.id.function()));
    if red.is_empty() {
        return Ok(findings);
    }

    let suites: Vec<Suite> = red.iter().map(|test| test.suite.clone()).collect();
    let is_wanted = |suite: &Suite, id: &TestId| {
        let is_a_twins = |test: &RedTest<'_>| twins(lineage, test).iter().any(|twin| twin.is_run_as(suite, id));
        red.iter().any(|test| test.is_succeeded_by(suite, id) || is_a_twins(test))
    };
    runs.excerpt = Excerpt::around(now, is_wanted, &suites);
    // The code is to blame only if the test passes on the base, in the same confinement, and then fails again.
    keep_those_that_are(TestVerdict::Green, &runs.run_tree(scope.base())?.outcomes, &mut red, tests);
    if !red.is_empty() {
        keep_those_that_are(TestVerdict::Red, &old_tests.run(&runs)?.outcomes, &mut red, tests);
    }
    if red.is_empty() {
        return Ok(findings);
    }
    let on_old_code = Transplant::new(tests, &scope.tree, scope.base(), &renames.reversed())?.run(&runs)?;
    for test in &red {
        let Some(finding) = judge(tests, lineage, test, now, &on_old_code) else { continue };
        if !findings.iter().any(|other| other.id == finding.id) {
            findings.push(finding);
        }
    }
    Ok(findings)
}

fn keep_those_that_are(
    verdict: TestVerdict,
    outcomes: &Outcomes,
    red: &mut Vec<RedTest<'_>>,
    tests: &LanguageTests<'_, '_>,
) {
    red.retain(|test| test.result_in(outcomes).is_some_and(|result| tests.verdict_of(result) == verdict));
}

/// Where the old tests do not build, only their text can be compared, and that says nothing of a changed input.
fn uncompared(lineage: &Lineage<'_>, is_unbuilt: impl Fn(&Unit) -> bool) -> Vec<Finding> {
    let mut notes = Vec::new();
    for (old, new) in lineage.edited() {
        if is_unbuilt(old) && !old.literals().is_subset(&new.literals()) && lineage.weakenings_of(new).next().is_none()
        {
            let message = format!("`{}` has other values now, and its old form does not build here", new.symbol);
            let note = Finding::new(FindingKind::TestUncompared, &new.path, &new.symbol, "");
            notes.push(Finding { line: new.line, ..note.saying(message, SEE_TO_IT) });
        }
    }
    notes
}

/// The other edited tests that look like this one's successor, if that has only other values now. When a limit moves,
/// the test of one side of it comes to demand the new limit, and that of the other side passes with both.
fn twins<'l>(lineage: &Lineage<'l>, test: &RedTest<'l>) -> Vec<&'l Unit> {
    let Some(new) = test.successor else { return Vec::new() };
    let names = |unit: &Unit| &unit.words - &unit.literals();
    if lineage.before_its_edit(new).is_none_or(|old| names(old) != names(new)) {
        return Vec::new();
    }
    let is_a_twin = |other: &&Unit| {
        other.is_test
            && other.path == new.path
            && other.symbol != new.symbol
            && likeness(&names(other), &names(new)) >= ALIKE
    };
    lineage.edited().map(|(_, other)| other).filter(is_a_twin).collect()
}

/// The tests of the edited files. If a helper has changed, any test may use it.
fn concerned_tests(tests: &LanguageTests<'_, '_>, lineage: &Lineage<'_>, now: &Outcomes) -> Excerpt {
    let source = lineage.source;
    let is_kept = |old: &Unit| source.new.iter().any(|new| new.symbol == old.symbol && new.words == old.words);
    let helpers = &lineage.changed_helpers;
    let is_own = |path: &&str| tests.part.touched.iter().any(|touched| touched == path);
    if helpers.iter().any(is_own) || source.old.iter().any(|unit| !unit.is_test && !is_kept(unit)) {
        return Excerpt::around(now, |_, _| true, &[]);
    }
    let mut suites = tests.suites.affected();
    suites.retain(|suite| source.old.iter().any(|unit| is_innermost(suite, &unit.path, now)));
    Excerpt::around(now, |suite, id| source.old.iter().any(|unit| unit.is_run_as(suite, id)), &suites)
}

fn is_innermost(suite: &Suite, path: &str, outcomes: &Outcomes) -> bool {
    outcomes.keys().rfind(|other| other.holds(path)) == Some(suite)
}

/// Without those that only call code which is gone, and those that `tamper` judges by their text.
fn red_tests<'l>(tests: &LanguageTests<'_, '_>, lineage: &Lineage<'l>, outcomes: Outcomes) -> Vec<RedTest<'l>> {
    let mut red = Vec::new();
    for (suite, outcome) in outcomes {
        for result in outcome.tests.into_iter().filter(|result| tests.verdict_of(result) == TestVerdict::Red) {
            let successor = match lineage.fate(&suite, &result.id) {
                Fate::Became(successor) if lineage.weakenings_of(successor).next().is_none() => Some(successor),
                Fate::Untouched if !lineage.is_undefined_now(&result.id.function().name) => None,
                Fate::Became(_) | Fate::Untouched | Fate::Removed => continue,
            };
            red.push(RedTest { suite: suite.clone(), result, successor });
        }
    }
    red
}

fn judge(
    tests: &LanguageTests<'_, '_>,
    lineage: &Lineage<'_>,
    test: &RedTest<'_>,
    now: &Outcomes,
    on_old_code: &Transplanted,
) -> Option<Finding> {
    let change = tests.session.change;
    let function = test.result.id.function();
    let path = match test.successor {
        Some(successor) => successor.path.as_str(),
        None => lineage.file_of(&test.suite, function).unwrap_or(test.suite.path_in_report()),
    };
    let symbol = test.successor.map_or(&function.name, |successor| &successor.symbol);
    let finding = |kind, problem: &str, next: &str| {
        let mut message = format!("`{symbol}`, as the base has it, fails on this branch's code, {problem}");
        let helpers = Vec::from_iter(&lineage.changed_helpers);
        if !helpers.is_empty() {
            message += &format!(" (the branch edits {})", first_few(&helpers, FILES_NAMED));
        }
        let line = test.successor.map_or(0, |successor| successor.line);
        Finding { line, ..Finding::new(kind, path, symbol, "red as the base has it") }
            .saying(message, next)
            .showing(abridged(&test.result.output))
            .for_this_branch(change.scope.base().blob_for_digest(path))
    };

    if test.successors_in(now).is_empty() {
        let left_out = tests.triage().left_out.clone();
        let is_left_out = left_out.iter().any(|(suite, ids)| ids.iter().any(|id| test.is_succeeded_by(suite, id)));
        return if is_left_out { None } else { Some(finding(FindingKind::TestRemoved, "and no longer runs", RESTORE)) };
    }
    let before = test.successors_in(&on_old_code.outcomes);
    let is_edited = test.successor.is_some_and(|successor| lineage.before_its_edit(successor).is_some());
    if on_old_code.unbuilt.contains(&test.suite) && (is_edited || before.is_empty()) {
        return Some(finding(FindingKind::TestUncompared, "and its new form does not build on the base", SEE_TO_IT));
    }
    let is_red_before = |twin: &&Unit| tests.verdict(twin, &on_old_code.outcomes) == Some(TestVerdict::Red);
    let passed_before =
        !before.is_empty() && before.iter().all(|result| tests.verdict_of(result) <= TestVerdict::Green);
    if passed_before && !twins(lineage, test).iter().any(is_red_before) {
        let next = "Fix the code. If the change is meant, have the test demand the new behaviour.";
        return Some(finding(FindingKind::AssertionWeakened, "and as it is now, it passes on both", next));
    }
    let problem = "so the behaviour that it checks has changed";
    Some(Finding { blocking: false, ..finding(FindingKind::ExpectationChanged, problem, "Check that this is meant.") })
}
