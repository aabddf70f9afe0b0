//! Finds and runs Python tests, with pytest. A suite is one project's tests.

mod environment;
mod imports;
mod layout;
mod project;
pub mod runtime;
pub mod selection;
mod tools;

use touchstone_core::Result;
use touchstone_core::language::{Project, Site, TestRunner};

pub use self::project::PythonProject;
use crate::Python;

impl TestRunner for Python {
    fn toolchain(&self, site: &Site<'_>) -> Result<String> {
        environment::describe(site, &layout::Layout::of(site)?.projects)
    }

    fn open<'a>(&self, site: Site<'a>, changed: &[String]) -> Result<Box<dyn Project + 'a>> {
        Ok(Box::new(PythonProject::open(site, changed)?))
    }
}
