//! Linux: Landlock is the wall, and a seccomp filter lets an observer see what runs into it.
//!
//! Both restrict only the thread that asks for them, and the processes that it starts. So each set of rules has one
//! thread that does nothing but start processes. That is as cheap as starting them unconfined.

mod calls;
mod listener;
mod observer;
mod pretence;
mod ruleset;
mod servers;

use std::io;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, Sender};

use self::listener::Listener;
pub(super) use self::observer::Observer;
pub(super) use self::pretence::Pretence;
pub(super) use self::servers::Servers;
use super::{Cell, Confinement, Mechanism, Places, Rules, RunKind};

/// The best mechanism under which a real process is in fact refused a write.
pub(super) fn try_out(scratch: &Path) -> Option<Mechanism> {
    [Mechanism::ObservedLandlock, Mechanism::Landlock].into_iter().find(|&mechanism| {
        let forbidden = scratch.join("forbidden");
        let cell = Cell::new(&Confinement::new(mechanism, Places::default()));
        cell.begin_run(&scratch.join("no-copy"), RunKind::Unmutated);
        let mut write = Command::new("/bin/sh");
        write
            .args(["-c", ": >\"$0\""])
            .arg(&forbidden)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let has_run = cell.spawn(&mut write).and_then(Child::wait_with_output).is_ok();
        let was_seen = !cell.end_run(std::iter::empty()).is_empty();
        has_run && !forbidden.exists() && was_seen == mechanism.observes()
    })
}

/// A confined thread that starts commands.
pub(super) struct Spawner {
    commands: Sender<Command>,
    started: Receiver<(Command, io::Result<Child>)>,
    /// Closing this ends the observer's thread.
    _observing: Option<io::PipeWriter>,
}

impl Spawner {
    pub(super) fn start(rules: Rules, observer: Option<Observer>) -> io::Result<Self> {
        let (commands, to_start) = mpsc::channel::<Command>();
        let (hand_back, started) = mpsc::channel();
        let (tell_ready, ready) = mpsc::channel();
        let sees_reads = observer.as_ref().map(|observer| observer.sees_reads);
        std::thread::Builder::new().name("confined".to_owned()).spawn(move || {
            let restricted = ruleset::restrict_this_thread(&rules, sees_reads.is_some())
                .and_then(|()| sees_reads.map(Listener::filter_this_thread).transpose());
            let is_restricted = restricted.is_ok();
            if tell_ready.send(restricted).is_err() || !is_restricted {
                return;
            }
            for mut command in to_start {
                let child = command.spawn();
                let _ = hand_back.send((command, child));
            }
        })?;
        let listener = ready.recv().map_err(io::Error::other)??;
        let mut observing = None;
        if let Some((observer, listener)) = observer.zip(listener) {
            let (stop, writer) = io::pipe()?;
            std::thread::Builder::new().name("observer".to_owned()).spawn(move || observer.serve(&listener, &stop))?;
            observing = Some(writer);
        }
        Ok(Self { commands, started, _observing: observing })
    }

    pub(super) fn spawn(&self, command: &mut Command) -> io::Result<Child> {
        let lent = std::mem::replace(command, Command::new(""));
        self.commands.send(lent).map_err(io::Error::other)?;
        let (returned, child) = self.started.recv().map_err(io::Error::other)?;
        *command = returned;
        child
    }
}
