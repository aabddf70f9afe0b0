//! The test framework: each `*_test.sh` is one test. With no harness, the core takes each mutant the slow way.

use touchstone::language::RepoPath;
use touchstone::language::{Files, LanguageSettings, ProjectFolders, Site};
use touchstone::process::Limits;
use touchstone::testing::{
    Outcome, OwnsFolder, Ran, RunEnd, Suite, TestFramework, TestId, TestResult, TestRun, TestSuites,
};
use touchstone::{Error, Result};

pub(crate) struct Scripts;

impl TestFramework for Scripts {
    fn name(&self) -> &'static str {
        "scripts"
    }

    fn language(&self) -> &'static str {
        "shell"
    }

    /// The whole repository is one project.
    fn projects(&self, _: &dyn Files, _: &LanguageSettings) -> Result<ProjectFolders> {
        Ok(ProjectFolders::from_iter([""]))
    }

    fn toolchain(&self, site: &Site<'_>) -> Result<String> {
        Ok(site.processes.run(site.command("bash").arg("--version"), Limits::NONE)?.text())
    }

    fn open<'a>(&self, site: Site<'a>, _: &[RepoPath], _: OwnsFolder<'_>) -> Result<Box<dyn TestSuites + 'a>> {
        Ok(Box::new(AllScripts(site)))
    }
}

struct AllScripts<'a>(Site<'a>);

impl TestSuites for AllScripts<'_> {
    fn affected(&self) -> Vec<Suite> {
        vec![Suite::in_folder("")]
    }

    fn for_file(&self, _: &str) -> Vec<Suite> {
        self.affected()
    }

    fn run(&self, run: &TestRun<'_>) -> Result<Ran> {
        if !run.cover.is_empty() {
            return Err(Error::unmeasured("shell has no coverage", "Import a report with `coverage`."));
        }
        let site = &self.0;
        let suite = Suite::in_folder("");
        let limits = run.trial_limit.map_or(site.unmutated_limits(), |time| site.processes.trial_limits(time));
        let mut outcome = Outcome::without_tests(RunEnd::Finished);
        for path in site.files.paths() {
            if !path.ends_with("_test.sh") || run.skipped_in(&suite).contains(path) {
                continue;
            }
            let ended =
                site.processes.run_tests(site.command("bash").arg(path).current_dir(run.root), run.worker, limits)?;
            let mut test = TestResult { elapsed: ended.elapsed, ..TestResult::started(TestId::named(path)) };
            if let Some(limit) = ended.exceeded {
                outcome.end = RunEnd::Exceeded(limit);
            } else if !ended.status.success() {
                test.fail(&ended.text());
            }
            outcome.elapsed += test.elapsed;
            outcome.tests.push(test);
        }
        Ok(Ran { outcomes: [(suite, outcome)].into(), ..Ran::default() })
    }
}
