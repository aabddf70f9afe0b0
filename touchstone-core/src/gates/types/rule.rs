//! Tells a checker's new errors from those that the base has too.

use crate::language::diagnostics::Diagnostic;
use crate::model::{Finding, FindingKind};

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

/// Each old error excuses one like it. `before` has today's paths.
pub(super) fn new_errors(
    mut now: Vec<Diagnostic>,
    before: &[Diagnostic],
    is_on_an_added_line: impl Fn(&Diagnostic) -> bool,
) -> Vec<Diagnostic> {
    let mut excuses: Vec<_> = before.iter().map(|error| (&error.path, error.essence())).collect();
    // Errors on old lines are excused first, so that of several that are alike the one on an added line is left.
    now.sort_by_cached_key(is_on_an_added_line);
    let mut new = Vec::new();
    for error in now {
        let essence = error.essence();
        if let Some(index) = excuses.iter().position(|(path, old)| **path == error.path && *old == essence) {
            excuses.swap_remove(index);
        } else {
            new.push(error);
        }
    }
    new
}

pub(super) fn finding(checker: &str, error: &Diagnostic, source: &[u8]) -> Finding {
    Finding::new(FindingKind::TypeError, &error.path, checker, &error.essence())
        .at(error.line, source)
        .saying(format!("{checker}: {}", error.message), "Fix this; the base does not have it.")
}

/// A note if this added line silences a checker.
pub(super) fn suppression(path: &str, line: u32, text: &str) -> Option<Finding> {
    let comment = SUPPRESSIONS.iter().find(|comment| text.contains(*comment))?;
    let finding = Finding::new(FindingKind::Suppression, path, "", text.trim());
    Some(Finding { line, ..finding.saying(format!("a new `{comment}`"), "Fix the error instead, if it can be fixed.") })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_old_error_excuses_one_like_it() {
        let error = |path: &str, line, message: &str| Diagnostic { path: path.into(), line, message: message.into() };
        let now = vec![error("b", 1, "x"), error("a", 2, "y"), error("a", 3, "x"), error("a", 4, "x")];
        let added = new_errors(now, &[error("a", 9, "x")], |error| error.line == 3);
        assert_eq!(Vec::from_iter(added.iter().map(|error| error.line)), [1, 2, 3]);
    }

    #[test]
    fn a_suppression_is_noted_at_its_line() {
        let lines = ["a # type: ignore", "a"].map(|text| suppression("a", 4, text).map(|finding| finding.line));
        assert_eq!(lines, [Some(4), None]);
    }
}
