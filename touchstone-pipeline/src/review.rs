//! Who reviews a change, by its measured size.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use touchstone_core::client::{ChangedFile, Purpose};
use touchstone_core::{Result, Touchstone};

use crate::answers::Rating;
use crate::halt::{Halt, HaltCode};
use crate::record::Run;
use crate::triage::FEW_LINES;

const COMMENT_OPENERS: [&str; 6] = ["//", "# ", "/*", "* ", "*/", "\"\"\""];
/// With less code than this, any test is many times as long.
const RATIO_FROM: u32 = 20;
const FEW_FILES: usize = 5;
const LINES_FOR_AN_ADVOCATE: u32 = 150;
const MANY_LINES: u32 = 400;

#[derive(Debug, Clone, Deserialize, JsonSchema)]
pub struct PanelRequest {
    pub run: Run,
    /// The most lines of tests, docs and comments for each line of code.
    pub support_ratio: f64,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Panel {
    pub lenses: Vec<Lens>,
    pub changed_lines: u32,
    pub halt: Option<Halt>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Lens {
    Correctness,
    Advocate,
    Requirements,
    Qa,
}

pub fn panel(touchstone: &Touchstone, PanelRequest { run, support_ratio }: &PanelRequest) -> Result<Panel> {
    let Size { code, support, files } = Size::of(&touchstone.changed_files(&run.branch_request())?);
    let mut halt = None;
    if code >= RATIO_FROM && f64::from(support) > support_ratio * f64::from(code) {
        halt = Some(Halt::new(
            HaltCode::SupportRatio,
            format!("the change has {code} lines of code, and {support} of tests, docs and comments"),
            "Trim them in the worktree, or allow it with a higher --support-ratio.",
        ));
    }
    let mut lenses = lenses(code, files, run.rating());
    // Later commits only repair what the whole panel has seen.
    if run.last_reviewed().is_some() {
        lenses.retain(|lens| *lens == Lens::Correctness);
    }
    Ok(Panel { lenses, changed_lines: code, halt })
}

#[derive(Default)]
struct Size {
    /// Added and deleted lines of code.
    code: u32,
    /// Added lines of tests, docs and comments.
    support: u32,
    /// The files of code.
    files: usize,
}

impl Size {
    fn of(files: &[ChangedFile]) -> Self {
        let is_comment = |line: &&String| COMMENT_OPENERS.iter().any(|opener| line.trim_start().starts_with(opener));
        let mut size = Self::default();
        for file in files {
            if matches!(file.purpose, Purpose::Test | Purpose::Docs) {
                size.support += file.added;
            }
            if let Some(lines) = &file.lines_to_review {
                let comments = lines.iter().filter(is_comment).count() as u32;
                size.code += (file.added + file.deleted).saturating_sub(comments);
                size.support += comments;
                size.files += 1;
            }
        }
        size
    }
}

fn lenses(lines: u32, files: usize, rating: Rating) -> Vec<Lens> {
    if rating == Rating::Trivial && lines < FEW_LINES && files <= FEW_FILES {
        return Vec::new();
    }
    let mut lenses = vec![Lens::Correctness];
    if lines >= LINES_FOR_AN_ADVOCATE {
        lenses.push(Lens::Advocate);
    }
    if lines > MANY_LINES || files > FEW_FILES {
        lenses.push(Lens::Requirements);
    }
    lenses.push(Lens::Qa);
    lenses
}

#[cfg(test)]
mod tests {
    use super::Lens::*;
    use super::*;

    #[test]
    fn the_panel_grows_with_the_change() {
        assert_eq!(lenses(9, 1, Rating::Trivial), []);
        assert_eq!(lenses(9, 5, Rating::Routine), [Correctness, Qa]);
        assert_eq!(lenses(150, 1, Rating::Trivial), [Correctness, Advocate, Qa]);
        assert_eq!(lenses(20, 6, Rating::Routine), [Correctness, Requirements, Qa]);
        assert_eq!(lenses(401, 1, Rating::Routine), [Correctness, Advocate, Requirements, Qa]);
    }
}
