//! Keeps a mutant away from the user's files and servers.
//!
//! A mutant of `if dry_run { return }` really deletes things. So its tests may write only to their copy, their
//! temporary folder and the toolchain's caches (`places`), and may connect only where the unmutated tests did.
//! Each worker starts its processes in a [`Cell`], which also tells what they were refused. That matters to the
//! verdict: a test that fails because it was refused something has not noticed the mutant.

mod cell;
#[cfg(target_os = "linux")]
mod linux;
mod mechanism;
mod messages;
mod places;
mod seatbelt;

use std::collections::BTreeSet;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use serde::{Deserialize, Serialize};

pub(crate) use self::cell::{Cell, RulesId, RunKind};
pub(crate) use self::mechanism::{ConfinementSetting, Mechanism};
pub(crate) use self::places::Places;
use crate::model::locked;

/// What the policy says of confinement.
#[derive(Clone, Copy)]
pub(crate) struct ConfinementSettings<'a> {
    pub setting: ConfinementSetting,
    pub writable: &'a BTreeSet<String>,
}

/// Something that confined tests tried to do, and were not allowed to.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Refusal {
    Write(String),
    Connect(String),
}

impl Refusal {
    fn write(path: &Path) -> Self {
        Self::Write(crate::model::path_text(path.as_os_str().as_encoded_bytes()))
    }

    pub fn path(&self) -> Option<PathBuf> {
        match self {
            Self::Write(path) => Some(crate::model::path_on_disk(path)),
            Self::Connect(_) => None,
        }
    }
}

/// As in "the tests write to /etc/hosts".
impl fmt::Display for Refusal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Write(path) => write!(out, "write to {path}"),
            Self::Connect(address) => write!(out, "connect to {address}"),
        }
    }
}

/// Where tests may connect, on a system that cannot tell where the unmutated tests did.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Network {
    Closed,
    Loopback,
    Open,
}

/// What a process is held to from its start. Widening makes new rules, under which processes have to start again.
#[derive(Clone)]
struct Rules {
    places: Places,
    network: Network,
    times_widened: usize,
}

/// The confinement of one language's mutants, which all workers share.
pub(crate) struct Confinement {
    pub mechanism: Mechanism,
    rules: Mutex<Arc<Rules>>,
    /// The unmutated tests are refused these too, and pass all the same.
    harmless: Mutex<BTreeSet<Refusal>>,
    #[cfg(target_os = "linux")]
    servers: linux::Servers,
}

impl Confinement {
    pub(crate) fn new(mechanism: Mechanism, places: Places) -> Arc<Self> {
        Arc::new(Self {
            mechanism,
            rules: Mutex::new(Arc::new(Rules { places, network: Network::Closed, times_widened: 0 })),
            harmless: Mutex::default(),
            #[cfg(target_os = "linux")]
            servers: linux::Servers::new(mechanism.observes()),
        })
    }

    fn rules(&self) -> Arc<Rules> {
        locked(&self.rules).clone()
    }

    fn widen(&self, change: impl FnOnce(&mut Rules) -> bool) -> bool {
        let mut current = locked(&self.rules);
        let mut wider = Rules::clone(&current);
        wider.times_widened += 1;
        let has_changed = change(&mut wider);
        if has_changed {
            *current = Arc::new(wider);
        }
        has_changed
    }

    /// Opens the temporary folders and user's caches in which unmutated tests were refused. Says whether there were any.
    pub(crate) fn widen_for<'r>(&self, refusals: impl Iterator<Item = &'r Refusal>) -> bool {
        self.widen(|rules| {
            let mut has_changed = false;
            for path in refusals.filter_map(Refusal::path) {
                has_changed |= rules.places.open_spare_place_for(&path);
            }
            has_changed
        })
    }

    /// For tests that fail only when confined, where nothing shows what they need. Says whether anything was left to open.
    pub(crate) fn widen_by_guessing(&self) -> bool {
        if self.mechanism.observes() {
            return false;
        }
        self.widen(|rules| {
            rules.network = match rules.network {
                // Landlock knows ports and no hosts, so it has no step between closed and open.
                Network::Closed if self.mechanism == Mechanism::Seatbelt => Network::Loopback,
                Network::Closed | Network::Loopback => Network::Open,
                Network::Open => return rules.places.open_spare_places(),
            };
            true
        })
    }

    /// Notes what unmutated tests were refused in a run that was green.
    pub(crate) fn call_harmless(&self, refusals: &[Refusal]) {
        locked(&self.harmless).extend(refusals.iter().cloned());
    }

    fn is_harmless(&self, refusal: &Refusal) -> bool {
        locked(&self.harmless).contains(refusal)
    }
}
