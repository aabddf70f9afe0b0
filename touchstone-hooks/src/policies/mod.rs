//! The policies: each one's rule and its message to the agent.
//!
//! `evidence` chooses the policies that concern an act, and looks up what they need to know.

pub(crate) mod base_branch;
pub(crate) mod comment;
pub(crate) mod commit;
pub(crate) mod generated;
pub(crate) mod guide;
pub(crate) mod person;
pub(crate) mod pipe;
pub(crate) mod pull_request;
#[cfg(test)]
mod tests;
pub(crate) mod worktree;
