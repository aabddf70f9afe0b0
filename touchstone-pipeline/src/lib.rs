//! The decisions of the pipeline that takes a ticket to a pull request.
//!
//! The program in `plugin/pipeline` starts the agents and `gh`, and asks these calls what to do. A [`record::Run`]
//! goes with most of them. In the order of a run:
//!
//! | Module | Decides |
//! |---|---|
//! | [`start`] | Which ticket and base a run is for, and what the base's policy asks of it |
//! | [`triage`] | Whether to go on, and which phases follow |
//! | [`probe`] | Whether a new test shows the reported defect |
//! | [`plan`] | Whether a plan will do, and how it is split |
//! | [`guard`] | Whether an agent has overstepped |
//! | [`rounds`] | Whether another round of repair follows |
//! | [`review`], [`defects`] | Who reviews, and which of their findings hold |
//! | [`conclusion`], [`pull_request`] | Whether the pull request is ready, and what it says |

pub mod answers;
pub mod budget;
pub mod conclusion;
pub mod defects;
pub mod guard;
pub mod halt;
pub mod plan;
pub mod probe;
pub mod pull_request;
pub mod record;
pub mod review;
pub mod rounds;
pub mod runs;
pub mod start;
pub mod store;
pub mod ticket;
pub mod triage;
