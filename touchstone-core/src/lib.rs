//! Touchstone's gates and records, written once for every language.
//!
//! A front end calls the methods of [`Touchstone`]. A language plugs in through [`language`], and a test framework
//! through [`testing`].
//!
//! Each module uses only those above it in this list:
//!
//! | Module | Holds |
//! |---|---|
//! | `model` | Requests, reports, findings and errors |
//! | `host` | Git, processes, private copies and records |
//! | `language` | What a language supplies, and which language owns a path |
//! | `change` | Scopes, the policy files, and what changed |
//! | `testing` | What a test framework supplies, and running tests |
//! | `gates` | One folder for each gate |
//! | `commands` | One file for each call |

mod change;
mod commands;
mod gates;
mod host;
pub mod language;
mod model;
pub mod testing;

pub use commands::Touchstone;
pub use commands::pre_commit::PreCommitRequest;
pub use host::files::read_report;
pub use host::progress::{Cancel, Progress, ProgressStep, Reporter};
pub use model::error::{Error, Result};
pub use model::finding::{AppliedWaiver, Finding};
pub use model::gate::{FindingKind, GateName as Gate};
pub use model::paths::path_on_disk;
pub use model::report::*;
pub use model::request::*;
pub use model::response::*;
pub use model::scorecard::*;
pub use model::{VERSION, locked};

/// Starting programs, for a language or a test framework.
pub mod process {
    pub use crate::host::process::{Finished, Limit, Limits, Processes, abridged};
    pub use crate::host::worker::Worker;
}

/// What the hooks, the pipeline and the reports take from the core, besides the calls of [`Touchstone`].
pub mod client {
    pub use crate::change::generated::says_so as says_it_is_generated;
    pub use crate::change::policy::files::{CONFIG_FILE, POLICY_FILES, is_policy_file, working_text};
    pub use crate::change::policy::marker::{COMMENT_MARKER, CRAP_MARKER, MUTATION_MARKER};
    pub use crate::change::policy::pipeline::{PipelineSettings, Tracker, TrackerKind};
    pub use crate::change::policy::waivers::Waivers;
    pub use crate::change::purpose::Purpose;
    pub use crate::commands::added_tests::{AddedTests, TestComparison};
    pub use crate::commands::changed_files::ChangedFile;
    pub use crate::commands::report_context::{MutatedSource, MutatedSources, ReportContext};
    pub use crate::commands::repository::CommitPolicy;
    pub use crate::commands::score::total::ScoreInput;
    pub use crate::commands::scripts::{ScriptRunner, Side};
    pub use crate::gates::declaration::ScoreRule;
    pub use crate::gates::policy::Policy;
    pub use crate::gates::realworld::settings::Database;
    pub use crate::gates::settings::Config;
    pub use crate::host::checkout::{Checkout, normalized, resolved};
    pub use crate::host::commit_options::CommitOptions;
    pub use crate::host::files::{lock_file, replace_file, text_of};
    pub use crate::host::gh;
    pub use crate::host::git::{Git, default_branch_names, entries};
    pub use crate::host::tree::Tree;
    pub use crate::model::WAIVERS_FILE;
    pub use crate::model::commit::CommitId;
    pub use crate::model::digest::{digest, short_id};
    pub use crate::model::text::{clipped, counted, first_few, serde_name, spaced};
    pub use crate::testing::source::{Demand, Unit};
    pub use crate::testing::verdicts::{TestAttempt, TestVerdict};
}
