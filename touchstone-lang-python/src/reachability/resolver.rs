//! Python's rules of visibility, as far as syntax can apply them.

use touchstone_core::Result;
use touchstone_core::language::{
    Definition, DefinitionKind, Facts, FileClass, Files, LanguageSettings, Qualifier, Reference, Resolver, RootKind,
};

use super::conventions::is_private;
use super::dynamic::Dynamic;
use super::projects::Projects;
use crate::classify::{by_path, dotted};
use crate::syntax::nodes::last_name;

pub(super) struct Modules<'a> {
    projects: Projects,
    dynamic: Dynamic<'a>,
}

impl<'a> Modules<'a> {
    pub(super) fn new(files: &'a dyn Files, settings: &LanguageSettings) -> Result<Self> {
        Ok(Self { projects: Projects::find(files, settings)?, dynamic: Dynamic::of(files) })
    }

    fn spares_member(&self, class: &str, member: &Definition) -> Result<bool> {
        if self.dynamic.composes(&member.name)? {
            return Ok(true);
        }
        // A name that starts with two underscores is mangled, so another base cannot call it.
        if !member.name.starts_with("__") && self.dynamic.mixed_in()?.contains(class) {
            return Ok(true);
        }
        Ok(!member.is_private && self.dynamic.searched()?.contains(class))
    }

    fn spares_top_level(&self, module: &str, definition: &Definition) -> Result<bool> {
        let is_public = !definition.is_private;
        if is_public && self.dynamic.starred()?.iter().any(|target| can_import(target, module)) {
            return Ok(true);
        }
        if definition.kind == DefinitionKind::Link {
            return Ok(false);
        }
        if self.dynamic.composes(&definition.name)? {
            return Ok(true);
        }
        Ok(is_public && self.dynamic.searched()?.contains(last_name(module)))
    }
}

impl Resolver for Modules<'_> {
    fn root_kind(&self, file: &Facts, definition: &Definition) -> RootKind {
        if by_path(&file.path) == Some(FileClass::Support) {
            return RootKind::Root;
        }
        if definition.root_kind != RootKind::Referenced || definition.is_private {
            return definition.root_kind;
        }
        let Some(path) = self.projects.path_in_library(&file.path) else { return RootKind::Referenced };
        // A library may hand out an instance of any class, even of a private one.
        if definition.owner.is_some() {
            return RootKind::WithOwner { expected: true };
        }
        if definition.kind == DefinitionKind::Link || dotted(path).split('.').any(is_private) {
            return RootKind::Referenced;
        }
        RootKind::Root
    }

    fn might_bind(&self, from: &Facts, reference: &Reference, to: &Facts, definition: &Definition) -> bool {
        let is_member = definition.owner.is_some();
        match &reference.qualifier {
            Qualifier::Unknown => true,
            Qualifier::Member | Qualifier::Word(_) if is_member => true,
            // The value may be a module. But a module that is passed around is rarely used for what it imports.
            Qualifier::Member => definition.kind != DefinitionKind::Link,
            Qualifier::Word(target) => !target.is_empty() && can_import(target, &to.module),
            Qualifier::Bare if is_member => from.path == to.path && is_made_in_class(reference, from),
            Qualifier::Bare => from.path == to.path,
        }
    }

    fn might_refer(&self, _: &str, _: &[u8], _: &Facts) -> bool {
        true
    }

    fn might_define(&self, path: &str, from: &Facts, reference: &Reference) -> bool {
        path.ends_with(".py") && (from.path == path || reference.qualifier != Qualifier::Bare)
    }

    fn spares(&self, file: &Facts, definition: &Definition) -> Result<bool> {
        match &definition.owner {
            Some(class) => self.spares_member(class, definition),
            None => self.spares_top_level(&file.module, definition),
        }
    }

    fn assumption(&self) -> String {
        let folders: Vec<String> = self.projects.library_folders().iter().map(|folder| format!("./{folder}")).collect();
        if folders.is_empty() {
            return "taken for an application, so public names need a caller".to_owned();
        }
        format!("{} taken for a library, so its public names count as used", folders.join(", "))
    }
}

/// Whether an import of `target` can mean this module, whichever folder is on the import path.
fn can_import(target: &str, module: &str) -> bool {
    module.strip_suffix(target).is_some_and(|above| above.is_empty() || above.ends_with('.'))
}

/// Only inside a class can a bare name mean a method, as in `alias = method`.
fn is_made_in_class(reference: &Reference, file: &Facts) -> bool {
    let enclosing = reference.from.and_then(|index| file.definitions.get(index));
    enclosing.is_some_and(|definition| definition.kind != DefinitionKind::Function)
}
