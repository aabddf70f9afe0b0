//! Runs the user's tools and tests: each in its own process group, under limits, with nothing left behind.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock, mpsc};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process_group, waitid};

use super::cache::CacheEntry;
use super::confinement::{Cell, Confinement};
use super::contained::ContainedFolder;
use super::logging;
use super::progress::Cancel;
use super::reaper::Reaper;
use super::watchdog::{self, TICK, Watched};
use super::worker::Worker;
use crate::model::locked;
use crate::model::{Error, Result};

/// Git sets these for its hooks. A test that inherited them would act on the user's repository.
pub(crate) const GIT_LOCATION: [&str; 8] = [
    "GIT_DIR",
    "GIT_INDEX_FILE",
    "GIT_WORK_TREE",
    "GIT_COMMON_DIR",
    "GIT_PREFIX",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_CONFIG_PARAMETERS",
];
const MIB: u64 = 1 << 20;
const LONGEST_LINE: u64 = 64 << 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Limit {
    Time,
    Memory,
    Output,
    /// The harness saw that it would never end.
    Runaway,
}

#[derive(Debug, Clone, Copy)]
pub struct Limits {
    pub time: Duration,
    pub memory: u64,
    pub output: u64,
    /// For a command that builds in silence before it tests: the build is not held to the limits.
    pub from_first_output: bool,
}

impl Limits {
    pub const NONE: Self = Self { time: Duration::MAX, memory: u64::MAX, output: 4096 * MIB, from_first_output: false };
}

pub struct Finished {
    pub status: ExitStatus,
    pub exceeded: Option<Limit>,
    pub elapsed: Duration,
    pub(super) output: File,
}

impl Finished {
    /// Standard output and error as they were written. A very long line comes in pieces.
    pub fn lines(&self) -> impl Iterator<Item = String> {
        let mut reader = BufReader::new(&self.output);
        let rewound = reader.rewind().is_ok();
        std::iter::from_fn(move || {
            let mut line = Vec::new();
            let read = reader.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line).ok()?;
            if rewound && read > 0 { Some(String::from_utf8_lossy(&line).into_owned()) } else { None }
        })
    }

    pub fn text(&self) -> String {
        self.lines().collect()
    }
}

/// The processes and the scratch folder of one call.
pub struct Processes {
    pub(crate) cancel: Cancel,
    scratch: PathBuf,
    reaper: Mutex<Reaper>,
    shared_cache: OnceLock<Result<CacheEntry>>,
    names: AtomicUsize,
    answers: Mutex<HashMap<String, String>>,
    peak_memory: AtomicU64,
    peak_output: AtomicU64,
}

impl Processes {
    pub(crate) fn new(cancel: Cancel) -> Result<Self> {
        let scratch = make_scratch().map_err(Error::file(&std::env::temp_dir()))?;
        let reaper = Mutex::new(Reaper::start(&scratch).map_err(Error::file(Path::new("/bin/sh")))?);
        Ok(Self {
            cancel,
            scratch,
            reaper,
            shared_cache: OnceLock::new(),
            names: 0.into(),
            answers: Mutex::default(),
            peak_memory: 0.into(),
            peak_output: 0.into(),
        })
    }

    /// The call's own temporary folder.
    pub(crate) fn scratch(&self) -> &Path {
        &self.scratch
    }

    /// A path that nothing uses yet, removed when the call ends.
    pub fn scratch_path(&self, name: &str) -> PathBuf {
        self.scratch.join(format!("{}-{name}", self.names.fetch_add(1, Relaxed)))
    }

    /// A folder that all repositories share, for a tool's cache. What it holds under the path of a private copy is
    /// removed with that copy.
    pub fn shared_cache(&self, name: &str) -> Result<ContainedFolder> {
        self.shared_cache.get_or_init(CacheEntry::shared).as_ref().map_err(Clone::clone)?.folder.folder(name)
    }

    pub(crate) fn worker(&self, number: usize) -> Result<Worker> {
        let temp = self.scratch.join(number.to_string());
        std::fs::create_dir_all(&temp).map_err(Error::file(&temp))?;
        Ok(Worker { number, temp, cell: None })
    }

    pub(crate) fn confined_worker(&self, number: usize, confinement: &Arc<Confinement>) -> Result<Worker> {
        let cell = if confinement.mechanism.restricts() { Some(Cell::new(confinement)) } else { None };
        Ok(Worker { cell, ..self.worker(number)? })
    }

    /// The limits for a mutant: far above anything that the unmutated tests have needed.
    pub fn trial_limits(&self, time: Duration) -> Limits {
        let memory = 2048 * MIB + 4 * self.peak_memory.load(Relaxed);
        Limits { time, memory, output: 64 * MIB + 10 * self.peak_output.load(Relaxed), from_first_output: false }
    }

    /// What a tool says of itself, which is asked once in a call. `question` holds all that the answer depends on.
    pub fn ask_once(&self, question: String, ask: impl FnOnce() -> Result<String>) -> Result<String> {
        let known = locked(&self.answers).get(&question).cloned();
        let answer = known.map_or_else(ask, Ok)?;
        locked(&self.answers).insert(question, answer.clone());
        Ok(answer)
    }

    /// A mutant's tests must be started through this, which holds them to their worker's confinement.
    pub fn run_tests(&self, command: &mut Command, worker: &Worker, limits: Limits) -> Result<Finished> {
        self.run_in(worker.enter(command), worker.cell.as_ref(), limits)
    }

    pub fn run(&self, command: &mut Command, limits: Limits) -> Result<Finished> {
        self.run_in(command, None, limits)
    }

    fn run_in(&self, command: &mut Command, cell: Option<&Cell>, limits: Limits) -> Result<Finished> {
        logging::starting(command);
        let started = Instant::now();
        let (mut child, output) = self.spawn(command, cell)?;
        let group = child.id();
        let pid = Pid::from_child(&child);
        let (alive, done) = mpsc::channel::<()>();
        let watched = std::thread::scope(|scope| {
            scope.spawn(move || {
                // Left unreaped, the child keeps its group's number from being reused before the group is ended.
                let exited = WaitIdOptions::EXITED | WaitIdOptions::NOWAIT;
                let _ = rustix::io::retry_on_intr(|| waitid(WaitId::Pid(pid), exited));
                drop(alive);
            });
            let has_ended = || done.recv_timeout(TICK) != Err(mpsc::RecvTimeoutError::Timeout);
            let watched = watchdog::watch(group, &output, &limits, &self.cancel, has_ended);
            self.end(group);
            watched
        });
        let elapsed = started.elapsed();
        let status = child.wait().map_err(|cause| not_started(command, &cause))?;
        logging::ran(command, status, elapsed);
        self.cancel.check()?;
        self.note_peaks(&limits, &watched, &output);
        Ok(Finished { status, exceeded: watched.exceeded, elapsed, output })
    }

    /// Also gives the file that the process writes to.
    pub(super) fn spawn(&self, command: &mut Command, cell: Option<&Cell>) -> Result<(Child, File)> {
        self.cancel.check()?;
        if let Some(folder) = command.get_current_dir() {
            // Shells and the go command believe this variable, which would still name the user's checkout.
            let folder: PathBuf = folder.components().collect();
            command.env("PWD", folder);
        }
        if let Some(cell) = cell {
            cell.wrap(command);
        }
        // A file, unlike a pipe, cannot be held open against us by a child that outlives the test.
        let output = tempfile::tempfile_in(&self.scratch).map_err(Error::file(&self.scratch))?;
        let shared = || output.try_clone().map_err(Error::file(&self.scratch));
        command.stdin(Stdio::null()).stdout(shared()?).stderr(shared()?).process_group(0);
        for name in GIT_LOCATION {
            command.env_remove(name);
        }
        let started = match cell {
            Some(cell) => cell.spawn(command),
            None => command.spawn(),
        };
        let child = started.map_err(|cause| not_started(command, &cause))?;
        self.adopt(child.id());
        Ok((child, output))
    }

    /// Has this group ended even if Touchstone is killed.
    pub(super) fn adopt(&self, group: u32) {
        locked(&self.reaper).watch(group);
    }

    pub(super) fn end(&self, group: u32) {
        if group > 1
            && let Some(pid) = Pid::from_raw(group as i32)
        {
            let _ = kill_process_group(pid, Signal::KILL);
            let _ = rustix::process::kill_process(pid, Signal::KILL);
        }
        locked(&self.reaper).forget(group);
    }

    pub(super) fn note_peaks(&self, limits: &Limits, watched: &Watched, output: &File) {
        if limits.memory == u64::MAX {
            self.peak_memory.fetch_max(watched.peak_memory, Relaxed);
            self.peak_output.fetch_max(output.metadata().map_or(0, |metadata| metadata.len()), Relaxed);
        }
    }
}

/// Sockets go below this folder, and a socket's path is limited to about a hundred bytes. Its path also goes into
/// JSON and into lines of text. So `/tmp` stands in for a TMPDIR that is too long or not plain.
fn make_scratch() -> std::io::Result<PathBuf> {
    const LONGEST_TEMP: usize = 60;
    let make_in = |folder: &Path| {
        let private = std::os::unix::fs::PermissionsExt::from_mode(0o700);
        tempfile::Builder::new().prefix("ts").permissions(private).tempdir_in(folder)?.keep().canonicalize()
    };
    let temp = std::env::temp_dir().canonicalize()?;
    if temp.to_str().is_some_and(|text| text.len() <= LONGEST_TEMP && !text.contains(char::is_control)) {
        return make_in(&temp);
    }
    make_in(Path::new("/tmp")).or_else(|_| make_in(&temp))
}

pub(crate) fn not_started(command: &Command, cause: &std::io::Error) -> Error {
    let program = command.get_program().to_string_lossy();
    Error::setup(format!("cannot run `{program}`: {cause}"), format!("Install `{program}` and put it on the PATH."))
}

/// The start and the end of a long output, which is where the cause usually is.
pub fn abridged(output: &str) -> String {
    const KEPT: usize = 12;
    let lines: Vec<String> = output.trim_end().lines().map(|line| line.chars().take(300).collect()).collect();
    match lines.len().checked_sub(2 * KEPT) {
        None | Some(0 | 1) => lines.join("\n"),
        Some(cut) => format!("{}\n[{cut} more lines]\n{}", lines[..KEPT].join("\n"), lines[KEPT + cut..].join("\n")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run(script: &str, limits: Limits) -> Finished {
        Processes::new(Cancel::default()).unwrap().run(Command::new("sh").args(["-c", script]), limits).unwrap()
    }

    #[test]
    fn output_need_not_be_text() {
        assert_eq!(run(r"printf 'a\377\n'; echo b >&2", Limits::NONE).text(), "a\u{fffd}\nb\n");
    }

    #[test]
    fn each_limit_ends_the_run() {
        let exceeded = |script, limits| run(script, limits).exceeded;
        assert_eq!(exceeded("sleep 60", Limits { time: Duration::from_millis(30), ..Limits::NONE }), Some(Limit::Time));
        assert_eq!(exceeded("yes", Limits { output: MIB, ..Limits::NONE }), Some(Limit::Output));
        assert_eq!(exceeded("sleep 60 & wait", Limits { memory: 1, ..Limits::NONE }), Some(Limit::Memory));
    }

    #[test]
    fn a_silent_build_is_not_timed() {
        let limits = Limits { time: Duration::from_millis(30), from_first_output: true, ..Limits::NONE };
        assert_eq!(run("sleep 0.2; echo started; sleep 60", limits).text(), "started\n");
    }
}
