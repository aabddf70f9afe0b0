//! Holds one running process group to its limits.

use std::fs::File;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

use super::process::{Limit, Limits};
use super::progress::Cancel;

const TICK: Duration = Duration::from_millis(10);
/// Reading every process's memory is dear, and most runs end before the first reading.
const MEMORY_TICK: Duration = Duration::from_millis(200);

pub struct Watched {
    pub exceeded: Option<Limit>,
    pub peak_memory: u64,
}

/// Returns when `done` hangs up, the call is cancelled or a limit is passed.
pub fn watch(group: u32, output: &File, limits: &Limits, cancel: &Cancel, done: &Receiver<()>) -> Watched {
    let mut watched = Watched { exceeded: None, peak_memory: 0 };
    let mut started = Instant::now();
    let mut weighed = started;
    while done.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) && cancel.check().is_ok() {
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
        watched.exceeded = passed.into_iter().find_map(|(passed, limit)| passed.then_some(limit));
        if watched.exceeded.is_some() {
            break;
        }
    }
    watched
}

fn memory_of(group: u32) -> u64 {
    let mut system = System::new();
    let memory_only = ProcessRefreshKind::nothing().with_memory().without_tasks();
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, memory_only);
    let in_group = |pid: u32| {
        let pid = rustix::process::Pid::from_raw(pid as i32);
        pid.is_some() && rustix::process::getpgid(pid).is_ok_and(|found| found.as_raw_pid() == group as i32)
    };
    system.processes().iter().filter(|(pid, _)| in_group(pid.as_u32())).map(|(_, process)| process.memory()).sum()
}
