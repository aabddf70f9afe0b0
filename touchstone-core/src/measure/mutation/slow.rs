//! The slow way: write one mutant into a copy and run the project's own test command. It defines every verdict.

use std::collections::BTreeSet;
use std::sync::OnceLock;
use std::time::Duration;

use crate::host::copy::PrivateCopy;
use crate::language::{End, Harness, Mutant, Outcome, Placement, Reach, Switch, TestRun, Trace, Trial, Worker};
use crate::measure::testbed::Testbed;
use crate::{Error, Result};

pub struct SlowWay<'b, 'lab> {
    bed: &'b Testbed<'b, 'lab>,
    mutants: &'b [Mutant],
    /// One for each worker after the first, which has the testbed's.
    copies: Vec<OnceLock<Result<PrivateCopy>>>,
}

impl<'b, 'lab> SlowWay<'b, 'lab> {
    pub fn new(bed: &'b Testbed<'b, 'lab>, mutants: &'b [Mutant], workers: usize) -> Self {
        Self { bed, mutants, copies: (1..workers).map(|_| OnceLock::new()).collect() }
    }

    fn test(
        &self,
        suite: &str,
        skip: &BTreeSet<String>,
        worker: &Worker,
        mutant: Option<&Mutant>,
        trial_limit: Option<Duration>,
    ) -> Result<Outcome> {
        let subject = self.bed.lab.subject;
        let copy = match worker.number.checked_sub(1) {
            None => self.bed.reset().map(|()| self.bed.copy)?,
            Some(index) => {
                let copy = self.copies[index].get_or_init(|| PrivateCopy::lease(&subject.scope.git));
                let copy = copy.as_ref().map_err(Clone::clone)?;
                copy.update(&subject.scope.tree, subject.selector.languages).map(|()| copy)?
            }
        };
        if let Some(mutant) = mutant {
            let path = copy.root.join(&mutant.path);
            std::fs::write(&path, mutant.edit.apply(&mutant.source)).map_err(Error::file(&path))?;
        }
        let (suites, skip) = (&[suite.to_owned()], &[(suite.to_owned(), skip.clone())].into());
        let ran = self.bed.project.run(&TestRun { root: &copy.root, suites, skip, cover: &[], trial_limit, worker })?;
        let missing = || Outcome::without_tests(End::Broken("the test command gave no result".to_owned()));
        Ok(ran.outcomes.into_values().next().unwrap_or_else(missing))
    }
}

impl Harness for SlowWay<'_, '_> {
    fn placement(&self, _: usize) -> Placement {
        Placement::Ready
    }

    fn trace(&self, suite: &str, _: Option<&[String]>, skip: &BTreeSet<String>, worker: &Worker) -> Result<Trace> {
        let reach = (0..self.mutants.len()).map(|mutant| (mutant, Reach::Everything)).collect();
        Ok(Trace { outcome: self.test(suite, skip, worker, None, None)?, reach })
    }

    fn run(&self, trial: &Trial<'_>) -> Result<Outcome> {
        let mutant = match trial.switch {
            Switch::Mutant(index) => Some(&self.mutants[index]),
            Switch::Off | Switch::Crash(_) => None,
        };
        self.test(trial.suite, trial.skip, trial.worker, mutant, Some(trial.time_limit))
    }

    fn escapes(&self, _: usize) -> bool {
        false
    }

    fn reinstall(&self) -> Result<()> {
        Ok(())
    }
}
