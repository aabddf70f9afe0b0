//! PHPUnit. A suite is one project's tests.

mod assertions;
mod installation;
mod mentions;
mod php;
pub(crate) mod runtime;
mod selection;
mod suites;

use touchstone_core::Result;
use touchstone_core::language::RepoPath;
use touchstone_core::language::{Files, LanguageSettings, ProjectFolders, Site};
use touchstone_core::testing::{OwnsFolder, TestFramework, TestFunction, TestId, TestSuites, TestSyntax};

use self::suites::PhpUnitSuites;
use crate::Php;
use crate::classify::SETTINGS;

pub struct PhpUnit;

impl TestFramework for PhpUnit {
    fn name(&self) -> &'static str {
        "phpunit"
    }

    fn language(&self) -> &'static str {
        "php"
    }

    fn projects(&self, files: &dyn Files, settings: &LanguageSettings) -> Result<ProjectFolders> {
        Ok(ProjectFolders::configured(settings).unwrap_or_else(|| ProjectFolders::marked_by(&SETTINGS, &Php, files)))
    }

    fn toolchain(&self, site: &Site<'_>) -> Result<String> {
        Ok(php::about(site)?.to_string())
    }

    fn open<'a>(&self, site: Site<'a>, changed: &[RepoPath], owns: OwnsFolder<'_>) -> Result<Box<dyn TestSuites + 'a>> {
        Ok(Box::new(PhpUnitSuites::open(site, changed, owns)?))
    }

    fn syntax(&self) -> Option<&dyn TestSyntax> {
        Some(self)
    }
}

/// From the name that the runtime gives a test, such as `Shop\CartTest::testTotal#empty`. A PHPT test is named by its file.
fn test_id(spelling: &str) -> TestId {
    let Some((class, member)) = spelling.split_once("::") else { return TestId::named(spelling) };
    let (method, case) = match member.split_once('#') {
        Some((method, case)) => (method, Some(case.to_owned())),
        None => (member, None),
    };
    let containers = class.split('\\').map(str::to_owned).collect();
    TestId::new(spelling, TestFunction { file: None, containers, name: method.to_owned() }, case)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_name_of_a_data_set_is_not_split() {
        let id = test_id(r"Shop\CartTest::testTotal#a\b::c#d");
        let containers = vec!["Shop".to_owned(), "CartTest".to_owned()];
        assert_eq!(*id.function(), TestFunction { file: None, containers, name: "testTotal".into() });
        assert_eq!(id.case(), Some(r"a\b::c#d"));
    }
}
