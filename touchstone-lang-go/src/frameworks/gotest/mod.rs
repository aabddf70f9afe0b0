//! `go test`. A suite is one package's tests.

mod assertions;
mod command;
mod events;
mod flags;
mod harness;
mod ids;
mod packages;
mod probe;
mod suites;

use touchstone_core::Result;
use touchstone_core::language::RepoPath;
use touchstone_core::language::{Files, LanguageSettings, ProjectFolders, Site};
use touchstone_core::testing::{OwnsFolder, TestFramework, TestSuites, TestSyntax};

use self::command::GoCommand;
use self::packages::Packages;
use self::suites::GoSuites;
use crate::Go;

pub struct GoTest;

impl TestFramework for GoTest {
    fn name(&self) -> &'static str {
        "go test"
    }

    fn language(&self) -> &'static str {
        "go"
    }

    fn projects(&self, files: &dyn Files, settings: &LanguageSettings) -> Result<ProjectFolders> {
        Ok(ProjectFolders::configured(settings).unwrap_or_else(|| ProjectFolders::marked_by(&["go.mod"], &Go, files)))
    }

    fn toolchain(&self, site: &Site<'_>) -> Result<String> {
        Ok(GoCommand::new(site.clone())?.toolchain)
    }

    fn open<'a>(&self, site: Site<'a>, changed: &[RepoPath], owns: OwnsFolder<'_>) -> Result<Box<dyn TestSuites + 'a>> {
        let go = GoCommand::new(site)?;
        let packages = Packages::list(&go, changed)?;
        let foreign = packages.all.keys().filter(|folder| !owns(folder)).cloned().collect();
        Ok(Box::new(GoSuites { go, packages, foreign }))
    }

    fn syntax(&self) -> Option<&dyn TestSyntax> {
        Some(self)
    }
}
