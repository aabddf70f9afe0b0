//! Applies PHP's rules of visibility, as far as that is possible without types.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::OnceLock;

use touchstone_core::Result;
use touchstone_core::language::{
    Definition, Facts, FileClass, Files, LanguageSettings, Qualifier, Reference, Resolver, RootKind, file_name_of,
    folder_of, within,
};

use super::facts::ANY_NAMESPACE;
use super::stems;
use crate::classify::by_path;

pub(super) struct NamespaceResolver<'a> {
    files: &'a dyn Files,
    /// The deepest first, so that a nested package is found before the one around it.
    packages: Vec<Package>,
    /// The [`stems`] of computed names. They are read only when needed, since that takes every source file.
    stems: OnceLock<Result<BTreeSet<String>>>,
}

/// A Composer package.
struct Package {
    folder: String,
    is_library: bool,
}

impl<'a> NamespaceResolver<'a> {
    pub(super) fn new(files: &'a dyn Files, settings: &LanguageSettings) -> Result<Self> {
        let mut packages = Vec::new();
        for path in files.paths() {
            if file_name_of(path) == "composer.json" && by_path(path) == Some(FileClass::Support) {
                let manifest = files.read(path)?.unwrap_or_default();
                let is_library = settings.library.unwrap_or_else(|| describes_a_library(&manifest));
                packages.push(Package { folder: folder_of(path).to_owned(), is_library });
            }
        }
        // For code outside any package.
        packages.push(Package { folder: String::new(), is_library: settings.library == Some(true) });
        packages.sort_by_key(|package| Reverse(package.folder.len()));
        Ok(Self { files, packages, stems: OnceLock::new() })
    }

    fn is_in_library(&self, path: &str) -> bool {
        let package = self.packages.iter().find(|package| within(&package.folder, path).is_some());
        package.is_some_and(|package| package.is_library)
    }
}

/// A package needs a name to be published, and an application has the type `project`.
fn describes_a_library(composer_json: &[u8]) -> bool {
    let manifest: serde_json::Value = serde_json::from_slice(composer_json).unwrap_or_default();
    manifest["name"].is_string() && manifest["type"] != "project"
}

impl Resolver for NamespaceResolver<'_> {
    fn root_kind(&self, file: &Facts, definition: &Definition) -> RootKind {
        if self.is_in_library(&file.path) && !definition.is_private { RootKind::Root } else { definition.root_kind }
    }

    fn might_bind(&self, from: &Facts, reference: &Reference, to: &Facts, definition: &Definition) -> bool {
        let is_method = definition.owner.is_some();
        match &reference.qualifier {
            Qualifier::Unknown => true,
            Qualifier::Member => is_method,
            Qualifier::Word(namespace) => !is_method && (to.module == *namespace || to.module == ANY_NAMESPACE),
            Qualifier::Bare => !is_method && from.path == to.path,
        }
    }

    /// PHP needs no import, so any file can refer to any other.
    fn might_refer(&self, _: &str, _: &[u8], _: &Facts) -> bool {
        true
    }

    fn might_define(&self, path: &str, from: &Facts, reference: &Reference) -> bool {
        path.ends_with(".php") && (from.path == path || reference.qualifier != Qualifier::Bare)
    }

    fn spares(&self, file: &Facts, definition: &Definition) -> Result<bool> {
        let stems = self.stems.get_or_init(|| stems::of_tree(self.files));
        let stems = stems.as_ref().map_err(Clone::clone)?;
        let innermost_namespace = file.module.rsplit('\\').next().unwrap_or_default();
        if definition.owner.is_none() && stems.contains(innermost_namespace) {
            return Ok(true);
        }
        // A stem of one letter would spare too much.
        Ok(stems.iter().any(|stem| stem.len() > 1 && definition.name.starts_with(stem)))
    }

    fn assumption(&self) -> String {
        if self.packages.iter().any(|package| package.is_library) {
            "taken for a Composer library, so its public members count as used".to_owned()
        } else {
            "taken for an application, so public members need a caller".to_owned()
        }
    }
}
