//! A test process that loads once and then forks for each job.
//!
//! It connects to the socket in `TOUCHSTONE_SOCKET`, once for each state that it can fork from, and sends a greeting.
//! Each job is two lines: the file for its output, and a request. The answer is two more: the child's process id,
//! which is also its group's, and then its wait status.

use std::fs::File;
use std::io::{BufRead, BufReader, ErrorKind, Write};
use std::os::unix::net::{UnixListener, UnixStream};
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};

use super::logging;
use super::process::{Finished, Limit, Limits, Processes};
use super::watchdog::{self, TICK};
use super::worker::Worker;
use crate::model::{Error, Result};

pub(crate) struct Server<'p> {
    processes: &'p Processes,
    child: Child,
    listener: UnixListener,
    output: File,
    started: Instant,
}

/// One state of a server.
pub(crate) struct Fork {
    pub greeting: String,
    stream: BufReader<UnixStream>,
    output: PathBuf,
}

impl<'p> Server<'p> {
    pub(crate) fn start(processes: &'p Processes, command: &mut Command, worker: &Worker) -> Result<Self> {
        let socket = processes.scratch_path("socket");
        let listener = UnixListener::bind(&socket).map_err(Error::file(&socket))?;
        listener.set_nonblocking(true).map_err(Error::file(&socket))?;
        let (child, output) =
            processes.spawn(worker.enter(command).env("TOUCHSTONE_SOCKET", socket), worker.cell.as_ref())?;
        logging::started(command, child.id());
        Ok(Self { processes, child, listener, output, started: Instant::now() })
    }

    /// Waits for the next state. Without one, gives what the server printed before it ended or ran out of time.
    pub(crate) fn next_state(&mut self, time: Duration) -> Result<Result<Fork, Finished>> {
        let lost = |cause| Error::unmeasured(format!("lost the test process: {cause}"), "Run this again.");
        loop {
            self.processes.cancel.check()?;
            let status = self.child.try_wait().map_err(lost)?;
            if let Ok((stream, _)) = self.listener.accept() {
                stream.set_nonblocking(false).map_err(lost)?;
                let mut fork = Fork {
                    greeting: String::new(),
                    stream: BufReader::new(stream),
                    output: self.processes.scratch_path("output"),
                };
                fork.stream.read_line(&mut fork.greeting).map_err(lost)?;
                // macOS refuses this once the peer has closed, and a closed socket cannot block.
                let timed = fork.stream.get_ref().set_read_timeout(Some(TICK));
                timed
                    .or_else(|cause| if cause.kind() == ErrorKind::InvalidInput { Ok(()) } else { Err(lost(cause)) })?;
                return Ok(Ok(fork));
            }
            let elapsed = self.started.elapsed();
            if status.is_some() || elapsed > time {
                let exceeded = if status.is_none() { Some(Limit::Time) } else { None };
                let output = self.output.try_clone().map_err(lost)?;
                return Ok(Err(Finished {
                    status: status.unwrap_or(ExitStatus::from_raw(9)),
                    exceeded,
                    elapsed,
                    output,
                }));
            }
            std::thread::sleep(Duration::from_millis(1));
        }
    }

    /// `None` when the server has died, which a mutant can cause.
    pub(crate) fn run(&self, fork: &mut Fork, request: &str, limits: Limits) -> Result<Option<Finished>> {
        let _ = std::fs::remove_file(&fork.output);
        let output = File::options()
            .read(true)
            .append(true)
            .create(true)
            .open(&fork.output)
            .map_err(Error::file(&fork.output))?;
        let started = Instant::now();
        let job = format!("{}\n{request}\n", fork.output.display());
        let Some(group) = fork.stream.get_mut().write_all(job.as_bytes()).ok().and_then(|()| fork.number()) else {
            return Ok(None);
        };
        self.processes.adopt(group as u32);
        let is_answered = || !matches!(fork.stream.fill_buf(), Err(cause) if cause.kind() == ErrorKind::WouldBlock);
        let watched = watchdog::watch(group as u32, &output, &limits, &self.processes.cancel, is_answered);
        self.processes.end(group as u32);
        let status = fork.number();
        let elapsed = started.elapsed();
        logging::forked(self.child.id(), status.map(ExitStatus::from_raw), elapsed);
        self.processes.cancel.check()?;
        self.processes.note_peaks(&limits, &watched, &output);
        Ok(status.map(|status| Finished {
            status: ExitStatus::from_raw(status),
            exceeded: watched.exceeded,
            elapsed,
            output,
        }))
    }
}

impl Fork {
    fn number(&mut self) -> Option<i32> {
        let mut line = String::new();
        while self.stream.read_line(&mut line).is_err_and(|cause| cause.kind() == ErrorKind::WouldBlock) {}
        line.trim().parse().ok()
    }
}

impl Drop for Server<'_> {
    fn drop(&mut self) {
        self.processes.end(self.child.id());
        let _ = self.child.wait();
    }
}
