//! The plain data that crosses the library's boundary, and the small helpers that every module needs.

pub(crate) mod commit;
pub(crate) mod digest;
pub(crate) mod error;
pub(crate) mod finding;
pub(crate) mod gate;
pub(crate) mod paths;
pub(crate) mod report;
pub(crate) mod request;
pub(crate) mod response;
pub(crate) mod scorecard;
pub(crate) mod text;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub(crate) use self::commit::*;
pub(crate) use self::digest::*;
pub(crate) use self::error::*;
pub(crate) use self::finding::*;
pub(crate) use self::gate::*;
pub(crate) use self::paths::*;
pub(crate) use self::report::*;
pub(crate) use self::request::*;
pub(crate) use self::response::*;
pub(crate) use self::scorecard::*;
pub(crate) use self::text::*;

/// The version that records are keyed on and that every package carries.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

pub const WAIVERS_FILE: &str = "touchstone-waivers.toml";

/// A panic in one worker ends the call anyway, so a poisoned lock needs no handling of its own.
pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
