//! Refuses an edit to a generated file, because the edit is lost when the file is generated again.

use std::path::Path;

use crate::Decision;
use touchstone_core::client::says_it_is_generated;

/// `header` is the start of the file's text.
pub(crate) fn judge(path: &Path, header: &str) -> Option<Decision> {
    let is_generated = says_it_is_generated(&path.to_string_lossy(), header.as_bytes());
    if !is_generated {
        return None;
    }
    Some(Decision::Refuse(format!("{} is generated. Change its source, and run its generator again.", path.display())))
}
