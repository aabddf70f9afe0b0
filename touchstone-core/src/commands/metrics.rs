use rayon::prelude::*;

use super::{Touchstone, resolve_paths};
use crate::analysis::outline::Outline;
use crate::host::git::Git;
use crate::host::tree::Tree;
use crate::language::{FileClass, Language, Role, within};
use crate::{FunctionMetrics, Metrics, MetricsRequest, Result};

impl Touchstone {
    /// The complexity of each function in the working tree. Tests and generated files count only when named.
    pub fn metrics(&self, request: &MetricsRequest) -> Result<Metrics> {
        let git = Git::discover(&request.repo)?;
        let tree = Tree::open(&git, &git.snapshot(true)?)?;
        let paths = resolve_paths(&git, &request.paths, [&tree].into_iter())?;
        let mut files: Vec<(&String, &dyn Language)> = Vec::new();
        for path in tree.files.keys().filter(|path| paths.is_empty() || paths.iter().any(|p| within(p, path).is_some()))
        {
            let is_wanted = |class| class == FileClass::Source || (class == FileClass::Test && paths.contains(path));
            let language = self.languages.iter().find(|language| language.classify(path).is_some_and(is_wanted));
            files.extend(language.map(|language| (path, language.as_ref())));
        }
        tree.preload(files.iter().map(|(path, _)| path.as_str()))?;
        let measure = |&(path, language): &(&String, &dyn Language)| {
            self.cancel.check()?;
            let source = tree.source(path)?;
            if language.skip_reason(&source).is_some() && !paths.contains(path) {
                return Ok(Default::default());
            }
            let outline = Outline::new(language, path, source, false);
            let functions =
                outline.parts.into_iter().filter(|part| part.role != Role::Other).map(|part| FunctionMetrics {
                    path: path.clone(),
                    name: part.symbol,
                    line: part.line,
                    cyclomatic: part.counts.cyclomatic,
                    cognitive: part.counts.cognitive,
                });
            Ok((functions.collect(), outline.broken.iter().map(|broken| format!("{path}:{}", broken.line)).collect()))
        };
        let (functions, unparsed): (Vec<Vec<_>>, Vec<Vec<_>>) = files.par_iter().map(measure).collect::<Result<_>>()?;
        Ok(Metrics { functions: functions.into_iter().flatten().collect(), unparsed: unparsed.concat() })
    }
}
