//! Makes an outcome of a reporter's events, and of how its process ended.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::ProtocolRunner;
use super::event::{self, Event};
use crate::host::process::{Finished, Limit};
use crate::testing::{Outcome, RunEnd, TestResult, TestStatus};

pub(crate) struct Results {
    pub outcome: Outcome,
    /// The loaded files that are named like a changed one.
    pub loaded: Vec<PathBuf>,
    pub was_unswappable: bool,
    pub judges_the_session: bool,
    /// The part of the run that went on loading the tests.
    pub loading: Duration,
}

impl Results {
    pub(crate) fn without_tests(end: RunEnd) -> Self {
        Self {
            outcome: Outcome::without_tests(end),
            loaded: Vec::new(),
            was_unswappable: false,
            judges_the_session: false,
            loading: Duration::ZERO,
        }
    }

    /// Reads the file of events, and removes it. A runner that died early has not made one.
    pub(crate) fn take(runner: &dyn ProtocolRunner, file: &Path, process: &Finished) -> Self {
        let text = std::fs::read(file).unwrap_or_default();
        let _ = std::fs::remove_file(file);
        match event::parse(&text) {
            Ok(events) => Self::of(runner, events, process),
            Err(problem) => Self::without_tests(RunEnd::OwnFault(problem)),
        }
    }

    pub(crate) fn of(runner: &dyn ProtocolRunner, events: Vec<Event>, process: &Finished) -> Self {
        let mut transcript = Transcript::new(runner, process);
        for event in events {
            transcript.add(event);
        }
        transcript.finish()
    }
}

/// What the events have said so far.
struct Transcript<'a> {
    runner: &'a dyn ProtocolRunner,
    process: &'a Finished,
    results: Results,
    succeeded: bool,
    exceeded: Option<Limit>,
    is_in_a_test: bool,
    found_no_test: bool,
    /// What the files that could not be loaded printed.
    uncollected: Vec<String>,
    uncompiled: Option<String>,
    /// By the test's spelling.
    warnings: HashMap<String, String>,
}

impl<'a> Transcript<'a> {
    fn new(runner: &'a dyn ProtocolRunner, process: &'a Finished) -> Self {
        Self {
            runner,
            process,
            results: Results::without_tests(RunEnd::Finished),
            succeeded: process.status.success(),
            exceeded: process.exceeded,
            is_in_a_test: false,
            found_no_test: false,
            uncollected: Vec::new(),
            uncompiled: None,
            warnings: HashMap::new(),
        }
    }

    fn add(&mut self, event: Event) {
        match event {
            Event::Collected { seconds } => self.results.loading = self.duration(seconds),
            Event::Uncollected { name, output } => self.uncollected.push(format!("{name}\n{output}\n")),
            Event::Uncompiled { output } => self.uncompiled = Some(output),
            Event::Empty => self.found_no_test = true,
            Event::SkippedFile => self.results.outcome.skips_a_file = true,
            Event::JudgesTheSession => self.results.judges_the_session = true,
            Event::Started { name } => {
                self.is_in_a_test = true;
                self.results.outcome.tests.push(TestResult::started(self.runner.test_id(&name)));
            }
            Event::Passed(phase) => self.add_phase(TestStatus::Passed, &phase),
            Event::Failed(phase) => self.add_phase(TestStatus::Failed, &phase),
            Event::Skipped(phase) => self.add_phase(TestStatus::Skipped, &phase),
            Event::Ended => self.is_in_a_test = false,
            Event::Warned { name, output } => {
                self.warnings.insert(name, output);
            }
            Event::Runaway => self.exceeded = Some(Limit::Runaway),
            Event::Unswappable => self.results.was_unswappable = true,
            Event::Loaded { files } => self.results.loaded = files,
            Event::State { digest } => self.results.outcome.state = digest,
            Event::Left { passed } => self.succeeded = passed,
        }
    }

    fn add_phase(&mut self, status: TestStatus, phase: &event::Phase) {
        let elapsed = self.duration(phase.seconds);
        let Some(test) = self.results.outcome.tests.last_mut() else { return };
        match &phase.subtest {
            Some(label) if status == TestStatus::Failed => test.fail_in(test.id.of_subtest(label), &phase.output),
            Some(label) => {
                test.subtests.insert(test.id.of_subtest(label), status);
            }
            None => {
                test.elapsed += elapsed;
                if status == TestStatus::Failed {
                    test.fail(&phase.output);
                } else if test.status == TestStatus::Passed {
                    test.status = status;
                }
            }
        }
    }

    /// A test may have set the reporter's clock to any time.
    fn duration(&self, seconds: f64) -> Duration {
        Duration::try_from_secs_f64(seconds).unwrap_or_default().min(self.process.elapsed)
    }

    fn finish(mut self) -> Results {
        let has_failed_by_itself = !self.succeeded && self.exceeded.is_none();
        let is_unexplained = has_failed_by_itself && (self.is_in_a_test || !self.results.outcome.has_failure());
        if is_unexplained && self.runner.is_own_fault(&self.process.text()) {
            return Results::without_tests(RunEnd::OwnFault(self.process.text()));
        }
        if self.is_in_a_test
            && self.exceeded.is_none()
            && let Some(test) = self.results.outcome.tests.last_mut()
        {
            test.fail("the test took its process down with it");
        }
        if has_failed_by_itself && !self.results.outcome.has_failure() {
            self.blame_warnings();
        }
        self.results.outcome.end = self.end();
        self.results.outcome.elapsed = self.process.elapsed;
        self.results
    }

    /// A runner can be set to fail on a warning, which is then the fault of the test that drew it.
    fn blame_warnings(&mut self) {
        for test in &mut self.results.outcome.tests {
            if let Some(warning) = self.warnings.get(test.id.spelling()) {
                test.fail(warning);
            }
        }
    }

    fn end(&self) -> RunEnd {
        let outcome = &self.results.outcome;
        if let Some(limit) = self.exceeded {
            RunEnd::Exceeded(limit)
        } else if let Some(output) = &self.uncompiled {
            RunEnd::Unbuildable(output.clone())
        } else if !self.uncollected.is_empty() {
            RunEnd::Crashed(self.uncollected.concat())
        } else if outcome.tests.is_empty() && (self.succeeded || self.found_no_test) {
            RunEnd::Silent
        } else if self.succeeded || outcome.has_failure() {
            RunEnd::Finished
        } else {
            RunEnd::Crashed(self.process.text())
        }
    }
}
