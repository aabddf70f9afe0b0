//! The slow way: write one mutant into a copy and run the project's own test command. It defines every verdict.

use std::time::Duration;

use crate::host::overwrite::Overwrite;
use crate::language::Mutant;
use crate::language::splice::{insertion, spaces_around, spliced};
use crate::model::Result;
use crate::testing::{Harness, Outcome, Reach, RunEnd, Switch, TestRun, TestSets, TestSuites, Trace, Trial};

pub(super) struct SlowWay<'a> {
    pub suites: &'a dyn TestSuites,
    /// Those of one file stand together.
    pub mutants: &'a [Mutant],
}

impl SlowWay<'_> {
    fn test(&self, trial: &Trial<'_>, trial_limit: Option<Duration>) -> Result<Outcome> {
        let ran = self.suites.run(&TestRun {
            root: trial.root,
            suites: std::slice::from_ref(trial.suite),
            skip: &TestSets::from([(trial.suite.clone(), trial.skip.clone())]),
            cover: &[],
            may_narrow: false,
            trial_limit,
            worker: trial.worker,
        })?;
        let missing = || Outcome::without_tests(RunEnd::Broken("the test command gave no result".to_owned()));
        Ok(ran.outcomes.into_values().next().unwrap_or_else(missing))
    }
}

impl Harness for SlowWay<'_> {
    /// Nothing shows which test reaches what, so every test might notice every mutant.
    ///
    /// Each mutated file gets spaces. A test that reads the source, or asks git whether the tree is clean, then fails
    /// here too, and is not taken for the killer of every mutant.
    fn trace(&self, trial: &Trial<'_>) -> Result<Trace> {
        let mut edited = Vec::new();
        for of_one_file in self.mutants.chunk_by(|a, b| a.path == b.path) {
            let Mutant { path, source, .. } = &of_one_file[0];
            let mut spaces = spaces_around(of_one_file);
            spaces.push(insertion(source.len(), "\n"));
            edited.push(Overwrite::new(trial.root, path, &spliced(source, 0..source.len(), &mut spaces))?);
        }
        let reach = (0..self.mutants.len()).map(|mutant| (mutant, Reach { outside_tests: true, ..Reach::default() }));
        Ok(Trace { outcome: self.test(trial, None)?, reach: reach.collect(), loading: Duration::ZERO })
    }

    fn run(&self, trial: &Trial<'_>) -> Result<Outcome> {
        let mut _on_disk = None;
        if let Switch::Mutant(index) = trial.switch {
            let Mutant { path, source, edit } = &self.mutants[index];
            _on_disk = Some(Overwrite::new(trial.root, path, &edit.apply(source))?);
        }
        self.test(trial, Some(trial.time_limit))
    }
}
