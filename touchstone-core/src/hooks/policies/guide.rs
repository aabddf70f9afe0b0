//! An agent reads the project's guide for contributors before its first edit.

use std::path::Path;

use crate::hooks::Decision;

pub const FOLDERS: [&str; 3] = ["", ".github", "docs"];

pub fn is_guide(name: &str) -> bool {
    let (stem, extension) = name.split_once('.').unwrap_or((name, "md"));
    ["contributing", "development", "developing"].iter().any(|known| stem.eq_ignore_ascii_case(known))
        && ["md", "markdown", "rst", "txt", "adoc"].iter().any(|known| extension.eq_ignore_ascii_case(known))
}

pub fn refusal(root: &Path, unread: &[String]) -> Decision {
    let paths: Vec<String> = unread.iter().map(|guide| root.join(guide).display().to_string()).collect();
    Decision::Refuse(format!(
        "Read {} with your tool for reading files, then make this edit again.",
        paths.join(" and ")
    ))
}
