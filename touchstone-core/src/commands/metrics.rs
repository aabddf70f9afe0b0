//! `metrics`: the complexity of each function. What a file measures is kept by its blob, so only edits cost time.

use std::collections::HashMap;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Touchstone, resolve_paths};
use crate::change::outline::{Detail, Outline};
use crate::host::git::Git;
use crate::host::records::{self, Records};
use crate::host::tree::Tree;
use crate::language::parsing::FILES_PER_TASK;
use crate::language::{FileClass, Language, Owner};
use crate::model::RepoPath;
use crate::model::{FunctionMetrics, Metrics, MetricsRequest, Result, VERSION, digest, within};

/// What one blob measures.
#[derive(Default, Serialize, Deserialize)]
struct Measured {
    blob: String,
    /// Name, line, cyclomatic and cognitive complexity. As a tuple it is stored without names, which halves the record.
    functions: Vec<(String, u32, u32, u32)>,
    broken_lines: Vec<u32>,
}

struct File<'a> {
    path: &'a str,
    language: &'a dyn Language,
    /// The request names this very file.
    is_named: bool,
}

impl Touchstone {
    /// The complexity of each function in the working tree. Tests and generated files count only when named.
    pub fn metrics(&self, request: &MetricsRequest) -> Result<Metrics> {
        let git = Git::discover(&request.repo)?;
        let asked =
            request.paths.iter().map(|path| Ok(format!("./{}", git.relative(path)?))).collect::<Result<Vec<_>>>()?;
        let on_disk: Vec<&str> = if asked.is_empty() { vec!["."] } else { asked.iter().map(String::as_str).collect() };
        let records = Records::of(&git);
        let record = records.path(&digest(&[VERSION, &asked.join("\0")]), "metrics");
        let (tree, mut known) = rayon::join(
            || Tree::open(&git, &git.snapshot(&on_disk)?),
            || records::read::<HashMap<String, Measured>>(&record).unwrap_or_default(),
        );
        let tree = tree?;
        let files = self.files_to_measure(&tree, &resolve_paths(&git, &request.paths, &[&tree])?);

        known.retain(|path, measured| tree.files.get(path.as_str()) == Some(&measured.blob));
        let unknown: Vec<&File<'_>> = files.iter().filter(|file| !known.contains_key(file.path)).collect();
        if !unknown.is_empty() {
            tree.preload(unknown.iter().map(|file| file.path))?;
            let fresh = unknown.par_iter().with_max_len(FILES_PER_TASK).map(|file| {
                self.cancel.check()?;
                Ok((file.path.to_owned(), measure(&tree, file)?))
            });
            known.extend(fresh.collect::<Result<Vec<_>>>()?);
            // A read-only repository can still be measured.
            let _ = records.write(&record, &known);
        }

        let mut metrics = Metrics { functions: Vec::new(), unparsed: Vec::new() };
        for (path, measured) in files.iter().filter_map(|file| known.remove_entry(file.path)) {
            metrics.unparsed.extend(measured.broken_lines.iter().map(|line| format!("{path}:{line}")));
            for (name, line, cyclomatic, cognitive) in measured.functions {
                metrics.functions.push(FunctionMetrics { path: path.clone(), name, line, cyclomatic, cognitive });
            }
        }
        Ok(metrics)
    }

    fn files_to_measure<'a>(&'a self, tree: &'a Tree, asked: &[String]) -> Vec<File<'a>> {
        let is_asked = |path: &&RepoPath| asked.is_empty() || asked.iter().any(|folder| within(folder, path).is_some());
        let mut files = Vec::new();
        for path in tree.files.keys().filter(is_asked) {
            let is_named = asked.iter().any(|named| path == named.as_str());
            if let Some(Owner { language, class }) = self.languages.owner(path)
                && (class == FileClass::Source || (class == FileClass::Test && is_named))
            {
                files.push(File { path, language, is_named });
            }
        }
        files
    }
}

fn measure(tree: &Tree, file: &File<'_>) -> Result<Measured> {
    let source = tree.source(file.path)?;
    let mut measured = Measured { blob: tree.files[file.path].clone(), ..Measured::default() };
    if file.language.skip_reason(&source).is_some() && !file.is_named {
        return Ok(measured);
    }
    let outline = Outline::new(file.language, file.path, source, Detail::Counts);
    for part in outline.parts.into_iter().filter(|part| part.role.is_function()) {
        measured.functions.push((part.symbol, part.line, part.counts.cyclomatic, part.counts.cognitive));
    }
    measured.broken_lines = outline.broken.iter().map(|broken| broken.line).collect();
    Ok(measured)
}
