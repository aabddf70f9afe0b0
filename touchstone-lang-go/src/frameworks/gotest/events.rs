//! Turns what a test process printed into an outcome.

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use serde::Deserialize;
use touchstone_core::process::{Finished, Limit};
use touchstone_core::testing::{Outcome, RunEnd, TestId, TestResult, TestStatus};

use super::ids::test_id;

/// Under `-test.v=test2json` this starts each line that the testing package itself prints.
const FRAME: char = '\x16';
const KEPT_OUTPUT: usize = 32 << 10;
/// What the runtime and the probe print when a process can never end.
const ENDLESS: [(&str, Limit); 4] = [
    ("touchstone: runaway loop", Limit::Runaway),
    ("fatal error: all goroutines are asleep", Limit::Runaway),
    ("panic: test timed out after", Limit::Time),
    ("*** Test killed", Limit::Time),
];

/// One line of `go test -json`.
#[derive(Deserialize, Default)]
#[serde(default, rename_all = "PascalCase")]
pub(super) struct Event {
    pub action: String,
    pub package: String,
    pub test: String,
    pub output: String,
    pub elapsed: f64,
}

/// The story of one package's tests.
#[derive(Default)]
pub(super) struct Transcript {
    tests: Vec<TestResult>,
    places: HashMap<String, usize>,
    /// Tests and subtests that have started, and have neither paused nor ended.
    running: BTreeSet<String>,
    /// The tests that run in parallel, after all the others.
    pub paused: BTreeSet<TestId>,
    /// What was printed outside any test.
    output: String,
    has_summary: bool,
    endless: Option<Limit>,
}

impl Transcript {
    /// Reads a test binary's own output.
    pub(super) fn of_binary(process: &Finished) -> Self {
        let mut transcript = Self::default();
        let mut current = String::new();
        for line in process.lines() {
            let (output, framed) = line.split_once(FRAME).unwrap_or((&line, ""));
            transcript.print(&current, output);
            let (action, test, seconds) = match framed.split_whitespace().collect::<Vec<_>>()[..] {
                ["===" | "---", action, test, ref rest @ ..] => {
                    (action, test, rest.first().and_then(|time| time.trim_matches(['(', ')', 's']).parse().ok()))
                }
                ["PASS" | "FAIL"] | ["===", "NAME"] => {
                    transcript.print("", framed);
                    ("", "", None)
                }
                _ => continue,
            };
            current = test.to_owned();
            transcript.apply(&action.trim_end_matches(':').to_lowercase(), test, seconds.unwrap_or_default());
        }
        transcript
    }

    pub(super) fn add(&mut self, event: &Event) {
        self.print(&event.test, &event.output);
        self.apply(&event.action, &event.test, event.elapsed);
    }

    fn test(&mut self, case: &str) -> Option<&mut TestResult> {
        self.places.get(case.split('/').next()?).map(|&place| &mut self.tests[place])
    }

    fn print(&mut self, case: &str, text: &str) {
        self.endless =
            self.endless.or(ENDLESS.iter().find(|(start, _)| text.starts_with(start)).map(|(_, limit)| *limit));
        self.has_summary |= text.trim_end() == "PASS" || text.contains("[no test files]");
        if ["=== ", "--- PASS", "--- SKIP"].iter().any(|start| text.trim_start().starts_with(start)) {
            return;
        }
        let kept = match self.test(case) {
            Some(test) => &mut test.output,
            None => &mut self.output,
        };
        if kept.len() < KEPT_OUTPUT {
            kept.push_str(text);
        }
    }

    fn apply(&mut self, action: &str, case: &str, seconds: f64) {
        let is_test = !case.contains('/');
        match action {
            _ if case.is_empty() => {}
            "run" | "cont" => {
                self.running.insert(case.to_owned());
                if is_test && !self.places.contains_key(case) {
                    self.places.insert(case.to_owned(), self.tests.len());
                    self.tests.push(TestResult::started(test_id(case)));
                }
            }
            "pause" => {
                self.running.remove(case);
                if is_test {
                    self.paused.insert(test_id(case));
                }
            }
            "pass" | "skip" | "fail" => {
                self.running.remove(case);
                let Some(test) = self.test(case) else { return };
                if is_test {
                    test.elapsed = Duration::try_from_secs_f64(seconds).unwrap_or_default();
                }
                match action {
                    "fail" => fail(test, case),
                    "skip" if is_test && test.status == TestStatus::Passed => test.status = TestStatus::Skipped,
                    _ if is_test => {}
                    _ => {
                        let status = if action == "pass" { TestStatus::Passed } else { TestStatus::Skipped };
                        test.subtests.insert(test_id(case), status);
                    }
                }
            }
            _ => {}
        }
    }

    pub(super) fn outcome(mut self, succeeded: bool, exceeded: Option<Limit>, elapsed: Duration) -> Outcome {
        let has_failure = |tests: &[TestResult]| tests.iter().any(|test| test.status == TestStatus::Failed);
        let exceeded = if succeeded { None } else { exceeded.or(self.endless) };
        if !succeeded && exceeded.is_none() && !has_failure(&self.tests) {
            // The process died, and what was running took it down.
            for case in std::mem::take(&mut self.running) {
                if let Some(test) = self.test(&case) {
                    fail(test, &case);
                }
            }
        }
        let end = match exceeded {
            Some(limit) => RunEnd::Exceeded(limit),
            None if succeeded && self.tests.is_empty() && !self.has_summary => RunEnd::Silent,
            None if succeeded || has_failure(&self.tests) => RunEnd::Finished,
            None => RunEnd::Crashed(self.tests.last().map_or("", |test| &test.output).to_owned() + &self.output),
        };
        for test in self.tests.iter_mut().filter(|test| test.status != TestStatus::Failed) {
            test.output = String::new();
        }
        Outcome { tests: self.tests, elapsed, ..Outcome::without_tests(end) }
    }
}

/// Keeps only the innermost failures, since a test fails whenever one of its subtests does.
fn fail(test: &mut TestResult, case: &str) {
    let is_inside = |inner: &str, outer: &str| inner.strip_prefix(outer).is_some_and(|rest| rest.starts_with('/'));
    test.status = TestStatus::Failed;
    test.failed_cases.retain(|known| !is_inside(case, known.spelling()));
    if !test.failed_cases.iter().any(|known| is_inside(known.spelling(), case)) {
        test.failed_cases.insert(test_id(case));
    }
}

/// A compiler's complaint.
pub(super) struct Diagnostic<'l> {
    pub file: &'l str,
    pub line: u32,
    /// What follows the line's number.
    pub rest: &'l str,
}

pub(super) fn diagnostic(text: &str) -> Option<Diagnostic<'_>> {
    // An indented line goes on with the complaint before it.
    if text.starts_with(char::is_whitespace) {
        return None;
    }
    let (stem, after) = text.split_once(".go:")?;
    let (digits, rest) = after.split_at(after.find(|c: char| !c.is_ascii_digit())?);
    Some(Diagnostic { file: &text[..stem.len() + ".go".len()], line: digits.parse().ok()?, rest })
}

/// Only the compiler's word counts as "does not build"; a full disk or a missing download is the runner's failure.
pub(super) fn failed_build(output: String) -> RunEnd {
    let is_about_modules = ["go.sum", "module lookup", "dial tcp", "no required module", "no space left"];
    let is_compilers =
        |line| diagnostic(line).is_some_and(|found| !is_about_modules.iter().any(|word| found.rest.contains(word)));
    if output.lines().any(is_compilers) { RunEnd::Unbuildable(output) } else { RunEnd::Broken(output) }
}
