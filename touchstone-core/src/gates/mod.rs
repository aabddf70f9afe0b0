//! The gates. Each is a folder here, which opens with what the gate does, why, and an example.
//!
//! To add one, give it a name and its kinds of finding in `model/gate.rs`, a folder that implements [`Gate`], and an
//! arm in [`named`]. If it has settings, add them to `settings.rs` too.
//!
//! | File | Decides |
//! |---|---|
//! | `declaration.rs` | what each gate has to say of itself |
//! | `runner.rs` | the order of the gates, and when a record is reused |
//! | `verdict.rs` | how findings and waivers make a verdict |
//! | `settings.rs` | the keys of `touchstone.toml` |
//! | `policy.rs` | which markers and settings hold for a branch |

pub(crate) mod context;
pub(crate) mod declaration;
pub(crate) mod measurement;
pub(crate) mod policy;
pub(crate) mod runner;
pub(crate) mod scope;
pub(crate) mod settings;
pub(crate) mod verdict;

pub(crate) mod behaviors;
pub(crate) mod checks;
pub(crate) mod cleanliness;
pub(crate) mod complexity;
pub(crate) mod crap;
pub(crate) mod deadcode;
pub(crate) mod fanout;
pub(crate) mod mutation;
pub(crate) mod realworld;
pub(crate) mod regression;
pub(crate) mod size;
pub(crate) mod tamper;
pub(crate) mod types;

use self::context::GateContext;
use self::declaration::Declaration;
use self::measurement::Measurement;
use crate::model::{CheckRequest, GateName, Result};

pub(crate) trait Gate: Sync {
    fn declaration(&self) -> Declaration;

    /// Gathers the evidence and makes findings of it. Waivers and records are the runner's business.
    ///
    /// An [`Error::Unmeasured`](crate::model::Error) becomes the gate's verdict. Any other error ends the call.
    fn measure(&self, context: &GateContext<'_>) -> Result<Measurement>;

    /// Overridden by a gate that has options of its own.
    fn completeness(&self, _request: &CheckRequest) -> Completeness {
        Completeness::Whole
    }
}

/// How much of a gate's work a request asks for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Completeness {
    Whole,
    /// A part. It is not recorded, but its failure outweighs an earlier pass of the whole.
    Part,
    /// A stand-in for the measurement, such as a list of mutants that are not run. It leaves the records alone.
    Substitute,
}

pub(crate) fn named(name: GateName) -> &'static dyn Gate {
    match name {
        GateName::Size => &size::Size,
        GateName::Fanout => &fanout::Fanout,
        GateName::Complexity => &complexity::Complexity,
        GateName::Deadcode => &deadcode::Deadcode,
        GateName::Types => &types::Types,
        GateName::Cleanliness => &cleanliness::Cleanliness,
        GateName::Crap => &crap::Crap,
        GateName::Regression => &regression::Regression,
        GateName::Tamper => &tamper::Tamper,
        GateName::Behaviors => &behaviors::Behaviors,
        GateName::Checks => &checks::Checks,
        GateName::Realworld => &realworld::Realworld,
        GateName::Mutation => &mutation::Mutation,
    }
}

pub(crate) fn declaration_of(name: GateName) -> Declaration {
    named(name).declaration()
}
