//! What a front end asks for. `repo` is any folder in the repository, and paths are relative to it.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::GateName;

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
    /// By default the commit gates with `staged`, those and `mutation` with `all`, and otherwise every gate.
    pub gates: Vec<GateName>,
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
    /// Let mutants write wherever the user can. This is a person's decision.
    pub unconfined: bool,
    /// Run one part of the mutants, given as `I/N` with I from 1 to N.
    pub shard: Option<String>,
    /// What the branch set out to do, for `behaviors`, `tamper` and `realworld` to hold it to.
    pub plan: Option<Plan>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Plan {
    pub items: Vec<PlanItem>,
    /// The test that shows a bug. It has to fail on the base, and not only because it does not build.
    pub probe: Option<String>,
    /// The existing tests whose expected values change.
    pub expectations: Vec<String>,
    /// Text that the page has to show.
    pub ui_text: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PlanItem {
    pub change: String,
    pub kind: ItemKind,
    /// The test function's name, such as `TestTotal`, `test_total` or `CartTest::testTotal`. Empty for `no_code`.
    #[serde(default)]
    pub test: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ItemKind {
    /// Its test fails on the base and passes on the branch.
    Changes,
    /// Its test passes on both.
    Preserves,
    NoCode,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct MergeRequest {
    /// Where this has the tree that the shards measured, the result is recorded for `verify` and `score`.
    pub repo: PathBuf,
    pub reports: Vec<super::Report>,
}

/// For the calls about HEAD as a branch.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct BranchRequest {
    pub repo: PathBuf,
    /// By default the default branch.
    pub base: Option<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct CommitRequest {
    pub repo: PathBuf,
    /// The arguments of `git commit`.
    pub args: Vec<String>,
    /// What git reads where an argument names standard input, as `--file=-` does.
    pub input: Option<Vec<u8>>,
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

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct DoctorRequest {
    pub repo: PathBuf,
    /// Also try what the pipeline needs: Node.js, and the logins of `gh` and Claude Code.
    pub pipeline: bool,
}

/// For the calls that need only a repository.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct RepoRequest {
    pub repo: PathBuf,
}
