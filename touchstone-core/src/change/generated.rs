//! Whether a file in any language says that it is generated.

use crate::language::text::has_generated_header;

/// No header is longer, and the rest of a file may be huge.
const READ_BYTES: usize = 16 << 10;
/// How a line of a header may start. `<?` and `declare(` are no comments, but may come before the first one.
const LINE_OPENERS: [&str; 8] = ["#", "//", "--", ";", "%", "<?", "declare(", "*"];
const BLOCK_COMMENTS: [BlockComment; 4] = [
    BlockComment { open: "/*", close: "*/" },
    BlockComment { open: "<!--", close: "-->" },
    BlockComment { open: r#"""""#, close: r#"""""# },
    BlockComment { open: "{#", close: "#}" },
];

struct BlockComment {
    open: &'static str,
    close: &'static str,
}

/// Only the comments before the first line of code count, since a program that prints such a header is not
/// generated itself.
pub fn says_so(path: &str, source: &[u8]) -> bool {
    let start = String::from_utf8_lossy(&source[..source.len().min(READ_BYTES)]);
    let comments = leading_comments(path, &start);
    // Only the start of a header is searched, and a long licence may come first. So each comment is tried as the start.
    (0..comments.len()).any(|first| has_generated_header(comments[first..].join("\n").as_bytes()))
}

fn leading_comments<'t>(path: &str, text: &'t str) -> Vec<&'t str> {
    // In prose, `#` and `*` start headings and lists.
    let has_line_comments = !path.ends_with(".md") && !path.ends_with(".txt");
    let mut comments = Vec::new();
    let mut rest = text.trim_start_matches('\u{feff}').trim_start();
    loop {
        let length = if let Some(block) = BLOCK_COMMENTS.iter().find(|block| rest.starts_with(block.open)) {
            let inside = rest[block.open.len()..].find(block.close);
            inside.map(|inside| block.open.len() + inside + block.close.len())
        } else if has_line_comments && LINE_OPENERS.iter().any(|opener| rest.starts_with(opener)) {
            rest.find('\n')
        } else {
            return comments;
        };
        let (comment, after) = rest.split_at(length.unwrap_or(rest.len()));
        comments.push(comment);
        rest = after.trim_start();
    }
}
