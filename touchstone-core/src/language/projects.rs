//! Finds the projects of a tree by the files that mark them, and the project that a path belongs to.

use std::collections::BTreeSet;

use super::{FileClass, Files, Language, LanguageSettings};
use crate::model::{file_name_of, folder_of, folders_up, joined, within};

/// Folders of a tree, each the top of a project. One may lie in another.
#[derive(Debug, Clone, Default)]
pub struct ProjectFolders(BTreeSet<String>);

impl ProjectFolders {
    /// The folders that hold a file with one of these names. A file that is vendored, or a fixture, marks none.
    pub fn marked_by(names: &[&str], language: &dyn Language, files: &dyn Files) -> Self {
        let is_mark =
            |path: &&str| names.contains(&file_name_of(path)) && language.classify(path) == Some(FileClass::Support);
        files.paths().into_iter().filter(is_mark).map(folder_of).collect()
    }

    /// Those that the `roots` setting names. `None` where it names none, which leaves the projects to be found.
    pub fn configured(settings: &LanguageSettings) -> Option<Self> {
        if settings.roots.is_empty() {
            return None;
        }
        Some(settings.roots.iter().map(|root| joined("", root)).collect())
    }

    /// The innermost project that holds this file.
    pub fn around_file<'p>(&self, path: &'p str) -> Option<&'p str> {
        self.around_folder(folder_of(path))
    }

    /// The innermost project that is this folder or holds it.
    pub fn around_folder<'p>(&self, folder: &'p str) -> Option<&'p str> {
        folders_up(folder).find(|above| self.contains(above))
    }

    /// The projects whose tests may read a file that is not code: the one around it, and those inside that one. For a
    /// file that lies in none, such as a workspace's lock file, that is all of them.
    pub fn near_data(&self, path: &str) -> impl Iterator<Item = &str> {
        let top = self.around_file(path).unwrap_or_default().to_owned();
        self.iter().filter(move |folder| within(&top, folder).is_some())
    }

    pub fn contains(&self, folder: &str) -> bool {
        self.0.contains(folder)
    }

    pub fn insert(&mut self, folder: &str) {
        self.0.insert(folder.to_owned());
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }
}

impl<S: Into<String>> FromIterator<S> for ProjectFolders {
    fn from_iter<I: IntoIterator<Item = S>>(folders: I) -> Self {
        Self(folders.into_iter().map(Into::into).collect())
    }
}
