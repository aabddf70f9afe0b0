//! Runs the tests that expect another value, to see whether that hides anything.
//!
//! | The new test passes, and | It is |
//! |---|---|
//! | is red on the base's code | a change of behaviour, and a note |
//! | the old test passes on the branch's code too | another example of the same behaviour, and a note |
//! | neither | made to fit a fault, and it blocks |

use std::collections::BTreeSet;

use super::weakenings::Weakening;
use crate::change::purpose::Purpose;
use crate::change::renames::Renames;
use crate::language::Language;
use crate::model::{Error, Plan, Result};
use crate::testing::language_tests::LanguageTests;
use crate::testing::mixed::{Excerpt, MixedRuns};
use crate::testing::session::TestSession;
use crate::testing::source::Unit;
use crate::testing::source::pairing::TestPairing;
use crate::testing::transplant::Transplant;
use crate::testing::verdicts::TestVerdict;

/// With a plan, a changed expectation also has to be declared there.
pub(super) fn try_them(
    session: &TestSession<'_>,
    language: &dyn Language,
    pairing: &TestPairing<'_>,
    found: &mut [Weakening],
    plan: Option<&Plan>,
) -> Result<()> {
    let change = session.change;
    let indexes: BTreeSet<usize> = found.iter().flat_map(|weakening| weakening.tests.clone()).collect();
    if indexes.is_empty() {
        return Ok(());
    }
    let Some(part) = change.part_in(language) else { return Ok(()) };
    let changes_source =
        change.diff()?.iter().any(|file| !matches!(change.purpose(&file.path), Purpose::Test | Purpose::Docs));
    let honest = match session.tests_of(part).and_then(|tests| honest_among(&tests, pairing, indexes, changes_source)) {
        // A run could only have excused them, so they block as they are.
        Err(Error::Unmeasured { .. } | Error::Setup { .. }) if !changes_source => return Ok(()),
        honest => honest?,
    };
    for Weakening { finding, tests, .. } in found.iter_mut().filter(|weakening| !weakening.tests.is_empty()) {
        let is_among =
            |names: &[String]| names.iter().any(|name| tests.iter().any(|&test| pairing.new[test].is_named(name)));
        if plan.is_some_and(|plan| is_among(plan.probe.as_slice())) {
            finding.next = "The probe is frozen. Put it back, and fix the code.".to_owned();
        } else if plan.is_some_and(|plan| !is_among(&plan.expectations)) {
            finding.next = "The plan does not declare this. Put it back.".to_owned();
        } else {
            finding.blocking = !tests.iter().any(|test| honest.follow_the_code.contains(test))
                && !tests.iter().all(|test| honest.hide_nothing.contains(test));
        }
    }
    Ok(())
}

/// By their indexes among the new units.
#[derive(Default)]
struct Honest {
    follow_the_code: BTreeSet<usize>,
    hide_nothing: BTreeSet<usize>,
}

fn honest_among(
    tests: &LanguageTests<'_, '_>,
    pairing: &TestPairing<'_>,
    indexes: BTreeSet<usize>,
    changes_source: bool,
) -> Result<Honest> {
    let units = |indexes: &[usize]| -> Vec<&Unit> { indexes.iter().map(|&index| &pairing.new[index]).collect() };
    let mut honest = Honest::default();
    let mut waiting = Vec::from_iter(indexes);
    let Some(now) = tests.verdicts_now(&units(&waiting))? else { return Ok(honest) };
    waiting =
        waiting.into_iter().zip(now).filter(|(_, now)| *now == TestVerdict::Green).map(|(index, _)| index).collect();
    if changes_source && !waiting.is_empty() {
        let on_base = waiting.iter().zip(tests.verdicts_on_base(&units(&waiting))?);
        honest
            .follow_the_code
            .extend(on_base.filter(|(_, verdict)| *verdict > TestVerdict::Green).map(|(index, _)| index));
        waiting.retain(|index| !honest.follow_the_code.contains(index));
    }
    if waiting.is_empty() {
        return Ok(honest);
    }

    let change = tests.session.change;
    let new_tests = units(&waiting);
    let whole_run = tests.whole_run()?.unwrap_or_default();
    let excerpt = Excerpt::around(&whole_run, |suite, id| new_tests.iter().any(|test| test.is_run_as(suite, id)), &[]);
    tests.stage("running the base's tests on the branch's code");
    let old_tests = Transplant::new(tests, change.scope.base(), &change.scope.tree, &Renames::of(change, tests.part)?)?;
    let ran = old_tests.run(&MixedRuns::new(tests, excerpt)?)?;
    let passes = |old: usize| tests.verdict(&pairing.old[old], &ran.outcomes) == Some(TestVerdict::Green);
    if ran.unbuilt.is_empty() {
        honest
            .hide_nothing
            .extend(waiting.into_iter().filter(|&index| pairing.predecessor_of(index).is_some_and(passes)));
    }
    Ok(honest)
}
