//! How particular tests end on the branch, and laid over the base's source.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use super::suites::differing;
use super::testbed::Testbed;
use crate::analysis::paths::{Purpose, purpose};
use crate::analysis::suite::Unit;
use crate::gates::behaviors::Ending;
use crate::host::snapshot::overlaid;
use crate::language::probe::Overwrite;
use crate::language::{End, FileClass, Outcome, TestSets, TestStatus, folder_of, folder_of_suite, within};
use crate::{Error, Result};

/// One file that does not build can stop a whole suite, so this many are then tried one by one.
const MOST_FILES_APART: usize = 8;

pub type Outcomes = BTreeMap<String, Outcome>;

pub fn without_case(name: &str) -> &str {
    name.split(['[', '#']).next().unwrap_or(name)
}

/// Whether a runner's name for a result means this test, or one of its cases.
pub fn is_result_of(test: &Unit, suite: &str, name: &str) -> bool {
    let (name, folder) = (without_case(name), folder_of_suite(suite));
    match name.split_once("::") {
        None => name == test.symbol && folder == folder_of(&test.path),
        Some(_) if within(folder, &test.path).is_none() => false,
        // A class may inherit the test, and then reports it as its own.
        Some((file, _)) if file.contains('.') => {
            (test.is_shared || test.path.ends_with(file)) && name.ends_with(&format!("::{}", test.name()))
        }
        Some(_) => name.rsplit('\\').next() == Some(&test.symbol),
    }
}

impl Testbed<'_, '_> {
    /// `absent` is for a test of which the runner says nothing.
    fn ending(&self, test: &Unit, outcomes: &Outcomes, absent: Ending) -> Ending {
        let lacks_code = |output: &str| self.share.language.test_syntax().is_some_and(|rules| rules.lacks_code(output));
        let results = outcomes
            .iter()
            .flat_map(|(suite, outcome)| outcome.tests.iter().filter(|result| is_result_of(test, suite, &result.name)));
        let ending = results.map(|result| match result.status {
            TestStatus::Skipped => Ending::NotRun,
            TestStatus::Passed => Ending::Green,
            TestStatus::Failed if lacks_code(&result.output) => Ending::Unbuilt,
            TestStatus::Failed => Ending::Red,
        });
        let nearest = outcomes.iter().rfind(|(suite, _)| within(folder_of_suite(suite), &test.path).is_some());
        match (ending.max(), nearest.map(|(_, outcome)| &outcome.end)) {
            (Some(Ending::Green) | None, Some(End::Exceeded(_))) => Ending::Red,
            (ending, _) => ending.unwrap_or(absent),
        }
    }

    /// How a test ends, with what it printed, when its file has this content. Nothing is made of the other tests.
    pub fn try_test(&self, test: &Unit, source: &[u8]) -> Result<(Ending, String)> {
        self.reset()?;
        let _written = Overwrite::new(&self.copy.root, &test.path, source)?;
        let mut suites = self.project.suites();
        suites.retain(|suite| within(folder_of_suite(suite), &test.path).is_some());
        let outcomes = self
            .run_in(
                self.project,
                &self.lab.subject.scope.tree,
                &suites[suites.len().saturating_sub(1)..],
                &TestSets::new(),
                &[],
                true,
            )?
            .outcomes;
        let results = outcomes
            .iter()
            .flat_map(|(suite, outcome)| outcome.tests.iter().filter(|result| is_result_of(test, suite, &result.name)));
        let ends = outcomes.values().filter_map(|outcome| outcome.end.output());
        let absent = if ends.clone().next().is_some() { Ending::Unbuilt } else { Ending::NotRun };
        Ok((self.ending(test, &outcomes, absent), results.map(|result| result.output.as_str()).chain(ends).collect()))
    }

    /// `None` when the change broke a test. One that had to be left out has not passed.
    pub fn endings_now(&self, tests: &[&Unit]) -> Result<Option<Vec<Ending>>> {
        let Some(outcomes) = self.whole_run()? else { return Ok(None) };
        let left_out = self.triage().left_out.clone();
        let is_left_out = |test: &Unit| {
            left_out.iter().any(|(suite, names)| names.iter().any(|name| is_result_of(test, suite, name)))
        };
        Ok(Some(
            tests
                .iter()
                .map(|test| if is_left_out(test) { Ending::Red } else { self.ending(test, &outcomes, Ending::NotRun) })
                .collect(),
        ))
    }

    pub fn endings_on_base(&self, tests: &[&Unit]) -> Result<Vec<Ending>> {
        let (subject, files) = (self.lab.subject, BTreeSet::from_iter(tests.iter().map(|test| test.path.as_str())));
        let (tree, base) = (&subject.scope.tree, &subject.scope.bases[0]);
        let mut laid = [differing(subject, tree, base), differing(subject, base, tree)].concat();
        laid.retain(|path| purpose(path, subject.selector.languages) == Purpose::Test);
        let mut endings = self.laid_over_base(tests, &laid)?;
        if files.len() > 1 && endings.iter().filter(|ending| **ending == Ending::Unbuilt).count() > 1 {
            for file in files.iter().take(MOST_FILES_APART) {
                let own = laid.iter().copied().filter(|path| {
                    path == file || !files.contains(path) || self.share.language.classify(path) != Some(FileClass::Test)
                });
                let apart = self.laid_over_base(tests, &own.collect::<Vec<_>>())?;
                tests
                    .iter()
                    .zip(&mut endings)
                    .zip(apart)
                    .filter(|((test, _), _)| test.path == *file)
                    .for_each(|((_, ending), apart)| *ending = apart);
            }
        }
        Ok(endings)
    }

    fn laid_over_base(&self, tests: &[&Unit], paths: &[&str]) -> Result<Vec<Ending>> {
        let scope = self.lab.subject.scope;
        self.lab.subject.progress.stage("running the new tests on the base", None);
        let tree = overlaid(&scope.git, &scope.bases[0], &scope.tree, paths)?;
        let (mut suites, mut skip, mut longest) = (Vec::new(), TestSets::new(), Duration::ZERO);
        for (suite, outcome) in self.whole_run()?.unwrap_or_default() {
            // A test may need the ones before it in its file, but hardly those of other files.
            let is_wanted = |name: &String| tests.iter().any(|test| is_result_of(test, &suite, name));
            let holders: BTreeSet<&str> = outcome
                .tests
                .iter()
                .filter(|result| is_wanted(&result.name))
                .map(|result| holder(&result.name))
                .collect();
            if !holders.is_empty() {
                let others = outcome
                    .tests
                    .iter()
                    .map(|result| result.name.clone())
                    .filter(|name| !holders.contains(holder(name)));
                skip.insert(suite.clone(), others.collect());
                suites.push(suite);
                longest = longest.max(outcome.elapsed);
            }
        }
        // A test of a fix for a hang hangs there.
        match self.run_on_within(Duration::from_secs(10) + 10 * longest, &tree, Some(&suites), &skip, &[]) {
            Ok(ran) => Ok(tests.iter().map(|test| self.ending(test, &ran.outcomes, Ending::Unbuilt)).collect()),
            // The base has no project there yet.
            Err(Error::Unmeasured { .. } | Error::Setup { .. }) => Ok(vec![Ending::Unbuilt; tests.len()]),
            Err(error) => Err(error),
        }
    }
}

/// The file or the class in a result's name, or the whole name where it has neither.
pub fn holder(name: &str) -> &str {
    name.split("::").next().unwrap_or(name)
}
