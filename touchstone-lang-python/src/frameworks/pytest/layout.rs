//! The projects of a tree: the folders in which pytest is started.

use touchstone_core::language::{FileClass, Files, LanguageSettings, ProjectFolders};
use touchstone_core::{Error, Result};

use crate::Python;
use crate::classify::{MANIFESTS, by_path, holds_tests};

pub(crate) struct Layout {
    /// Those that have tests of their own.
    pub projects: ProjectFolders,
    /// Every folder that has a manifest, and the root.
    packages: ProjectFolders,
}

impl Layout {
    pub(crate) fn of(files: &dyn Files, settings: &LanguageSettings) -> Result<Self> {
        let paths = files.paths();
        let mut packages = ProjectFolders::marked_by(&MANIFESTS, &Python, files);
        packages.insert("");
        let Some(configured) = ProjectFolders::configured(settings) else {
            let tests = paths.iter().filter(|path| holds_tests(path) && by_path(path) == Some(FileClass::Test));
            return Ok(Self { projects: tests.filter_map(|path| packages.around_file(path)).collect(), packages });
        };
        let is_folder = |root: &str| root.is_empty() || paths.iter().any(|path| path.starts_with(&format!("{root}/")));
        if let Some(root) = configured.iter().find(|root| !is_folder(root)) {
            return Err(Error::setup(
                format!("`roots` names `{root}`, which is no folder"),
                "Correct it in touchstone.toml.",
            ));
        }
        Ok(Self { projects: configured, packages })
    }

    /// The project whose tests are for this file. One without test files may still have doctests.
    pub(crate) fn project_of<'p>(&self, path: &'p str) -> &'p str {
        self.projects.around_file(path).or(self.packages.around_file(path)).unwrap_or_default()
    }
}
