//! Reads the checks that a repository's notes for agents list.

use crate::host::files::text_of;
use crate::host::tree::Files;
use crate::model::Result;

/// The first of these that lists a check is the one that counts.
const FILES: [&str; 2] = ["AGENTS.md", "CLAUDE.md"];

pub(crate) struct ListedChecks {
    pub file: &'static str,
    pub checks: Vec<Check>,
}

pub(crate) struct Check {
    pub command: String,
    /// Its failure is only a note.
    pub is_advisory: bool,
}

pub(crate) fn listed_in(files: &dyn Files) -> Result<Option<ListedChecks>> {
    for file in FILES {
        let Some(bytes) = files.read(file)? else { continue };
        let notes = text_of(file, &bytes)?;
        let mut checks = Vec::new();
        for command in commands_under(&notes, "Checks") {
            checks.push(Check { command, is_advisory: false });
        }
        for command in commands_under(&notes, "Advisory checks") {
            checks.push(Check { command, is_advisory: true });
        }
        if !checks.is_empty() {
            return Ok(Some(ListedChecks { file, checks }));
        }
    }
    Ok(None)
}

fn commands_under(notes: &str, heading: &str) -> Vec<String> {
    let mut script = String::new();
    for line in first_block_under(notes, heading) {
        script += line.strip_prefix("$ ").unwrap_or(line);
        script += "\n";
    }
    let joined = script.replace("\\\n", " ");
    joined.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).map(str::to_owned).collect()
}

/// The lines of the first fenced block under this second-level heading.
fn first_block_under<'n>(notes: &'n str, heading: &str) -> Vec<&'n str> {
    let mut is_under_heading = false;
    let mut lines = notes.lines().map(str::trim);
    while let Some(line) = lines.next() {
        let fence = fence_of(line);
        if fence.len() >= 3 {
            let is_closing = |line: &str| fence_of(line) == line && line.starts_with(fence);
            let block: Vec<&str> = lines.by_ref().take_while(|line| !is_closing(line)).collect();
            if is_under_heading {
                return block;
            }
        } else if line.starts_with("# ") || line.starts_with("## ") {
            is_under_heading = line.starts_with("## ") && line.trim_matches(['#', ' ']).eq_ignore_ascii_case(heading);
        }
    }
    Vec::new()
}

/// The backticks or tildes that a line starts with.
fn fence_of(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches(['`', '~']).len()]
}

#[cfg(test)]
mod tests {
    use super::commands_under;

    #[test]
    fn only_the_first_block_under_the_heading_counts() {
        let notes = r"
            ```
            ## Checks
            ```
            ## checks
            ### All
            ```sh
            # why
            $ make a

            make \
             b
            ```
            ```
            no
            ```
            ## Advisory checks
            ~~~
            lint
            ~~~";
        for notes in [notes.to_owned(), notes.replace('\n', " \r\n")] {
            assert_eq!(commands_under(&notes, "Checks"), ["make a", "make  b"]);
            assert_eq!(commands_under(&notes, "Advisory checks"), ["lint"]);
        }
    }

    #[test]
    fn another_heading_ends_the_section() {
        for next in ["## Other", "# Checks"] {
            assert!(commands_under(&["## Checks", next, "```", "no", "```"].join("\n"), "Checks").is_empty());
        }
    }

    #[test]
    fn a_block_ends_only_at_a_bare_fence_as_long_as_its_own() {
        let notes = r"
            ````
            ```
            ````b
            ## Checks
            ````
            ## Checks
            ````
            ```
            a
            ````b
            ````";
        assert_eq!(commands_under(notes, "Checks"), ["```", "a", "````b"]);
    }
}
