//! The fast path of a compiled language: every mutant is woven into one build, and each run switches one on.
//!
//! The framework weaves and builds. This module keeps the books, and tells the woven code what to do through the
//! environment:
//!
//! | Variable | The woven code |
//! |---|---|
//! | `TOUCHSTONE_MUTANT` | runs the mutant of this [number](number_of), or none for 0 |
//! | `TOUCHSTONE_TRACE` | writes its [probe log](ProbeLog) to this file |
//! | `TOUCHSTONE_CRASH` | crashes at the probe of this site |
//! | `TOUCHSTONE_PASSES` | stops a test whose loops make more passes than this |
//!
//! A test may start a program that gets none of them. The probes in such a process write to the copy's own log, which
//! shows the mutants that have to go the slow way.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::{Mutex, OnceLock};
use std::time::Duration;

use super::probes::ProbeLog;
use super::{Harness, Outcome, Placement, Suite, Switch, TestId, Trace, Trial};
use crate::host::process::Limits;
use crate::language::Site;
use crate::model::{Result, locked};

const MUTANT: &str = "TOUCHSTONE_MUTANT";
const TRACE: &str = "TOUCHSTONE_TRACE";
const CRASH: &str = "TOUCHSTONE_CRASH";
const PASSES: &str = "TOUCHSTONE_PASSES";
/// No command may inherit these, because Touchstone may itself be running in a test that is being mutated.
pub const VARIABLES: [&str; 4] = [MUTANT, TRACE, CRASH, PASSES];

/// Loop passes that any test may make, on top of its margin.
const SPARE_PASSES: u64 = 1_000_000;

/// The value of the switch for the mutant of this index.
pub fn number_of(mutant: usize) -> usize {
    mutant + 1
}

/// Test programs that have the mutants woven in.
pub trait WovenBuild: Sync {
    fn site(&self) -> &Site<'_>;

    /// The id of the test that a probe names like this.
    fn test_id(&self, spelling: &str) -> TestId;

    /// Runs the trial's tests.
    fn launch(&self, trial: &Trial<'_>, launch: Launch) -> Result<Launched>;

    /// Writes the woven files into the copy again.
    fn reinstall(&self) -> Result<()>;
}

pub struct Launch {
    pub fail_fast: bool,
    pub variables: HashMap<&'static str, String>,
    pub limits: Limits,
}

pub struct Launched {
    pub outcome: Outcome,
    /// The tests that ran side by side, after all the others had started.
    pub parallel: BTreeSet<TestId>,
}

/// What has become of each mutant while the build is made.
pub struct Switchboard(Vec<Slot>);

#[derive(Clone, Copy)]
enum Slot {
    /// It may yet be woven in. If it never is, it goes the slow way.
    Open,
    Woven {
        site: usize,
    },
    Dropped(Placement),
}

impl Switchboard {
    pub fn new(mutants: usize) -> Self {
        Self(vec![Slot::Open; mutants])
    }

    /// Forgets the last weave, and gives the mutants to put into the next.
    pub fn start_weave(&mut self) -> Vec<usize> {
        let mut wanted = Vec::new();
        for (mutant, slot) in self.0.iter_mut().enumerate() {
            if !matches!(slot, Slot::Dropped(_)) {
                *slot = Slot::Open;
                wanted.push(mutant);
            }
        }
        wanted
    }

    /// `site` is the probe that stands before the mutant.
    pub fn note_woven(&mut self, mutant: usize, site: usize) {
        self.0[mutant] = Slot::Woven { site };
    }

    /// For a mutant that would not compile on its own either.
    pub fn drop_as_unviable(&mut self, mutant: usize) {
        self.0[mutant] = Slot::Dropped(Placement::Unviable);
    }

    /// For a mutant that breaks the woven build, and may compile on its own.
    pub fn leave_to_the_slow_way(&mut self, mutant: usize) {
        self.0[mutant] = Slot::Dropped(Placement::Unserved);
    }

    fn site_of(&self, mutant: usize) -> Option<usize> {
        match self.0[mutant] {
            Slot::Woven { site } => Some(site),
            Slot::Open | Slot::Dropped(_) => None,
        }
    }
}

pub struct SwitchHarness<B> {
    build: B,
    board: Switchboard,
    pass_limits: Mutex<HashMap<Suite, u64>>,
    /// The sites that ran in a process without the variables.
    stray_sites: OnceLock<HashSet<usize>>,
}

impl<B: WovenBuild> SwitchHarness<B> {
    pub fn new(build: B, board: Switchboard) -> Self {
        Self { build, board, pass_limits: Mutex::default(), stray_sites: OnceLock::new() }
    }
}

impl<B: WovenBuild> Harness for SwitchHarness<B> {
    fn placement(&self, mutant: usize) -> Placement {
        match self.board.0[mutant] {
            Slot::Open => Placement::Unserved,
            Slot::Woven { .. } => Placement::Ready,
            Slot::Dropped(placement) => placement,
        }
    }

    fn shares_a_copy(&self) -> bool {
        true
    }

    fn trace(&self, trial: &Trial<'_>) -> Result<Trace> {
        let site = self.build.site();
        let path = site.processes.scratch_path("trace");
        let variables = HashMap::from([(MUTANT, "0".to_owned()), (TRACE, path.display().to_string())]);
        let launch = Launch { fail_fast: false, variables, limits: site.unmutated_limits() };
        let Launched { mut outcome, parallel } = self.build.launch(trial, launch)?;
        let log = ProbeLog::read(&path, &parallel, |spelling| self.build.test_id(spelling));
        // A runner may round a short test's time down to nothing.
        for test in &mut outcome.tests {
            test.elapsed = test.elapsed.max(log.elapsed.get(&test.id).copied().unwrap_or_default());
        }
        if trial.tests.is_none() {
            locked(&self.pass_limits).insert(trial.suite.clone(), log.pass_limit(SPARE_PASSES));
        }
        let reach_of = |mutant| Some((mutant, log.reach.get(&self.board.site_of(mutant)?)?.clone()));
        Ok(Trace { outcome, reach: (0..self.board.0.len()).filter_map(reach_of).collect(), loading: Duration::ZERO })
    }

    fn run(&self, trial: &Trial<'_>) -> Result<Outcome> {
        let passes = locked(&self.pass_limits)[trial.suite];
        let mut variables = HashMap::from([(MUTANT, "0".to_owned()), (PASSES, passes.to_string())]);
        match trial.switch {
            Switch::Off => {}
            Switch::Mutant(mutant) => {
                variables.insert(MUTANT, number_of(mutant).to_string());
            }
            Switch::Crash(mutant) => variables.extend(self.board.site_of(mutant).map(|site| (CRASH, site.to_string()))),
        }
        let limits = self.build.site().processes.trial_limits(trial.time_limit);
        Ok(self.build.launch(trial, Launch { fail_fast: true, variables, limits })?.outcome)
    }

    fn escapes(&self, mutant: usize) -> bool {
        let stray_sites =
            self.stray_sites.get_or_init(|| ProbeLog::sites_in(&ProbeLog::path_in(&self.build.site().root)));
        self.board.site_of(mutant).is_some_and(|site| stray_sites.contains(&site))
    }

    fn reinstall(&self) -> Result<()> {
        self.build.reinstall()
    }
}
