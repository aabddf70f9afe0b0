//! Holds one running process group to its limits.

use std::fs::File;
use std::time::{Duration, Instant};

use sysinfo::{Process, ProcessRefreshKind, ProcessesToUpdate, System};

use super::process::{Limit, Limits};
use super::progress::Cancel;

pub(super) const TICK: Duration = Duration::from_millis(10);
/// Reading every process's memory is dear, and most runs end before the first reading.
const MEMORY_TICK: Duration = Duration::from_millis(200);
/// Numbers that were reused during a reading could make a process its own ancestor.
const DEEPEST_FAMILY: usize = 64;

pub(super) struct Watched {
    pub exceeded: Option<Limit>,
    pub peak_memory: u64,
}

/// `has_ended` waits for up to a tick. Returns when it says so, the call is cancelled or a limit is passed.
pub(super) fn watch(
    group: u32,
    output: &File,
    limits: &Limits,
    cancel: &Cancel,
    mut has_ended: impl FnMut() -> bool,
) -> Watched {
    let mut watched = Watched { exceeded: None, peak_memory: 0 };
    let mut started = Instant::now();
    let mut weighed = started;
    while !has_ended() && cancel.check().is_ok() {
        let written = output.metadata().map_or(0, |metadata| metadata.len());
        if limits.from_first_output && written == 0 {
            started = Instant::now();
            continue;
        }
        if weighed.elapsed() > MEMORY_TICK {
            watched.peak_memory = watched.peak_memory.max(memory_of(group));
            weighed = Instant::now();
        }
        let passed = [
            (started.elapsed() > limits.time, Limit::Time),
            (written > limits.output, Limit::Output),
            (watched.peak_memory > limits.memory, Limit::Memory),
        ];
        watched.exceeded = passed.into_iter().find(|(is_passed, _)| *is_passed).map(|(_, limit)| limit);
        if watched.exceeded.is_some() {
            break;
        }
    }
    watched
}

fn memory_of(leader: u32) -> u64 {
    // Where processes cannot be listed, the time limit still ends them.
    let Ok(mut system) = System::new() else { return 0 };
    let memory_only = ProcessRefreshKind::nothing().with_memory().without_tasks();
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, memory_only);
    let lineage = |process| std::iter::successors(Some(process), |child: &&Process| system.process(child.parent()?));
    let descends = |process: &_| lineage(*process).take(DEEPEST_FAMILY).any(|above| above.pid().as_u32() == leader);
    system.processes().values().filter(descends).map(Process::memory).sum()
}
