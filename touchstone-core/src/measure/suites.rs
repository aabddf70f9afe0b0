//! The changed test files of one language, before and after.

use rayon::prelude::*;

use super::subject::Subject;
use crate::analysis::suite::{self, Unit};
use crate::host::tree::Tree;
use crate::language::parsing::FILES_PER_TASK;
use crate::language::{FileClass, Language, Syntax, TestSyntax};
use crate::{Finding, Result, gates};

pub struct Suites {
    pub old: Vec<Unit>,
    pub new: Vec<Unit>,
    /// The changed tests that do not parse.
    pub unparsed: Vec<Finding>,
}

/// The paths of `tree` whose content `other` lacks there.
pub fn differing<'t>(subject: &Subject<'_>, tree: &'t Tree, other: &Tree) -> Vec<&'t str> {
    let mut paths = crate::analysis::selection::differing(tree, other);
    paths.retain(|path| subject.selector.is_asked(path));
    paths
}

pub fn parsed(language: &dyn Language, tree: &Tree, paths: &[&str]) -> Result<Vec<Syntax>> {
    tree.preload(paths.iter().copied())?;
    let files = paths.par_iter().with_max_len(FILES_PER_TASK).map(|path| Ok(language.parse(path, tree.source(path)?)));
    Ok(files
        .collect::<Result<Vec<_>>>()?
        .into_iter()
        .filter(|file| language.skip_reason(&file.source) != Some(crate::SkipReason::Generated))
        .collect())
}

impl Suites {
    pub fn read(subject: &Subject<'_>, language: &dyn Language, rules: &dyn TestSyntax) -> Result<Self> {
        let (tree, base) = (&subject.scope.tree, &subject.scope.bases[0]);
        let files = |tree, other| {
            let mut paths = differing(subject, tree, other);
            paths.retain(|path| language.classify(path) == Some(FileClass::Test));
            parsed(language, tree, &paths)
        };
        let (old, new) = rayon::join(|| files(base, tree), || files(tree, base));
        let (old, new) = (old?, new?);
        let is_new = |file: &Syntax, range: &std::ops::Range<usize>| {
            !old.iter().any(|old| {
                old.path == file.path
                    && memchr::memmem::find(&old.source, file.source[range.clone()].trim_ascii()).is_some()
            })
        };
        let broken = new
            .iter()
            .flat_map(|file| file.broken.iter().map(move |broken| (file, broken)))
            .filter(|(file, broken)| is_new(file, &broken.range));
        let unparsed = broken.map(|(file, broken)| gates::unparsed(&file.path, broken.line, &file.source)).collect();
        let (old, new) = rayon::join(|| suite::units(rules, &old), || suite::units(rules, &new));
        Ok(Self { old, new, unparsed })
    }
}
