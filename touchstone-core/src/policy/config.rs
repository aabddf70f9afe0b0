//! `touchstone.toml`.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use globset::{Glob, GlobSet};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::battery::{Commands, Database, FanoutRule, RealWorld};
use super::marker::{Thresholds, is_valid_threshold};
use super::pipeline::PipelineSettings;
use crate::language::line_at;
use crate::{Error, Operator, Result};

pub const CONFIG_FILE: &str = "touchstone.toml";

/// The optional settings in `touchstone.toml`.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// The branches that work is merged into. The first is the default base.
    pub base_branches: Vec<String>,
    /// Ignored files and folders that tests need and that are too large to copy. Tests can write to them, and mutants cannot.
    pub link: Vec<String>,
    /// Further folders that a mutant's tests may write to: absolute, under `~`, or relative to the checkout.
    pub writable: BTreeSet<String>,
    pub confinement: ConfinementSetting,
    /// The same keys as in `.crap-gated`, which wins where both set one.
    pub thresholds: Thresholds,
    pub mutation: MutationSettings,
    /// Type checkers besides those that are found, such as `tsc --noEmit`. Each prints `path:line: message` or tsc's form.
    pub types: Commands,
    /// Formatters and fixers, which write to the files.
    pub cleanliness: Commands,
    pub fanout: Vec<FanoutRule>,
    pub realworld: RealWorld,
    pub database: Option<Database>,
    pub pipeline: PipelineSettings,
    /// One table for each language, by its name in lower case.
    pub languages: BTreeMap<String, LanguageSettings>,
}

/// Whether mutants run confined. Ordered from the strictest to the loosest.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ConfinementSetting {
    /// Where the system offers no confinement, mutation does not run, except in CI.
    #[default]
    Required,
    /// There, mutants run unconfined.
    IfAvailable,
    Off,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct MutationSettings {
    /// Calls in which nothing is mutated, as globs over the callee as written, such as `metrics.*`.
    pub exclude_calls: BTreeSet<String>,
    pub exclude_operators: BTreeSet<Operator>,
}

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
        Duration::from_secs(self.test_timeout_seconds.unwrap_or(600).into())
    }
}

impl Config {
    pub fn loosens_confinement(&self) -> bool {
        !self.writable.is_empty() || self.confinement != ConfinementSetting::Required
    }

    pub fn parse(text: &str, languages: &[&str]) -> Result<Self> {
        let config: Self = parse_toml(CONFIG_FILE, text, "`touchstone schema config` lists the keys.")?;
        let refuse = |word: &str, problem: String, remedy: String| {
            let line = text.lines().position(|line| !line.trim().starts_with('#') && line.contains(word));
            Err(Error::setup(format!("{CONFIG_FILE}:{}: {problem}", line.unwrap_or(0) + 1), remedy))
        };
        if let Some(name) = config.languages.keys().find(|name| !languages.contains(&name.as_str())) {
            return refuse(
                name,
                format!("unknown language `{name}`"),
                format!("Use one of: {}.", languages.join(", ")),
            );
        }
        if let Some((key, value)) = config.thresholds.iter().find(|(_, value)| !is_valid_threshold(**value)) {
            return refuse(&key.key(), format!("`{value}` is out of range"), "Use a number from 0 up.".into());
        }
        if config.writable.iter().any(|path| path.trim().is_empty()) {
            return refuse(
                "writable",
                "`writable` has an empty path".into(),
                "Name a folder, such as `~/.shop`.".into(),
            );
        }
        let entry_points = config.languages.values().flat_map(|settings| &settings.entry_points);
        for pattern in entry_points.chain(&config.mutation.exclude_calls) {
            if let Err(cause) = Glob::new(pattern) {
                return refuse(pattern, cause.to_string(), "Write a glob, such as `metrics.*`.".into());
            }
        }
        let rules = config.fanout.iter().flat_map(|rule| [&rule.when, &rule.expect]);
        let (ui, migration) = (&config.realworld.ui, &config.realworld.migration);
        for pattern in rules
            .chain(ui.iter().map(|ui| &ui.paths))
            .chain(migration.iter().map(|migration| &migration.paths))
            .flatten()
        {
            if let Err(cause) =
                ignore::gitignore::GitignoreBuilder::new("").allow_unclosed_class(false).add_line(None, pattern)
            {
                return refuse(pattern, cause.to_string(), "Write a gitignore pattern, such as `web/`.".into());
            }
        }
        Ok(config)
    }
}

/// The matcher for globs that `Config::parse` accepted.
pub fn globs(patterns: &BTreeSet<String>) -> GlobSet {
    GlobSet::new(patterns.iter().filter_map(|pattern| Glob::new(pattern).ok())).unwrap_or_default()
}

pub fn parse_toml<T: DeserializeOwned>(file: &str, text: &str, remedy: &str) -> Result<T> {
    toml::from_str(text).map_err(|cause| {
        let line = line_at(text.as_bytes(), cause.span().map_or(0, |span| span.start));
        Error::setup(format!("{file}:{line}: {}", cause.message()), format!("Correct that line. {remedy}"))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bad_key_or_value_is_named_with_its_line() {
        let cases = [
            "[mutation]\nexclude = []",
            "[thresholds]\ncrap-hrad = 3",
            "[thresholds]\ncrap-hard = -3",
            "# cobol\n[languages.cobol]",
            "[languages.toy]\nlibrary = 'yes'",
            "[mutation]\nexclude_calls = ['a[']",
        ];
        for text in cases {
            let error = Config::parse(text, &["toy"]).unwrap_err();
            assert!(error.to_string().starts_with("touchstone.toml:2: "), "{text}: {error}");
        }
    }
}
