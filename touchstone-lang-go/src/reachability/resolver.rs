//! Applies Go's rules of visibility, as far as that is possible without types.

use std::collections::HashMap;

use touchstone_core::Result;
use touchstone_core::language::text::{contains, is_among};
use touchstone_core::language::{
    Definition, DefinitionKind, Facts, Files, Import, LanguageSettings, Qualifier, Reference, Resolver, RootKind,
    folder_of,
};

use crate::modules::Modules;
use crate::syntax::nodes::is_exported;

/// Methods that the standard library and common codecs call through their own interfaces.
const WELL_KNOWN_METHODS: &str = "Error Unwrap Is As String GoString Format Len Less Swap Push Pop Read Write Close \
    Seek Flush ReadAt WriteAt ReadFrom WriteTo WriteString ReadByte WriteByte ServeHTTP RoundTrip Header WriteHeader \
    Scan Value Set Get Type Open Stat Name Size Mode ModTime IsDir Sys Timeout Temporary Deadline Done Err Lock Unlock \
    LogValue Enabled Handle WithAttrs WithGroup IsZero";
const CODEC_METHOD_PREFIXES: [&str; 3] = ["Marshal", "Unmarshal", "Gob"];
/// A file that contains one of these can refer to a package without importing it.
const INDIRECT_REFERENCES: [&str; 4] = ["//go:linkname", "//go:generate", ".Lookup(", ".MethodByName("];

pub(super) struct PackageResolver {
    /// The import paths of each folder that has Go files. A folder outside any module has none.
    import_paths: HashMap<String, Vec<String>>,
    is_library: bool,
}

impl PackageResolver {
    pub(super) fn new(files: &dyn Files, settings: &LanguageSettings) -> Result<Self> {
        let modules = Modules::read(files)?;
        let mut import_paths = HashMap::new();
        for path in files.paths() {
            let folder = folder_of(path);
            if path.ends_with(".go") && !import_paths.contains_key(folder) {
                import_paths.insert(folder.to_owned(), modules.import_paths(folder));
            }
        }
        Ok(Self { import_paths, is_library: settings.library.unwrap_or(true) })
    }

    /// The import paths of the package that a file belongs to.
    fn import_paths_of(&self, path: &str) -> &[String] {
        self.import_paths.get(folder_of(path)).map_or(&[], Vec::as_slice)
    }

    /// The imports in `from` that bring in the package of the file at `path`.
    fn imports_of<'f>(&self, from: &'f Facts, path: &str) -> impl Iterator<Item = &'f Import> {
        let import_paths = self.import_paths_of(path);
        from.imports.iter().filter(move |import| {
            if import_paths.is_empty() {
                // Without a module, the folder is the only clue to the import path.
                import.target.ends_with(folder_of(path))
            } else {
                import_paths.contains(&import.target)
            }
        })
    }

    /// Whether `from` imports the package of `to` under this name.
    fn imports_as(&self, from: &Facts, to: &Facts, name: &str) -> bool {
        self.imports_of(from, &to.path).any(|import| import.alias.as_ref().unwrap_or(&to.module) == name)
    }

    /// Whether code outside the repository can import the file's package.
    fn is_public(&self, file: &Facts) -> bool {
        let is_internal = folder_of(&file.path).split('/').any(|folder| folder == "internal");
        self.is_library && file.module != "main" && !is_internal
    }
}

impl Resolver for PackageResolver {
    fn root_kind(&self, file: &Facts, definition: &Definition) -> RootKind {
        let name = definition.name.as_str();
        if let Some(owner) = &definition.owner {
            if definition.is_private {
                return RootKind::Referenced;
            }
            let is_public_method = self.is_public(file) && is_exported(owner);
            return RootKind::WithOwner { expected: is_public_method || is_well_known(name) };
        }
        let is_entry_point = matches!(name, "init" | "_") || (name == "main" && file.module == "main");
        if is_entry_point || (!definition.is_private && self.is_public(file)) {
            RootKind::Root
        } else {
            RootKind::Referenced
        }
    }

    fn might_bind(&self, from: &Facts, reference: &Reference, to: &Facts, definition: &Definition) -> bool {
        let is_method = definition.kind == DefinitionKind::Method;
        match &reference.qualifier {
            Qualifier::Unknown => true,
            // Without types, `x.Name` may mean any visible method of that name.
            Qualifier::Word(_) | Qualifier::Member if is_method => share_a_package(from, to) || !definition.is_private,
            Qualifier::Word(package) => self.imports_as(from, to, package),
            Qualifier::Member => false,
            Qualifier::Bare => !is_method && (share_a_package(from, to) || self.imports_as(from, to, ".")),
        }
    }

    fn might_refer(&self, path: &str, source: &[u8], to: &Facts) -> bool {
        let import_paths = self.import_paths_of(&to.path);
        folder_of(path) == folder_of(&to.path)
            || import_paths.is_empty()
            || import_paths.iter().any(|import_path| contains(source, import_path))
            || INDIRECT_REFERENCES.iter().any(|sign| contains(source, sign))
    }

    fn might_define(&self, path: &str, from: &Facts, reference: &Reference) -> bool {
        if folder_of(path) == folder_of(&from.path) {
            return true;
        }
        match &reference.qualifier {
            Qualifier::Unknown => true,
            Qualifier::Member => false,
            Qualifier::Word(_) => self.imports_of(from, path).next().is_some(),
            Qualifier::Bare => self.imports_of(from, path).any(|import| import.alias.as_deref() == Some(".")),
        }
    }

    fn assumption(&self) -> String {
        if self.is_library {
            "exports outside internal/ and main count as used".to_owned()
        } else {
            "not a library, so exports need a caller".to_owned()
        }
    }
}

fn is_well_known(method: &str) -> bool {
    is_among(method, WELL_KNOWN_METHODS) || CODEC_METHOD_PREFIXES.iter().any(|prefix| method.starts_with(prefix))
}

fn share_a_package(from: &Facts, to: &Facts) -> bool {
    // Assembly names no package, and belongs to the one in its folder.
    folder_of(&from.path) == folder_of(&to.path) && (from.module == to.module || from.module.is_empty())
}
