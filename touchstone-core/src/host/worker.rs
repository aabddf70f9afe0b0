//! What keeps one of several simultaneous test processes apart from the others.

use std::path::PathBuf;
use std::process::Command;

use super::confinement::Cell;

pub struct Worker {
    pub number: usize,
    /// Its own temporary folder.
    pub temp: PathBuf,
    /// `None` for a worker whose processes are not confined.
    pub(crate) cell: Option<Cell>,
}

impl Worker {
    pub(super) fn enter<'c>(&self, command: &'c mut Command) -> &'c mut Command {
        command.env("TOUCHSTONE_WORKER", self.number.to_string()).env("TMPDIR", &self.temp)
    }
}
