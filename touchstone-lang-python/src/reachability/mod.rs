//! What Python files define and mention, and which mention can mean which definition.

mod conventions;
mod definitions;
mod dynamic;
mod facts;
mod projects;
mod resolver;

use std::sync::Arc;

use touchstone_core::Result;
use touchstone_core::language::text::may_name_code;
use touchstone_core::language::{Facts, Files, LanguageSettings, Qualifier, Reachability, Reference, Resolver};

use crate::Python;
use crate::syntax::parse;

/// Files of Cython, Jupyter, Kivy and Zope, which call Python by name.
const CALLING_EXTENSIONS: [&str; 5] = [".pyx", ".pxd", ".ipynb", ".kv", ".zcml"];

impl Reachability for Python {
    fn facts(&self, path: &str, source: Arc<[u8]>) -> Facts {
        if path.ends_with(".py") {
            return facts::of_source(&parse(path, source));
        }
        let references = Reference::each_word(&source, &Qualifier::Unknown);
        Facts { path: path.into(), references, ..Facts::default() }
    }

    fn names_code(&self, path: &str) -> bool {
        may_name_code(path) || CALLING_EXTENSIONS.iter().any(|extension| path.ends_with(extension))
    }

    fn resolver<'a>(&self, files: &'a dyn Files, settings: &LanguageSettings) -> Result<Box<dyn Resolver + 'a>> {
        Ok(Box::new(resolver::Modules::new(files, settings)?))
    }
}

#[cfg(test)]
mod tests;
