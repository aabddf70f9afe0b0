//! An edit to a generated file is lost when it is generated again.

use std::path::Path;

use crate::hooks::Decision;
use crate::language::text::has_generated_header;

const LINE_OPENERS: [&str; 8] = ["#", "//", "--", ";", "%", "<?", "declare(", "*"];
const BLOCKS: [(&str, &str); 4] = [("/*", "*/"), ("<!--", "-->"), ("\"\"\"", "\"\"\""), ("{#", "#}")];

pub fn judge(path: &Path, start: &str) -> Option<Decision> {
    let is_prose = path.extension().is_some_and(|extension| extension == "md" || extension == "txt");
    let mut comments = header(start, is_prose);
    // A licence may come first, so each comment is read with the next ones and not from the top.
    let is_generated =
        std::iter::from_fn(|| (!comments.is_empty()).then(|| (comments.join("\n"), comments.remove(0)).0))
            .any(|rest| has_generated_header(rest.as_bytes()));
    is_generated.then(|| {
        Decision::Refuse(format!("{} is generated. Change its source, and run its generator again.", path.display()))
    })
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
