//! A change that is too large to review with care.

use crate::{Finding, FindingKind};

const NOTED: u32 = 200;
const MOST: u32 = 400;

/// `files` are the counted ones with their lines. `branch` tells this branch's waiver from an earlier one's.
pub fn judge(mut files: Vec<(&str, u32)>, branch: &str) -> Option<Finding> {
    let lines: u32 = files.iter().map(|(_, lines)| lines).sum();
    files.sort_by_key(|&(_, lines)| std::cmp::Reverse(lines));
    let largest: Vec<String> = files.iter().take(5).map(|(path, lines)| format!("{lines:>5} {path}")).collect();
    let next = "Split it into changes that can each be reviewed alone, or have a person waive this.";
    let message = format!("the branch changes {lines} lines, over {}", if lines > MOST { MOST } else { NOTED });
    let finding = Finding::new(FindingKind::Size, "", "", branch).saying(message, next).showing(largest.join("\n"));
    (lines > NOTED).then(|| Finding { blocking: lines > MOST, ..finding.on_branch("size") })
}
