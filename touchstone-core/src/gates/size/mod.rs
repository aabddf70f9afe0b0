//! `size`: a branch is small enough to review with care.
//!
//! Reviewers find fewer faults in a long change. Only the lines that they have to read closely are counted, so tests,
//! docs, lock files and generated code are not.
//!
//! A branch that adds 380 lines to its source and deletes 40 changes 420 lines, and fails.

use super::Gate;
use super::context::GateContext;
use super::declaration::{Declaration, Lane, OptIn, RunsOn, ScoreRule};
use super::measurement::Measurement;
use crate::change::policy::waivers::Waivers;
use crate::host::tree::{Files, Tree};
use crate::model::{Finding, FindingKind, Result, WAIVERS_FILE, counted, digest};

const NOTED_OVER: u32 = 200;
const BLOCKED_OVER: u32 = 400;
const FILES_SHOWN: usize = 5;

pub(crate) struct Size;

struct CountedFile<'p> {
    path: &'p str,
    lines: u32,
}

impl Gate for Size {
    fn declaration(&self) -> Declaration {
        Declaration {
            runs_by_default: RunsOn::Branches,
            opt_in: OptIn::Always,
            lane: Lane::Code,
            needs: &[],
            record_depends_on: &[],
            score: ScoreRule { weight: 0, is_hard: true, position: 4 },
        }
    }

    fn measure(&self, context: &GateContext<'_>) -> Result<Measurement> {
        let reviewed = context.change.reviewed_files()?;
        let files: Vec<CountedFile<'_>> =
            reviewed.iter().map(|file| CountedFile { path: &file.path, lines: file.added + file.deleted }).collect();
        let reason = format!("{} in {}", counted(total(&files) as usize, "line"), counted(files.len(), "file"));
        Ok(Measurement::of(reason, judge(files, &merged_waivers(context.change.scope.base())?)))
    }
}

/// A digest of the base's waivers that have no path. It goes into the finding's id, so that once a waiver of this gate
/// has been merged, the next large branch needs one of its own.
fn merged_waivers(base: &Tree) -> Result<String> {
    let text = base.read(WAIVERS_FILE)?.unwrap_or_default();
    let waivers = Waivers::parse(String::from_utf8_lossy(&text).into()).unwrap_or_default();
    let pathless = waivers.entries.iter().filter(|waiver| waiver.path.is_empty());
    Ok(digest(&pathless.map(|waiver| waiver.id.as_str()).collect::<Vec<_>>()))
}

fn total(files: &[CountedFile<'_>]) -> u32 {
    files.iter().map(|file| file.lines).sum()
}

fn judge(mut files: Vec<CountedFile<'_>>, merged_waivers: &str) -> Option<Finding> {
    let lines = total(&files);
    if lines <= NOTED_OVER {
        return None;
    }
    let blocking = lines > BLOCKED_OVER;
    files.sort_by_key(|file| std::cmp::Reverse(file.lines));
    let largest: Vec<String> =
        files.iter().take(FILES_SHOWN).map(|file| format!("{:>5} {}", file.lines, file.path)).collect();
    let message =
        format!("the branch changes {lines} lines, over {}", if blocking { BLOCKED_OVER } else { NOTED_OVER });
    let finding = Finding::new(FindingKind::Size, "", "", merged_waivers)
        .saying(message, "Split it into changes that can each be reviewed alone, or have a person waive this.")
        .showing(largest.join("\n"))
        // Here it is the id that changes with a merge, so the code has no state of the base to hold.
        .for_this_branch("size");
    Some(Finding { blocking, ..finding })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn size_is_noted_over_200_lines_and_blocks_over_400() {
        let found = |lines| judge(vec![CountedFile { path: "a", lines }], "");
        let blocks = [200, 201, 400, 401].map(|lines| found(lines).map(|finding| finding.blocking));
        assert_eq!(blocks, [None, Some(false), Some(false), Some(true)]);
        assert_eq!([400, 401].map(|lines| found(lines).unwrap().message.ends_with("over 400")), [false, true]);
    }
}
