//! What a front end asks for. `repo` is any folder in the repository, and paths are relative to it.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Gate;

/// Run gates. With none of `staged`, `base` and `all`, the working tree is compared with the default branch.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct CheckRequest {
    pub repo: PathBuf,
    /// The index against HEAD.
    pub staged: bool,
    /// HEAD against its merge base with this ref.
    pub base: Option<String>,
    /// Every line of HEAD.
    pub all: bool,
    /// By default the commit gates with `staged`, and otherwise every gate.
    pub gates: Vec<Gate>,
    pub paths: Vec<PathBuf>,
    /// A coverage report to read instead of running tests.
    pub coverage: Option<PathBuf>,
    /// Measure again although a record of the same inputs exists.
    pub fresh: bool,
    /// Name the mutants and run none.
    pub list: bool,
    /// Try only these mutants.
    pub ids: Vec<String>,
    /// Mutants to run at once; by default one per core.
    pub jobs: Option<usize>,
    /// Build and test each mutant on its own.
    pub slow: bool,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct CommitRequest {
    pub repo: PathBuf,
    /// The arguments of `git commit`.
    pub args: Vec<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct VerifyRequest {
    pub repo: PathBuf,
    /// By default HEAD.
    pub rev: Option<String>,
    /// By default the default branch.
    pub base: Option<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct WaiveRequest {
    pub repo: PathBuf,
    pub id: String,
    pub reason: String,
    /// Ask a person to accept the finding, which still blocks until they do.
    pub propose: bool,
    /// Remove the waiver.
    pub revoke: bool,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct MetricsRequest {
    pub repo: PathBuf,
    pub paths: Vec<PathBuf>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct InitRequest {
    pub repo: PathBuf,
    /// Also run the commit gates under plain `git commit`.
    pub git_hooks: bool,
}

/// For the calls that need only a repository.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct RepoRequest {
    pub repo: PathBuf,
}
