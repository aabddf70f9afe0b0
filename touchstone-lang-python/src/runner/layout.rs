//! The projects of a tree: the folders in which pytest is started.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use touchstone_core::language::text::contains;
use touchstone_core::language::{FileClass, Site, file_name_of, folder_of, folders_up, joined};
use touchstone_core::{Error, Result, path_on_disk};

use crate::classify::{MANIFESTS, by_path, holds_tests};

pub struct Layout {
    /// Those that have tests of their own.
    pub projects: BTreeSet<String>,
    /// Every folder that has a manifest, and the root.
    pub manifests: BTreeSet<String>,
}

impl Layout {
    pub fn of(site: &Site<'_>) -> Result<Self> {
        let paths = site.files.paths();
        let marked = paths
            .iter()
            .filter(|path| MANIFESTS.contains(&file_name_of(path)) && by_path(path) == Some(FileClass::Support));
        let manifests = marked.map(|path| folder_of(path).to_owned()).chain([String::new()]).collect();
        let mut layout =
            Self { projects: site.settings.roots.iter().map(|root| joined("", root)).collect(), manifests };
        if let Some(root) = layout
            .projects
            .iter()
            .find(|root| !root.is_empty() && !paths.iter().any(|path| path.starts_with(&format!("{root}/"))))
        {
            return Err(Error::setup(
                format!("`roots` names `{root}`, which is no folder"),
                "Correct it in touchstone.toml.",
            ));
        }
        if layout.projects.is_empty() {
            let tests = paths.iter().filter(|path| holds_tests(path) && by_path(path) == Some(FileClass::Test));
            layout.projects = tests.filter_map(|path| nearest(&layout.manifests, path)).map(str::to_owned).collect();
        }
        Ok(layout)
    }

    /// The project whose tests are for this file. One without test files may still have doctests.
    pub fn owner<'p>(&self, path: &'p str) -> &'p str {
        nearest(&self.projects, path).or(nearest(&self.manifests, path)).unwrap_or_default()
    }
}

/// The folders of a project from which its own packages are imported.
pub fn import_roots(root: &Path, project: &str) -> Vec<PathBuf> {
    let folders = [joined(project, "src"), project.to_owned()].map(|path| root.join(path_on_disk(&path)));
    folders.into_iter().filter(|path| path.is_dir() && !path.join("__init__.py").exists()).collect()
}

/// Whether a manifest mentions pytest. Otherwise the project's own runner may be unittest.
pub fn names_pytest(root: &Path, project: &str) -> bool {
    let mut manifests = folders_up(project).flat_map(|folder| MANIFESTS.map(|name| root.join(folder).join(name)));
    manifests.any(|file| fs::read(file).is_ok_and(|text| contains(&text, "pytest")))
}

/// Options that keep pytest from taking the settings of a folder above the copy, such as the user's home.
pub fn confinement(root: &Path, project: &str) -> Vec<OsString> {
    let files_in = |folder: PathBuf| MANIFESTS.map(|name| folder.join(name)).into_iter().filter(|file| file.is_file());
    let sets_up_pytest = |file: PathBuf| {
        let has =
            |text: Vec<u8>| ["[tool.pytest", "[tool:pytest]", "[pytest]"].iter().any(|head| contains(&text, head));
        file.file_name().is_some_and(|name| name.to_string_lossy().contains("pytest")) || fs::read(file).is_ok_and(has)
    };
    let is_exposed = root.ancestors().skip(1).flat_map(|folder| files_in(folder.to_owned())).next().is_some()
        && !folders_up(project).flat_map(|folder| files_in(root.join(folder))).any(sets_up_pytest);
    let folder = OsString::from(root.join(project));
    let options = ["-c".into(), "/dev/null".into(), "--rootdir".into(), folder.clone(), "--confcutdir".into(), folder];
    options.into_iter().filter(|_| is_exposed).collect()
}

fn nearest<'p>(folders: &BTreeSet<String>, path: &'p str) -> Option<&'p str> {
    folders_up(folder_of(path)).find(|folder| folders.contains(*folder))
}
