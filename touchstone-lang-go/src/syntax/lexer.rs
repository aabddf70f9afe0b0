//! Tells code from comments and literals without a tree: for text that does not parse, or is not worth parsing.

use std::ops::Range;

use touchstone_core::language::text::{closing, words};

/// The text with every comment and literal blanked, so that offsets are unchanged.
pub fn code_only(source: &[u8]) -> Vec<u8> {
    let mut code = source.to_vec();
    let mut at = 0;
    while at < source.len() {
        let rest = &source[at..];
        let until = |from: usize, end: &[u8]| memchr::memmem::find(&rest[from..], end).map(|length| from + length);
        let length = match rest {
            [b'/', b'/', ..] => until(2, b"\n"),
            [b'/', b'*', ..] => until(2, b"*/").map(|end| end + 2),
            [b'`', ..] => until(1, b"`").map(|end| end + 1),
            [b'"' | b'\'', ..] => quoted_length(rest),
            _ => {
                at += 1;
                continue;
            }
        };
        let end = at + length.unwrap_or(rest.len());
        code[at..end].fill(b' ');
        at = end;
    }
    code
}

fn quoted_length(text: &[u8]) -> Option<usize> {
    let mut at = 1;
    loop {
        match *text.get(at)? {
            b'\\' => at += 2,
            b'\n' => return Some(at),
            byte if byte == text[0] => return Some(at + 1),
            _ => at += 1,
        }
    }
}

/// Splits a file where a declaration starts a line.
pub fn declarations(source: &[u8]) -> Vec<Range<usize>> {
    let code = code_only(source);
    let mut starts = vec![0];
    let mut inside_until = 0;
    for (at, word) in words(&code).filter(|(at, _)| *at > 0 && code[at - 1] == b'\n') {
        // Code that gofmt has not seen may declare things at the margin of a function.
        if at < inside_until || ![&b"func"[..], b"type", b"var", b"const", b"import"].contains(&word) {
            continue;
        }
        starts.push(at);
        let line_end = memchr::memchr(b'\n', &code[at..]).map_or(code.len(), |length| at + length);
        let last = at + code[at..line_end].trim_ascii_end().len() - 1;
        inside_until = b"({".contains(&code[last]).then(|| closing(&code, last)).flatten().unwrap_or(0);
    }
    starts.push(source.len());
    starts.windows(2).map(|pair| pair[0]..pair[1]).collect()
}
