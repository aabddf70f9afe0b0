use std::collections::HashMap;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Touchstone, resolve_paths};
use crate::analysis::outline::{Detail, Outline};
use crate::host::git::Git;
use crate::host::records::{self, Records};
use crate::host::tree::Tree;
use crate::language::parsing::FILES_PER_TASK;
use crate::language::{FileClass, Language, Role, within};
use crate::model::digest;
use crate::{FunctionMetrics, Metrics, MetricsRequest, Result, VERSION};

/// What one blob measures.
#[derive(Default, Serialize, Deserialize)]
struct Measured {
    blob: String,
    /// Name, line, cyclomatic and cognitive complexity.
    functions: Vec<(String, u32, u32, u32)>,
    broken_lines: Vec<u32>,
}

impl Touchstone {
    /// The complexity of each function in the working tree. Tests and generated files count only when named.
    pub fn metrics(&self, request: &MetricsRequest) -> Result<Metrics> {
        let git = Git::discover(&request.repo)?;
        let asked =
            request.paths.iter().map(|path| Ok(format!("./{}", git.relative(path)?))).collect::<Result<Vec<_>>>()?;
        let working: Vec<&str> = asked.iter().map(String::as_str).chain(asked.is_empty().then_some(".")).collect();
        let records = Records::of(&git);
        let record = records.path(&digest(&[VERSION, &asked.join("\0")]), "metrics");
        let (tree, mut known) = rayon::join(
            || Tree::open(&git, &git.snapshot(&working)?),
            || records::read::<HashMap<String, Measured>>(&record).unwrap_or_default(),
        );
        let tree = tree?;
        let paths = resolve_paths(&git, &request.paths, [&tree].into_iter())?;
        let mut files: Vec<(&String, &dyn Language)> = Vec::new();
        for path in tree.files.keys().filter(|path| paths.is_empty() || paths.iter().any(|p| within(p, path).is_some()))
        {
            let is_wanted = |class| class == FileClass::Source || (class == FileClass::Test && paths.contains(path));
            let language = self.languages.iter().find(|language| language.classify(path).is_some_and(is_wanted));
            files.extend(language.map(|language| (path, language.as_ref())));
        }

        known.retain(|path, measured| tree.files.get(path) == Some(&measured.blob));
        let unknown: Vec<_> = files.iter().filter(|(path, _)| !known.contains_key(*path)).collect();
        if !unknown.is_empty() {
            tree.preload(unknown.iter().map(|(path, _)| path.as_str()))?;
            let fresh = unknown.par_iter().with_max_len(FILES_PER_TASK).map(|&&(path, language)| {
                self.cancel.check()?;
                Ok((path.clone(), measure(&tree, path, language, paths.contains(path))?))
            });
            known.extend(fresh.collect::<Result<Vec<_>>>()?);
            // A read-only repository can still be measured.
            let _ = records.write(&record, &known);
        }

        let mut metrics = Metrics { functions: Vec::new(), unparsed: Vec::new() };
        for (path, measured) in files.iter().filter_map(|(path, _)| known.remove_entry(*path)) {
            metrics.unparsed.extend(measured.broken_lines.iter().map(|line| format!("{path}:{line}")));
            metrics.functions.extend(measured.functions.into_iter().map(|(name, line, cyclomatic, cognitive)| {
                FunctionMetrics { path: path.clone(), name, line, cyclomatic, cognitive }
            }));
        }
        Ok(metrics)
    }
}

fn measure(tree: &Tree, path: &str, language: &dyn Language, is_named: bool) -> Result<Measured> {
    let (source, blob) = (tree.source(path)?, tree.files[path].clone());
    if language.skip_reason(&source).is_some() && !is_named {
        return Ok(Measured { blob, ..Measured::default() });
    }
    let outline = Outline::new(language, path, source, Detail::Counts);
    let functions = outline.parts.into_iter().filter(|part| part.role != Role::Other);
    Ok(Measured {
        blob,
        functions: functions
            .map(|part| (part.symbol, part.line, part.counts.cyclomatic, part.counts.cognitive))
            .collect(),
        broken_lines: outline.broken.iter().map(|broken| broken.line).collect(),
    })
}
