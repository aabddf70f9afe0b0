//! Who reviews a change, by its measured size.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::answers::Rating;
use super::record::{Halt, Run};
use super::triage::FEW_LINES;
use crate::analysis::paths::{Purpose, purpose};
use crate::measure::reading::reviewed;
use crate::measure::subject::Subject;
use crate::{BranchRequest, Result, Touchstone};

const COMMENT_OPENERS: [&str; 6] = ["//", "# ", "/*", "* ", "*/", "\"\"\""];
/// With less code than this, any test is many times as long.
const RATIO_FROM: u32 = 20;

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

impl Touchstone {
    pub(crate) fn panel(&self, PanelRequest { run, support_ratio }: &PanelRequest) -> Result<Panel> {
        let (scope, ..) = self
            .branch_of(&BranchRequest { repo: run.worktree.clone(), base: Some(run.progress.base_commit.clone()) })?;
        let subject = Subject::new(&scope, &self.languages, &[], self.progress.as_ref())?;
        let is_support = |path: &str| matches!(purpose(path, &self.languages), Purpose::Test | Purpose::Docs);
        let (mut code, mut support) =
            (0, subject.diff()?.iter().filter(|file| is_support(&file.path)).map(|file| file.added).sum::<u32>());
        let files = reviewed(&subject)?;
        for file in &files {
            let comments = subject
                .added_lines(file)?
                .iter()
                .filter(|(_, line)| COMMENT_OPENERS.iter().any(|open| line.trim_start().starts_with(open)))
                .count() as u32;
            (code, support) = (code + (file.added + file.deleted).saturating_sub(comments), support + comments);
        }
        let reason = format!("the change has {code} lines of code, and {support} of tests, docs and comments");
        let is_padded = code >= RATIO_FROM && f64::from(support) > support_ratio * f64::from(code);
        let halt = is_padded.then(|| {
            Halt::new("support_ratio", reason, "Trim them in the worktree, or allow it with a higher --support-ratio.")
        });
        let mut lenses = lenses(code, files.len(), run.rating());
        // Later commits only repair what the whole panel has seen.
        lenses.retain(|lens| run.progress.reviewed.is_empty() || *lens == Lens::Correctness);
        Ok(Panel { lenses, changed_lines: code, halt })
    }
}

fn lenses(lines: u32, files: usize, rating: Rating) -> Vec<Lens> {
    let is_reviewed = rating != Rating::Trivial || lines >= FEW_LINES || files > 5;
    let all = [
        (Lens::Correctness, is_reviewed),
        (Lens::Advocate, lines >= 150),
        (Lens::Requirements, lines > 400 || files > 5),
        (Lens::Qa, is_reviewed),
    ];
    all.into_iter().filter(|(_, applies)| *applies).map(|(lens, _)| lens).collect()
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
