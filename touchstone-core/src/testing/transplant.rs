//! Gets one side's tests to run on the other side's code.
//!
//! If a branch renames `fee` to `charge`, the base's tests cannot even load its code, and would show nothing. So they
//! are given the new name too. If they still do not build, the branch's own tests are run on the base's data.

use std::collections::BTreeSet;

use super::language_tests::LanguageTests;
use super::mixed::MixedRuns;
use super::{Outcome, Outcomes, RunEnd, Suite, TestStatus};
use crate::change::renames::Renames;
use crate::host::snapshot::{overlaid, rewritten};
use crate::host::tree::Tree;
use crate::model::Result;

pub(crate) struct Transplant {
    renamed: Option<Tree>,
    as_they_are: Tree,
    /// The other side's data, under this side's tests.
    data_alone: Option<Tree>,
}

#[derive(Default)]
pub(crate) struct Transplanted {
    pub outcomes: Outcomes,
    /// The suites whose tests could not be built there. Any results of theirs are from the data alone.
    pub unbuilt: BTreeSet<Suite>,
}

impl Transplant {
    /// `renames` lead from the names of `donor`, which gives the tests, to those of `code`.
    pub(crate) fn new(tests: &LanguageTests<'_, '_>, donor: &Tree, code: &Tree, renames: &Renames) -> Result<Self> {
        let change = tests.session.change;
        let git = &change.scope.git;
        let paths = change.test_paths();
        let (test_code, data): (Vec<&str>, Vec<&str>) =
            paths.iter().partition(|path| change.languages.language_of_code(path).is_some());
        let as_they_are = overlaid(git, code, donor, &paths)?;

        let mut files = Vec::new();
        for path in &test_code {
            let source = donor.source(path)?;
            let with_new_names = renames.applied_to(&source);
            if *with_new_names != *source {
                files.push((*path, with_new_names));
            }
        }
        let renamed = if files.is_empty() { None } else { Some(rewritten(git, &as_they_are, &files)?) };
        let has_both = !data.is_empty() && !test_code.is_empty();
        let data_alone = if has_both { Some(overlaid(git, code, donor, &data)?) } else { None };
        Ok(Self { renamed, as_they_are, data_alone })
    }

    pub(crate) fn run(&self, runs: &MixedRuns<'_, '_, '_>) -> Result<Transplanted> {
        let mut outcomes = runs.run_tree(self.renamed.as_ref().unwrap_or(&self.as_they_are))?.outcomes;
        let is_green = !outcomes.is_empty() && outcomes.values().all(Outcome::is_green);
        if self.renamed.is_some() && !is_green {
            // The renamed word may also have stood in an expected text.
            take_the_better(&mut outcomes, runs.run_tree(&self.as_they_are)?.outcomes);
        }
        let mut unbuilt = BTreeSet::from_iter(runs.excerpt.suites().iter().cloned());
        unbuilt.retain(|suite| !outcomes.get(suite).is_some_and(has_results));
        if let Some(tree) = &self.data_alone
            && !unbuilt.is_empty()
        {
            outcomes.extend(runs.run_tree(tree)?.outcomes.into_iter().filter(|(suite, _)| unbuilt.contains(suite)));
        }
        Ok(Transplanted { outcomes, unbuilt })
    }
}

fn has_results(outcome: &Outcome) -> bool {
    matches!(outcome.end, RunEnd::Finished | RunEnd::Silent)
}

fn take_the_better(outcomes: &mut Outcomes, others: Outcomes) {
    for (suite, other) in others {
        let Some(outcome) = outcomes.get_mut(&suite).filter(|outcome| has_results(outcome)) else {
            outcomes.insert(suite, other);
            continue;
        };
        for test in outcome.tests.iter_mut().filter(|test| test.status == TestStatus::Failed) {
            if let Some(passed) = other.passed().find(|passed| passed.id == test.id) {
                test.clone_from(passed);
            }
        }
    }
}
