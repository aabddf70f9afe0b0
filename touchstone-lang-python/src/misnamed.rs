//! Finds source that its name hides: a script with no extension, a module that is named like a test, and a package of
//! the project's own that is called `vendor`.

use std::collections::BTreeSet;

use touchstone_core::Result;
use touchstone_core::language::text::{contains, is_run_by};
use touchstone_core::language::vendoring::{own_files_in, vendor_folder_above};
use touchstone_core::language::{FileClass, Files, RepoPath, file_name_of, within};

use crate::classify::{by_path, dotted};
use crate::imports::{imported_modules, spellings};

pub(crate) fn find(files: &dyn Files, changed: &[&str]) -> Result<Vec<(RepoPath, FileClass)>> {
    let mut found = Vec::new();
    let mut helpers = Vec::new();
    let is_suspect = |path: &&str| {
        let name = file_name_of(path);
        !name.contains('.') || (by_path(path) == Some(FileClass::Test) && name != "conftest.py")
    };
    let suspects: Vec<&str> = changed.iter().copied().filter(is_suspect).collect();
    files.preload(&suspects)?;
    for path in suspects {
        let source = files.read(path)?.unwrap_or_default();
        if !path.ends_with(".py") {
            if is_run_by(&source, "python") && by_path(&format!("{path}.py")) == Some(FileClass::Source) {
                found.push((path.into(), FileClass::Source));
            }
        } else if !contains(&source, "def test") && !source.trim_ascii().is_empty() {
            helpers.push(path);
        }
    }
    let is_source = |path: &str| by_path(path) == Some(FileClass::Source);
    for helper in helpers {
        if is_imported(&dotted(helper), files, is_source)? {
            found.push((helper.into(), FileClass::Source));
        }
    }

    let modules = changed.iter().filter(|path| path.ends_with(".py"));
    for folder in modules.filter_map(|path| vendor_folder_above(path)).collect::<BTreeSet<_>>() {
        let own = own_files_in(folder, &files.paths());
        let is_code = |path: &str| by_path(path).is_some_and(FileClass::is_code);
        if !own.is_empty() && is_imported(&dotted(folder), files, is_code)? {
            for path in own {
                // Each has the class that it would have in a package of another name.
                let elsewhere = format!("package/{}", within(folder, path).unwrap_or_default());
                found.extend(by_path(&elsewhere).map(|class| (path.into(), class)));
            }
        }
    }
    Ok(found)
}

fn is_imported(module: &str, files: &dyn Files, may_import: impl Fn(&str) -> bool) -> Result<bool> {
    let last_name = module.rsplit('.').next().unwrap_or(module);
    // `import utils` seldom means `tests/utils.py`, so the name of the package has to be there too.
    let names: Vec<&str> = spellings(module).filter(|name| name.contains('.') || *name == module).collect();
    let mut importers = files.paths();
    importers.retain(|path| may_import(path));
    files.preload(&importers)?;
    for path in importers {
        let source = files.read(path)?.unwrap_or_default();
        if contains(&source, last_name) {
            let imported = imported_modules(&String::from_utf8_lossy(&source), path);
            if names.iter().any(|name| imported.contains(*name)) {
                return Ok(true);
            }
        }
    }
    Ok(false)
}
