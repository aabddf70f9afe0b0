//! Reading code. Nothing here runs it.

pub mod change;
pub mod complexity;
pub mod coverage;
mod matching;
pub mod outline;
pub mod reach;
pub mod selection;
