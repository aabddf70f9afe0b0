//! The settings of the branch gates. Commands are lines for `sh`, run at the root of a private copy.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Commands {
    pub commands: Vec<String>,
}

/// When this changes, expect that. Both are lists of gitignore patterns.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FanoutRule {
    pub when: Vec<String>,
    pub expect: Vec<String>,
    /// The expected file has to be a new one.
    #[serde(default)]
    pub new: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct RealWorld {
    pub ui: Option<Screenshot>,
    pub migration: Option<Migration>,
    /// Where the variable CI is not set, leave these runs to CI, at grade B.
    pub only_in_ci: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Screenshot {
    /// Gitignore patterns for the files that make a change one of the UI.
    pub paths: Vec<String>,
    /// Writes a PNG to `$TOUCHSTONE_SCREENSHOT`, and prints the page's text.
    pub command: String,
    /// What the text has to contain.
    #[serde(default)]
    pub expect: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Migration {
    /// Gitignore patterns for migrations.
    pub paths: Vec<String>,
    /// Applies every migration that is pending.
    pub up: String,
    /// Undoes the branch's migrations, whose changed files are the lines of `$TOUCHSTONE_MIGRATIONS`.
    pub down: String,
    /// Prints the schema.
    pub schema: String,
}

/// Makes and removes a test database, whose name is in `$TOUCHSTONE_DATABASE`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Database {
    pub create: String,
    pub drop: String,
}
