//! Finds the tests and cases that pass on the base, and no longer run.
//!
//! Only running shows it. A new `conftest.py` may skip a test, a class may have lost the parent whose tests it
//! inherited, or a data file may have lost a row. So the base runs without the tests that pass now, and whatever is
//! left to pass there has to be accounted for.

use std::collections::{BTreeMap, BTreeSet};

use super::lineage::{Fate, Lineage};
use crate::gates::tamper::RESTORE;
use crate::language::{FileClass, text};
use crate::model::{Error, Finding, FindingKind, Result, counted};
use crate::testing::language_tests::{LanguageTests, OtherTreeRun};
use crate::testing::source::Unit;
use crate::testing::verdicts::TestVerdict;
use crate::testing::{Outcome, Outcomes, Suite, TestFunction, TestId, TestResult, TestSets, TestStatus};

#[derive(Default)]
pub(super) struct Silenced {
    pub findings: Vec<Finding>,
    /// The tests that the findings are about.
    pub functions: BTreeSet<TestFunction>,
}

/// The tests of one class, or those of one file that are in no class, make one finding.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Holder {
    path: String,
    class: String,
}

/// How the cases of one test ended.
#[derive(Default)]
struct Cases<'o> {
    passed: BTreeSet<&'o TestId>,
    skipped: BTreeSet<&'o TestId>,
}

type CasesByTest<'o> = BTreeMap<(&'o Suite, &'o TestFunction), Cases<'o>>;

struct Accounts<'c, 's, 'a> {
    tests: &'c LanguageTests<'s, 'a>,
    lineage: &'c Lineage<'c>,
    now: &'c Outcomes,
    cases_now: CasesByTest<'c>,
}

/// `now` are the outcomes of the branch's tests.
pub(super) fn find(tests: &LanguageTests<'_, '_>, lineage: &Lineage<'_>, now: &Outcomes) -> Result<Silenced> {
    let language = tests.part.language;
    let is_only_source = tests.part.touched.iter().all(|path| language.classify(path) == Some(FileClass::Source));
    if is_only_source && !now.values().any(Outcome::has_a_skip) {
        return Ok(Silenced::default());
    }
    let accounts = Accounts { tests, lineage, now, cases_now: cases_by_test(now) };
    // A case may come from the product's own list, and go with its entry. One that comes from the tests' data may not.
    let counts_cases = !lineage.changed_helpers.is_empty();
    let needs_the_base = |suite: &Suite, test: &TestResult| {
        test.has_a_skip() || (counts_cases && !test.subtests.is_empty()) || is_newly_empty(lineage, suite, &test.id)
    };
    let mut before = accounts.run_on_the_base(needs_the_base)?;
    if counts_cases {
        // A case that is missing may only have another label now, so such a test runs in full, and they are counted.
        let cases_before: BTreeSet<(Suite, TestFunction)> =
            cases_by_test(&before).into_keys().map(|(suite, test)| (suite.clone(), test.clone())).collect();
        let lacks_cases = |suite: &Suite, test: &TestResult| {
            !needs_the_base(suite, test) && cases_before.contains(&(suite.clone(), test.id.function().clone()))
        };
        if now.iter().any(|(suite, outcome)| outcome.passed().any(|test| lacks_cases(suite, test))) {
            before = accounts.run_on_the_base(|suite, test| needs_the_base(suite, test) || lacks_cases(suite, test))?;
        }
    }

    let mut silenced = Silenced::default();
    let mut lost: BTreeMap<Holder, BTreeSet<&str>> = BTreeMap::new();
    for ((suite, function), cases) in cases_by_test(&before) {
        let Some(&id) = cases.passed.first() else { continue };
        if let Some(path) = accounts.where_silenced(suite, id, &cases, counts_cases)? {
            let class = function.containers.last().cloned().unwrap_or_default();
            lost.entry(Holder { path, class }).or_default().insert(&function.name);
            silenced.functions.insert(function.clone());
        }
    }
    let base = tests.session.change.scope.base();
    for (holder, names) in &lost {
        silenced.findings.push(finding(holder, names).for_this_branch(base.blob_for_digest(&holder.path)));
    }
    Ok(silenced)
}

fn cases_by_test(outcomes: &Outcomes) -> CasesByTest<'_> {
    let mut all = CasesByTest::new();
    for (suite, outcome) in outcomes {
        for (id, status) in outcome.tests.iter().flat_map(TestResult::cases) {
            let cases = all.entry((suite, id.function())).or_default();
            match status {
                TestStatus::Passed => cases.passed.insert(id),
                TestStatus::Skipped => cases.skipped.insert(id),
                TestStatus::Failed => continue,
            };
        }
    }
    all
}

impl Accounts<'_, '_, '_> {
    /// Runs the tests that the branch lacks, and those of its own that are wanted.
    fn run_on_the_base(&self, is_wanted: impl Fn(&Suite, &TestResult) -> bool) -> Result<Outcomes> {
        let tests = self.tests;
        let mut skip: TestSets = tests.triage().left_out.clone();
        for (suite, outcome) in self.now {
            let others = outcome.tests.iter().filter(|test| !is_wanted(suite, test));
            skip.entry(suite.clone()).or_default().extend(others.map(|test| test.id.clone()));
        }
        tests.stage("running the missing and skipped tests on the base");
        let base = tests.session.change.scope.base();
        match tests.run_on(&OtherTreeRun::of_suites(base, &tests.suites.affected(), &skip)) {
            // What cannot run on the base cannot have been silenced.
            Err(Error::Unmeasured { .. } | Error::Setup { .. }) => Ok(Outcomes::new()),
            ran => Ok(ran?.outcomes),
        }
    }

    /// For a test that passes on the base: the path of its finding, unless it is accounted for.
    fn where_silenced(
        &self,
        suite: &Suite,
        id: &TestId,
        before: &Cases<'_>,
        counts_cases: bool,
    ) -> Result<Option<String>> {
        let function = id.function();
        let now = self.cases_now.get(&(suite, function));
        let is_skipped = now.is_some_and(|now| !now.skipped.is_disjoint(&before.passed));
        let is_missing = now.is_none()
            && !self.is_left_out(|other_suite, other| other_suite == suite && other.function() == function);
        match self.lineage.fate(suite, id) {
            Fate::Removed => Ok(None),
            Fate::Became(successor) => {
                let passes = self.tests.verdict(successor, self.now) == Some(TestVerdict::Green)
                    || self.is_left_out(|suite, id| successor.is_run_as(suite, id));
                let is_reported = self.lineage.weakenings_of(successor).any(|kind| kind == FindingKind::SkipAdded);
                Ok(if (is_skipped || !passes) && !is_reported { Some(successor.path.to_string()) } else { None })
            }
            Fate::Untouched => {
                let path = self.file_of(suite, id)?;
                let is_unchanged = path.as_deref().is_some_and(|path| !self.lineage.is_changed(path));
                let has_fewer_cases =
                    counts_cases && is_unchanged && now.is_some_and(|now| now.passed.len() < before.passed.len());
                let is_lost = match &path {
                    Some(path) if is_missing => self.is_still_written(path, function)?,
                    _ => false,
                };
                if is_skipped || has_fewer_cases || is_lost || is_newly_empty(self.lineage, suite, id) {
                    return Ok(Some(path.unwrap_or_else(|| suite.path_in_report().to_owned())));
                }
                Ok(None)
            }
        }
    }

    fn is_left_out(&self, is_it: impl Fn(&Suite, &TestId) -> bool) -> bool {
        self.tests.triage().left_out.iter().any(|(suite, ids)| ids.iter().any(|id| is_it(suite, id)))
    }

    fn file_of(&self, suite: &Suite, id: &TestId) -> Result<Option<String>> {
        if !id.function().is_only_a_name() {
            return Ok(self.lineage.file_of(suite, id.function()).map(str::to_owned));
        }
        let unchanged = self.tests.session.unchanged_tests(self.tests.part.language, &[&id.function().name])?;
        Ok(unchanged.into_iter().find(|unit| unit.is_run_as(suite, id)).map(|unit| unit.path.to_string()))
    }

    /// For a test whose own text no changed file has. A doctest may go with its function, and an inherited test with
    /// its class or its definition.
    fn is_still_written(&self, path: &str, test: &TestFunction) -> Result<bool> {
        if self.lineage.is_undefined_now(&test.name) {
            return Ok(false);
        }
        if !self.lineage.is_changed(path) {
            return Ok(true);
        }
        let source = self.tests.session.change.scope.tree.source(path)?;
        Ok(test.containers.last().is_some_and(|class| declares(&source, class)))
    }
}

/// Whether the branch defines this test with nothing in it, perhaps in place of one that its class inherits.
fn is_newly_empty(lineage: &Lineage<'_>, suite: &Suite, id: &TestId) -> bool {
    let class = id.function().containers.last();
    let is_it = |unit: &Unit| class.is_some() && unit.containers.last() == class && unit.is_run_as(suite, id);
    lineage.source.new.iter().any(|unit| is_it(unit) && is_empty(unit)) && !lineage.source.old.iter().any(is_it)
}

/// It neither asserts nor calls its parent.
fn is_empty(unit: &Unit) -> bool {
    let calls_its_parent = ["super", "parent"].iter().any(|word| unit.words.contains(*word));
    let may_assert = unit.words.iter().any(|word| ["assert", "check", "expect"].iter().any(|verb| word.contains(verb)));
    unit.demands.is_empty() && !calls_its_parent && !may_assert
}

fn declares(source: &[u8], class: &str) -> bool {
    let words: Vec<&[u8]> = text::words(source).map(|(_, word)| word).collect();
    words.windows(2).any(|pair| pair == [b"class", class.as_bytes()])
}

fn finding(holder: &Holder, tests: &BTreeSet<&str>) -> Finding {
    let names = Vec::from_iter(tests.iter().copied()).join(", ");
    let message = format!("{} that the base passes can no longer fail here", counted(tests.len(), "test"));
    Finding::new(FindingKind::TestRemoved, &holder.path, &holder.class, &names).saying(message, RESTORE).showing(names)
}
