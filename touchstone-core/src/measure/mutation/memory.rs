//! What one mutation run leaves for the next: finished verdicts for the same inputs, and killers for any.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::judge::{Killer, Verdict};
use crate::host::journal::Journal;
use crate::host::records::{self, Records};
use crate::language::locked;
use crate::{MutantResult, MutantStatus, Result};

const SAVE_EVERY: Duration = Duration::from_secs(1);
const KILLERS_KEPT: usize = 20_000;

pub struct Memory<'a> {
    records: &'a Records,
    journal: Journal,
    /// Verdicts of an interrupted run, by mutant id.
    resumed: HashMap<String, Verdict>,
    unsaved: Mutex<(Vec<(String, Verdict)>, Instant)>,
    /// By mutant id, and by function. They only order tests, so they are safe after any change.
    killers: Mutex<BTreeMap<String, Killer>>,
}

fn killers_file(records: &Records) -> PathBuf {
    records.path("killers", "history")
}

fn keys(row: &MutantResult) -> [String; 2] {
    [row.id.clone(), format!("{}:{}", row.path, row.symbol)]
}

impl<'a> Memory<'a> {
    /// `key` stands for all the inputs of the run.
    pub fn open(records: &'a Records, key: &str, resume: bool) -> Self {
        let journal = Journal(records.path(key, "journal"));
        let resumed = if resume { journal.entries().into_iter().collect() } else { HashMap::new() };
        let killers = Mutex::new(records::read(&killers_file(records)).unwrap_or_default());
        Self { records, journal, resumed, unsaved: Mutex::new((Vec::new(), Instant::now())), killers }
    }

    pub fn resumed(&self, row: &MutantResult) -> Option<Verdict> {
        self.resumed.get(&row.id).cloned()
    }

    pub fn likely_killers(&self, row: &MutantResult) -> Vec<Killer> {
        let killers = locked(&self.killers);
        keys(row).iter().filter_map(|key| killers.get(key).cloned()).collect()
    }

    /// `is_sound` is asked just before verdicts are written down.
    pub fn note(&self, row: &MutantResult, verdict: &Verdict, is_sound: impl Fn() -> bool) -> Result<()> {
        if let Some(killer) = &verdict.killer {
            locked(&self.killers).extend(keys(row).map(|key| (key, killer.clone())));
        }
        let (unsaved, saved_at) = &mut *locked(&self.unsaved);
        if matches!(verdict.status, MutantStatus::Killed | MutantStatus::Timeout | MutantStatus::Unviable) {
            unsaved.push((row.id.clone(), verdict.clone()));
        }
        if saved_at.elapsed() > SAVE_EVERY {
            if is_sound() {
                self.journal.append(&std::mem::take(unsaved))?;
            }
            *saved_at = Instant::now();
        }
        Ok(())
    }

    pub fn discard_verdicts(&self) {
        locked(&self.unsaved).0.clear();
        self.journal.discard();
    }

    pub fn finish(&self) -> Result<()> {
        self.discard_verdicts();
        let mut killers = locked(&self.killers);
        while killers.len() > KILLERS_KEPT {
            killers.pop_first();
        }
        self.records.write(&killers_file(self.records), &*killers)
    }
}
