//! A branch adds no error to those that a checker found on its base.

use crate::analysis::diagnostics::Diagnostic;
use crate::{Finding, FindingKind};

const SUPPRESSIONS: [&str; 10] = [
    "type: ignore",
    "type:ignore",
    "pyright: ignore",
    "mypy: ignore-errors",
    "@phpstan-ignore",
    "@psalm-suppress",
    "//nolint",
    "@ts-ignore",
    "@ts-expect-error",
    "@ts-nocheck",
];

/// `before` has today's paths. Of several errors that are alike, the one on an added line is taken for the new one.
pub fn new_errors(
    mut now: Vec<Diagnostic>,
    before: &[Diagnostic],
    is_added: impl Fn(&Diagnostic) -> bool,
) -> Vec<Diagnostic> {
    let mut old: Vec<_> = before.iter().map(|error| (&error.path, error.essence())).collect();
    now.sort_by_cached_key(is_added);
    now.retain(|error| {
        let essence = error.essence();
        old.iter()
            .position(|(path, other)| **path == error.path && *other == essence)
            .map(|at| old.swap_remove(at))
            .is_none()
    });
    now
}

pub fn finding(checker: &str, error: &Diagnostic, source: &[u8]) -> Finding {
    let finding = Finding::new(FindingKind::TypeError, &error.path, checker, &error.essence()).at(error.line, source);
    finding.saying(format!("{checker}: {}", error.message), "Fix this; the base does not have it.")
}

pub fn suppression(path: &str, line: u32, text: &str) -> Option<Finding> {
    let comment = SUPPRESSIONS.iter().find(|comment| text.contains(*comment))?;
    let finding = Finding::new(FindingKind::Suppression, path, "", text.trim());
    Some(Finding { line, ..finding.saying(format!("a new `{comment}`"), "Fix the error instead, if it can be fixed.") })
}
