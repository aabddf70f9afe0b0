//! Code is left out for what it is, and not for its name. Whatever the product imports or builds is source.

use super::scope::Scope;
use crate::host::tree::Tree;
use crate::language::reclassified::Classes;
use crate::language::{FileClass, Language, Languages};
use crate::model::{Result, folder_of, joined};

/// The languages, told of the misnamed files that this change concerns.
pub(crate) fn adopting(languages: &Languages, scope: &Scope) -> Result<Languages> {
    let new_paths = scope.tree.differing_from(scope.base());
    let mut removed_paths = scope.base().differing_from(&scope.tree);
    removed_paths.retain(|path| !scope.tree.files.contains_key(*path));
    languages.with_classes(|language| {
        let mut classes = Classes::from_iter(language.misnamed(scope.base(), &removed_paths)?);
        classes.retain(|path, _| !scope.tree.files.contains_key(path));
        classes.extend(language.misnamed(&scope.tree, &new_paths)?);
        classes.extend(behind_links(language, &scope.tree)?);
        Ok(classes)
    })
}

/// A link with the name of a source file makes source of whatever it points to.
fn behind_links(language: &dyn Language, tree: &Tree) -> Result<Classes> {
    let is_source = |path: &str| language.classify(path) == Some(FileClass::Source);
    let mut classes = Classes::new();
    if !tree.links.keys().any(|link| is_source(link)) {
        return Ok(classes);
    }
    for (link, target) in tree.link_targets()?.into_iter().filter(|(link, _)| is_source(link)) {
        let target = joined(folder_of(link), &target.to_string_lossy());
        if tree.files.contains_key(&*target) && !is_source(&target) {
            classes.insert(target.into(), FileClass::Source);
        }
    }
    Ok(classes)
}
