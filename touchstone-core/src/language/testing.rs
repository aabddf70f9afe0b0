use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use super::{ContainedFolder, Coverage, Files, Harness, LanguageSettings, Mutant};
use crate::Result;
use crate::host::confinement::{Cell, Refusal};
use crate::host::git::Git;
use crate::process::{Limit, Processes};

pub trait TestRunner: Sync {
    /// Names the tools and whatever else decides how they build. A missing tool is a set-up error.
    fn toolchain(&self, site: &Site<'_>) -> Result<String>;

    /// Paths above the repository's root that the build refers to, such as `../other-module`.
    fn outside_paths(&self, _files: &dyn Files) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    /// Finds the suites that can notice a change to `changed`, which may name deleted files.
    fn open<'a>(&self, site: Site<'a>, changed: &[String]) -> Result<Box<dyn Project + 'a>>;
}

/// A tree on disk, and the means to run commands in it.
#[derive(Clone)]
pub struct Site<'a> {
    pub root: PathBuf,
    /// The user's own checkouts, where their tools are installed: this worktree, then the main one.
    pub checkouts: Vec<PathBuf>,
    pub files: &'a dyn Files,
    pub settings: &'a LanguageSettings,
    pub processes: &'a Processes,
    pub(crate) git: &'a Git,
}

impl Site<'_> {
    /// A folder that lasts as long as the repository does, for a tool's own cache.
    pub fn cache_folder(&self, name: &str) -> Result<ContainedFolder> {
        self.git.cache()?.folder.folder(name)
    }
}

/// A suite is a set of tests that run in one process, in a fixed order.
pub trait Project: Send + Sync {
    /// The suites that load something that changed.
    fn suites(&self) -> Vec<String>;

    /// The suites that might notice a mutant in this file, the nearest first.
    fn suites_for(&self, path: &str) -> Vec<String>;

    /// Why no test on this machine can load the file, and what to do about that.
    fn left_out_of_build(&self, _path: &str) -> Option<String> {
        None
    }

    /// The toolchain's caches, to which a mutant's tests may write.
    fn caches(&self) -> Result<Vec<PathBuf>> {
        Ok(Vec::new())
    }

    /// The project's own test command. Gives one outcome for each suite asked for.
    fn run(&self, run: &TestRun<'_>) -> Result<Ran>;

    /// Builds all the mutants into the suites at once, in the copy at the site. `None` where only the slow way will do.
    fn harness<'h>(&'h self, mutants: &[Mutant], copy: &ContainedFolder) -> Result<Option<Box<dyn Harness + 'h>>>;
}

/// A suite is named after its folder, as in `./api`.
pub fn suite_in(folder: &str) -> String {
    format!("./{folder}")
}

pub fn folder_of_suite(suite: &str) -> &str {
    suite.strip_prefix("./").unwrap_or(suite)
}

/// Test names by suite.
pub type TestSets = BTreeMap<String, BTreeSet<String>>;

pub struct TestRun<'a> {
    /// The site's root, or another copy of the same tree.
    pub root: &'a ContainedFolder,
    pub suites: &'a [String],
    pub skip: &'a TestSets,
    /// Measure the coverage of at least these functions. Those of one file stand together.
    pub cover: &'a [Span],
    /// The tests that seem not to load the change may be left out.
    pub narrow: bool,
    /// Set for a mutant or its control: the run stops at the first failure, and is held to the mutants' limits.
    pub trial_limit: Option<Duration>,
    pub worker: &'a Worker,
}

/// A part of a file, in bytes.
pub struct Span {
    pub path: String,
    pub range: std::ops::Range<usize>,
}

impl Span {
    /// The whole file, from a copy.
    pub fn source(&self, root: &Path) -> Result<std::sync::Arc<[u8]>> {
        let path = root.join(crate::path_on_disk(&self.path));
        std::fs::read(&path).map(Into::into).map_err(crate::Error::file(&path))
    }

    pub fn overlaps(&self, node: super::Node<'_>) -> bool {
        self.range.start < node.end_byte() && node.start_byte() < self.range.end
    }

    pub fn encloses(&self, node: super::Node<'_>) -> bool {
        self.range.start < node.start_byte() && node.end_byte() <= self.range.end
    }
}

#[derive(Default)]
pub struct Ran {
    pub outcomes: BTreeMap<String, Outcome>,
    pub coverage: Coverage,
    /// Tests were left out on a guess.
    pub was_narrowed: bool,
}

/// What keeps one of several simultaneous test processes apart from the others.
pub struct Worker {
    pub number: usize,
    pub temp: PathBuf,
    /// `None` for a worker whose processes are not confined.
    pub(crate) cell: Option<Cell>,
}

impl Worker {
    pub(crate) fn enter<'c>(&self, command: &'c mut Command) -> &'c mut Command {
        command.env("TOUCHSTONE_WORKER", self.number.to_string()).env("TMPDIR", &self.temp)
    }
}

#[derive(Debug, Clone)]
pub struct Outcome {
    pub end: End,
    /// In the order in which they started.
    pub tests: Vec<TestResult>,
    /// The time that the tests took, without building them.
    pub elapsed: Duration,
    /// A digest of what the tests left in memory for later ones to find.
    pub state: Option<u64>,
    /// What confinement kept the run from doing. The core fills this in.
    pub refused: Vec<Refusal>,
}

impl Outcome {
    pub fn without_tests(end: End) -> Self {
        Self { end, tests: Vec::new(), elapsed: Duration::ZERO, state: None, refused: Vec::new() }
    }

    pub fn failed(&self) -> impl Iterator<Item = &TestResult> {
        self.tests.iter().filter(|test| test.status == TestStatus::Failed)
    }

    /// What the runner, and each failed test, printed.
    pub(crate) fn failure_texts(&self) -> impl Iterator<Item = &str> {
        self.failed().map(|test| test.output.as_str()).chain(self.end.output())
    }

    pub fn is_green(&self) -> bool {
        matches!(self.end, End::Finished | End::Silent) && self.failed().next().is_none()
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum End {
    /// The tests' own results tell the story. A test that took the process down with it has failed.
    Finished,
    /// The process left with success before it ran its tests.
    Silent,
    /// It failed outside any test, with this output.
    Crashed(String),
    /// The compiler refused the code, with this output.
    Unbuildable(String),
    /// The runner failed for a reason of its own.
    Broken(String),
    /// Touchstone's own code failed inside the tests, with this output.
    OwnFault(String),
    Exceeded(Limit),
}

impl End {
    /// What was printed, for an end that is no test's doing.
    pub(crate) fn output(&self) -> Option<&str> {
        match self {
            Self::Crashed(output) | Self::Unbuildable(output) | Self::Broken(output) | Self::OwnFault(output) => {
                Some(output)
            }
            Self::Finished | Self::Silent | Self::Exceeded(_) => None,
        }
    }
}

#[derive(Debug, Clone)]
pub struct TestResult {
    pub name: String,
    pub status: TestStatus,
    pub elapsed: Duration,
    /// The innermost cases that failed; the test's own name where it has none.
    pub failed_cases: BTreeSet<String>,
    /// What a failed test printed.
    pub output: String,
}

impl TestResult {
    /// A test that has started, and of which nothing else is known yet.
    pub fn passed(name: String) -> Self {
        Self {
            name,
            status: TestStatus::Passed,
            elapsed: Duration::ZERO,
            failed_cases: BTreeSet::new(),
            output: String::new(),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TestStatus {
    Passed,
    Failed,
    Skipped,
}
