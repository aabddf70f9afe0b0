//! The fast path of an interpreted language: its tests load once, in a server, which forks for each run.
//!
//! The server connects to the socket in `TOUCHSTONE_SOCKET` once for each stage that it can fork from, and sends a
//! greeting that lists the files it has loaded. Say that it offers these two:
//!
//! ```text
//! {"is_last": false, "is_safe": true, "is_exact": true, "files": []}
//! {"is_last": true,  "is_safe": true, "is_exact": true, "files": ["/copy/cart.x", "/copy/cart_test.x"]}
//! ```
//!
//! For a mutant of `cart.x`, the harness writes the mutant into the worker's own copy, and sends a
//! [job](super::protocol::Job) to one of the stages. The last stage has loaded the file already, so it serves only if
//! the mutant is in a function that can be [swapped](Swap) in memory. A mutant of code that runs while the file loads
//! goes to the first stage, whose fork loads the file from the disk. The fork writes the usual
//! [events](super::protocol), and the server answers with the fork's process id and then its wait status.

mod harness;
mod server;

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use serde_json::Value;

pub use self::harness::ForkHarness;
use super::Trial;
use super::protocol::ProtocolRunner;
use crate::language::splice::Splice;
use crate::language::{Edit, Mutant, Node, Syntax};
use crate::model::Result;

/// Suites whose runner can serve forks.
pub trait ForkingRunner: ProtocolRunner {
    /// The command that starts a server for the trial's suite.
    fn server(&self, trial: &Trial<'_>) -> Result<Command>;

    fn place_of<'t>(&self, mutant: &Mutant, file: &'t Syntax) -> MutantPlace<'t>;

    /// About what a fork and its end cost. The rest of a run's time is its tests'.
    fn fork_cost(&self) -> Duration;

    /// Whether the runner honours a job's `collects_selection`.
    fn collects_selections(&self) -> bool {
        false
    }
}

/// Where the probes go that tell which tests reach a mutant.
#[derive(Default)]
pub struct MutantPlace<'t> {
    /// `None` in a declaration that never runs as a statement, such as a constant of a class.
    pub statement: Option<MutantStatement<'t>>,
    /// For a mutant outside any function's body, statements whose tests are likely to notice it.
    pub neighbours: Vec<Node<'t>>,
    /// No code but those neighbours can read it.
    pub is_private: bool,
    pub swap: Option<Box<dyn Swap>>,
}

/// The statement that runs a mutant.
pub struct MutantStatement<'t> {
    pub node: Node<'t>,
    /// Ends the process when that statement is about to run.
    pub crash: Splice,
}

/// Tells a fork how to put an edit into code that it has already loaded.
pub trait Swap: Sync {
    /// The `swap` of a job, for this edit of the file at `path`. `None` if it cannot be done.
    fn instructions(&self, path: &Path, edit: &Edit) -> Option<Value>;
}
