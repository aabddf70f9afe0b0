//! Puts text into source, as probes and woven mutants need.

use std::collections::BTreeSet;
use std::ops::Range;

use super::Mutant;

/// A range of a file, and the text to put there.
#[derive(Debug, Clone)]
pub struct Splice {
    pub range: Range<usize>,
    pub text: String,
}

pub fn insertion(at: usize, text: impl Into<String>) -> Splice {
    Splice { range: at..at, text: text.into() }
}

/// A part of a file with these splices applied. They must not overlap. Those at one offset keep their order.
pub fn spliced(source: &[u8], part: Range<usize>, splices: &mut [Splice]) -> Vec<u8> {
    splices.sort_by_key(|splice| (splice.range.start, splice.range.end));
    let mut text = Vec::with_capacity(part.len());
    let mut copied_to = part.start;
    for splice in splices {
        text.extend_from_slice(&source[copied_to..splice.range.start]);
        text.extend_from_slice(splice.text.as_bytes());
        copied_to = splice.range.end;
    }
    text.extend_from_slice(&source[copied_to..part.end]);
    text
}

/// A space on each side of every mutant of one file. That changes no behaviour, so a test that fails on it only reads
/// the source. It would seem to kill every mutant.
pub(crate) fn spaces_around(mutants: &[Mutant]) -> Vec<Splice> {
    let mut offsets = BTreeSet::new();
    for Mutant { source, edit, .. } in mutants {
        let is_indent = |byte: &u8| matches!(byte, b' ' | b'\t');
        let last_before = source[..edit.range.start].iter().rfind(|byte| !is_indent(byte));
        // At the start of a line, a space would be indentation.
        if last_before.is_some_and(|byte| byte.is_ascii_graphic()) {
            offsets.insert(edit.range.start);
        }
        if source[..edit.range.end].last().is_some_and(|byte| !byte.is_ascii_whitespace()) {
            offsets.insert(edit.range.end);
        }
    }
    offsets.into_iter().map(|offset| insertion(offset, " ")).collect()
}
