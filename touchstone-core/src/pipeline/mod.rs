//! The decisions of the pipeline that takes a ticket to a pull request. Its program only carries them out.

mod pull_request;
mod rounds;
mod start;
mod ticket;

pub use pull_request::{Delivery, PullRequestText, WorkSummary, pull_request, work_summary_schema};
pub use rounds::{NextStep, Round, next_step};
pub use start::{BasePolicy, Start, StartRequest};
pub use ticket::{Assignment, Ticket, branch_name};
pub(crate) fn defect_files(_: &crate::host::git::Git) -> std::collections::BTreeSet<String> {
    Default::default()
}
