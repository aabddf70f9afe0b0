//! A test database that is dropped however this process ends.

use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use super::process::not_started;
use crate::model::Result;

/// Waits for its input to close, which happens even after `kill -9`.
const KEEPER: &str = r#"cat >/dev/null; exec sh -c "$1""#;

pub(crate) struct Keeper(Child);

impl Keeper {
    /// `shell` is `sh`, with the folder and the environment that `drop` needs.
    pub(crate) fn start(mut shell: Command, drop: &str) -> Result<Self> {
        shell.args(["-c", KEEPER, "touchstone-database", drop]).process_group(0);
        let started = shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn();
        started.map(Self).map_err(|cause| not_started(&shell, &cause))
    }
}

impl Drop for Keeper {
    fn drop(&mut self) {
        let _ = self.0.wait();
    }
}
