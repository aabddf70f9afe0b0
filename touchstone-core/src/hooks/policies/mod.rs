//! Each policy's rule and words, as pure functions.

pub mod base_branch;
pub mod comment;
pub mod commit;
pub mod generated;
pub mod guide;
pub mod person;
pub mod pipe;
pub mod pull_request;
#[cfg(test)]
mod tests;
pub mod worktree;
