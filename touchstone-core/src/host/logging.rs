//! What `--verbose` says of each program that ran. The environment is left out, because it may hold secrets.

use std::process::{Command, ExitStatus};
use std::time::Duration;

use tracing::debug;

use crate::model::clipped;

/// A list of tests or of files can make one argument very long.
const LONGEST_WORD: usize = 200;

pub(super) fn starting(command: &Command) {
    debug!("starting: {}", words_of(command));
}

pub(super) fn ran(command: &Command, status: ExitStatus, elapsed: Duration) {
    debug!("ran in {:.3}s ({status}): {}", elapsed.as_secs_f64(), words_of(command));
}

pub(super) fn started(command: &Command, server: u32) {
    debug!("started the test server {server}: {}", words_of(command));
}

pub(super) fn forked(server: u32, status: Option<ExitStatus>, elapsed: Duration) {
    match status {
        Some(status) => debug!("ran in {:.3}s ({status}): a fork of the test server {server}", elapsed.as_secs_f64()),
        None => debug!("the test server {server} has died"),
    }
}

fn words_of(command: &Command) -> String {
    let mut words = Vec::new();
    for word in [command.get_program()].into_iter().chain(command.get_args()) {
        let word = clipped(&word.to_string_lossy(), LONGEST_WORD);
        // Quoting keeps the word apart from the next, and its control characters away from the terminal.
        let needs_quotes = word.is_empty() || word.contains(|c: char| c.is_whitespace() || c.is_control());
        words.push(if needs_quotes { format!("{word:?}") } else { word });
    }
    words.join(" ")
}
