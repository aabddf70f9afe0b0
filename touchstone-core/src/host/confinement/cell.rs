//! One worker's confinement. A worker makes one run at a time, so whatever is refused meanwhile belongs to that run.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::{Arc, Mutex};

use super::places::Access;
use super::{Confinement, Mechanism, Network, Refusal, Rules, messages, seatbelt};
use crate::model::locked;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(crate) enum RunKind {
    /// Where these tests connect, mutants may connect too.
    Unmutated,
    #[default]
    Mutant,
    /// A mutant whose forbidden writes seem to it to succeed. One is reported as refused only if the tests could tell.
    Pretending,
}

/// Tells apart the sets of rules that a worker's processes have started under. A process that serves many runs can
/// only serve those whose rules it has.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct RulesId {
    copy: PathBuf,
    times_widened: usize,
    is_pretending: bool,
}

#[derive(Default)]
pub(super) struct CurrentRun {
    pub kind: RunKind,
    copy: Option<PathBuf>,
    pub refusals: BTreeSet<Refusal>,
    #[cfg(target_os = "linux")]
    pub pretence: super::linux::Pretence,
}

pub(crate) struct Cell {
    confinement: Arc<Confinement>,
    run: Arc<Mutex<CurrentRun>>,
    #[cfg(target_os = "linux")]
    spawners: Mutex<std::collections::HashMap<RulesId, super::linux::Spawner>>,
}

impl Cell {
    pub(crate) fn new(confinement: &Arc<Confinement>) -> Self {
        Self {
            confinement: confinement.clone(),
            run: Arc::default(),
            #[cfg(target_os = "linux")]
            spawners: Mutex::default(),
        }
    }

    pub(crate) fn can_pretend(&self) -> bool {
        self.confinement.mechanism.observes()
    }

    /// Until the run ends, the worker's processes may write to `copy`.
    pub(crate) fn begin_run(&self, copy: &Path, kind: RunKind) {
        *locked(&self.run) = CurrentRun { kind, copy: Some(copy.to_owned()), ..CurrentRun::default() };
    }

    /// What the run was refused, less what is known to be harmless. `failures` is what its failed tests printed.
    pub(crate) fn end_run<'f>(&self, failures: impl Iterator<Item = &'f str>) -> Vec<Refusal> {
        let CurrentRun { mut refusals, copy, .. } = std::mem::take(&mut *locked(&self.run));
        if !self.confinement.mechanism.observes()
            && let Some(copy) = copy
        {
            let rules = self.rules_in(&copy);
            refusals.extend(failures.flat_map(|text| messages::refusals_in(text, &rules)));
        }
        refusals.into_iter().filter(|refusal| !self.confinement.is_harmless(refusal)).collect()
    }

    /// `None` between runs.
    pub(crate) fn rules_id(&self) -> Option<RulesId> {
        let run = locked(&self.run);
        Some(RulesId {
            copy: run.copy.clone()?,
            times_widened: self.confinement.rules().times_widened,
            is_pretending: run.kind == RunKind::Pretending,
        })
    }

    /// The command as it has to be started here. Its standard streams are set afterwards.
    pub(crate) fn wrap(&self, command: &mut Command) {
        if self.confinement.mechanism == Mechanism::Seatbelt
            && let Some(id) = self.rules_id()
        {
            *command = seatbelt::wrapped(command, &self.rules_in(&id.copy));
        }
    }

    pub(crate) fn spawn(&self, command: &mut Command) -> io::Result<Child> {
        let id = self.rules_id().ok_or_else(|| io::Error::other("no run has begun in this worker's confinement"))?;
        self.spawn_under(id, command)
    }

    #[cfg(target_os = "linux")]
    fn spawn_under(&self, id: RulesId, command: &mut Command) -> io::Result<Child> {
        use std::collections::hash_map::Entry;

        use super::linux::{Observer, Spawner};

        let mut spawners = locked(&self.spawners);
        let spawner = match spawners.entry(id) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let rules = self.rules_in(&new.key().copy);
                let mut observer = None;
                if self.confinement.mechanism.observes() {
                    observer = Some(Observer {
                        confinement: self.confinement.clone(),
                        places: rules.places.clone(),
                        run: self.run.clone(),
                        sees_reads: new.key().is_pretending,
                    });
                }
                new.insert(Spawner::start(rules, observer)?)
            }
        };
        spawner.spawn(command)
    }

    #[cfg(not(target_os = "linux"))]
    fn spawn_under(&self, _: RulesId, command: &mut Command) -> io::Result<Child> {
        command.spawn()
    }

    fn rules_in(&self, copy: &Path) -> Rules {
        let mut rules = Rules::clone(&self.confinement.rules());
        rules.places.add(copy, Access::Writable);
        if self.confinement.mechanism.observes() {
            // The observer decides on each connection.
            rules.network = Network::Open;
        }
        rules
    }
}
