//! The files in which a repository says what it asks of the gates: the markers, the waivers and `touchstone.toml`.
//!
//! A gate's own settings are in its folder, and `gates/settings.rs` gathers them.

pub(crate) mod files;
mod language;
pub(crate) mod loosening;
pub(crate) mod marker;
pub(crate) mod patterns;
pub(crate) mod pipeline;
pub(crate) mod waivers;
