//! Finds tests that pass on the base and no longer run, although their own text is still there.
//!
//! Only running shows it. A class may have lost the parent whose tests it inherited, or gained a set-up that skips. So
//! the edited test files are run as the base has them, and the results are compared.

use std::collections::{BTreeMap, BTreeSet};

use crate::gates::tamper::RESTORE;
use crate::language::{FileClass, text};
use crate::model::{Error, Finding, FindingKind, Result, counted, file_name_of};
use crate::testing::language_tests::{LanguageTests, OtherTreeRun};
use crate::testing::source::Unit;
use crate::testing::source::changed::ChangedTests;
use crate::testing::{Outcomes, Suite, TestFunction, TestId, TestSets};

/// The tests of one class, or those of one file that are in no class, make one finding.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Holder<'a> {
    path: &'a str,
    class: Option<&'a str>,
}

/// `now` are the outcomes of the branch's tests.
pub(super) fn find(tests: &LanguageTests<'_, '_>, now: &Outcomes) -> Result<Vec<Finding>> {
    let change = tests.session.change;
    let language = tests.part.language;
    let base = change.scope.base();
    let mut edited = change.new_paths();
    edited.retain(|path| base.files.contains_key(*path) && language.classify(path) == Some(FileClass::Test));
    // Where tests are only names, nothing is inherited, and `tamper` reads all that there is.
    let is_flat = now.values().flat_map(|outcome| &outcome.tests).all(|test| test.id.function().is_only_a_name());
    if edited.is_empty() || is_flat {
        return Ok(Vec::new());
    }
    let Some(source) = tests.session.changed_tests(language)? else { return Ok(Vec::new()) };
    let before = run_on_the_base(tests, &edited, now)?;
    let left_out = tests.triage().left_out.clone();

    let mut lost: BTreeMap<Holder<'_>, BTreeSet<&str>> = BTreeMap::new();
    for (suite, outcome) in &before {
        let passed_now = now.get(suite).into_iter().flat_map(|outcome| outcome.passed()).map(|test| &test.id);
        let excused = left_out.get(suite).into_iter().flatten();
        let still_run: BTreeSet<&TestFunction> = passed_now.chain(excused).map(TestId::function).collect();
        for test in outcome.passed() {
            let function = test.id.function();
            let Some(path) = file_of(function, &edited) else { continue };
            let holder = Holder { path, class: function.containers.last().map(String::as_str) };
            let text = change.scope.tree.source(path)?;
            let has_its_class = holder.class.is_none_or(|class| declares(&text, class));
            if has_its_class && is_silenced(&source, suite, &test.id, &holder, &still_run) {
                lost.entry(holder).or_default().insert(&function.name);
            }
        }
    }
    Ok(lost.iter().map(|(holder, names)| finding(holder, names).for_this_branch(&base.files[holder.path])).collect())
}

/// Runs only the tests of the `edited` files.
fn run_on_the_base(tests: &LanguageTests<'_, '_>, edited: &[&str], now: &Outcomes) -> Result<Outcomes> {
    let mut skip = TestSets::new();
    for (suite, outcome) in now {
        let others = outcome.tests.iter().filter(|test| file_of(test.id.function(), edited).is_none());
        skip.insert(suite.clone(), others.map(|test| test.id.clone()).collect());
    }
    tests.stage("running the edited test files on the base");
    match tests.run_on(&OtherTreeRun::of_suites(tests.session.change.scope.base(), &tests.suites.affected(), &skip)) {
        // What cannot run on the base cannot have been silenced.
        Err(Error::Unmeasured { .. } | Error::Setup { .. }) => Ok(Outcomes::new()),
        ran => Ok(ran?.outcomes),
    }
}

/// The one of `paths` that holds a test. Where the runner tells no file, that is the one named after the test's class.
fn file_of<'p>(test: &TestFunction, paths: &[&'p str]) -> Option<&'p str> {
    let holds_it = |path: &&str| match (&test.file, test.containers.last()) {
        (Some(file), _) => format!("/{path}").ends_with(&format!("/{file}")),
        (None, Some(class)) => file_name_of(path).split('.').next() == Some(class),
        (None, None) => false,
    };
    paths.iter().copied().find(holds_it)
}

/// For a test that passes on the base. One that was removed, renamed or given a skip is for `tamper` to judge.
fn is_silenced(
    source: &ChangedTests,
    suite: &Suite,
    id: &TestId,
    holder: &Holder<'_>,
    still_run: &BTreeSet<&TestFunction>,
) -> bool {
    let name = &id.function().name;
    let runs = still_run.contains(id.function());
    if let Some(written) = source.old.iter().find(|unit| unit.is_run_as(suite, id)) {
        return !runs && source.new.iter().any(|unit| is_as_it_was(written, unit));
    }
    // The class inherits this test.
    let defines_it = |units: &[Unit]| units.iter().any(|unit| unit.name == *name);
    let was_removed_from_the_parent = defines_it(&source.old) && !defines_it(&source.new);
    let is_overridden = || source.new.iter().any(|unit| unit.name == *name && is_empty_override(unit, holder));
    !was_removed_from_the_parent && (!runs || is_overridden())
}

fn is_as_it_was(old: &Unit, new: &Unit) -> bool {
    new.is_test && old.path == new.path && old.symbol == new.symbol && old.skips.len() == new.skips.len()
}

/// It takes an inherited test's place, and neither asserts nor calls its parent.
fn is_empty_override(unit: &Unit, holder: &Holder<'_>) -> bool {
    let is_in_the_class = holder.class.is_some() && unit.containers.last().map(String::as_str) == holder.class;
    let calls_its_parent = ["super", "parent"].iter().any(|word| unit.words.contains(*word));
    let may_assert = unit.words.iter().any(|word| ["assert", "check", "expect"].iter().any(|verb| word.contains(verb)));
    unit.path == holder.path && is_in_the_class && unit.demands.is_empty() && !calls_its_parent && !may_assert
}

fn declares(source: &[u8], class: &str) -> bool {
    let words: Vec<&[u8]> = text::words(source).map(|(_, word)| word).collect();
    words.windows(2).any(|pair| pair == [b"class", class.as_bytes()])
}

fn finding(holder: &Holder<'_>, tests: &BTreeSet<&str>) -> Finding {
    let names = Vec::from_iter(tests.iter().copied()).join(", ");
    Finding::new(FindingKind::TestRemoved, holder.path, holder.class.unwrap_or_default(), &names)
        .saying(format!("{} that the base passes can no longer fail here", counted(tests.len(), "test")), RESTORE)
        .showing(names)
}
