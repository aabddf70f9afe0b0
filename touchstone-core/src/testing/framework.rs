//! The traits through which a test framework plugs in.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::{Harness, Outcomes, Suite, TestId, TestSets, TestSyntax, Worker};
use crate::language::{ContainedFolder, Coverage, Files, LanguageSettings, Mutant, Node, ProjectFolders, Site};
use crate::model::RepoPath;
use crate::model::{Error, Result};

/// Whether the project in this folder is the framework's to run.
pub type OwnsFolder<'o> = &'o dyn Fn(&str) -> bool;

/// A language may have several. Each project gets the one that claims it; see [`Self::projects`].
pub trait TestFramework: Send + Sync {
    fn name(&self) -> &'static str;

    /// The [name](crate::language::Language::name) of the language whose tests it runs.
    fn language(&self) -> &'static str;

    /// The projects that show that they use this framework.
    ///
    /// A folder belongs to the innermost project around it. If two frameworks claim one project, the one that was
    /// registered later has it. What none claims belongs to the language's first framework.
    fn projects(&self, files: &dyn Files, settings: &LanguageSettings) -> Result<ProjectFolders>;

    /// Names the tools and whatever else decides how they build. A missing tool is a set-up error.
    fn toolchain(&self, site: &Site<'_>) -> Result<String>;

    /// Finds the suites, in the folders that it `owns`, that can notice a change to `changed`. That may name deleted
    /// files, and files of another framework's projects.
    fn open<'a>(&self, site: Site<'a>, changed: &[RepoPath], owns: OwnsFolder<'_>) -> Result<Box<dyn TestSuites + 'a>>;

    /// Without it, `tamper` and `behaviors` pass over this framework's tests.
    fn syntax(&self) -> Option<&dyn TestSyntax> {
        None
    }
}

/// The suites that one change concerns, in one private copy.
pub trait TestSuites: Send + Sync {
    /// The suites that load something that changed.
    fn affected(&self) -> Vec<Suite>;

    /// The suites that might notice a mutant in this file, the nearest first.
    fn for_file(&self, path: &str) -> Vec<Suite>;

    /// Why no test on this machine can load the file, and what to do about that.
    fn left_out_of_build(&self, _path: &str) -> Option<String> {
        None
    }

    /// The toolchain's caches, to which confined tests may write.
    fn caches(&self) -> Result<Vec<PathBuf>> {
        Ok(Vec::new())
    }

    /// Runs the project's own test command. Gives one outcome for each suite asked for, even one that is not there.
    fn run(&self, run: &TestRun<'_>) -> Result<Ran>;

    /// Prepares all the mutants at once, in the copy at the site. `None` where only the slow way will do.
    fn harness<'h>(&'h self, _mutants: &[Mutant], _copy: &ContainedFolder) -> Result<Option<Box<dyn Harness + 'h>>> {
        Ok(None)
    }
}

#[derive(Clone, Copy)]
pub struct TestRun<'a> {
    /// The site's root, or another copy of the same tree.
    pub root: &'a ContainedFolder,
    pub suites: &'a [Suite],
    pub skip: &'a TestSets,
    /// Measure the coverage of at least these functions. Those of one file stand together.
    pub cover: &'a [Span],
    /// The tests that seem not to load the change may be left out.
    pub may_narrow: bool,
    /// Set for a mutant or its control: the run stops at the first failure, and is held to the mutants' limits.
    pub trial_limit: Option<Duration>,
    pub worker: &'a Worker,
}

impl<'a> TestRun<'a> {
    pub fn skipped_in(&self, suite: &Suite) -> &'a BTreeSet<TestId> {
        static NOTHING: BTreeSet<TestId> = BTreeSet::new();
        self.skip.get(suite).unwrap_or(&NOTHING)
    }
}

#[derive(Default)]
pub struct Ran {
    pub outcomes: Outcomes,
    pub coverage: Coverage,
    /// Tests were left out on a guess.
    pub was_narrowed: bool,
}

/// A part of a file, in bytes.
pub struct Span {
    pub path: RepoPath,
    pub range: Range<usize>,
}

impl Span {
    /// The whole file, from a copy.
    pub fn source(&self, root: &Path) -> Result<Arc<[u8]>> {
        let path = self.path.under(root);
        std::fs::read(&path).map(Into::into).map_err(Error::file(&path))
    }

    pub fn overlaps(&self, node: Node<'_>) -> bool {
        self.range.start < node.end_byte() && node.start_byte() < self.range.end
    }

    pub fn encloses(&self, node: Node<'_>) -> bool {
        self.range.start <= node.start_byte() && node.end_byte() <= self.range.end
    }
}
