//! Finds the packages that `./...` passes over, such as `_rules`, and that are built because the product imports them.

use std::collections::BTreeSet;

use touchstone_core::Result;
use touchstone_core::language::text::contains;
use touchstone_core::language::{FileClass, Files, RepoPath, file_name_of, folder_of};

use crate::classify::{by_path, is_ignored_by_go};
use crate::modules::Modules;

pub(crate) fn find(files: &dyn Files, changed: &[&str]) -> Result<Vec<(RepoPath, FileClass)>> {
    let is_hidden = |path: &&str| {
        path.ends_with(".go") && by_path(path) == Some(FileClass::Fixture) && is_ignored_by_go(folder_of(path))
    };
    if !changed.iter().any(is_hidden) {
        return Ok(Vec::new());
    }
    let paths = files.paths();
    let modules = Modules::read(files)?;
    let mut unreached: BTreeSet<&str> = paths.iter().copied().filter(is_hidden).map(folder_of).collect();
    let mut importers: Vec<&str> =
        paths.iter().copied().filter(|path| by_path(path) == Some(FileClass::Source)).collect();
    files.preload(&importers)?;

    let mut found = Vec::new();
    while let Some(importer) = importers.pop() {
        let source = files.read(importer)?.unwrap_or_default();
        let is_imported = |folder: &&str| {
            modules.import_paths(folder).iter().any(|import| contains(&source, &format!("\"{import}\"")))
        };
        for folder in Vec::from_iter(unreached.iter().copied().filter(is_imported)) {
            unreached.remove(folder);
            for &path in paths.iter().filter(|path| folder_of(path) == folder) {
                let Some(class) = by_path(file_name_of(path)) else { continue };
                found.push((path.into(), class));
                if class == FileClass::Source {
                    importers.push(path);
                }
            }
        }
    }
    Ok(found)
}
