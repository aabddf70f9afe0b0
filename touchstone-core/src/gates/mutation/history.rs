//! What one mutation run leaves for the next: finished verdicts for the same inputs, and killers for any.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use tracing::debug;

use super::verdict::{Killer, MutantVerdict};
use crate::host::journal::Journal;
use crate::host::records::{self, Records};
use crate::model::{MutantResult, MutantStatus, Result, locked};

const SAVE_EVERY: Duration = Duration::from_secs(1);
const KILLERS_KEPT: usize = 20_000;

pub(super) struct MutationHistory<'a> {
    records: &'a Records,
    journal: Journal,
    /// Verdicts of an interrupted run, by mutant id.
    resumed: HashMap<String, MutantVerdict>,
    unsaved: Mutex<Unsaved>,
    /// By mutant id, and by function. They only order tests, so they are safe after any change.
    killers: Mutex<BTreeMap<String, Killer>>,
}

struct Unsaved {
    /// Each with its mutant's id.
    verdicts: Vec<(String, MutantVerdict)>,
    since: Instant,
}

fn killers_file(records: &Records) -> PathBuf {
    records.path("killers", "history")
}

fn killer_keys(row: &MutantResult) -> [String; 2] {
    [row.id.clone(), format!("{}:{}", row.path, row.symbol)]
}

impl<'a> MutationHistory<'a> {
    /// `inputs` is a digest of all that the verdicts depend on.
    pub(super) fn open(records: &'a Records, inputs: &str) -> Self {
        Self {
            records,
            journal: Journal(records.path(inputs, "journal")),
            resumed: HashMap::new(),
            unsaved: Mutex::new(Unsaved { verdicts: Vec::new(), since: Instant::now() }),
            killers: Mutex::new(records::read(&killers_file(records)).unwrap_or_default()),
        }
    }

    /// Takes over the verdicts of an interrupted run of the same inputs.
    pub(super) fn resume(&mut self) {
        self.resumed = self.journal.entries().into_iter().collect();
        if !self.resumed.is_empty() {
            debug!("mutation: reused {} verdicts of an interrupted run", self.resumed.len());
        }
    }

    pub(super) fn resumed(&self, row: &MutantResult) -> Option<MutantVerdict> {
        self.resumed.get(&row.id).cloned()
    }

    pub(super) fn likely_killers(&self, row: &MutantResult) -> Vec<Killer> {
        let killers = locked(&self.killers);
        killer_keys(row).iter().filter_map(|key| killers.get(key).cloned()).collect()
    }

    /// `is_sound` is asked just before verdicts are written down.
    pub(super) fn note(&self, row: &MutantResult, verdict: &MutantVerdict, is_sound: impl Fn() -> bool) -> Result<()> {
        if let Some(killer) = &verdict.killer {
            locked(&self.killers).extend(killer_keys(row).map(|key| (key, killer.clone())));
        }
        let mut unsaved = locked(&self.unsaved);
        // A survivor is not final until the slow way has had its turn.
        if matches!(verdict.status, MutantStatus::Killed | MutantStatus::Timeout | MutantStatus::Unviable) {
            unsaved.verdicts.push((row.id.clone(), verdict.clone()));
        }
        if unsaved.since.elapsed() > SAVE_EVERY {
            if is_sound() {
                self.journal.append(&std::mem::take(&mut unsaved.verdicts))?;
            }
            unsaved.since = Instant::now();
        }
        Ok(())
    }

    pub(super) fn discard_verdicts(&self) {
        locked(&self.unsaved).verdicts.clear();
        self.journal.discard();
    }

    pub(super) fn finish(&self) -> Result<()> {
        self.discard_verdicts();
        let mut killers = locked(&self.killers);
        while killers.len() > KILLERS_KEPT {
            killers.pop_first();
        }
        self.records.write(&killers_file(self.records), &*killers)
    }
}
