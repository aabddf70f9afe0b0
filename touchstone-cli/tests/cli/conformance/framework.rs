//! What the table needs to know of a test framework: how it spells one small project, and how a report names its tests.

use crate::repo::Repo;

#[derive(Clone, Copy)]
pub(super) struct File {
    pub(super) path: &'static str,
    pub(super) text: &'static str,
}

/// Each test has a file of its own, so that a row can put any of them together.
pub(super) struct Framework {
    /// The name of its table under `[languages]` in `touchstone.toml`.
    pub(super) language: &'static str,
    /// Makes a repository whose `main` has a project without source or tests, and switches to the branch `work`.
    pub(super) empty_project: fn() -> Repo,

    /// A function that returns the sum of two numbers.
    pub(super) source: File,
    /// The same file, where the function subtracts.
    pub(super) wrong_source: File,
    /// The same file, with a syntax error in the function.
    pub(super) uncompilable_source: File,
    /// That function's name in a report.
    pub(super) function: &'static str,
    /// Another file, with a function that subtracts two numbers and that no test calls.
    pub(super) untested_source: File,
    pub(super) untested_function: &'static str,

    /// Expects 2 and 3 to make 5.
    pub(super) passing_test: File,
    /// The id that the runner gives it.
    pub(super) passing_test_id: &'static str,
    /// Its name as read from the source, without running it.
    pub(super) passing_test_symbol: &'static str,

    /// Expects 2 and 2 to make 5.
    pub(super) failing_test: File,
    pub(super) failing_test_id: &'static str,

    pub(super) skipped_test: File,

    /// One test with two cases: `wrong` expects 2 and 2 to make 5, and `right` expects 2 and 3 to.
    pub(super) test_with_cases: File,
    /// What a finding names when `right` fails: that case, or its test if a case cannot be left out alone.
    pub(super) right_case_finding: &'static str,
    /// The id of `right`, which that finding gives in its symbol or its detail.
    pub(super) right_case_id: &'static str,

    /// Ends its process with SIGKILL, so that the framework has no chance to report it.
    pub(super) killing_test: File,
    pub(super) killing_test_id: &'static str,

    /// Fails while the suite is loaded or set up, with the words `no database`.
    pub(super) failure_outside_tests: File,
    /// Sleeps for ten minutes.
    pub(super) hanging_test: File,
}

impl Framework {
    /// A project with the files of `base` on `main`, and those of `change` in a commit on the branch.
    pub(super) fn branch(&self, base: &[File], change: &[File]) -> Repo {
        let repo = (self.empty_project)();
        repo.commit_on_main(&paths_and_texts(base));
        repo.commit(&paths_and_texts(change));
        repo
    }
}

fn paths_and_texts(files: &[File]) -> Vec<(&str, &str)> {
    files.iter().map(|file| (file.path, file.text)).collect()
}
