//! The decisions of the pipeline that takes a ticket to a pull request. Its program only carries them out.

pub(crate) mod answers;
pub(crate) mod budget;
pub(crate) mod conclusion;
pub(crate) mod defects;
pub(crate) mod guard;
pub(crate) mod plan;
pub(crate) mod probe;
pub(crate) mod pull_request;
pub(crate) mod record;
pub(crate) mod review;
pub(crate) mod rounds;
pub(crate) mod start;
mod ticket;
pub(crate) mod triage;

pub use record::lock;
