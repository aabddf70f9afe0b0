//! `behaviors`: each test that a branch adds passes, and shows what the plan says that it shows.
//!
//! A test that would have passed before the change proves nothing about the change. So the new tests are also run on
//! the base's code. If a plan says that `test_discount` is for a change of behaviour, and it passes there, the branch
//! fails. Without a plan that is a note, and only if no new test fails there.

mod rule;

use self::rule::{Evidence, Intent};
use super::Gate;
use super::context::GateContext;
use super::declaration::{Circumstance, Declaration, Lane, Need, OptIn, RunsOn, ScoreRule};
use super::measurement::Measurement;
use crate::model::RepoPath;
use crate::model::{Finding, ItemKind, Plan, Result, counted};
use crate::testing::language_tests::BREAKS_A_TEST;
use crate::testing::source::Unit;
use crate::testing::source::changed::ChangedTests;
use crate::testing::source::pairing::TestPairing;
use crate::testing::verdicts::TestVerdict;

pub(crate) struct Behaviors;

struct PlannedTest<'p> {
    name: &'p str,
    intent: Intent,
}

struct TriedTest {
    path: RepoPath,
    /// `None` for a test that does not even run on the branch.
    on_base: Option<TestVerdict>,
}

impl Gate for Behaviors {
    fn declaration(&self) -> Declaration {
        Declaration {
            runs_by_default: RunsOn::Branches,
            opt_in: OptIn::Always,
            lane: Lane::Tests,
            needs: &[Need::TestInputs, Need::WholeTestRun],
            record_depends_on: &[Circumstance::Toolchain, Circumstance::Plan, Circumstance::Machine],
            score: ScoreRule { weight: 20, is_hard: true, position: 2 },
        }
    }

    fn measure(&self, context: &GateContext<'_>) -> Result<Measurement> {
        let plan = context.request.plan.as_ref();
        let planned = plan.map(planned_tests).unwrap_or_default();
        let intent_of =
            |test: &Unit| planned.iter().find(|it| test.is_test && test.is_named(it.name)).map(|it| it.intent);
        let mut unfound: Vec<&str> = planned.iter().map(|test| test.name).collect();
        let mut findings = Vec::new();
        let mut tried = Vec::new();
        for part in &context.change.by_language {
            let Some(ChangedTests { old, new, unparsed }) = context.tests.changed_tests(part.language)? else {
                continue;
            };
            findings.extend(unparsed);
            let added = TestPairing::new(&old, &new).added_tests();
            let unchanged = context.tests.unchanged_tests(part.language, &unfound)?;
            let mut chosen: Vec<&Unit> = Vec::new();
            for (index, test) in new.iter().chain(&unchanged).enumerate() {
                if added.contains(&index) || intent_of(test).is_some() {
                    chosen.push(test);
                }
            }
            if chosen.is_empty() {
                continue;
            }
            unfound.retain(|name| !chosen.iter().any(|test| test.is_named(name)));

            let tests = context.tests.tests_of(part)?;
            let Some(now) = tests.verdicts_now(&chosen)? else {
                return Ok(Measurement::of(BREAKS_A_TEST, tests.triage().findings.clone()));
            };
            for ((test, now), on_base) in chosen.iter().zip(now).zip(tests.verdicts_on_base(&chosen)?) {
                findings.extend(rule::judge(&Evidence {
                    path: &test.path,
                    symbol: &test.symbol,
                    line: test.line,
                    now,
                    on_base,
                    intent: intent_of(test),
                    is_always_skipped: test.is_always_skipped(),
                }));
                let on_base = if now == TestVerdict::NotRun { None } else { Some(on_base) };
                tried.push(TriedTest { path: test.path.clone(), on_base });
            }
        }
        findings.extend(unfound.into_iter().map(rule::absent));
        Ok(summed_up(&tried, plan, findings))
    }
}

fn planned_tests(plan: &Plan) -> Vec<PlannedTest<'_>> {
    let mut tests = Vec::from_iter(plan.probe.iter().map(|name| PlannedTest { name, intent: Intent::ShowsABug }));
    for item in &plan.items {
        let intent = match item.kind {
            ItemKind::Changes => Intent::Changes,
            ItemKind::Preserves => Intent::Preserves,
            ItemKind::NoCode => continue,
        };
        tests.push(PlannedTest { name: &item.test, intent });
    }
    tests
}

fn summed_up(tried: &[TriedTest], plan: Option<&Plan>, mut findings: Vec<Finding>) -> Measurement {
    let Some(first) = tried.first() else { return Measurement::not_applicable("no test is added", findings) };
    let count = |verdict| tried.iter().filter(|test| test.on_base == Some(verdict)).count();
    let red = count(TestVerdict::Red);
    let unbuilt = count(TestVerdict::Unbuilt);
    if plan.is_none() && red + unbuilt == 0 {
        findings.push(rule::none_red(&first.path));
    }
    Measurement::of(
        format!("{}; on the base {red} red, {unbuilt} unable to build", counted(tried.len(), "test")),
        findings,
    )
}
