//! The gates that ask how tests end: `regression` and `behaviors`.

use super::silenced;
use super::suites::{Suites, parsed};
use super::testbed::Lab;
use crate::analysis::suite::{self, Unit};
use crate::gates::behaviors::{Ending, Evidence, absent, judge, none_red};
use crate::gates::tamper::Comparison;
use crate::language::{FileClass, Language, TestStatus, TestSyntax, text};
use crate::model::counted;
use crate::{Finding, Gate, GateReport, ItemKind, Plan, Result, Verdict};

const BROKEN: &str = "the change breaks a test";

pub fn regression(lab: &Lab<'_>) -> Result<GateReport> {
    let (mut findings, mut tests, mut suites) = (Vec::new(), 0, 0);
    for index in 0..lab.subject.shares.len() {
        let bed = lab.testbed(index)?;
        lab.subject.progress.stage("running the tests", None);
        let outcomes = bed.whole_run()?;
        findings.extend(bed.triage().findings.clone());
        let Some(outcomes) = outcomes else { return Ok(GateReport::of(Gate::Regression, BROKEN, findings)) };
        findings.extend(silenced::find(&bed, &outcomes)?);
        let counts = outcomes
            .values()
            .map(|outcome| outcome.tests.iter().filter(|test| test.status == TestStatus::Passed).count());
        counts.filter(|&count| count > 0).for_each(|count| (tests, suites) = (tests + count, suites + 1));
    }
    Ok(match tests {
        0 if !findings.iter().any(|finding| finding.blocking) => GateReport {
            findings,
            ..GateReport::new(Gate::Regression, Verdict::NotApplicable, "no test loads the change")
        },
        _ => GateReport::of(
            Gate::Regression,
            format!("{} in {}", counted(tests, "test"), counted(suites, "suite")),
            findings,
        ),
    })
}

/// Whether a plan's name for a test means this one: its own name, with as much of its class and its path as is given.
pub fn is_named(test: &Unit, name: &str) -> bool {
    let (name, whole) =
        (name.split(['[', '#', '(']).next().unwrap_or_default().trim(), format!("{}::{}", test.path, test.symbol));
    let name = name.rsplit('\\').next().unwrap_or(name);
    whole.strip_suffix(name).is_some_and(|rest| rest.is_empty() || rest.ends_with([':', '/']))
        || name == format!("{}::{}", test.path, test.name())
}

pub fn measure(lab: &Lab<'_>, plan: Option<&Plan>) -> Result<GateReport> {
    let planned: Vec<(&str, ItemKind)> = plan.map_or(Vec::new(), Plan::tests);
    let (mut findings, mut tried): (Vec<Finding>, Vec<(String, Ending)>) = Default::default();
    let mut unfound: Vec<&str> = planned.iter().map(|(name, _)| *name).collect();
    for (index, share) in lab.subject.shares.iter().enumerate() {
        let Some(rules) = share.language.test_syntax() else { continue };
        let Suites { old, new, unparsed } = Suites::read(lab.subject, share.language, rules)?;
        findings.extend(unparsed);
        let (added, elsewhere) =
            (Comparison::new(&old, &new).added(), unchanged_tests(lab, share.language, rules, &unfound)?);
        let kind_of =
            |test: &Unit| planned.iter().find(|(name, _)| test.is_test && is_named(test, name)).map(|(_, kind)| *kind);
        let candidates = new.iter().chain(&elsewhere).enumerate();
        let tests: Vec<&Unit> = candidates
            .filter(|(index, test)| added.contains(index) || kind_of(test).is_some())
            .map(|(_, test)| test)
            .collect();
        unfound.retain(|name| !tests.iter().any(|test| is_named(test, name)));
        if tests.is_empty() {
            continue;
        }
        let bed = lab.testbed(index)?;
        let Some(now) = bed.endings_now(&tests)? else {
            return Ok(GateReport::of(Gate::Behaviors, BROKEN, bed.triage().findings.clone()));
        };
        let needs_a_red =
            |test: &Unit| plan.is_some_and(|plan| plan.probe.as_ref().is_some_and(|probe| is_named(test, probe)));
        for ((test, now), on_base) in tests.iter().zip(now).zip(bed.endings_on_base(&tests)?) {
            let is_always_skipped = test.skips.iter().any(|(_, is_conditional)| !is_conditional);
            let (path, symbol, line, kind) = (&*test.path, &*test.symbol, test.line, kind_of(test));
            findings.extend(judge(&Evidence {
                path,
                symbol,
                line,
                now,
                on_base,
                kind,
                shows_a_bug: needs_a_red(test),
                is_always_skipped,
            }));
            tried.push((test.path.clone(), if now == Ending::NotRun { now } else { on_base }));
        }
    }
    findings.extend(unfound.into_iter().map(absent));
    let count = |ending| tried.iter().filter(|(_, on_base)| *on_base == ending).count();
    let (red, unbuilt) = (count(Ending::Red), count(Ending::Unbuilt));
    findings.extend(tried.first().filter(|_| plan.is_none() && red + unbuilt == 0).map(|(path, _)| none_red(path)));
    Ok(match tried.len() {
        0 => GateReport { findings, ..GateReport::new(Gate::Behaviors, Verdict::NotApplicable, "no test is added") },
        all => GateReport::of(
            Gate::Behaviors,
            format!("{}; on the base {red} red, {unbuilt} unable to build", counted(all, "test")),
            findings,
        ),
    })
}

/// The units of the unchanged test files that mention one of these names.
pub fn unchanged_tests(
    lab: &Lab<'_>,
    language: &dyn Language,
    rules: &dyn TestSyntax,
    names: &[&str],
) -> Result<Vec<Unit>> {
    let (tree, base) = (&lab.subject.scope.tree, &lab.subject.scope.bases[0]);
    let is_kept = |(path, blob): &(&String, &String)| {
        base.files.get(*path) == Some(blob) && language.classify(path) == Some(FileClass::Test)
    };
    let mut paths: Vec<&str> =
        tree.files.iter().filter(|_| !names.is_empty()).filter(is_kept).map(|(path, _)| path.as_str()).collect();
    tree.preload(paths.iter().copied())?;
    let own_names: Vec<&str> =
        names.iter().filter_map(|name| name.split(['[', '#', '(']).next()?.rsplit(':').next()).collect();
    paths.retain(|path| {
        tree.source(path).is_ok_and(|source| own_names.iter().any(|name| text::contains(&source, name)))
    });
    Ok(suite::units(rules, &parsed(language, tree, &paths)?))
}
