//! Tells an agent which of its new comments break the rules in `.comment-gated`.
//!
//! Each rule is a regular expression. With the rule `todo`, an edit that adds `// TODO: tidy up` gets a complaint, and
//! one that only moves that comment gets none.

use regex::{Regex, RegexBuilder};

use crate::Decision;
use touchstone_core::client::COMMENT_MARKER;
use touchstone_core::language::{Language, line_of, walk};
use touchstone_core::{Error, Result};

const MAX_COMPLAINTS_SHOWN: usize = 20;
/// How a comment's line starts in a language for which there is no parser.
const CODE_OPENERS: &[&str] = &["//", "/*", "* ", "# ", "-- ", "<!--"];
/// In prose, `#` starts a heading and `*` an item of a list.
const PROSE_OPENERS: &[&str] = &["<!--"];

/// One line of a comment.
#[derive(Debug, PartialEq)]
pub(crate) struct Comment {
    pub(super) line: u32,
    /// Without the comment's delimiters.
    pub(super) text: String,
}

/// Reads the marker's text, which has one rule to a line. Rules ignore case.
pub(crate) fn rules(text: &str) -> Result<Vec<Regex>> {
    let mut rules = Vec::new();
    for (number, line) in (1..).zip(text.lines()) {
        let line = line.trim();
        if line.is_empty() || line.starts_with('#') {
            continue;
        }
        let rule = RegexBuilder::new(line).case_insensitive(true).build();
        rules.push(rule.map_err(|cause| invalid_rule(number, &cause))?);
    }
    Ok(rules)
}

fn invalid_rule(line: u32, cause: &regex::Error) -> Error {
    // The lines before the last only repeat the pattern.
    let cause = cause.to_string();
    let problem = cause.lines().last().unwrap_or_default();
    Error::setup(format!("{COMMENT_MARKER}:{line}: {problem}"), "Write one regular expression to a line.")
}

/// A file's comments. Without a language to parse it, only those that start a line are found.
pub(crate) fn comments(language: Option<&dyn Language>, path: &str, source: &[u8]) -> Vec<Comment> {
    match language {
        Some(language) => parsed_comments(language, path, source),
        None => whole_line_comments(path, source),
    }
}

fn parsed_comments(language: &dyn Language, path: &str, source: &[u8]) -> Vec<Comment> {
    let file = language.parse(path, source.into());
    let mut comments = Vec::new();
    walk(file.tree.root_node(), |step| {
        if step.kind == "comment" {
            let first_line = line_of(step.node);
            for (line, text) in (first_line..).zip(file.text(step.node).lines()) {
                comments.push(Comment { line, text: without_delimiters(text) });
            }
        }
        true
    });
    comments
}

fn whole_line_comments(path: &str, source: &[u8]) -> Vec<Comment> {
    let is_prose = [".md", ".rst", ".txt"].iter().any(|extension| path.ends_with(extension));
    let openers = if is_prose { PROSE_OPENERS } else { CODE_OPENERS };
    let mut comments = Vec::new();
    for (line, text) in (1..).zip(String::from_utf8_lossy(source).lines()) {
        if openers.iter().any(|opener| text.trim_start().starts_with(opener)) {
            comments.push(Comment { line, text: without_delimiters(text) });
        }
    }
    comments
}

fn without_delimiters(line: &str) -> String {
    let line = line.trim().trim_start_matches("<!--").trim_end_matches("-->").trim_end_matches("*/");
    let text = match line.strip_prefix('#') {
        Some(text) => text,
        None => line.trim_start_matches(['/', '*', '-']),
    };
    text.trim().to_owned()
}

/// One complaint for each comment that breaks a rule and was not in the file before the edit.
pub(crate) fn complaints(rules: &[Regex], file: &str, mut before: Vec<Comment>, after: Vec<Comment>) -> Vec<String> {
    let mut complaints = Vec::new();
    for Comment { line, text } in after {
        let Some(rule) = rules.iter().find(|rule| rule.is_match(&text)) else { continue };
        // An old comment excuses one occurrence, so a copy of it is new.
        if let Some(index) = before.iter().position(|old| old.text == text) {
            before.remove(index);
        } else {
            complaints.push(format!("{file}:{line}: the comment {text:?} breaks the rule `{rule}`"));
        }
    }
    complaints
}

pub(crate) fn judge(complaints: &[String]) -> Option<Decision> {
    if complaints.is_empty() {
        return None;
    }
    let count = complaints.len().min(MAX_COMPLAINTS_SHOWN);
    let shown = complaints[..count].join("\n");
    Some(Decision::Tell(format!("Reword or remove these new comments ({COMMENT_MARKER}).\n{shown}")))
}
