//! What a gate says of itself. No field has a default, so a gate that leaves one out does not compile.

use crate::change::scope::ScopeKind;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Declaration {
    pub runs_by_default: RunsOn,
    pub opt_in: OptIn,
    pub lane: Lane,
    pub needs: &'static [Need],
    /// Every record depends on the version, the tree, the bases and the settings. These are what else it depends on.
    pub record_depends_on: &'static [Circumstance],
    pub score: ScoreRule,
}

/// Where a gate runs when the caller names none.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum RunsOn {
    /// A branch, or the working tree.
    Branches,
    /// Also with `--all`.
    BranchesAndWholeTrees,
    /// Also before each commit.
    EveryScope,
}

impl RunsOn {
    pub(crate) fn includes(self, scope: ScopeKind) -> bool {
        match scope {
            ScopeKind::Branch | ScopeKind::WorkingTree => true,
            ScopeKind::Everything => self != Self::Branches,
            ScopeKind::Commit => self == Self::EveryScope,
        }
    }
}

/// What makes a repository enforce a gate, in the score and in the pipeline. `verify`, and so the hooks, ask for
/// a record only of the gates that have a marker, `regression` and `tamper`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum OptIn {
    Always,
    CrapMarker,
    MutationMarker,
}

/// Lanes run side by side. Within one, the gates run in the order of their names in `model/gate.rs`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Lane {
    /// Reads git's history.
    History,
    /// Reads the code, or runs checkers. They start no server, so they cannot get in the way of the tests.
    Code,
    /// Runs the tests. The first gate's run serves those after it.
    Tests,
    /// Has the machine to itself, once the other lanes are done.
    Alone,
}

/// What has to be prepared before a gate runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Need {
    /// It measures source. If some is in an unsupported language and not exempt, an opted-in repository gets an error.
    SupportedSource,
    /// Exempt code and data count as changed too, since tests and checkers may notice them.
    TestInputs,
    /// The results of every test that might load the change.
    WholeTestRun,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Circumstance {
    /// The tools and the installed packages of each changed language, the ignored files, and linked modules.
    Toolchain,
    /// The plan of the request.
    Plan,
    /// Whether the variable CI is set.
    Ci,
    /// What no digest can hold, such as a server or the network. So a pass is reused, and a failure is tried again.
    Machine,
}

/// A row's part in the score. The weights are priors, fitted to nothing.
#[derive(Debug, Clone, Copy)]
pub struct ScoreRule {
    /// A row without weight can only stop the branch.
    pub weight: u32,
    /// Unless the row passes, the score is 0.
    pub is_hard: bool,
    /// Rows are listed by weight, and those of one weight by this. Two with the same number keep the gates' order.
    pub position: u32,
}
