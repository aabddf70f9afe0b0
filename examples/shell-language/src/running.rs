//! Runs the scripts that are tests. With no harness, the core takes each mutant the slow way.

use std::process::Command;

use touchstone::language::*;
use touchstone::process::Limits;
use touchstone::{Error, Result};

use crate::Shell;

struct Scripts<'a>(Site<'a>);

impl TestRunner for Shell {
    fn toolchain(&self, site: &Site<'_>) -> Result<String> {
        Ok(site.processes.run(Command::new("bash").arg("--version"), Limits::NONE)?.text())
    }

    fn open<'a>(&self, site: Site<'a>, _: &[String]) -> Result<Box<dyn Project + 'a>> {
        Ok(Box::new(Scripts(site)))
    }
}

impl Project for Scripts<'_> {
    fn suites(&self) -> Vec<String> {
        vec![suite_in("")]
    }

    fn suites_for(&self, _: &str) -> Vec<String> {
        self.suites()
    }

    fn run(&self, run: &TestRun<'_>) -> Result<Ran> {
        if !run.cover.is_empty() {
            return Err(Error::unmeasured("shell has no coverage", "Import a report with `coverage`."));
        }
        let (Site { files, processes, .. }, mut outcome) = (&self.0, Outcome::without_tests(End::Finished));
        let is_wanted =
            |path: &&str| path.ends_with("_test.sh") && !run.skip.values().any(|skipped| skipped.contains(*path));
        for path in files.paths().into_iter().filter(is_wanted) {
            let limits = run.trial_limit.map_or(Limits::NONE, |time| processes.trial_limits(time));
            let ended =
                processes.run_tests(Command::new("bash").arg(path).current_dir(run.root), run.worker, limits)?;
            let mut test = TestResult { elapsed: ended.elapsed, ..TestResult::passed(path.to_owned()) };
            match ended.exceeded {
                Some(limit) => outcome.end = End::Exceeded(limit),
                None if ended.status.success() => {}
                None => {
                    (test.status, test.output, test.failed_cases) =
                        (TestStatus::Failed, ended.text(), [test.name.clone()].into())
                }
            }
            outcome.elapsed += test.elapsed;
            outcome.tests.push(test);
        }
        Ok(Ran { outcomes: [(suite_in(""), outcome)].into(), ..Ran::default() })
    }

    fn harness<'h>(&'h self, _: &[Mutant], _: &ContainedFolder) -> Result<Option<Box<dyn Harness + 'h>>> {
        Ok(None)
    }
}
