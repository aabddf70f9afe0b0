//! Finds what PHP files define and mention, and decides which mention can mean which definition.
//!
//! PHP ignores case in the names of classes, functions and methods, so the facts spell them in lower case.

mod conventions;
mod definitions;
mod facts;
mod names;
mod resolver;
mod stems;

use std::sync::Arc;

use touchstone_core::Result;
use touchstone_core::language::text::may_name_code;
use touchstone_core::language::{Facts, Files, LanguageSettings, Qualifier, Reachability, Reference, Resolver};

use crate::Php;
use crate::syntax::parse;

/// Files that hold PHP but are not parsed.
const OTHER_PHP_EXTENSIONS: [&str; 3] = [".phtml", ".inc", ".phpt"];

impl Reachability for Php {
    fn facts(&self, path: &str, source: Arc<[u8]>) -> Facts {
        if path.ends_with(".php") && !path.ends_with(".blade.php") {
            return facts::of_source(&parse(path, source));
        }
        // Any word of a template or a configuration file might name code.
        let references = Reference::each_word(&source.to_ascii_lowercase(), &Qualifier::Unknown);
        Facts { path: path.into(), references, ..Facts::default() }
    }

    fn names_code(&self, path: &str) -> bool {
        let is_script = path.split('/').any(|folder| folder == "bin") && !path.contains('.');
        may_name_code(path)
            || is_script
            || path == "artisan"
            || OTHER_PHP_EXTENSIONS.iter().any(|extension| path.ends_with(extension))
    }

    fn ignores_case(&self) -> bool {
        true
    }

    fn resolver<'a>(&self, files: &'a dyn Files, settings: &LanguageSettings) -> Result<Box<dyn Resolver + 'a>> {
        Ok(Box::new(resolver::NamespaceResolver::new(files, settings)?))
    }
}

#[cfg(test)]
mod tests;
