//! Turns what the code inside the test runner wrote into an outcome.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::time::Duration;

use super::Forks;
use crate::language::{End, Outcome, TestResult, TestStatus};
use crate::process::{Finished, Limit};
use serde::Deserialize;

#[derive(Deserialize, Default)]
#[serde(default)]
struct Event {
    event: String,
    name: String,
    seconds: f64,
    output: String,
    files: Vec<String>,
    digest: Option<u64>,
    passed: bool,
}

pub struct Results {
    pub outcome: Outcome,
    /// The loaded files that are named like a changed one.
    pub loaded: Vec<String>,
    pub was_unswappable: bool,
    /// The part of the run that went on loading the tests.
    pub loading: Duration,
}

impl Results {
    pub(super) fn of(outcome: Outcome) -> Self {
        Self { outcome, loaded: Vec::new(), was_unswappable: false, loading: Duration::ZERO }
    }
}

pub fn read(project: &dyn Forks, results: &Path, process: &Finished) -> Results {
    let text = std::fs::read_to_string(results).unwrap_or_default();
    let _ = std::fs::remove_file(results);
    let mut outcome = Outcome { elapsed: process.elapsed, ..Outcome::without_tests(End::Finished) };
    let (mut loaded, mut uncollected, mut exceeded) = (Vec::new(), String::new(), process.exceeded);
    let mut succeeded = process.status.success();
    let (mut is_running, mut was_unswappable, mut found_none) = (false, false, false);
    let (mut loading, mut uncompiled) = (Duration::ZERO, None);
    let mut warnings = HashMap::new();
    for event in text.lines().filter_map(|line| serde_json::from_str::<Event>(line).ok()) {
        let elapsed = Duration::try_from_secs_f64(event.seconds).unwrap_or_default().min(process.elapsed);
        match (event.event.as_str(), outcome.tests.last_mut()) {
            ("started", _) => {
                is_running = true;
                outcome.tests.push(TestResult::passed(event.name));
            }
            ("ended", _) => is_running = false,
            ("uncollected", _) => uncollected += &format!("{}\n{}\n", event.name, event.output),
            ("warned", _) => drop(warnings.insert(event.name, event.output)),
            ("collected", _) => loading = elapsed,
            ("uncompiled", _) => uncompiled = Some(event.output),
            ("loaded", _) => loaded = event.files,
            ("state", _) => outcome.state = event.digest,
            // A fork ends itself with a signal, which is the quickest way.
            ("left", _) => succeeded = event.passed,
            ("empty", _) => found_none = true,
            ("runaway", _) => exceeded = Some(Limit::Runaway),
            ("unswappable", _) => was_unswappable = true,
            (status, Some(test)) => {
                test.elapsed += elapsed;
                match status {
                    "failed" => fail(test, &event.output),
                    "skipped" if test.status == TestStatus::Passed => test.status = TestStatus::Skipped,
                    _ => {}
                }
            }
            _ => {}
        }
    }
    let ended_abruptly = !succeeded && exceeded.is_none() && (is_running || outcome.failed().next().is_none());
    if ended_abruptly && project.is_own_fault(&process.text()) {
        return Results::of(Outcome::without_tests(End::OwnFault(process.text())));
    }
    if let Some(test) = outcome.tests.last_mut().filter(|_| is_running && exceeded.is_none()) {
        fail(test, "the test took its process down with it");
    }
    // A runner can be set to fail on a warning, which is then the fault of the test that drew it.
    if !succeeded && exceeded.is_none() && outcome.failed().next().is_none() {
        for test in &mut outcome.tests {
            if let Some(warning) = warnings.get(&test.name) {
                fail(test, warning);
            }
        }
    }
    outcome.end = match exceeded {
        Some(limit) => End::Exceeded(limit),
        None if uncompiled.is_some() => End::Unbuildable(uncompiled.unwrap_or_default()),
        None if !uncollected.is_empty() => End::Crashed(uncollected),
        None if outcome.failed().next().is_some() => End::Finished,
        None if outcome.tests.is_empty() && (succeeded || found_none) => End::Silent,
        None if succeeded => End::Finished,
        None => End::Crashed(process.text()),
    };
    Results { outcome, loaded, was_unswappable, loading }
}

fn fail(test: &mut TestResult, output: &str) {
    (test.status, test.failed_cases) = (TestStatus::Failed, BTreeSet::from([test.name.clone()]));
    test.output += output;
}
