//! PHP's rules of visibility, as far as syntax can apply them.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use touchstone_core::Result;
use touchstone_core::language::text::words;
use touchstone_core::language::{
    Definition, Facts, FileClass, Files, LanguageSettings, Qualifier, Reference, Resolver, Standing, file_name_of,
    folder_of, within,
};

use super::facts::ANY_NAMESPACE;
use crate::classify::by_path;

pub struct Namespaces<'a> {
    files: &'a dyn Files,
    /// The folder of each package, the deepest first, and whether it is a library.
    packages: Vec<(String, bool)>,
    /// The last word of each string that something is joined to, as in `'App\\Handler\\' . $name` or `'on' . $event`.
    stems: OnceLock<Result<BTreeSet<String>>>,
}

impl<'a> Namespaces<'a> {
    pub fn new(files: &'a dyn Files, settings: &LanguageSettings) -> Result<Self> {
        let mut packages = Vec::new();
        for path in files
            .paths()
            .into_iter()
            .filter(|path| file_name_of(path) == "composer.json" && by_path(path) == Some(FileClass::Support))
        {
            let manifest: serde_json::Value =
                serde_json::from_slice(&files.read(path)?.unwrap_or_default()).unwrap_or_default();
            packages.push((
                folder_of(path).to_owned(),
                settings.library.unwrap_or(manifest["name"].is_string() && manifest["type"] != "project"),
            ));
        }
        packages.push((String::new(), settings.library == Some(true)));
        packages.sort_by_key(|(folder, _)| std::cmp::Reverse(folder.len()));
        Ok(Self { files, packages, stems: OnceLock::new() })
    }

    fn read_stems(&self) -> Result<BTreeSet<String>> {
        let mut paths = self.files.paths();
        paths.retain(|path| by_path(path) == Some(FileClass::Source));
        self.files.preload(&paths)?;
        let mut stems = BTreeSet::new();
        for path in paths {
            let source = self.files.read(path)?.unwrap_or_default().to_ascii_lowercase();
            for (at, word) in words(&source) {
                let rest = &source[at + word.len()..];
                let rest = &rest[rest.iter().take_while(|&&byte| byte == b'\\').count()..];
                let is_joined = rest.first().is_some_and(|quote| b"'\"".contains(quote))
                    && rest[1..].trim_ascii_start().starts_with(b".");
                let starts_string = at > 0 && b"'\"\\".contains(&source[at - 1]);
                if starts_string
                    && (is_joined || rest.starts_with(b"{$") || rest.starts_with(b"$") || rest.starts_with(b"%s"))
                {
                    stems.insert(String::from_utf8_lossy(word).into_owned());
                }
            }
        }
        Ok(stems)
    }
}

impl Resolver for Namespaces<'_> {
    fn standing(&self, file: &Facts, definition: &Definition) -> Standing {
        let is_library = self
            .packages
            .iter()
            .find(|(folder, _)| within(folder, &file.path).is_some())
            .is_some_and(|package| package.1);
        if is_library && !definition.is_private { Standing::Root } else { definition.standing }
    }

    fn might_bind(&self, from: &Facts, reference: &Reference, to: &Facts, definition: &Definition) -> bool {
        match (&reference.qualifier, &definition.owner) {
            (Qualifier::Unknown, _) | (Qualifier::Member, Some(_)) => true,
            (Qualifier::Word(namespace), None) => to.module == *namespace || to.module == ANY_NAMESPACE,
            (Qualifier::Bare, None) => from.path == to.path,
            _ => false,
        }
    }

    fn might_refer(&self, _: &str, _: &[u8], _: &Facts) -> bool {
        true
    }

    fn might_define(&self, path: &str, from: &Facts, reference: &Reference) -> bool {
        path.ends_with(".php") && (path == from.path || reference.qualifier != Qualifier::Bare)
    }

    fn spares(&self, file: &Facts, definition: &Definition) -> Result<bool> {
        let stems = self.stems.get_or_init(|| self.read_stems()).as_ref().map_err(Clone::clone)?;
        let namespace = file.module.rsplit('\\').next().unwrap_or_default();
        Ok((definition.owner.is_none() && stems.contains(namespace))
            || stems.iter().any(|stem| stem.len() > 1 && definition.name.starts_with(stem)))
    }

    fn assumption(&self) -> String {
        match self.packages.iter().any(|(_, is_library)| *is_library) {
            true => "taken for a Composer library, so its public members count as used",
            false => "taken for an application, so public members need a caller",
        }
        .to_owned()
    }
}
