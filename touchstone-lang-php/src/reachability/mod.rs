//! What PHP files define and mention, and which mention can mean which definition. Names are in lower case.

mod conventions;
mod facts;
mod resolver;

use std::sync::Arc;

use touchstone_core::Result;
use touchstone_core::language::text::may_name_code;
use touchstone_core::language::{Facts, Files, LanguageSettings, Qualifier, Reachability, Reference, Resolver};

use crate::Php;
use crate::syntax::parse;

impl Reachability for Php {
    fn facts(&self, path: &str, source: Arc<[u8]>) -> Facts {
        if path.ends_with(".php") && !path.ends_with(".blade.php") {
            return facts::of_source(&parse(path, source));
        }
        let references = Reference::each_word(&source.to_ascii_lowercase(), &Qualifier::Unknown);
        Facts { path: path.to_owned(), references, ..Facts::default() }
    }

    fn names_code(&self, path: &str) -> bool {
        let is_script = path.split('/').any(|folder| folder == "bin") && !path.contains('.');
        may_name_code(path)
            || is_script
            || path == "artisan"
            || [".phtml", ".inc", ".phpt"].iter().any(|extension| path.ends_with(extension))
    }

    fn ignores_case(&self) -> bool {
        true
    }

    fn resolver<'a>(&self, files: &'a dyn Files, settings: &LanguageSettings) -> Result<Box<dyn Resolver + 'a>> {
        Ok(Box::new(resolver::Namespaces::new(files, settings)?))
    }
}
