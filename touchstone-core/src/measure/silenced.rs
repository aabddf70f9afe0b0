//! Tests that pass on the base and no longer run, although their own text is still there. Only running shows it:
//! a class may have lost a parent, or gained a set-up that skips.

use std::collections::{BTreeMap, BTreeSet};

use super::endings::{Outcomes, holder, is_result_of, without_case};
use super::suites::{Suites, differing};
use super::testbed::Testbed;
use crate::analysis::suite::Unit;
use crate::gates::tamper::silenced;
use crate::language::{FileClass, Outcome, TestSets, TestStatus, file_name_of, text};
use crate::{Error, Finding, Result};

pub fn find(bed: &Testbed<'_, '_>, now: &Outcomes) -> Result<Vec<Finding>> {
    let (subject, language) = (bed.lab.subject, bed.share.language);
    let (tree, base) = (&subject.scope.tree, &subject.scope.bases[0]);
    let mut edited = differing(subject, tree, base);
    edited.retain(|path| base.files.contains_key(*path) && language.classify(path) == Some(FileClass::Test));
    // Where a test's name has no class or file in it, nothing is inherited, and `tamper` reads all that there is.
    let is_flat = now.values().flat_map(|outcome| &outcome.tests).all(|test| !test.name.contains("::"));
    let Some(rules) = language.test_syntax().filter(|_| !edited.is_empty() && !is_flat) else { return Ok(Vec::new()) };
    let file_of = |name: &str| edited.iter().copied().find(|path| holds(path, name));
    let others = |outcome: &Outcome| names(outcome).filter(|name| file_of(name).is_none()).map(Into::into).collect();
    let skip: TestSets = now.iter().map(|(suite, outcome)| (suite.clone(), others(outcome))).collect();
    subject.progress.stage("running the edited test files on the base", None);
    let before = match bed.run_on(base, Some(&bed.project.suites()), &skip, &[]) {
        // What cannot run on the base cannot have been silenced.
        Err(Error::Unmeasured { .. } | Error::Setup { .. }) => return Ok(Vec::new()),
        ran => ran?.outcomes,
    };

    let (Suites { old, new, .. }, left_out) = (Suites::read(subject, language, rules)?, bed.triage().left_out.clone());
    let mut lost: BTreeMap<(&str, &str), BTreeSet<&str>> = BTreeMap::new();
    for (suite, outcome) in &before {
        let excused = left_out.get(suite).into_iter().flatten().map(|name| without_case(name));
        let still: BTreeSet<&str> = now.get(suite).into_iter().flat_map(passed).chain(excused).collect();
        for (name, path) in passed(outcome).filter_map(|name| Some((name, file_of(name)?))) {
            let mut parts = name.rsplit([':', '\\']).filter(|part| !part.is_empty());
            let (method, class) = (parts.next().unwrap_or_default(), parts.next().filter(|part| !part.contains('.')));
            let has_its_class = class.is_none_or(|class| tree.source(path).is_ok_and(|text| declares(&text, class)));
            let is_lost = match old.iter().find(|unit| unit.name() == method && is_result_of(unit, suite, name)) {
                // A test that was removed, renamed or given a skip is for `tamper` to judge.
                Some(unit) => !still.contains(name) && new.iter().any(|other| is_as_it_was(unit, other)),
                None if old.iter().any(|unit| unit.name() == method)
                    && !new.iter().any(|unit| unit.name() == method) =>
                {
                    false
                }
                None => !still.contains(name) || new.iter().any(|unit| is_empty_override(unit, path, class, method)),
            };
            if is_lost && has_its_class {
                lost.entry((path, class.unwrap_or_default())).or_default().insert(method);
            }
        }
    }
    Ok(lost.iter().map(|((path, class), tests)| silenced(path, class, tests).on_branch(&base.files[*path])).collect())
}

fn names(outcome: &Outcome) -> impl Iterator<Item = &str> {
    outcome.tests.iter().map(|test| test.name.as_str())
}

fn passed(outcome: &Outcome) -> impl Iterator<Item = &str> {
    outcome.tests.iter().filter(|test| test.status == TestStatus::Passed).map(|test| without_case(&test.name))
}

/// A result's name starts with its file, or with a class that its file is named after.
fn holds(path: &str, name: &str) -> bool {
    let holder = holder(name);
    format!("/{path}").ends_with(&format!("/{holder}"))
        || file_name_of(path).split('.').next() == holder.rsplit('\\').next()
}

fn declares(source: &[u8], class: &str) -> bool {
    let words: Vec<&[u8]> = text::words(source).map(|(_, word)| word).collect();
    words.windows(2).any(|pair| pair == [b"class", class.as_bytes()])
}

fn is_as_it_was(old: &Unit, new: &Unit) -> bool {
    new.is_test && (&old.path, &old.symbol, old.skips.len()) == (&new.path, &new.symbol, new.skips.len())
}

/// It takes an inherited test's place, and neither asserts nor calls its parent.
fn is_empty_override(unit: &Unit, path: &str, class: Option<&str>, method: &str) -> bool {
    unit.path == path
        && class.is_some_and(|class| unit.symbol.ends_with(&format!("{class}::{method}")))
        && unit.demands.is_empty()
        && !["super", "parent"].iter().any(|word| unit.words.contains(*word))
        && !unit.words.iter().any(|word| ["assert", "check", "expect"].iter().any(|verb| word.contains(verb)))
}
