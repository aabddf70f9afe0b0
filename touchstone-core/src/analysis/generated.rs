//! Whether a file in any language says that it is generated.

use crate::language::text::has_generated_header;

/// No header is longer, and the rest of a file may be huge.
const READ_BYTES: usize = 16 << 10;
const LINE_OPENERS: [&str; 8] = ["#", "//", "--", ";", "%", "<?", "declare(", "*"];
const BLOCKS: [(&str, &str); 4] = [("/*", "*/"), ("<!--", "-->"), ("\"\"\"", "\"\"\""), ("{#", "#}")];

pub fn says_so(path: &str, source: &[u8]) -> bool {
    let start = String::from_utf8_lossy(&source[..source.len().min(READ_BYTES)]);
    let comments = header(&start, path.ends_with(".md") || path.ends_with(".txt"));
    // A licence may come first, so each comment is read with the next ones and not from the top.
    (0..comments.len()).any(|first| has_generated_header(comments[first..].join("\n").as_bytes()))
}

/// The comments before the first line of code. A program that prints such a header is not generated itself.
fn header(start: &str, is_prose: bool) -> Vec<&str> {
    let (mut comments, mut rest) = (Vec::new(), start.trim_start_matches('\u{feff}').trim_start());
    loop {
        let length = match BLOCKS.iter().find(|(open, _)| rest.starts_with(open)) {
            Some((open, close)) => rest[open.len()..].find(close).map(|end| open.len() + end + close.len()),
            None if !is_prose && LINE_OPENERS.iter().any(|open| rest.starts_with(open)) => rest.find('\n'),
            None => return comments,
        };
        let (comment, after) = rest.split_at(length.unwrap_or(rest.len()));
        comments.push(comment);
        rest = after.trim_start();
    }
}
