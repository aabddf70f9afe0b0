//! Answers each write and each connection of a worker's processes, and notes what it refuses.
//!
//! Landlock would refuse most of the same, but in silence. The observer also covers what Landlock cannot: modes and
//! times, a protected folder inside a writable one, and which server a connection goes to. It guards against
//! accidents, and not against a program that races it on purpose.

use std::io::PipeReader;
use std::sync::{Arc, Mutex};

use rustix::io::Errno;

use super::calls::{self, Effect, FileAccess, Request};
use super::listener::{Answer, Listener};
use super::servers::Address;
use crate::host::confinement::cell::CurrentRun;
use crate::host::confinement::{Confinement, Places, Refusal, RunKind};
use crate::model::locked;

pub(crate) struct Observer {
    pub confinement: Arc<Confinement>,
    pub places: Places,
    pub(in crate::host::confinement) run: Arc<Mutex<CurrentRun>>,
    pub sees_reads: bool,
}

impl Observer {
    pub(super) fn serve(&self, listener: &Listener, stop: &PipeReader) {
        while let Some(call) = listener.next(stop) {
            let answer = match calls::request(&call) {
                Some(Request::Files(accesses)) => self.answer_files(&accesses),
                Some(Request::Connect(address)) => self.answer_connection(address),
                None => Answer::Proceed,
            };
            listener.answer(&call, answer);
        }
    }

    fn answer_files(&self, accesses: &[FileAccess]) -> Answer {
        let run = &mut *locked(&self.run);
        for access in accesses {
            if let Some(pretended) = run.pretence.exposed_by(access) {
                run.refusals.insert(Refusal::write(pretended));
            }
        }
        let Some(forbidden) = accesses.iter().find(|access| !self.allows(access)) else { return Answer::Proceed };
        // What would fail in any case is no refusal, such as making a folder that is there already.
        if let Some(errno) = accesses.iter().find_map(|access| run.pretence.failure_of(access)) {
            return Answer::Fail(errno);
        }
        let refusal = Refusal::write(&forbidden.path);
        if run.kind == RunKind::Pretending
            && self.sees_reads
            && !self.confinement.is_harmless(&refusal)
            && let Some(answer) = run.pretence.pretend(accesses)
        {
            return answer;
        }
        run.refusals.insert(refusal);
        Answer::Fail(Errno::ACCESS)
    }

    fn allows(&self, FileAccess { path, effect }: &FileAccess) -> bool {
        match effect {
            Effect::Look | Effect::Read => true,
            // Moving a folder would take a checkout inside it out of its protection.
            Effect::MoveAway => self.places.allows_write(path) && !self.places.has_protected_place_in(path),
            _ => self.places.allows_write(path),
        }
    }

    fn answer_connection(&self, address: Address) -> Answer {
        let servers = &self.confinement.servers;
        if !servers.is_somebody_elses(&address, &self.places) {
            return Answer::Proceed;
        }
        let run = &mut *locked(&self.run);
        if run.kind == RunKind::Unmutated {
            servers.allow(&address);
        }
        if servers.is_allowed(&address) {
            return Answer::Proceed;
        }
        run.refusals.insert(Refusal::Connect(address.to_string()));
        Answer::Fail(Errno::ACCESS)
    }
}
