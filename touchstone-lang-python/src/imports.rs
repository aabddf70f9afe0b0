//! Which files can load a changed file. Imports are read from the text without parsing it, and a file in doubt counts.

use std::collections::{BTreeSet, HashMap};

use rayon::prelude::*;
use touchstone_core::language::RepoPath;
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
/// A longer string is not taken for the name of a module.
const LONGEST_QUOTED_NAME: usize = 199;

/// What one file can load.
struct Imports<'a> {
    path: &'a str,
    modules: BTreeSet<String>,
    may_load_anything: bool,
}

/// The Python files among `changed`, and those that import one of them at any depth. A `conftest.py` or an
/// `__init__.py` that is found brings every file below its folder with it.
pub(crate) fn dependents<'a>(site: &Site<'a>, changed: &[RepoPath]) -> BTreeSet<&'a str> {
    let mut files = site.files.paths();
    files.retain(|path| path.ends_with(".py"));
    let all_imports: Vec<Imports<'a>> = files.par_iter().map(|path| read_imports(site, path)).collect();

    let mut found = BTreeSet::new();
    let mut importers_by_module: HashMap<String, Vec<&str>> = HashMap::new();
    for imports in all_imports {
        if imports.may_load_anything || changed.iter().any(|path| path == imports.path) {
            found.insert(imports.path);
        }
        for module in imports.modules {
            importers_by_module.entry(module).or_default().push(imports.path);
        }
    }

    // A changed file that was deleted is not among those found, but it may still be imported.
    let mut waiting: Vec<&str> = found.iter().copied().collect();
    waiting.extend(changed.iter().map(RepoPath::as_str));
    while let Some(path) = waiting.pop() {
        for dependent in direct_dependents(path, &files, &importers_by_module) {
            if found.insert(dependent) {
                waiting.push(dependent);
            }
        }
    }
    found
}

fn direct_dependents<'a>(
    path: &str,
    files: &[&'a str],
    importers_by_module: &HashMap<String, Vec<&'a str>>,
) -> Vec<&'a str> {
    let mut dependents = Vec::new();
    for spelling in spellings(&dotted(path)) {
        dependents.extend(importers_by_module.get(spelling).into_iter().flatten());
    }
    if matches!(file_name_of(path), "conftest.py" | "__init__.py") {
        let folder = folder_of(path);
        dependents.extend(files.iter().filter(|file| within(folder, file).is_some()));
    }
    dependents
}

/// Any folder may be on the import path, so `a.b.c` may be imported as `a.b.c`, `b.c` or `c`.
pub(crate) fn spellings(module: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(module), |spelling| Some(spelling.split_once('.')?.1))
}

fn read_imports<'a>(site: &Site<'_>, path: &'a str) -> Imports<'a> {
    let source = std::fs::read(site.root.join(touchstone_core::path_on_disk(path))).unwrap_or_default();
    let may_load_anything = LOADERS.iter().any(|loader| contains(&source, loader));
    Imports { path, modules: modules_named_in(&String::from_utf8_lossy(&source), path), may_load_anything }
}

/// Every dotted name that follows an `import` or fills a string, with the packages above it.
fn modules_named_in(text: &str, path: &str) -> BTreeSet<String> {
    &imported_modules(text, path) | &with_packages(quoted_names(text))
}

/// The same without the strings.
pub(crate) fn imported_modules(text: &str, path: &str) -> BTreeSet<String> {
    let mut names = Vec::new();
    for (start, word) in words(text.as_bytes()) {
        if word != b"import" {
            continue;
        }
        let listed = names_after_import(&text[start + word.len()..]);
        let Some(spelled) = module_before_import(&text[..start]) else {
            names.extend(listed.map(str::to_owned));
            continue;
        };
        // Each name that is taken from a package may be a module of it.
        let module = absolute(spelled, path);
        for name in listed {
            names.push(format!("{module}.{name}").trim_start_matches('.').to_owned());
        }
        names.push(module);
    }
    with_packages(names)
}

fn with_packages(names: Vec<String>) -> BTreeSet<String> {
    let mut modules = BTreeSet::new();
    for name in names {
        for (dot, _) in name.match_indices('.') {
            modules.insert(name[..dot].to_owned());
        }
        modules.insert(name);
    }
    modules
}

fn is_in_dotted_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '.'
}

/// The module of `from MODULE import`, given all the text before the `import`.
fn module_before_import(before: &str) -> Option<&str> {
    let before = before.trim_end();
    let before_module = before.trim_end_matches(is_in_dotted_name);
    if !before_module.trim_end().ends_with("from") {
        return None;
    }
    Some(&before[before_module.len()..])
}

/// The names up to the end of the statement, given all the text after its `import`.
fn names_after_import(after: &str) -> impl Iterator<Item = &str> {
    let may_span_lines = after.trim_start_matches(' ').starts_with(['(', '\\']);
    let end = if may_span_lines { after.find("\n)").or(after.find("\n\n")) } else { after.find('\n') };
    let statement = &after[..end.unwrap_or(after.len())];
    statement.split(|c| !is_in_dotted_name(c)).filter(|name| !name.is_empty())
}

/// Strings such as `"shop.cart.total"` and `"shop.cli:main"`.
fn quoted_names(text: &str) -> Vec<String> {
    let mut names = Vec::new();
    for part in text.split(['"', '\'']) {
        if part.len() <= LONGEST_QUOTED_NAME
            && part.contains('.')
            && part.chars().all(|c| is_in_dotted_name(c) || c == ':')
        {
            names.push(part.replace(':', "."));
        }
    }
    names
}
