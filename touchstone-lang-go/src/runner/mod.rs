//! Finds and runs Go tests. A suite is one package's tests.

pub mod command;
pub mod events;
pub mod packages;
mod project;
mod tools;

use touchstone_core::Result;
use touchstone_core::language::{Files, Project, Site, TestRunner};

use self::command::GoCommand;
use self::packages::Packages;
pub use self::project::GoProject;
use crate::Go;
use crate::modules::manifests;

impl TestRunner for Go {
    fn toolchain(&self, site: &Site<'_>) -> Result<String> {
        Ok(GoCommand::new(site.clone())?.toolchain)
    }

    fn outside_paths(&self, files: &dyn Files) -> Result<Vec<String>> {
        let manifests = manifests(files, "go.mod")?.into_iter().chain(manifests(files, "go.work")?);
        let folders =
            manifests.flat_map(|(_, manifest)| manifest.replaces.into_iter().map(|rule| rule.1).chain(manifest.uses));
        Ok(folders.filter(|folder| folder.starts_with("../")).collect())
    }

    fn open<'a>(&self, site: Site<'a>, changed: &[String]) -> Result<Box<dyn Project + 'a>> {
        let go = GoCommand::new(site)?;
        Ok(Box::new(GoProject { packages: Packages::list(&go, changed)?, go }))
    }
}
