//! Why a run stops before its pull request is ready. The work is kept, and the same command resumes.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Halt {
    pub code: HaltCode,
    pub reason: String,
    pub next: String,
}

impl Halt {
    pub(crate) fn new(code: HaltCode, reason: impl Into<String>, next: impl Into<String>) -> Self {
        Self { code, reason: reason.into(), next: next.into() }
    }
}

/// Run records store these names, so none is ever removed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum HaltCode {
    // The run cannot start.
    BadOptions,
    Setup,
    NotInstalled,
    ProgramMissing,
    PluginMissing,
    AlreadyRunning,
    // The repository or the ticket is not ready.
    BaseUnresolved,
    TicketUnread,
    WorktreeFailed,
    BranchExists,
    NoBranch,
    ChecksUnrunnable,
    DatabaseFailed,
    // The ticket does not hold.
    FalsePremise,
    Configuration,
    AsDesigned,
    NotBuilt,
    Unconfirmed,
    NotReproduced,
    // The work needs a person's word, or a split.
    Questions,
    PlanRefused,
    SupportRatio,
    // An agent did not deliver.
    AgentFailed,
    NoAnswer,
    NoCommit,
    PlanUnread,
    SlicesConflict,
    // An agent overstepped.
    PolicyChanged,
    ProbeChanged,
    PlanCommitted,
    BranchMoved,
    // The rounds of repair did not make it good.
    GatesRed,
    FindingsOpen,
    MutantsSurvive,
    LowConfidence,
    // A draft waits for a person or for CI.
    WaiversProposed,
    CiPending,
    CiRed,
    // A limit was reached.
    TokenLimit,
    CostLimit,
    TimeLimit,
    // Another program failed.
    PushRejected,
    GhFailed,
    GitFailed,
    HandoffFailed,
}
