//! Which files can load a change, from a quick reading of every import. It errs towards yes.

use std::collections::{BTreeSet, HashMap};

use rayon::prelude::*;
use touchstone_core::language::text::{contains, words};
use touchstone_core::language::{Site, file_name_of, folder_of, within};

use crate::classify::{absolute, dotted};

/// A file that has one of these can load code that it does not import.
const LOADERS: [&str; 9] = [
    "import_module",
    "__import__",
    "spec_from_file_location",
    "pkgutil",
    "runpy",
    "subprocess",
    "entry_points",
    "pytest_plugins",
    "django",
];

/// The Python files that import one of `changed` at any depth, or that a `conftest.py` which does so governs.
pub fn dependents<'a>(site: &Site<'a>, changed: &[String]) -> BTreeSet<&'a str> {
    let files: Vec<&str> = site.files.paths().into_iter().filter(|path| path.ends_with(".py")).collect();
    let read = |path: &&'a str| {
        let source = std::fs::read(site.root.join(touchstone_core::path_on_disk(path))).unwrap_or_default();
        (*path, imported(&source, path), LOADERS.iter().any(|word| contains(&source, word)))
    };
    let mut importers: HashMap<String, Vec<&str>> = HashMap::new();
    let mut found: BTreeSet<&str> =
        files.iter().copied().filter(|path| changed.iter().any(|other| other == path)).collect();
    for (path, modules, loads_anything) in files.par_iter().map(read).collect::<Vec<_>>() {
        found.extend(loads_anything.then_some(path));
        modules.into_iter().for_each(|module| importers.entry(module).or_default().push(path));
    }
    let mut waiting: Vec<&str> = found.iter().copied().chain(changed.iter().map(String::as_str)).collect();
    while let Some(path) = waiting.pop() {
        let module = dotted(path);
        let spellings =
            [0].into_iter().chain(module.match_indices('.').map(|(at, _)| at + 1)).map(|start| &module[start..]);
        let governs_folder = matches!(file_name_of(path), "conftest.py" | "__init__.py");
        let governed = files.iter().filter(|other| governs_folder && within(folder_of(path), other).is_some());
        let next = spellings.flat_map(|spelling| importers.get(spelling)).flatten().chain(governed);
        waiting.extend(next.filter(|other| found.insert(other)).copied().collect::<Vec<_>>());
    }
    found
}

/// Every dotted name that follows an `import` or starts a string, with the packages above it.
fn imported(source: &[u8], path: &str) -> BTreeSet<String> {
    let text = String::from_utf8_lossy(source);
    let is_name = |c: char| c.is_alphanumeric() || "_.".contains(c);
    let mut names: Vec<String> = Vec::new();
    for (at, _) in words(text.as_bytes()).filter(|(_, word)| *word == b"import") {
        let (before, after) = (text[..at].trim_end(), &text[at + "import".len()..]);
        let module = before
            .rsplit(|c| !is_name(c))
            .next()
            .filter(|module| before[..before.len() - module.len()].trim_end().ends_with("from"));
        let is_list = after.trim_start_matches(' ').starts_with(['(', '\\']);
        let end = if is_list { after.find("\n)").or(after.find("\n\n")) } else { after.find('\n') };
        let listed = after[..end.unwrap_or(after.len())].split(|c| !is_name(c)).filter(|name| !name.is_empty());
        let module = module.map(|module| absolute(module, path));
        names.extend(listed.map(|name| {
            module
                .as_ref()
                .map_or(name.to_owned(), |module| format!("{module}.{name}").trim_start_matches('.').to_owned())
        }));
        names.extend(module);
    }
    let quoted = text
        .split(['"', '\''])
        .filter(|part| part.contains('.') && part.len() < 200 && part.chars().all(|c| is_name(c) || c == ':'));
    names.extend(quoted.map(|part| part.replace(':', ".")));
    names
        .iter()
        .flat_map(|name| name.match_indices('.').map(|(at, _)| &name[..at]).chain([name.as_str()]))
        .map(str::to_owned)
        .collect()
}
