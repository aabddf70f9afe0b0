//! Go's rules of visibility, as far as syntax can apply them.

use std::collections::HashMap;

use memchr::memmem::find;
use touchstone_core::Result;
use touchstone_core::language::text::is_among;
use touchstone_core::language::{
    Definition, DefinitionKind, Facts, Files, Import, LanguageSettings, Qualifier, Reference, Resolver, Standing,
    folder_of,
};

use crate::modules::Modules;
use crate::syntax::nodes::is_exported;

/// Methods that the standard library and common codecs call through their own interfaces.
const WELL_KNOWN: &str = "Error Unwrap Is As String GoString Format Len Less Swap Push Pop Read Write Close Seek \
    Flush ReadAt WriteAt ReadFrom WriteTo WriteString ReadByte WriteByte ServeHTTP RoundTrip Header WriteHeader Scan \
    Value Set Get Type Open Stat Name Size Mode ModTime IsDir Sys Timeout Temporary Deadline Done Err Lock Unlock \
    LogValue Enabled Handle WithAttrs WithGroup IsZero";

pub struct Packages {
    /// The import paths of each folder that has Go files. Empty outside a module.
    import_paths: HashMap<String, Vec<String>>,
    is_library: bool,
}

impl Packages {
    pub fn new(files: &dyn Files, settings: &LanguageSettings) -> Result<Self> {
        let modules = Modules::read(files)?;
        let mut import_paths = HashMap::new();
        for folder in files.paths().into_iter().filter(|path| path.ends_with(".go")).map(folder_of) {
            if !import_paths.contains_key(folder) {
                import_paths.insert(folder.to_owned(), modules.import_paths(folder));
            }
        }
        Ok(Self { import_paths, is_library: settings.library.unwrap_or(true) })
    }

    fn names_of(&self, path: &str) -> &[String] {
        self.import_paths.get(folder_of(path)).map_or(&[], Vec::as_slice)
    }

    /// The imports of `from` that bring in the package of the file at `path`.
    fn imports<'f>(&self, from: &'f Facts, path: &str) -> impl Iterator<Item = &'f Import> {
        let names = self.names_of(path);
        from.imports.iter().filter(move |import| match names {
            [] => import.target.ends_with(folder_of(path)),
            names => names.contains(&import.target),
        })
    }

    fn is_public(&self, file: &Facts) -> bool {
        self.is_library && file.module != "main" && !folder_of(&file.path).split('/').any(|folder| folder == "internal")
    }
}

impl Resolver for Packages {
    fn standing(&self, file: &Facts, definition: &Definition) -> Standing {
        let name = definition.name.as_str();
        match &definition.owner {
            Some(owner) if !definition.is_private => Standing::WithOwner {
                expected: (self.is_public(file) && is_exported(owner))
                    || is_among(name, WELL_KNOWN)
                    || ["Marshal", "Unmarshal", "Gob"].iter().any(|prefix| name.starts_with(prefix)),
            },
            Some(_) => Standing::Referenced,
            None if matches!(name, "init" | "_") || (name == "main" && file.module == "main") => Standing::Root,
            None if !definition.is_private && self.is_public(file) => Standing::Root,
            None => Standing::Referenced,
        }
    }

    fn might_bind(&self, from: &Facts, reference: &Reference, to: &Facts, definition: &Definition) -> bool {
        // Assembly names no package, and belongs to the one in its folder.
        let same_package =
            folder_of(&from.path) == folder_of(&to.path) && (from.module == to.module || from.module.is_empty());
        let imported_as =
            |name: &str| self.imports(from, &to.path).any(|i| i.alias.as_ref().unwrap_or(&to.module) == name);
        match (&reference.qualifier, definition.kind == DefinitionKind::Method) {
            (Qualifier::Unknown, _) => true,
            (Qualifier::Bare, false) => same_package || imported_as("."),
            (Qualifier::Word(package), false) => imported_as(package),
            (Qualifier::Word(_) | Qualifier::Member, true) => same_package || !definition.is_private,
            (Qualifier::Bare, true) | (Qualifier::Member, false) => false,
        }
    }

    fn might_refer(&self, path: &str, source: &[u8], to: &Facts) -> bool {
        let names = self.names_of(&to.path);
        let clues =
            names.iter().map(String::as_str).chain(["//go:linkname", "//go:generate", ".Lookup(", ".MethodByName("]);
        folder_of(path) == folder_of(&to.path)
            || names.is_empty()
            || clues.into_iter().any(|clue| find(source, clue.as_bytes()).is_some())
    }

    fn might_define(&self, path: &str, from: &Facts, reference: &Reference) -> bool {
        folder_of(path) == folder_of(&from.path)
            || match &reference.qualifier {
                Qualifier::Unknown => true,
                Qualifier::Member => false,
                Qualifier::Word(_) => self.imports(from, path).next().is_some(),
                Qualifier::Bare => self.imports(from, path).any(|import| import.alias.as_deref() == Some(".")),
            }
    }

    fn assumption(&self) -> String {
        match self.is_library {
            true => "exports outside internal/ and main count as used",
            false => "not a library, so exports need a caller",
        }
        .to_owned()
    }
}
