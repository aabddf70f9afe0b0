//! Puts text into source, as probes and woven mutants need.

use std::ops::Range;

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
