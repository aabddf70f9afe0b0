//! The lines that a reporter writes.

use std::path::PathBuf;

use serde::Deserialize;

#[derive(Debug, PartialEq, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub(crate) enum Event {
    /// The tests have been loaded, which took this long.
    Collected {
        seconds: f64,
    },
    /// A file, or the whole suite, could not be loaded.
    Uncollected {
        #[serde(default)]
        name: String,
        output: String,
    },
    /// A changed file does not compile.
    Uncompiled {
        output: String,
    },
    /// There is no test to run.
    Empty,
    /// A file skipped all of its tests while it loaded.
    SkippedFile,
    /// The project's own code runs when the session ends, and may fail it. A fork leaves before that.
    JudgesTheSession,

    Started {
        name: String,
    },
    /// This and the next two are about the test that started last. It may have several, as for its set-up and its body.
    Passed(Phase),
    Failed(Phase),
    Skipped(Phase),
    Ended,
    /// This test drew a warning, which the runner may be set to fail on.
    Warned {
        name: String,
        output: String,
    },

    /// A loop has made more passes than the job allows.
    Runaway,
    /// The job's mutant could not be put into the loaded code.
    Unswappable,
    /// The files that were loaded, or at least those that are named like a changed one.
    Loaded {
        files: Vec<PathBuf>,
    },
    /// A digest of what the tests left in memory, if one could be made.
    State {
        digest: Option<u64>,
    },
    /// The run is over. This stands in for the exit code of a fork that ends itself with a signal, which is quicker.
    Left {
        passed: bool,
    },
}

#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub(crate) struct Phase {
    pub seconds: f64,
    pub output: String,
    /// The label of the subtest that this is about.
    pub subtest: Option<String>,
}

/// The error quotes a line that is no event. A process that was killed may have left half a line, which is passed over.
pub(super) fn parse(text: &[u8]) -> Result<Vec<Event>, String> {
    let mut events = Vec::new();
    for line in text.split_inclusive(|&byte| byte == b'\n').filter(|line| line.ends_with(b"\n")) {
        match serde_json::from_slice(line) {
            Ok(event) => events.push(event),
            Err(cause) => {
                return Err(format!("its reporter wrote no event ({cause}): {}", String::from_utf8_lossy(line)));
            }
        }
    }
    Ok(events)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_that_is_no_event_is_an_error() {
        for line in ["{\"event\": \"finished\"}\n", "{\"event\": \"started\"}\n", "noise\n"] {
            assert!(parse(line.as_bytes()).unwrap_err().contains(line), "{line}");
        }
    }

    #[test]
    fn half_a_last_line_is_passed_over() {
        assert_eq!(parse(b"{\"event\": \"ended\", \"name\": \"a\"}\n{\"event\": \"sta"), Ok(vec![Event::Ended]));
    }
}
