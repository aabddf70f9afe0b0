//! An edit to a generated file is lost when it is generated again.

use std::path::Path;

use crate::analysis::generated::says_so;
use crate::hooks::Decision;

pub fn judge(path: &Path, start: &str) -> Option<Decision> {
    says_so(&path.to_string_lossy(), start.as_bytes()).then(|| {
        Decision::Refuse(format!("{} is generated. Change its source, and run its generator again.", path.display()))
    })
}
