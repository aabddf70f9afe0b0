//! Notes an edit to what a check runs. The list of checks comes from the base, but `make lint` reads the branch's
//! Makefile.

use super::notes::Check;
use crate::change::change_set::ChangeSet;
use crate::change::purpose::Purpose;
use crate::host::tree::Tree;
use crate::language::text::is_among;
use crate::model::{Finding, FindingKind, Result, file_name_of};

/// Programs, and the files in which they find their commands.
const RUNNERS: [(&str, &str); 8] = [
    ("make", "Makefile GNUmakefile makefile"),
    ("just", "justfile Justfile"),
    ("task", "Taskfile.yml Taskfile.yaml"),
    ("tox", "tox.ini"),
    ("nox", "noxfile.py"),
    ("pre-commit", ".pre-commit-config.yaml"),
    ("npm pnpm yarn bun", "package.json"),
    ("composer", "composer.json"),
];

pub(super) fn notes(change: &ChangeSet<'_>, checks: &[Check]) -> Result<Vec<Finding>> {
    let scope = change.scope;
    let mut notes = Vec::new();
    for path in change.old_paths().into_iter().filter(|path| change.purpose(path) != Purpose::Test) {
        let Some(check) = checks.iter().find(|check| !check.is_advisory && runs(&check.command, path)) else {
            continue;
        };
        let scripts_in = |tree: &Tree| -> Result<serde_json::Value> {
            let manifest: serde_json::Value = serde_json::from_slice(&tree.source(path)?).unwrap_or_default();
            Ok(manifest["scripts"].clone())
        };
        if !path.ends_with(".json") || scripts_in(scope.base())? != scripts_in(&scope.tree)? {
            let note = Finding::new(FindingKind::CheckEdited, path, &check.command, "edited")
                .saying(format!("this branch edits what `{}` runs", check.command), "See that it checks no less.");
            notes.push(note.for_this_branch(scope.base().blob_for_digest(path)));
        }
    }
    Ok(notes)
}

fn runs(command: &str, path: &str) -> bool {
    let mut words = command.split(|c: char| c.is_whitespace() || "'\";&|()=".contains(c));
    words.any(|word| {
        let is_its_runner =
            |(programs, files): &(&str, &str)| is_among(word, programs) && is_among(file_name_of(path), files);
        word.trim_start_matches("./") == path || RUNNERS.iter().any(is_its_runner)
    })
}
