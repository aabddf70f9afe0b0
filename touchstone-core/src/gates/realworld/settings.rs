//! The `[realworld]` and `[database]` tables. Commands are lines for `sh`, run at the root of a private copy.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::change::policy::files::CONFIG_FILE;
use crate::change::policy::loosening::Review;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct RealWorld {
    pub ui: Option<Screenshot>,
    pub migration: Option<Migration>,
    /// Where the variable CI is not set, leave these runs to CI, at grade B.
    pub only_in_ci: bool,
}

impl RealWorld {
    pub(crate) fn hold_to(&mut self, base: &Self, review: &mut Review<'_>) {
        let Self { ui, migration, only_in_ci } = &*self;
        // Any change to a command may weaken it. Only a table that is new is known to be stricter.
        let changes_ui = base.ui.is_some() && *ui != base.ui;
        let changes_migration = base.migration.is_some() && *migration != base.migration;
        let defers_to_ci = *only_in_ci && !base.only_in_ci && *base != Self::default();
        let change = format!("changes [realworld] to {}", serde_json::json!(self));
        if (changes_ui || changes_migration || defers_to_ci) && review.refuses(CONFIG_FILE, &change) {
            *self = base.clone();
        }
    }

    pub(crate) fn patterns(&self) -> impl Iterator<Item = &String> {
        let of_ui = self.ui.iter().flat_map(|ui| &ui.paths);
        of_ui.chain(self.migration.iter().flat_map(|migration| &migration.paths))
    }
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
