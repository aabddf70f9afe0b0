//! Rewrites syntax that is newer than the grammar into older syntax of the same length, so that the tree's offsets
//! are those of the real file.
//!
//! `new(x + 1)` becomes `_ew(x + 1)`, an ordinary call. In `func (s Set) Map[U any]()`, the `[U any]` becomes spaces.

use std::ops::Range;

use touchstone_core::language::text::{blank, closing, words};

use super::lexer::code_only;

/// `parses` says whether the grammar accepts a piece of source.
pub(super) fn newer_syntax(source: &[u8], mut parses: impl FnMut(&[u8]) -> bool) -> Vec<u8> {
    let code = code_only(source);
    let mut repaired = source.to_vec();
    let all_words: Vec<_> = words(&code).collect();
    // Backwards, so that an inner call is repaired before the outer one is tried.
    for (at, word) in all_words.into_iter().rev() {
        let Some(parentheses) = brackets_after(&code, at + word.len(), b'(') else { continue };
        match word {
            // The grammar expects a type as the first argument of these two, but lets any other function take a value.
            b"new" | b"make" => {
                let declaration = [b"var _ = ", &repaired[at..parentheses.end], b"\n"].concat();
                if !parses(&declaration) {
                    repaired[at] = b'_';
                }
            }
            b"func" if at > 0 && code[at - 1] == b'\n' => {
                if let Some(type_parameters) = method_type_parameters(&code, parentheses.end) {
                    blank(&mut repaired[type_parameters]);
                }
            }
            _ => {}
        }
    }
    repaired
}

/// The square brackets after the name that follows a method's receiver.
fn method_type_parameters(code: &[u8], receiver_end: usize) -> Option<Range<usize>> {
    let (name_offset, name) = words(&code[receiver_end..]).next()?;
    brackets_after(code, receiver_end + name_offset + name.len(), b'[')
}

/// A pair of brackets with their content, if `opener` is the first thing after `offset` that is not white space.
fn brackets_after(code: &[u8], offset: usize, opener: u8) -> Option<Range<usize>> {
    let start = code.len() - code[offset..].trim_ascii_start().len();
    if code.get(start) != Some(&opener) {
        return None;
    }
    Some(start..closing(code, start)?)
}
