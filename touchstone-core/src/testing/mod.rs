//! What a test framework supplies, and how the gates run tests.
//!
//! A [`TestFramework`] finds its projects, and opens their [`TestSuites`] in a private copy. It names each test with a
//! [`TestId`]. That is enough for every gate, and mutants then go the slow way. To be faster, it gives a [`Harness`]:
//!
//! | Module | For a framework |
//! |---|---|
//! | [`protocol`] | into whose runner a small reporter can be loaded |
//! | [`probes`] | whose source can be given calls that show what ran |
//! | [`fork`] | whose runner can load once and fork for each mutant |
//! | [`switch`] | that builds all mutants into one program, and switches one on for each run |

pub(crate) mod checked_out;
pub(crate) mod choice;
mod combined;
pub mod fork;
mod framework;
mod harness;
mod id;
pub(crate) mod language_tests;
pub(crate) mod mixed;
mod on_base;
pub(crate) mod outcome;
pub mod probes;
pub mod protocol;
pub(crate) mod session;
pub(crate) mod skips;
pub(crate) mod source;
pub mod switch;
mod syntax;
pub(crate) mod transplant;
pub(crate) mod triage;
pub(crate) mod verdicts;
mod withheld;

pub use self::framework::{OwnsFolder, Ran, Span, TestFramework, TestRun, TestSuites};
pub use self::harness::{Direction, Harness, Placement, Reach, Switch, Trace, Trial};
pub use self::id::{Suite, TestFunction, TestId, TestSets};
pub use self::outcome::{Outcome, Outcomes, RunEnd, TestResult, TestStatus};
pub use self::syntax::*;
pub use crate::host::confinement::Refusal;
pub use crate::host::worker::Worker;
