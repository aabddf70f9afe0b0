//! Keeps a flaky test from being taken for a killer. Each test function has to earn trust with its first kills.

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::trials::{Run, Stop, Trials};
use crate::model::{Result, locked};
use crate::testing::{Suite, TestFunction, TestId};

/// This many of a test's first kills are tried twice.
const REPEATED_KILLS: u32 = 2;
/// How often a selection is run unmutated after it both failed and passed with one mutant.
const SUSPICIOUS_CONTROLS: usize = 5;
/// The selection of a test's first kill is run unmutated this often, or for this long.
const FIRST_CONTROLS: usize = 10;
const FIRST_CONTROLS_TIME: Duration = Duration::from_millis(40);

#[derive(Default)]
pub(super) struct Controls(Mutex<HashMap<Witness, Trust>>);

#[derive(Clone, PartialEq, Eq, Hash)]
struct Witness {
    suite: Suite,
    /// `None` for a failure outside any test.
    function: Option<TestFunction>,
}

/// Every worker that needs to trust a test adds to this.
#[derive(Default, Clone, Copy)]
struct Trust {
    kills: u32,
    controls: usize,
    spent_on_controls: Duration,
    failed_a_control: bool,
}

impl Witness {
    fn new(suite: &Suite, killer: Option<&TestId>) -> Self {
        Self { suite: suite.clone(), function: killer.map(|id| id.function().clone()) }
    }
}

impl Controls {
    fn trust_in(&self, witness: &Witness) -> Trust {
        locked(&self.0).get(witness).copied().unwrap_or_default()
    }

    /// A test may be steady in its suite and flaky without the tests before it. Then it kills only in the whole suite.
    pub(super) fn is_flaky_apart(
        &self,
        trials: &Trials<'_>,
        killer: Option<&TestId>,
        control: Run<'_>,
    ) -> Result<bool> {
        let witness = Witness::new(control.suite, killer);
        loop {
            let trust = self.trust_in(&witness);
            if trust.failed_a_control
                || trust.controls >= FIRST_CONTROLS
                || trust.spent_on_controls >= FIRST_CONTROLS_TIME
            {
                return Ok(trust.failed_a_control);
            }
            let started = Instant::now();
            let outcome = trials.run(control)?;
            let mut all = locked(&self.0);
            let trust = all.entry(witness.clone()).or_default();
            trust.controls += 1;
            trust.spent_on_controls += started.elapsed();
            trust.failed_a_control |= !outcome.is_green();
        }
    }

    /// Whether `run`, which has failed once, fails again. A test that is trusted is not asked twice.
    pub(super) fn is_repeatable(
        &self,
        trials: &Trials<'_>,
        killer: Option<&TestId>,
        run: Run<'_>,
        control: Run<'_>,
    ) -> Result<bool, Stop> {
        let witness = Witness::new(run.suite, killer);
        if self.trust_in(&witness).kills < REPEATED_KILLS && trials.run(run)?.is_green() {
            for _ in 0..SUSPICIOUS_CONTROLS {
                trials.require_green(control)?;
            }
            // The test is steady, so the mutant itself may be what makes it fail only at times.
            if trials.run(run)?.is_green() {
                return Ok(false);
            }
        }
        locked(&self.0).entry(witness).or_default().kills += 1;
        Ok(true)
    }
}
