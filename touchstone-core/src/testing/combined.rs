//! The suites of a language whose projects use more than one framework. Each call goes to the suite's own framework.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::choice::ProjectOwners;
use super::{Harness, Outcome, Placement, Ran, Suite, TestRun, TestSuites, Trace, Trial};
use crate::language::{ContainedFolder, Mutant};
use crate::model::{Result, folder_of};

pub(super) struct CombinedSuites<'a> {
    pub owners: ProjectOwners,
    pub by_framework: BTreeMap<usize, Box<dyn TestSuites + 'a>>,
}

impl TestSuites for CombinedSuites<'_> {
    fn affected(&self) -> Vec<Suite> {
        self.by_framework.values().flat_map(|suites| suites.affected()).collect()
    }

    fn for_file(&self, path: &str) -> Vec<Suite> {
        let own_framework = self.owners.of_folder(folder_of(path));
        let mut all: Vec<Suite> = self.by_framework.values().flat_map(|suites| suites.for_file(path)).collect();
        all.sort_by_key(|suite| self.owners.of_folder(suite.folder()) != own_framework);
        all
    }

    fn left_out_of_build(&self, path: &str) -> Option<String> {
        self.by_framework[&self.owners.of_folder(folder_of(path))].left_out_of_build(path)
    }

    fn caches(&self) -> Result<Vec<PathBuf>> {
        let each = self.by_framework.values().map(|suites| suites.caches());
        Ok(each.collect::<Result<Vec<_>>>()?.concat())
    }

    fn run(&self, run: &TestRun<'_>) -> Result<Ran> {
        let mut all = Ran::default();
        for (index, suites) in &self.by_framework {
            let mut own = run.suites.to_vec();
            own.retain(|suite| self.owners.of_folder(suite.folder()) == *index);
            if own.is_empty() {
                continue;
            }
            let ran = suites.run(&TestRun { suites: &own, ..*run })?;
            all.outcomes.extend(ran.outcomes);
            all.coverage.merge(ran.coverage);
            all.was_narrowed |= ran.was_narrowed;
        }
        Ok(all)
    }

    fn harness<'h>(&'h self, mutants: &[Mutant], copy: &ContainedFolder) -> Result<Option<Box<dyn Harness + 'h>>> {
        let is_needed = |suites: &dyn TestSuites| {
            !suites.affected().is_empty() || mutants.iter().any(|mutant| !suites.for_file(&mutant.path).is_empty())
        };
        let mut by_framework = BTreeMap::new();
        for (index, suites) in self.by_framework.iter().filter(|(_, suites)| is_needed(suites.as_ref())) {
            let Some(harness) = suites.harness(mutants, copy)? else { return Ok(None) };
            by_framework.insert(*index, harness);
        }
        if by_framework.len() == 1 {
            return Ok(by_framework.into_values().next());
        }
        // A harness that has written itself into the copy would be under the other frameworks' tests too.
        if by_framework.values().any(|harness| harness.shares_a_copy()) {
            return Ok(None);
        }
        Ok(Some(Box::new(CombinedHarness { owners: &self.owners, by_framework })))
    }
}

struct CombinedHarness<'h> {
    owners: &'h ProjectOwners,
    by_framework: BTreeMap<usize, Box<dyn Harness + 'h>>,
}

impl CombinedHarness<'_> {
    fn for_trial(&self, trial: &Trial<'_>) -> &dyn Harness {
        self.by_framework[&self.owners.of_folder(trial.suite.folder())].as_ref()
    }
}

impl Harness for CombinedHarness<'_> {
    fn placement(&self, mutant: usize) -> Placement {
        let mut placements = self.by_framework.values().map(|harness| harness.placement(mutant));
        placements.find(|placement| *placement != Placement::Ready).unwrap_or(Placement::Ready)
    }

    fn trace(&self, trial: &Trial<'_>) -> Result<Trace> {
        self.for_trial(trial).trace(trial)
    }

    fn run(&self, trial: &Trial<'_>) -> Result<Outcome> {
        self.for_trial(trial).run(trial)
    }

    fn rehearse(&self, trial: &Trial<'_>) -> Result<Option<Outcome>> {
        self.for_trial(trial).rehearse(trial)
    }

    fn sees_state(&self) -> bool {
        self.by_framework.values().all(|harness| harness.sees_state())
    }

    fn escapes(&self, mutant: usize) -> bool {
        self.by_framework.values().any(|harness| harness.escapes(mutant))
    }
}
