//! The edge: git, processes and storage. Nothing else in the core starts a program.

pub(crate) mod cache;
pub(crate) mod checkout;
pub(crate) mod commit_options;
pub(crate) mod confinement;
pub(crate) mod contained;
pub(crate) mod copy;
pub(crate) mod database;
pub(crate) mod diff;
pub(crate) mod files;
pub mod gh;
pub(crate) mod git;
pub(crate) mod git_commit;
pub(crate) mod git_hooks;
pub(crate) mod journal;
mod logging;
pub(crate) mod overwrite;
pub(crate) mod process;
pub(crate) mod progress;
mod reaper;
pub(crate) mod records;
pub(crate) mod server;
pub(crate) mod snapshot;
pub(crate) mod tree;
mod watchdog;
pub(crate) mod worker;
