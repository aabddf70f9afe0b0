//! pytest, which also runs tests that are written for unittest. A suite is one project's tests.

mod assertions;
mod command;
pub(crate) mod layout;
pub(crate) mod runtime;
mod selection;
mod set_up;
mod suites;

use touchstone_core::Result;
use touchstone_core::language::RepoPath;
use touchstone_core::language::{Files, LanguageSettings, ProjectFolders, Site};
use touchstone_core::testing::{OwnsFolder, TestFramework, TestFunction, TestId, TestSuites, TestSyntax};

use self::layout::Layout;
use self::suites::PytestSuites;
use crate::environment;

pub struct Pytest;

impl TestFramework for Pytest {
    fn name(&self) -> &'static str {
        "pytest"
    }

    fn language(&self) -> &'static str {
        "python"
    }

    fn projects(&self, files: &dyn Files, settings: &LanguageSettings) -> Result<ProjectFolders> {
        Ok(Layout::of(files, settings)?.projects)
    }

    fn toolchain(&self, site: &Site<'_>) -> Result<String> {
        Ok(environment::describe(site, &self.projects(site.files, site.settings)?))
    }

    fn open<'a>(&self, site: Site<'a>, changed: &[RepoPath], owns: OwnsFolder<'_>) -> Result<Box<dyn TestSuites + 'a>> {
        Ok(Box::new(PytestSuites::open(site, changed, owns)?))
    }

    fn syntax(&self) -> Option<&dyn TestSyntax> {
        Some(self)
    }
}

/// From one of pytest's node ids, such as `tests/test_cart.py::TestCart::test_total[empty]`.
fn test_id(node_id: &str) -> TestId {
    let Some((file, in_file)) = node_id.split_once("::") else { return TestId::named(node_id) };
    let (function, case) = match in_file.split_once('[') {
        Some((function, case)) => (function, Some(case.strip_suffix(']').unwrap_or(case).to_owned())),
        None => (in_file, None),
    };
    let mut containers: Vec<String> = function.split("::").map(str::to_owned).collect();
    let name = containers.pop().unwrap_or_default();
    TestId::new(node_id, TestFunction { file: Some(file.to_owned()), containers, name }, case)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neither_a_file_nor_a_case_is_split_at_its_punctuation() {
        let id = test_id("app/[id]/test_a.py::TestA::Inner::test_b[x::y[0]]");
        let containers = vec!["TestA".to_owned(), "Inner".to_owned()];
        let expected = TestFunction { file: Some("app/[id]/test_a.py".into()), containers, name: "test_b".into() };
        assert_eq!(*id.function(), expected);
        assert_eq!(id.case(), Some("x::y[0]"));
    }
}
