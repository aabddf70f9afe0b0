//! A language's table in `touchstone.toml`. Which of its keys can loosen a gate is in `change/policy/language.rs`.

use std::collections::BTreeSet;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const USUAL_TEST_TIMEOUT_SECONDS: u32 = 600;

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct LanguageSettings {
    /// The test command and its options, one word to an item.
    pub test_command: Vec<String>,
    /// Words put before each command that runs tests.
    pub launcher: Vec<String>,
    /// How long one suite may take unmutated; by default 600.
    pub test_timeout_seconds: Option<u32>,
    pub build_tags: Vec<String>,
    /// The folders of the projects whose tests are run; by default all that are found.
    pub roots: Vec<String>,
    /// Globs over `symbol` or `path:symbol` for code that is called from outside.
    pub entry_points: BTreeSet<String>,
    /// Whether others import this code, which keeps its public names alive; by default this is inferred.
    pub library: Option<bool>,
}

impl LanguageSettings {
    pub fn test_timeout(&self) -> Duration {
        Duration::from_secs(self.test_timeout_seconds.unwrap_or(USUAL_TEST_TIMEOUT_SECONDS).into())
    }

    /// A launcher may lead to another machine's files, as `docker exec` does, so a path from this one is of no use.
    pub fn has_launcher(&self) -> bool {
        !self.launcher.is_empty()
    }

    /// A command's words, behind the launcher's.
    pub fn launched<W: From<String>>(&self, words: impl IntoIterator<Item = W>) -> Vec<W> {
        self.launcher.iter().cloned().map(W::from).chain(words).collect()
    }
}
