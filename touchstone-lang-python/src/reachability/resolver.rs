//! Python's rules of visibility, as far as syntax can apply them.

use touchstone_core::Result;
use touchstone_core::language::text::contains;
use touchstone_core::language::{
    Definition, DefinitionKind, Facts, FileClass, Files, LanguageSettings, Qualifier, Reference, Resolver, Standing,
    file_name_of, folder_of, folders_up, joined, within,
};

use super::conventions::is_private;
use super::dynamic::Dynamic;
use crate::classify::{by_path, dotted};

/// What shows that a project with a build backend is still not meant to be imported.
const APPLICATION_FILES: [&str; 4] = ["manage.py", "wsgi.py", "asgi.py", "Procfile"];
const APPLICATION_SETTINGS: [&str; 3] = ["package-mode = false", "package = false", "Private :: Do Not Upload"];
/// Folders of a library's repository that are not shipped with it.
const UNSHIPPED: [&str; 6] = ["scripts", "examples", "docs", "benchmarks", "tools", "bin"];

pub struct Modules<'a> {
    /// The folder of each project, the deepest first, and whether it is a library.
    projects: Vec<(String, bool)>,
    dynamic: Dynamic<'a>,
}

impl<'a> Modules<'a> {
    pub fn new(files: &'a dyn Files, settings: &LanguageSettings) -> Result<Self> {
        let paths = files.paths();
        let is_manifest = |path: &&&str| {
            matches!(file_name_of(path), "pyproject.toml" | "setup.py") && by_path(path) == Some(FileClass::Support)
        };
        let mut projects = vec![(String::new(), settings.library == Some(true))];
        for folder in paths.iter().filter(is_manifest).map(|path| folder_of(path)) {
            let text = files.read(&joined(folder, "pyproject.toml"))?.unwrap_or_default();
            let is_built =
                contains(&text, "[build-system]") || paths.binary_search(&joined(folder, "setup.py").as_str()).is_ok();
            let is_sign = |inner: &str| {
                APPLICATION_FILES.contains(&file_name_of(inner))
                    && (!inner.contains('/')
                        || (!folders_up(folder_of(inner)).any(|above| {
                            UNSHIPPED.contains(&above) || above.contains("test") || above.contains("example")
                        }) && is_beside_settings(&paths, folder, inner)))
            };
            let is_application = APPLICATION_SETTINGS.iter().any(|setting| contains(&text, setting))
                || paths.iter().filter_map(|path| within(folder, path)).any(is_sign);
            projects.insert(0, (folder.to_owned(), settings.library.unwrap_or(is_built && !is_application)));
        }
        projects.sort_by_key(|(folder, _)| std::cmp::Reverse(folder.len()));
        Ok(Self { projects, dynamic: Dynamic::of(files) })
    }

    /// A shipped file's path in its library.
    fn in_library<'p>(&self, path: &'p str) -> Option<&'p str> {
        let (inner, is_library) =
            self.projects.iter().find_map(|(folder, is_library)| Some((within(folder, path)?, *is_library)))?;
        (is_library && !inner.split_once('/').is_some_and(|(top, _)| UNSHIPPED.contains(&top))).then_some(inner)
    }
}

/// A library may have a module called `wsgi.py` too; an application's stands beside its settings.
fn is_beside_settings(paths: &[&str], project: &str, inner: &str) -> bool {
    let settings = joined(project, &joined(folder_of(inner), "settings"));
    paths.iter().any(|path| path.starts_with(&settings))
}

/// Whether an import of `target` can mean this module, whichever folder is on the import path.
fn is_module(module: &str, target: &str) -> bool {
    module.strip_suffix(target).is_some_and(|above| above.is_empty() || above.ends_with('.'))
}

impl Resolver for Modules<'_> {
    fn standing(&self, file: &Facts, definition: &Definition) -> Standing {
        let shipped = self.in_library(&file.path).filter(|_| !definition.is_private);
        match (shipped, definition.standing) {
            _ if by_path(&file.path) == Some(FileClass::Support) => Standing::Root,
            // An instance of a private class may be handed out too.
            (Some(_), Standing::Referenced) if definition.owner.is_some() => Standing::WithOwner { expected: true },
            (Some(inner), Standing::Referenced)
                if definition.kind != DefinitionKind::Link && !dotted(inner).split('.').any(is_private) =>
            {
                Standing::Root
            }
            (_, standing) => standing,
        }
    }

    fn might_bind(&self, from: &Facts, reference: &Reference, to: &Facts, definition: &Definition) -> bool {
        match (&reference.qualifier, &definition.owner) {
            (Qualifier::Unknown, _) | (Qualifier::Member | Qualifier::Word(_), Some(_)) => true,
            // A module can be a value too. But few are used for what they import.
            (Qualifier::Member, None) => definition.kind != DefinitionKind::Link,
            (Qualifier::Word(target), None) => !target.is_empty() && is_module(&to.module, target),
            (Qualifier::Bare, None) => from.path == to.path,
            // In a class's own body, as in `alias = method`.
            (Qualifier::Bare, Some(_)) => {
                from.path == to.path
                    && reference
                        .from
                        .and_then(|index| from.definitions.get(index))
                        .is_some_and(|outer| outer.kind != DefinitionKind::Function)
            }
        }
    }

    fn might_refer(&self, _: &str, _: &[u8], _: &Facts) -> bool {
        true
    }

    fn might_define(&self, path: &str, from: &Facts, reference: &Reference) -> bool {
        path.ends_with(".py") && (path == from.path || reference.qualifier != Qualifier::Bare)
    }

    fn spares(&self, file: &Facts, definition: &Definition) -> Result<bool> {
        let (dynamic, name, is_public) = (&self.dynamic, &definition.name, !definition.is_private);
        let module = file.module.rsplit('.').next().unwrap_or_default();
        Ok(match &definition.owner {
            Some(class) => {
                dynamic.composes(name)?
                    || (!name.starts_with("__") && dynamic.mixed_in()?.contains(class))
                    || (is_public && dynamic.searched()?.contains(class))
            }
            None if is_public && dynamic.starred()?.iter().any(|target| is_module(&file.module, target)) => true,
            None if definition.kind == DefinitionKind::Link => false,
            None => dynamic.composes(name)? || (is_public && dynamic.searched()?.contains(module)),
        })
    }

    fn assumption(&self) -> String {
        let mut libraries: Vec<String> = self
            .projects
            .iter()
            .filter(|(_, is_library)| *is_library)
            .map(|(folder, _)| format!("./{folder}"))
            .collect();
        libraries.dedup();
        match &libraries[..] {
            [] => "taken for an application, so public names need a caller".to_owned(),
            folders => format!("{} taken for a library, so its public names count as used", folders.join(", ")),
        }
    }
}
