//! Tells an agent which of its new comments break the rules in `.comment-gated`.

use regex::{Regex, RegexBuilder};

use crate::hooks::Decision;
use crate::language::{Language, line_of, walk};
use crate::policy::marker::COMMENT_MARKER;
use crate::{Error, Result};

const SHOWN: usize = 20;
const OPENERS: [&str; 6] = ["//", "/*", "* ", "# ", "-- ", "<!--"];

/// A line's number, and the comment's words on it.
pub type Comment = (u32, String);

pub fn rules(text: &str) -> Result<Vec<Regex>> {
    let lines = text.lines().map(str::trim).zip(1..).filter(|(line, _)| !line.is_empty() && !line.starts_with('#'));
    let compile = |(line, number): (&str, u32)| {
        RegexBuilder::new(line).case_insensitive(true).build().map_err(|cause| {
            let cause = cause.to_string();
            Error::setup(
                format!("{COMMENT_MARKER}:{number}: {}", cause.lines().last().unwrap_or_default()),
                "Write one regular expression to a line.",
            )
        })
    };
    lines.map(compile).collect()
}

pub fn comments(language: Option<&dyn Language>, path: &str, source: &[u8]) -> Vec<Comment> {
    let words = |line: &str| {
        let line = line.trim().trim_start_matches("<!--").trim_end_matches("-->").trim_end_matches("*/");
        line.strip_prefix('#').unwrap_or(line.trim_start_matches(['/', '*', '-'])).trim().to_owned()
    };
    let Some(language) = language else {
        let is_prose = [".md", ".rst", ".txt"].iter().any(|extension| path.ends_with(extension));
        let openers = if is_prose { &OPENERS[5..] } else { &OPENERS[..] };
        let text = String::from_utf8_lossy(source);
        let lines =
            (1..).zip(text.lines()).filter(|(_, line)| openers.iter().any(|open| line.trim_start().starts_with(open)));
        return lines.map(|(number, line)| (number, words(line))).collect();
    };
    let (file, mut found) = (language.parse(path, source.into()), Vec::new());
    walk(file.tree.root_node(), |step| {
        if step.kind == "comment" {
            found.extend((line_of(step.node)..).zip(file.text(step.node).lines().map(words)));
        }
        true
    });
    found
}

pub fn complaints(rules: &[Regex], file: &str, mut before: Vec<Comment>, now: Vec<Comment>) -> Vec<String> {
    let complaint = |(line, words): Comment| {
        let rule = rules.iter().find(|rule| rule.is_match(&words))?;
        let old = before.iter().position(|(_, old)| *old == words).map(|at| before.remove(at));
        old.is_none().then(|| format!("{file}:{line}: the comment {words:?} breaks the rule `{rule}`"))
    };
    now.into_iter().filter_map(complaint).collect()
}

pub fn judge(complaints: &[String]) -> Option<Decision> {
    let shown = complaints[..complaints.len().min(SHOWN)].join("\n");
    (!complaints.is_empty())
        .then(|| Decision::Tell(format!("Reword or remove these new comments ({COMMENT_MARKER}).\n{shown}")))
}
