//! Rewrites newer syntax into older of the same length, so that the tree's offsets are those of the real file.

use std::ops::Range;

use touchstone_core::language::text::{blank, closing, words};

/// The text with every comment turned into `#`s and every string into `"`s, so that offsets are unchanged.
fn code_only(source: &[u8]) -> Vec<u8> {
    let mut code = source.to_vec();
    let mut at = 0;
    while let Some(start) = memchr::memchr3(b'#', b'"', b'\'', &source[at..]).map(|found| at + found) {
        let rest = &source[start..];
        let quote = &rest[..if rest.starts_with(&[rest[0]; 3]) { 3 } else { 1 }];
        let mut length = quote.len();
        while length < rest.len() {
            match rest[length] {
                b'\n' if rest[0] == b'#' || quote.len() == 1 => break,
                b'\\' if rest[0] != b'#' => length += if rest[length..].starts_with(b"\\\r\n") { 3 } else { 2 },
                _ if rest[0] != b'#' && rest[length..].starts_with(quote) => {
                    length += quote.len();
                    break;
                }
                _ => length += 1,
            }
        }
        at = (start + length).min(source.len());
        code[start..at].fill(if rest[0] == b'#' { b'#' } else { b'"' });
    }
    code
}

pub fn newer_syntax(source: &[u8]) -> Vec<u8> {
    let (code, mut text) = (code_only(source), source.to_vec());
    let all: Vec<_> = words(&code).collect();
    for pair in all.windows(2) {
        let [(at, word), (next_at, next)] = *pair else { continue };
        let end = next_at + next.len();
        match (word, next) {
            _ if !code[at + word.len()..next_at].iter().all(|&byte| byte == b' ') => {}
            (b"lazy", b"import" | b"from") => {
                blank(&mut text[at..end]);
                text[at..at + next.len()].copy_from_slice(next);
            }
            (b"class" | b"def" | b"type", _) if code.get(end) == Some(&b'[') => drop_defaults(&code, end, &mut text),
            _ => {}
        }
    }
    join_bracketed_lines(&code, &mut text);
    text
}

/// `[T = int]` becomes `[T]`.
fn drop_defaults(code: &[u8], open: usize, text: &mut [u8]) {
    let (mut at, mut default, end) = (open + 1, None, closing(code, open).unwrap_or(0));
    while at < end {
        match code[at] {
            b'(' | b'[' | b'{' => at = closing(code, at).unwrap_or(end) - 1,
            b'=' => default = default.or(Some(at)),
            b',' | b']' => default.take().into_iter().for_each(|start| blank(&mut text[start..at])),
            _ => {}
        }
        at += 1;
    }
}

/// The grammar takes a line that is dedented inside brackets for the end of a block.
fn join_bracketed_lines(code: &[u8], text: &mut [u8]) {
    for part in definitions_in(code) {
        let mut at = part.start;
        while let Some(open) = memchr::memchr3(b'(', b'[', b'{', &code[at..part.end]).map(|found| at + found) {
            at = closing(&code[..part.end], open).unwrap_or(open + 1);
            (open..at).filter(|&inside| b"#\\\r\n".contains(&code[inside])).for_each(|inside| text[inside] = b' ');
        }
    }
}

/// Splits a file where a definition, or its first decorator, starts a line.
pub fn definitions(source: &[u8]) -> Vec<Range<usize>> {
    definitions_in(&code_only(source))
}

fn definitions_in(code: &[u8]) -> Vec<Range<usize>> {
    let (mut starts, mut is_decorated) = (vec![0], code.starts_with(b"@"));
    for at in memchr::memchr_iter(b'\n', code).map(|at| at + 1) {
        let is_decorator = code[at..].starts_with(b"@");
        if is_decorator || ["def ", "async def ", "class "].iter().any(|word| code[at..].starts_with(word.as_bytes())) {
            starts.extend((!std::mem::replace(&mut is_decorated, is_decorator)).then_some(at));
        }
    }
    starts.push(code.len());
    starts.windows(2).map(|pair| pair[0]..pair[1]).collect()
}
