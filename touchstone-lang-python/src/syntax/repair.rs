//! Rewrites newer syntax into older of the same length, so that the tree's offsets are those of the real file.
//!
//! ```text
//! lazy import json          import      json
//! class A[T = int]: ...     class A[T      ]: ...
//! ```
//!
//! In this module `code` is the source with its comments and strings masked, which is searched, and `text` is the copy
//! that is rewritten. An offset means the same in both.

use std::ops::Range;

use touchstone_core::language::text::{blank, closing, words};

pub(super) fn newer_syntax(source: &[u8]) -> Vec<u8> {
    let code = code_only(source);
    let mut text = source.to_vec();
    let all_words: Vec<_> = words(&code).collect();
    for pair in all_words.windows(2) {
        let (start, first) = pair[0];
        let (second_start, second) = pair[1];
        let gap = &code[start + first.len()..second_start];
        if gap.iter().any(|&byte| byte != b' ') {
            continue;
        }
        let end = second_start + second.len();
        match (first, second) {
            // The second word moves to the front, so that the line keeps its indentation.
            (b"lazy", b"import" | b"from") => {
                blank(&mut text[start..end]);
                text[start..start + second.len()].copy_from_slice(second);
            }
            (b"class" | b"def" | b"type", _) if code.get(end) == Some(&b'[') => drop_defaults(&code, end, &mut text),
            _ => {}
        }
    }
    join_bracketed_lines(&code, &mut text);
    text
}

/// Splits a file where a definition, or its first decorator, starts a line.
pub(super) fn definitions(source: &[u8]) -> Vec<Range<usize>> {
    definitions_in(&code_only(source))
}

/// The source with every comment turned into `#`s and every string into `"`s.
fn code_only(source: &[u8]) -> Vec<u8> {
    let mut code = source.to_vec();
    let mut at = 0;
    while let Some(distance) = memchr::memchr3(b'#', b'"', b'\'', &source[at..]) {
        let start = at + distance;
        let rest = &source[start..];
        if rest[0] == b'#' {
            at = start + memchr::memchr(b'\n', rest).unwrap_or(rest.len());
            code[start..at].fill(b'#');
        } else {
            at = start + string_length(rest);
            code[start..at].fill(b'"');
        }
    }
    code
}

/// The length of the string whose opening quote starts `source`. One that is not closed ends with its line, or with
/// the file if it has triple quotes.
fn string_length(source: &[u8]) -> usize {
    let is_triple = source.starts_with(&[source[0]; 3]);
    let quote = if is_triple { &source[..3] } else { &source[..1] };
    let mut length = quote.len();
    while length < source.len() {
        match &source[length..] {
            [b'\n', ..] if !is_triple => return length,
            [b'\\', b'\r', b'\n', ..] => length += 3,
            [b'\\', ..] => length += 2,
            rest if rest.starts_with(quote) => return length + quote.len(),
            _ => length += 1,
        }
    }
    source.len()
}

/// `[T = int]` becomes `[T]`, in the list of type parameters whose bracket is at `open`.
fn drop_defaults(code: &[u8], open: usize, text: &mut [u8]) {
    let Some(end) = closing(code, open) else { return };
    let mut default_start = None;
    let mut at = open + 1;
    while at < end {
        match code[at] {
            b'(' | b'[' | b'{' => {
                at = closing(code, at).unwrap_or(end);
                continue;
            }
            b'=' if default_start.is_none() => default_start = Some(at),
            b',' | b']' => {
                if let Some(start) = default_start.take() {
                    blank(&mut text[start..at]);
                }
            }
            _ => {}
        }
        at += 1;
    }
}

/// Puts what is in brackets on one line, without its comments. The grammar takes a line that is dedented inside
/// brackets for the end of a block.
fn join_bracketed_lines(code: &[u8], text: &mut [u8]) {
    // Each definition is searched alone, so that a bracket which is never closed does not reach into the next.
    for part in definitions_in(code) {
        let mut at = part.start;
        while let Some(distance) = memchr::memchr3(b'(', b'[', b'{', &code[at..part.end]) {
            let open = at + distance;
            at = closing(&code[..part.end], open).unwrap_or(open + 1);
            for inside in open..at {
                if matches!(code[inside], b'#' | b'\\' | b'\r' | b'\n') {
                    text[inside] = b' ';
                }
            }
        }
    }
}

fn definitions_in(code: &[u8]) -> Vec<Range<usize>> {
    let mut starts = vec![0];
    let mut follows_decorator = code.starts_with(b"@");
    for line_break in memchr::memchr_iter(b'\n', code) {
        let line_start = line_break + 1;
        let line = &code[line_start..];
        let is_decorator = line.starts_with(b"@");
        let is_definition = ["def ", "async def ", "class "].iter().any(|word| line.starts_with(word.as_bytes()));
        if is_decorator || is_definition {
            if !follows_decorator {
                starts.push(line_start);
            }
            follows_decorator = is_decorator;
        }
    }
    starts.push(code.len());
    starts.windows(2).map(|pair| pair[0]..pair[1]).collect()
}
