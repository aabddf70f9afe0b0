//! Touchstone's gates, records and pipeline decisions, written once for every language.
//!
//! A language plugs in through the traits in [`language`]. Front ends call the methods of [`Touchstone`].

mod analysis;
mod commands;
mod error;
mod gates;
mod hooks;
mod host;
pub mod language;
mod measure;
mod model;
pub mod pipeline;
mod policy;
pub mod render;

pub use commands::{Touchstone, schema, schema_names};
pub use error::{Error, Result};
pub use hooks::{HookRequest, Host};
pub use host::progress::{Cancel, Progress, ProgressStep, Reporter};
pub use host::{process, read_report};
pub use model::*;

/// The version that records are keyed on and that every package carries.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
