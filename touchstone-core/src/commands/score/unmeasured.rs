//! The changed source that no gate has measured, which keeps the verdict from `high`.

use std::collections::BTreeSet;

use crate::change::purpose::{Purpose, purpose};
use crate::change::selection::is_foreign_source;
use crate::gates::scope::GatedScope;
use crate::host::tree::{Files, Tree};
use crate::language::{FileClass, Languages, Owner};
use crate::model::{Result, SkipReason};

/// What to say of the first such file.
pub(super) fn limit(gated: &GatedScope, languages: &Languages) -> Result<Option<String>> {
    let tree = &gated.scope.tree;
    let base = gated.scope.base();
    let exempt = gated.policy.exemptions();
    let mut changed = tree.differing_from(base);
    changed.retain(|path| purpose(path, languages) == Purpose::Product);
    let is_unmeasured = |path: &&&str| match languages.class_of(path) {
        Some(class) => class == FileClass::Source && exempt.cover(path),
        None => is_foreign_source(path),
    };
    if let Some(path) = changed.iter().find(is_unmeasured) {
        return Ok(Some(format!("no gate could measure {path}")));
    }

    // A header is all that shows that a file is generated, and anybody can write one.
    let generated = generated_among(&changed, tree, languages)?;
    if generated.len() == changed.len() {
        return Ok(changed
            .first()
            .map(|path| format!("{path} is generated, but nothing that it comes from has changed")));
    }
    let new_files: Vec<&Generated<'_>> = generated.iter().filter(|file| !base.files.contains_key(file.path)).collect();
    if new_files.is_empty() {
        return Ok(None);
    }
    let known: BTreeSet<String> =
        generated_among(&base.paths(), base, languages)?.into_iter().map(|file| file.notice).collect();
    let unknown = new_files.into_iter().find(|file| !known.contains(&file.notice));
    Ok(unknown.map(|file| format!("{} names a generator that the base does not use", file.path)))
}

struct Generated<'p> {
    path: &'p str,
    /// The first words of the line that says so, which name the generator.
    notice: String,
}

fn generated_among<'p>(paths: &[&'p str], tree: &Tree, languages: &Languages) -> Result<Vec<Generated<'p>>> {
    const WORDS_OF_A_NOTICE: usize = 4;
    tree.preload(paths.iter().copied().filter(|path| languages.class_of(path) == Some(FileClass::Source)))?;
    let mut found = Vec::new();
    for path in paths {
        let Some(Owner { language, class: FileClass::Source }) = languages.owner(path) else { continue };
        let source = tree.source(path)?;
        if language.skip_reason(&source) == Some(SkipReason::Generated) {
            let text = String::from_utf8_lossy(&source).to_lowercase();
            let line = text.lines().find(|line| line.contains("generated")).unwrap_or_default();
            let words = line.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
            found.push(Generated { path, notice: words.take(WORDS_OF_A_NOTICE).collect() });
        }
    }
    Ok(found)
}
