//! The modules of a tree, from its `go.mod` and `go.work` files.

use touchstone_core::Result;
use touchstone_core::language::{FileClass, Files, file_name_of, folder_of, joined, within};

use crate::classify::by_path;

pub struct Modules {
    /// The deepest first.
    pub all: Vec<Module>,
}

pub struct Module {
    pub folder: String,
    pub manifest: Manifest,
}

/// What a `go.mod` or a `go.work` says. Its folders are relative to the repository's root.
#[derive(Default)]
pub struct Manifest {
    pub module_path: String,
    pub uses: Vec<String>,
    /// A module path, and the folder that stands in for it.
    pub replaces: Vec<(String, String)>,
    /// The folders that it uses, or replaces a module with, by an absolute path.
    pub absolute: Vec<String>,
}

impl Modules {
    pub fn read(files: &dyn Files) -> Result<Self> {
        let mut all: Vec<_> =
            manifests(files, "go.mod")?.into_iter().map(|(folder, manifest)| Module { folder, manifest }).collect();
        all.sort_by_key(|module| std::cmp::Reverse(module.folder.len()));
        Ok(Self { all })
    }

    /// The index of the module that holds a file or a folder.
    pub fn owner(&self, path: &str) -> Option<usize> {
        self.all.iter().position(|module| within(&module.folder, path).is_some())
    }

    /// The names under which the package in a folder can be imported: its own, then those that `replace` gives it.
    pub fn import_paths(&self, folder: &str) -> Vec<String> {
        let Some(module) = self.owner(folder).map(|index| &self.all[index]) else { return Vec::new() };
        let replaces = self.all.iter().flat_map(|other| &other.manifest.replaces);
        let aliases = replaces.filter(|(_, target)| *target == module.folder).map(|(name, _)| name.as_str());
        let inner = within(&module.folder, folder).unwrap_or_default();
        [module.prefix()].into_iter().chain(aliases).map(|prefix| joined(prefix, inner)).collect()
    }
}

impl Module {
    /// The standard library's import paths do not start with its module's name.
    pub fn prefix(&self) -> &str {
        if self.manifest.module_path == "std" { "" } else { &self.manifest.module_path }
    }

    /// Where an import path of this module lies in the repository.
    pub fn locate(&self, import_path: &str) -> Option<String> {
        within(self.prefix(), import_path).map(|inner| joined(&self.folder, inner))
    }
}

/// Each file of that name, with its folder.
pub fn manifests(files: &dyn Files, name: &str) -> Result<Vec<(String, Manifest)>> {
    let mut paths = files.paths();
    paths.retain(|path| file_name_of(path) == name && by_path(path) == Some(FileClass::Support));
    files.preload(&paths)?;
    let read = |path: &&str| {
        let text = files.read(path)?.unwrap_or_default();
        Ok((folder_of(path).to_owned(), Manifest::parse(folder_of(path), &String::from_utf8_lossy(&text))))
    };
    paths.iter().map(read).collect()
}

impl Manifest {
    pub fn parse(folder: &str, text: &str) -> Self {
        let mut manifest = Self::default();
        let mut block = None;
        let unquoted = |text: &str| text.trim().trim_matches(['"', '`']).to_owned();
        let target_of = |rule: &str| unquoted(rule.rsplit("=>").next().unwrap_or(rule));
        for line in
            text.trim_start_matches('\u{feff}').lines().map(|line| line.split("//").next().unwrap_or(line).trim())
        {
            let first_word = line.split_at(line.find([' ', '\t', '(']).unwrap_or(line.len()));
            let (verb, rest) = block.map_or(first_word, |verb| (verb, line));
            match (verb, rest.trim()) {
                (_, "") => {}
                (_, "(") => block = Some(verb),
                (_, ")") => block = None,
                ("module", path) => manifest.module_path = unquoted(path),
                ("use" | "replace", rule) if target_of(rule).starts_with('/') => {
                    manifest.absolute.push(target_of(rule))
                }
                ("use", path) => manifest.uses.push(joined(folder, &unquoted(path))),
                ("replace", rule) => {
                    let (old, new) = rule.split_once("=>").unwrap_or_default();
                    let old = unquoted(old.split_whitespace().next().unwrap_or_default());
                    manifest
                        .replaces
                        .extend(unquoted(new).starts_with('.').then(|| (old, joined(folder, &unquoted(new)))));
                }
                _ => {}
            }
        }
        manifest
    }
}

#[cfg(test)]
mod tests {
    use super::Manifest;

    #[test]
    fn directives_are_read_in_every_spelling() {
        let text = "module \"example.com/a\" // why\r\nuse (\r\n\t./x\r\n\r\n\t\"./y z\"\r\n)\r\n\
                    replace b v1.0.0 => ../b\nreplace(\n c => example.com/c v1.0.0\n)\n";
        let manifest = Manifest::parse("svc", text);
        assert_eq!(manifest.module_path, "example.com/a");
        assert_eq!(manifest.uses, ["svc/x", "svc/y z"]);
        assert_eq!(manifest.replaces, [("b".to_owned(), "b".to_owned())]);
    }
}
