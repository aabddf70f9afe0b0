//! Gathers each gate's evidence, and hands it to the gate's rule.

pub mod battery;
pub mod behaviors;
mod checked_out;
pub mod commands;
mod crap;
pub mod deadcode;
mod endings;
pub mod mutation;
pub mod reading;
mod realworld;
pub mod scope;
pub mod signals;
mod silenced;
pub mod subject;
pub mod suites;
mod tamper;
pub mod testbed;
mod triage;
pub mod types;
pub mod workshop;
