//! Reads a tree's `go.mod` and `go.work` files, and translates between folders and import paths.

use std::cmp::Reverse;

use touchstone_core::Result;
use touchstone_core::language::{FileClass, Files, file_name_of, folder_of, joined, within};

use crate::classify::by_path;

pub(crate) struct Modules {
    /// The deepest first, so that a nested module is found before the one around it.
    pub all: Vec<Module>,
}

pub(crate) struct Module {
    pub folder: String,
    pub manifest: Manifest,
}

/// What a `go.mod` or a `go.work` says. Its folders are relative to the repository's root.
#[derive(Default)]
pub(crate) struct Manifest {
    pub module_path: String,
    /// The folders of a workspace's modules.
    pub uses: Vec<String>,
    /// Each module path that is replaced by a local folder, with that folder.
    pub replaces: Vec<(String, String)>,
    /// The folders that a `use` or a `replace` gives as an absolute path.
    pub absolute: Vec<String>,
}

impl Modules {
    pub(crate) fn read(files: &dyn Files) -> Result<Self> {
        let mut all = Vec::new();
        for (folder, manifest) in manifests(files, "go.mod")? {
            all.push(Module { folder, manifest });
        }
        all.sort_by_key(|module| Reverse(module.folder.len()));
        Ok(Self { all })
    }

    /// The index of the module that holds a file or a folder.
    pub(crate) fn owner(&self, path: &str) -> Option<usize> {
        self.all.iter().position(|module| within(&module.folder, path).is_some())
    }

    /// The names under which the package in a folder can be imported: its own, then those that `replace` gives it.
    pub(crate) fn import_paths(&self, folder: &str) -> Vec<String> {
        let Some(owner) = self.owner(folder) else { return Vec::new() };
        let module = &self.all[owner];
        let within_module = within(&module.folder, folder).unwrap_or_default();
        let mut import_paths = vec![joined(module.prefix(), within_module)];
        for other in &self.all {
            for (replaced_module, replacement) in &other.manifest.replaces {
                if *replacement == module.folder {
                    import_paths.push(joined(replaced_module, within_module));
                }
            }
        }
        import_paths
    }
}

impl Module {
    /// What this module's import paths start with. Those of the standard library leave out the module's name.
    pub(crate) fn prefix(&self) -> &str {
        if self.manifest.module_path == "std" { "" } else { &self.manifest.module_path }
    }

    /// Where an import path of this module lies in the repository.
    pub(crate) fn locate(&self, import_path: &str) -> Option<String> {
        let within_module = within(self.prefix(), import_path)?;
        Some(joined(&self.folder, within_module))
    }
}

/// Reads each of the project's own files of that name, and gives it with its folder.
pub(crate) fn manifests(files: &dyn Files, name: &str) -> Result<Vec<(String, Manifest)>> {
    let mut paths = files.paths();
    paths.retain(|path| file_name_of(path) == name && by_path(path) == Some(FileClass::Support));
    files.preload(&paths)?;
    let mut manifests = Vec::new();
    for path in paths {
        let folder = folder_of(path);
        let content = files.read(path)?.unwrap_or_default();
        let manifest = Manifest::parse(folder, &String::from_utf8_lossy(&content));
        manifests.push((folder.to_owned(), manifest));
    }
    Ok(manifests)
}

impl Manifest {
    /// `folder` is the one that holds the file.
    pub(crate) fn parse(folder: &str, text: &str) -> Self {
        let mut manifest = Self::default();
        // Inside a block such as `use ( … )`, each line has the block's verb.
        let mut block_verb = None;
        for line in text.trim_start_matches('\u{feff}').lines() {
            let line = without_comment(line).trim();
            let (verb, arguments) = match block_verb {
                Some(verb) => (verb, line),
                None => split_verb(line),
            };
            match arguments.trim() {
                "" => {}
                "(" => block_verb = Some(verb),
                ")" => block_verb = None,
                arguments => manifest.add_directive(folder, verb, arguments),
            }
        }
        manifest
    }

    fn add_directive(&mut self, folder: &str, verb: &str, arguments: &str) {
        let target = unquoted(arguments.rsplit("=>").next().unwrap_or(arguments));
        match verb {
            "module" => self.module_path = unquoted(arguments).to_owned(),
            "use" | "replace" if target.starts_with('/') => self.absolute.push(target.to_owned()),
            "use" => self.uses.push(joined(folder, unquoted(arguments))),
            "replace" => self.add_replacement(folder, arguments),
            _ => {}
        }
    }

    /// Reads `example.com/b v1.0.0 => ../b`. A replacement that is another module, and not a folder, is left out.
    fn add_replacement(&mut self, folder: &str, arguments: &str) {
        let Some((replaced, replacement)) = arguments.split_once("=>") else { return };
        let replacement = unquoted(replacement);
        if replacement.starts_with('.') {
            let module_path = unquoted(replaced.split_whitespace().next().unwrap_or_default());
            self.replaces.push((module_path.to_owned(), joined(folder, replacement)));
        }
    }
}

fn without_comment(line: &str) -> &str {
    line.split("//").next().unwrap_or(line)
}

/// A line's first word, and the rest of it.
fn split_verb(line: &str) -> (&str, &str) {
    let verb_end = line.find([' ', '\t', '(']).unwrap_or(line.len());
    line.split_at(verb_end)
}

fn unquoted(text: &str) -> &str {
    text.trim().trim_matches(['"', '`'])
}

#[cfg(test)]
mod tests {
    use super::Manifest;

    #[test]
    fn directives_are_read_in_every_spelling() {
        let text = r#"
module "example.com/a" // why
use (
	./x

	"./y z"
)
replace b v1.0.0 => ../b
replace(
 c => example.com/c v1.0.0
)
"#;
        for line_ending in ["\n", "\r\n"] {
            let manifest = Manifest::parse("svc", &text.replace('\n', line_ending));
            assert_eq!(manifest.module_path, "example.com/a");
            assert_eq!(manifest.uses, ["svc/x", "svc/y z"]);
            assert_eq!(manifest.replaces, [("b".to_owned(), "b".to_owned())]);
        }
    }
}
