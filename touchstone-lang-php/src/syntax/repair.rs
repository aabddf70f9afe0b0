//! Turns the valid syntax that the grammar rejects into spaces, so that the tree's offsets are those of the real file.
//!
//! That is the `(void)` cast, and the body of any heredoc that does not parse.

use std::ops::Range;

use memchr::{memchr, memchr_iter, memmem};
use touchstone_core::language::text::{blank, is_word};

/// `parses` says whether the grammar accepts a piece of source.
pub(super) fn rejected_syntax(source: &[u8], mut parses: impl FnMut(&[u8]) -> bool) -> Vec<u8> {
    let mut repaired = source.to_vec();
    for start in memchr_iter(b'(', source) {
        if let Some(end) = end_of_void_cast(source, start) {
            blank(&mut repaired[start..end]);
        }
    }
    for start in memmem::find_iter(source, b"<<<") {
        let Some(heredoc) = Heredoc::at(source, start) else { continue };
        let assignment = [b"<?php $a = ", &source[start..heredoc.end], b";\n"].concat();
        if !parses(&assignment) {
            blank(&mut repaired[heredoc.body]);
        }
    }
    repaired
}

/// If the parenthesis at `start` opens `(void)`, the offset after the one that closes it.
fn end_of_void_cast(source: &[u8], start: usize) -> Option<usize> {
    let inside = source[start + 1..].trim_ascii_start();
    let (word, rest) = inside.split_at_checked("void".len())?;
    if !word.eq_ignore_ascii_case(b"void") {
        return None;
    }
    let after = rest.trim_ascii_start().strip_prefix(b")")?;
    Some(source.len() - after.len())
}

struct Heredoc {
    /// The lines between its two markers.
    body: Range<usize>,
    /// The offset after its closing marker.
    end: usize,
}

impl Heredoc {
    /// The heredoc whose `<<<` is at `start`.
    fn at(source: &[u8], start: usize) -> Option<Self> {
        let body_start = start + memchr(b'\n', &source[start..])?;
        let marker: Vec<u8> = source[start..body_start].iter().copied().filter(|&byte| is_word(byte)).collect();
        if marker.is_empty() {
            return None;
        }
        for offset in memchr_iter(b'\n', &source[body_start..]) {
            let line_break = body_start + offset;
            let Some(after) = source[line_break..].trim_ascii_start().strip_prefix(&marker[..]) else { continue };
            let is_longer_word = after.first().is_some_and(|&byte| is_word(byte));
            if !is_longer_word {
                return Some(Self { body: body_start..line_break, end: source.len() - after.len() });
            }
        }
        None
    }
}
