//! Finds what Go files define and mention, and decides which mention can mean which definition.

mod facts;
mod resolver;
mod scopes;

use std::sync::Arc;

use touchstone_core::Result;
use touchstone_core::language::{Facts, Files, LanguageSettings, Reachability, Resolver};

use crate::Go;
use crate::syntax::parse;

impl Reachability for Go {
    fn facts(&self, path: &str, source: Arc<[u8]>) -> Facts {
        match path.rsplit('.').next() {
            Some("go") => facts::of_source(&parse(path, source)),
            Some("s") => facts::of_assembly(path, &source),
            _ => Facts { path: path.into(), ..Facts::default() },
        }
    }

    fn resolver<'a>(&self, files: &'a dyn Files, settings: &LanguageSettings) -> Result<Box<dyn Resolver + 'a>> {
        Ok(Box::new(resolver::PackageResolver::new(files, settings)?))
    }
}

#[cfg(test)]
mod tests;
