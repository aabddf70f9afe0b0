//! The Python projects of a tree, and whether each is a library, whose public names others may use.

use touchstone_core::Result;
use touchstone_core::language::text::contains;
use touchstone_core::language::{
    FileClass, Files, LanguageSettings, file_name_of, folder_of, folders_up, joined, within,
};

use crate::classify::by_path;

/// Files that show that a project with a build backend is still not meant to be imported.
const APPLICATION_FILES: [&str; 4] = ["manage.py", "wsgi.py", "asgi.py", "Procfile"];
/// Text in `pyproject.toml` that shows the same.
const APPLICATION_SETTINGS: [&str; 3] = ["package-mode = false", "package = false", "Private :: Do Not Upload"];
/// Folders of a library's repository that are not shipped with it.
const UNSHIPPED: [&str; 6] = ["scripts", "examples", "docs", "benchmarks", "tools", "bin"];

/// The deepest first. The last is the repository's root, for files that are in no project.
pub(super) struct Projects(Vec<Project>);

struct Project {
    folder: String,
    is_library: bool,
}

impl Projects {
    pub(super) fn find(files: &dyn Files, settings: &LanguageSettings) -> Result<Self> {
        let paths = files.paths();
        let mut projects = vec![Project { folder: String::new(), is_library: settings.library == Some(true) }];
        for manifest in paths.iter().filter(|path| is_manifest(path)) {
            let folder = folder_of(manifest);
            let pyproject = files.read(&joined(folder, "pyproject.toml"))?.unwrap_or_default();
            let is_library = settings.library.unwrap_or_else(|| looks_like_library(folder, &pyproject, &paths));
            projects.insert(0, Project { folder: folder.to_owned(), is_library });
        }
        projects.sort_by_key(|project| std::cmp::Reverse(project.folder.len()));
        Ok(Self(projects))
    }

    /// A file's path in the library that ships it, if one does.
    pub(super) fn path_in_library<'p>(&self, path: &'p str) -> Option<&'p str> {
        for project in &self.0 {
            let Some(inner) = within(&project.folder, path) else { continue };
            let is_unshipped = inner.split_once('/').is_some_and(|(top, _)| UNSHIPPED.contains(&top));
            return if project.is_library && !is_unshipped { Some(inner) } else { None };
        }
        None
    }

    pub(super) fn library_folders(&self) -> Vec<&str> {
        let libraries = self.0.iter().filter(|project| project.is_library);
        let mut folders: Vec<&str> = libraries.map(|project| project.folder.as_str()).collect();
        // A folder with both manifests is listed twice.
        folders.dedup();
        folders
    }
}

fn is_manifest(path: &str) -> bool {
    matches!(file_name_of(path), "pyproject.toml" | "setup.py") && by_path(path) == Some(FileClass::Support)
}

fn looks_like_library(folder: &str, pyproject: &[u8], paths: &[&str]) -> bool {
    let has_setup_script = paths.binary_search(&joined(folder, "setup.py").as_str()).is_ok();
    let is_built = has_setup_script || contains(pyproject, "[build-system]");
    if !is_built || APPLICATION_SETTINGS.iter().any(|setting| contains(pyproject, setting)) {
        return false;
    }
    let mut inner_paths = paths.iter().filter_map(|path| within(folder, path));
    !inner_paths.any(|inner| starts_an_application(folder, inner, paths))
}

/// Whether the file at `inner` in a project's folder shows that the project is run and not imported.
fn starts_an_application(project: &str, inner: &str, paths: &[&str]) -> bool {
    if !APPLICATION_FILES.contains(&file_name_of(inner)) {
        return false;
    }
    if !inner.contains('/') {
        return true;
    }
    let is_for_samples =
        |folder: &str| UNSHIPPED.contains(&folder) || folder.contains("test") || folder.contains("example");
    if folders_up(folder_of(inner)).any(is_for_samples) {
        return false;
    }
    // A library may have a module called `wsgi.py` too; an application's stands beside its settings.
    let settings = joined(project, &joined(folder_of(inner), "settings"));
    paths.iter().any(|path| path.starts_with(&settings))
}
