//! Tells code from comments and literals without a syntax tree, for text that does not parse or is not worth parsing.

use std::ops::Range;

use memchr::memmem;
use touchstone_core::language::text::{closing, words};

const DECLARATION_KEYWORDS: [&[u8]; 5] = [b"func", b"type", b"var", b"const", b"import"];

/// The text with every comment and literal turned into spaces, so that offsets are unchanged.
pub(crate) fn code_only(source: &[u8]) -> Vec<u8> {
    let mut code = source.to_vec();
    let mut at = 0;
    while at < source.len() {
        let rest = &source[at..];
        let length = match rest {
            [b'/', b'/', ..] => memchr::memchr(b'\n', rest),
            [b'/', b'*', ..] => delimited_length(rest, b"/*", b"*/"),
            [b'`', ..] => delimited_length(rest, b"`", b"`"),
            [b'"' | b'\'', ..] => quoted_length(rest),
            _ => {
                at += 1;
                continue;
            }
        };
        // A comment or a literal that is never closed takes the rest of the file.
        let end = at + length.unwrap_or(rest.len());
        code[at..end].fill(b' ');
        at = end;
    }
    code
}

/// The length of the block comment or raw string that `text` starts with, including both delimiters.
fn delimited_length(text: &[u8], opener: &[u8], closer: &[u8]) -> Option<usize> {
    let inside = memmem::find(&text[opener.len()..], closer)?;
    Some(opener.len() + inside + closer.len())
}

/// The length of the string or rune that `text` starts with. One that is not closed ends with its line.
fn quoted_length(text: &[u8]) -> Option<usize> {
    let quote = text[0];
    let mut at = 1;
    loop {
        match *text.get(at)? {
            b'\\' => at += 2,
            b'\n' => return Some(at),
            byte if byte == quote => return Some(at + 1),
            _ => at += 1,
        }
    }
}

/// Splits a file wherever a top-level declaration starts a line.
pub(super) fn declarations(source: &[u8]) -> Vec<Range<usize>> {
    let code = code_only(source);
    let mut parts = Vec::new();
    let mut part_start = 0;
    let mut body_end = 0;
    for (at, word) in words(&code) {
        let starts_line = at > 0 && code[at - 1] == b'\n';
        // Code that gofmt has not seen may have unindented declarations inside a function.
        let is_in_body = at < body_end;
        if starts_line && !is_in_body && DECLARATION_KEYWORDS.contains(&word) {
            parts.push(part_start..at);
            part_start = at;
            body_end = end_of_body(&code, at).unwrap_or(0);
        }
    }
    parts.push(part_start..source.len());
    parts
}

/// If the line ends with an opening bracket, the offset after the bracket that closes it.
fn end_of_body(code: &[u8], line_start: usize) -> Option<usize> {
    let rest = &code[line_start..];
    let line_length = memchr::memchr(b'\n', rest).unwrap_or(rest.len());
    let last = line_start + rest[..line_length].trim_ascii_end().len() - 1;
    match code[last] {
        b'(' | b'{' => closing(code, last),
        _ => None,
    }
}
