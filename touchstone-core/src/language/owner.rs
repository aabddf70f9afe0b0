//! Which language owns a path.
//!
//! Two languages may claim one file. One may call everything under `testdata/` its fixtures, while another reads
//! `testdata/tool.x` as its source. The language for which the file is code owns it. If it is code for none, the
//! language that was registered first does.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::reclassified::{Classes, Reclassified};
use super::{FileClass, Language, PACKAGE_FOLDERS, file_name_of};
use crate::host::copy::CopyRules;
use crate::host::tree::Tree;
use crate::model::Result;

/// The languages that are registered, in order.
#[derive(Clone)]
pub struct Languages(Arc<[Arc<dyn Language>]>);

#[derive(Clone, Copy)]
pub struct Owner<'l> {
    pub language: &'l dyn Language,
    pub class: FileClass,
}

impl Owner<'_> {
    pub fn is(&self, language: &dyn Language) -> bool {
        self.language.name() == language.name()
    }
}

impl Languages {
    pub(crate) fn new(languages: Vec<Box<dyn Language>>) -> Self {
        Self(languages.into_iter().map(Arc::from).collect())
    }

    /// The same languages, each told of its files that are not what their names suggest.
    pub(crate) fn with_classes(&self, mut classes_of: impl FnMut(&dyn Language) -> Result<Classes>) -> Result<Self> {
        let mut languages: Vec<Arc<dyn Language>> = Vec::new();
        for language in self.0.iter().cloned() {
            let classes = classes_of(language.as_ref())?;
            languages.push(if classes.is_empty() { language } else { Arc::new(Reclassified { language, classes }) });
        }
        Ok(Self(languages.into()))
    }

    pub fn iter(&self) -> impl Iterator<Item = &dyn Language> {
        self.0.iter().map(AsRef::as_ref)
    }

    pub fn names(&self) -> Vec<&'static str> {
        self.iter().map(Language::name).collect()
    }

    /// `None` for a file that is no language's concern.
    pub fn owner(&self, path: &str) -> Option<Owner<'_>> {
        let mut first = None;
        for language in self.iter() {
            let Some(class) = language.classify(path) else { continue };
            let owner = Owner { language, class };
            if class.is_code() {
                return Some(owner);
            }
            first = first.or(Some(owner));
        }
        first
    }

    pub fn class_of(&self, path: &str) -> Option<FileClass> {
        self.owner(path).map(|owner| owner.class)
    }

    /// The language of a source file or a test.
    pub fn language_of_code(&self, path: &str) -> Option<&dyn Language> {
        let owner = self.owner(path)?;
        if owner.class.is_code() { Some(owner.language) } else { None }
    }
}

impl CopyRules for Languages {
    /// A test that is not in the tree must not help the tree to pass, whichever language would run it.
    fn leaves_out(&self, path: &str) -> bool {
        self.iter().any(|language| matches!(language.classify(path), Some(FileClass::Test | FileClass::Residue)))
    }

    fn holds_packages(&self, folder: &str) -> bool {
        PACKAGE_FOLDERS.contains(&file_name_of(folder))
    }

    fn outside_paths(&self, tree: &Tree) -> Result<BTreeSet<String>> {
        let mut paths = BTreeSet::new();
        for language in self.iter() {
            paths.extend(language.outside_paths(tree)?);
        }
        Ok(paths)
    }
}
