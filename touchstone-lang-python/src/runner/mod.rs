//! Finds and runs Python tests, with pytest. A suite is one project's tests.

mod environment;
pub mod events;
mod imports;
mod layout;
mod project;
pub mod runtime;

use touchstone_core::Result;
use touchstone_core::language::{Files, Project, Site, TestRunner};

pub use self::project::{Job, PythonProject};
use crate::Python;

impl TestRunner for Python {
    fn toolchain(&self, site: &Site<'_>) -> Result<String> {
        environment::describe(site, &layout::Layout::of(site)?.projects)
    }

    fn outside_paths(&self, _: &dyn Files) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    fn open<'a>(&self, site: Site<'a>, changed: &[String]) -> Result<Box<dyn Project + 'a>> {
        Ok(Box::new(PythonProject::open(site, changed)?))
    }
}
