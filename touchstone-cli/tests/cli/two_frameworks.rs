//! One language can have several test frameworks. Each project is run by the one that claims it.

use touchstone::language::RepoPath;
use touchstone::language::{Files, LanguageSettings, ProjectFolders, Site};
use touchstone::testing::{
    Outcome, OwnsFolder, Ran, RunEnd, Suite, TestFramework, TestId, TestResult, TestRun, TestSuites,
};
use touchstone::{CheckRequest, Gate, Result};

use crate::repo::Repo;

const FOLDER: &str = "legacy";

/// Tests the Go project in `legacy` by running its program.
struct ByRunning;

impl TestFramework for ByRunning {
    fn name(&self) -> &'static str {
        "go run"
    }

    fn language(&self) -> &'static str {
        "go"
    }

    fn projects(&self, _: &dyn Files, _: &LanguageSettings) -> Result<ProjectFolders> {
        Ok(ProjectFolders::from_iter([FOLDER]))
    }

    fn toolchain(&self, _: &Site<'_>) -> Result<String> {
        Ok(self.name().to_owned())
    }

    fn open<'a>(&self, site: Site<'a>, _: &[RepoPath], owns: OwnsFolder<'_>) -> Result<Box<dyn TestSuites + 'a>> {
        assert!(owns(FOLDER) && !owns("cart"));
        Ok(Box::new(Program(site)))
    }
}

struct Program<'a>(Site<'a>);

impl TestSuites for Program<'_> {
    fn affected(&self) -> Vec<Suite> {
        vec![Suite::in_folder(FOLDER)]
    }

    fn for_file(&self, _: &str) -> Vec<Suite> {
        self.affected()
    }

    fn run(&self, run: &TestRun<'_>) -> Result<Ran> {
        let site = &self.0;
        let suite = Suite::in_folder(FOLDER);
        let mut outcome = Outcome::without_tests(RunEnd::Finished);
        if run.skipped_in(&suite).is_empty() {
            let mut command = site.command("go");
            command.args(["run", "."]).current_dir(run.root.join(FOLDER));
            let ended = site.processes.run_tests(&mut command, run.worker, site.unmutated_limits())?;
            let mut test = TestResult::started(TestId::named("the program"));
            if !ended.status.success() {
                test.fail(&ended.text());
            }
            outcome.tests.push(test);
        }
        Ok(Ran { outcomes: [(suite, outcome)].into(), ..Ran::default() })
    }
}

#[test]
fn each_project_is_run_by_its_own_framework_and_by_no_other() {
    let broken_unless_zero = |test: &str| format!("func {test}(t *testing.T) {{ if Code != 0 {{ t.Fail() }} }}");
    let repo = Repo::new(&[
        ("cart/cart.go", "const Code = 0"),
        ("cart/cart_test.go", &broken_unless_zero("TestCart")),
        ("legacy/go.mod", "module legacy\n"),
        ("legacy/main.go", "const Code = 0\nfunc main() { os.Exit(Code) }"),
        ("legacy/main_test.go", &format!("package main\nimport \"testing\"\n{}", broken_unless_zero("TestOld"))),
    ]);
    repo.commit(&[
        ("cart/cart.go", "const Code = 1"),
        ("legacy/main.go", "const Code = 1\nfunc main() { os.Exit(Code) }"),
    ]);

    let request = CheckRequest {
        repo: repo.root.clone(),
        base: Some("main".into()),
        gates: vec![Gate::Regression],
        ..CheckRequest::default()
    };
    let report = touchstone::new().with_framework(Box::new(ByRunning)).check(&request).unwrap();
    let failed: Vec<&str> = report.findings().map(|(_, finding)| finding.symbol.as_str()).collect();
    assert_eq!(failed, ["TestCart", "the program"]);
}
