//! The files that a branch changes, for a caller that sizes up a review.

use super::Touchstone;
use crate::change::purpose::Purpose;
use crate::model::{BranchRequest, Result};

pub struct ChangedFile {
    pub purpose: Purpose,
    pub added: u32,
    pub deleted: u32,
    /// The text of the added lines, if this is a file that `size` counts.
    pub lines_to_review: Option<Vec<String>>,
}

impl Touchstone {
    pub fn changed_files(&self, request: &BranchRequest) -> Result<Vec<ChangedFile>> {
        let branch = self.branch(request)?;
        let change = self.whole_change(&branch.gated)?;
        let reviewed = change.reviewed_files()?;
        let mut files = Vec::new();
        for file in change.diff()? {
            let mut lines_to_review = None;
            if reviewed.iter().any(|other| other.path == file.path) {
                lines_to_review = Some(change.added_lines(file)?.into_iter().map(|(_, text)| text).collect());
            }
            files.push(ChangedFile {
                purpose: change.purpose(&file.path),
                added: file.added,
                deleted: file.deleted,
                lines_to_review,
            });
        }
        Ok(files)
    }
}
