//! Changed functions for the gates' unit tests.

use std::collections::BTreeSet;

use super::code::ChangedPart;
use super::complexity::Counts;
use super::outline::{Outline, Part};
use crate::language::Role;

/// Its header is line 1, and its body lines 2 to 9.
pub(crate) fn function(cyclomatic: u32, cognitive: u32) -> Part {
    Part {
        symbol: "f".into(),
        role: Role::Function,
        range: 0..0,
        start: (1, 1),
        end: (9, 80),
        code: "code".into(),
        counts: Counts { cyclomatic, cognitive, branches: vec![(3, "if")] },
        line: 1,
        body_start: Some((2, 1)),
        name: None,
        words: Vec::new(),
    }
}

pub(crate) fn with_change<T>(now: &Part, before: Option<&Part>, judge: impl Fn(&ChangedPart<'_>) -> T) -> T {
    let file = &Outline { path: "a".into(), source: [].into(), parts: Vec::new(), broken: Vec::new() };
    judge(&ChangedPart {
        file,
        part: now,
        lines: &BTreeSet::new(),
        hunks: &[],
        before: before.map(|part| (file, part)),
    })
}
