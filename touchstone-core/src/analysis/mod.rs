//! Reading code. Nothing here runs it.

pub mod change;
pub mod complexity;
pub mod coverage;
pub mod diagnostics;
pub mod generated;
pub mod matching;
pub mod outline;
pub mod paths;
pub mod prose;
pub mod reach;
pub mod selection;
pub mod suite;
