//! The plain data that crosses the library's boundary.

mod finding;
mod paths;
mod report;
mod request;
mod response;
mod scorecard;

pub use finding::*;
pub use paths::path_on_disk;
pub(crate) use paths::{path_in_id, path_text};
pub use report::*;
pub use request::*;
pub use response::*;
pub use scorecard::*;

/// A hash of `parts` that is the same on every machine and in every release, because users store it.
pub(crate) fn digest(parts: &[&str]) -> String {
    let mut hasher = blake3::Hasher::new();
    for part in parts {
        hasher.update(part.as_bytes()).update(&[0]);
    }
    hasher.finalize().to_hex().to_string()
}

/// A digest short enough to type.
pub(crate) fn short_id(parts: &[&str]) -> String {
    digest(parts)[..12].to_owned()
}

/// "1 mutant", "2 mutants".
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The words, one space apart.
pub(crate) fn spaced(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// At most so many characters, the last an ellipsis if any were cut.
pub(crate) fn clipped(text: &str, most: usize) -> String {
    if text.chars().count() > most { text.chars().take(most - 1).chain(['…']).collect() } else { text.to_owned() }
}

/// A unit enum's name as JSON spells it.
pub(crate) fn spelled(value: &impl serde::Serialize) -> String {
    serde_json::to_value(value).ok().and_then(|value| value.as_str().map(str::to_owned)).unwrap_or_default()
}
