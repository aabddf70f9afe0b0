//! The slow way: write one mutant into a copy and run the project's own test command. It defines every verdict.

use std::time::Duration;

use crate::Result;
use crate::language::{End, Harness, Mutant, Outcome, Placement, Project, Reach, Switch, TestRun, Trace, Trial};

pub struct SlowWay<'a> {
    pub project: &'a dyn Project,
    pub mutants: &'a [Mutant],
}

impl SlowWay<'_> {
    fn test(&self, trial: &Trial<'_>, trial_limit: Option<Duration>) -> Result<Outcome> {
        let Trial { root, suite, worker, .. } = *trial;
        let (suites, skip) = (&[suite.to_owned()], &[(suite.to_owned(), trial.skip.clone())].into());
        let ran = self.project.run(&TestRun { root, suites, skip, cover: &[], narrow: false, trial_limit, worker })?;
        let missing = || Outcome::without_tests(End::Broken("the test command gave no result".to_owned()));
        Ok(ran.outcomes.into_values().next().unwrap_or_else(missing))
    }
}

impl Harness for SlowWay<'_> {
    fn placement(&self, _: usize) -> Placement {
        Placement::Ready
    }

    fn trace(&self, trial: &Trial<'_>) -> Result<Trace> {
        let reach = (0..self.mutants.len()).map(|mutant| (mutant, Reach { outside_tests: true, ..Reach::default() }));
        Ok(Trace { outcome: self.test(trial, None)?, reach: reach.collect(), loading: Duration::ZERO })
    }

    fn run(&self, trial: &Trial<'_>) -> Result<Outcome> {
        let _on_disk = match trial.switch {
            Switch::Mutant(index) => Some(self.mutants[index].write(trial.root)?),
            Switch::Off | Switch::Crash(_) => None,
        };
        self.test(trial, Some(trial.time_limit))
    }
}
