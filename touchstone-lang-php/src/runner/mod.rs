//! Finds and runs PHP tests, with PHPUnit. A suite is one project's tests.

mod installation;
mod mentions;
mod project;
pub mod selection;
mod tools;

use std::path::PathBuf;

use touchstone_core::Result;
use touchstone_core::language::forking::runtime_folder;
use touchstone_core::language::{ContainedFolder, Project, Site, TestRunner};

use crate::Php;

const RUNTIME: [(&str, &str); 8] = [
    ("bootstrap.php", include_str!("../../runtime/bootstrap.php")),
    ("probe.php", include_str!("../../runtime/probe.php")),
    ("Listener.php", include_str!("../../runtime/Listener.php")),
    ("Run.php", include_str!("../../runtime/Run.php")),
    ("Selection.php", include_str!("../../runtime/Selection.php")),
    ("Server.php", include_str!("../../runtime/Server.php")),
    ("State.php", include_str!("../../runtime/State.php")),
    ("Tracer.php", include_str!("../../runtime/Tracer.php")),
];

pub fn runtime_in(root: &ContainedFolder) -> Result<PathBuf> {
    runtime_folder(root, &RUNTIME)
}

impl TestRunner for Php {
    fn toolchain(&self, site: &Site<'_>) -> Result<String> {
        installation::describe(site)
    }

    fn open<'a>(&self, site: Site<'a>, changed: &[String]) -> Result<Box<dyn Project + 'a>> {
        Ok(Box::new(project::PhpProject::open(site, changed)?))
    }
}
