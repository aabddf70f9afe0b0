//! Gathers each gate's evidence, and hands it to the gate's rule.

pub mod crap;
pub mod deadcode;
pub mod mutation;
pub mod scope;
pub mod subject;
pub mod testbed;
mod triage;
