//! What changed between two trees, and what a repository's policy files say. No test runs here.

pub(crate) mod adoption;
pub(crate) mod change_set;
pub(crate) mod code;
pub(crate) mod complexity;
pub(crate) mod environment;
pub(crate) mod generated;
pub(crate) mod matching;
pub(crate) mod outline;
pub(crate) mod pairing;
pub(crate) mod policy;
pub(crate) mod prose;
pub(crate) mod purpose;
pub(crate) mod renames;
#[cfg(test)]
pub(crate) mod samples;
pub(crate) mod scope;
pub(crate) mod selection;
pub(crate) mod tool_copy;
