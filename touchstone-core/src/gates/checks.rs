//! The commands that a repository's notes for agents say must pass.

use crate::{Finding, FindingKind};

pub const FILES: [&str; 2] = ["AGENTS.md", "CLAUDE.md"];

/// The lines of the first fenced block under this second-level heading.
pub fn commands(notes: &str, heading: &str) -> Vec<String> {
    let (mut is_under, mut fence, mut block) = (false, None, String::new());
    for line in notes.lines().map(str::trim) {
        let marks = line.len() - line.trim_start_matches(['`', '~']).len();
        match fence {
            Some(open) if marks == line.len() && line.starts_with(open) && is_under => break,
            Some(open) if marks == line.len() && line.starts_with(open) => fence = None,
            Some(_) if is_under => block += &format!("{}\n", line.strip_prefix("$ ").unwrap_or(line)),
            None if marks >= 3 => fence = Some(&line[..marks]),
            None if line.starts_with("# ") || line.starts_with("## ") => {
                is_under = line.starts_with("## ") && line.trim_matches(['#', ' ']).eq_ignore_ascii_case(heading);
            }
            _ => {}
        }
    }
    block
        .replace("\\\n", " ")
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
        .map(Into::into)
        .collect()
}

/// `problem` says how it failed.
pub fn finding(file: &str, command: &str, problem: &str, is_red_on_base: bool, is_advisory: bool) -> Finding {
    let also = if is_red_on_base { ", as it does on the base" } else { "" };
    let finding = Finding::new(FindingKind::CheckFailed, file, command, "")
        .saying(format!("`{command}` {problem}{also}"), "Make it pass.");
    Finding { blocking: !is_red_on_base && !is_advisory, ..finding }
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_the_first_block_under_the_heading_counts() {
        let notes = "```\n## Checks\n```\n## checks \r\n### All\r\n```sh\r\n# why\r\n$ make a\r\n\r\nmake \\\n b\n```\n```\nno\n```\n## Advisory checks\n~~~\nlint\n~~~";
        assert_eq!(super::commands(notes, "Checks"), ["make a", "make  b"]);
        assert_eq!(super::commands(notes, "Advisory checks"), ["lint"]);
        assert!(super::commands("## Checks\ntext\n## Other\n```\nno\n```", "Checks").is_empty());
    }
}
