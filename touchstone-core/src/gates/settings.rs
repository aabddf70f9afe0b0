//! `touchstone.toml`. It gathers the gates' own settings, and says of each key whether a branch could loosen a gate
//! with it.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::cleanliness::CleanlinessSettings;
use super::fanout::settings::{self as fanout, FanoutRule};
use super::mutation::settings::MutationSettings;
use super::realworld::settings::{Database, RealWorld};
use super::types::TypesSettings;
use crate::change::change_set::SharedSettings;
use crate::change::policy::files::{CONFIG_FILE, parse_toml};
use crate::change::policy::loosening::Review;
use crate::change::policy::marker::{Thresholds, is_valid_threshold};
use crate::change::policy::patterns::{check_gitignore_pattern, check_glob};
use crate::change::policy::pipeline::PipelineSettings;
use crate::host::confinement::{ConfinementSetting, ConfinementSettings};
use crate::language::LanguageSettings;
use crate::model::{Error, Result, serde_name};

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
    pub types: TypesSettings,
    /// Formatters and fixers, which write to the files.
    pub cleanliness: CleanlinessSettings,
    pub fanout: Vec<FanoutRule>,
    pub realworld: RealWorld,
    pub database: Option<Database>,
    pub pipeline: PipelineSettings,
    /// One table for each language, by its name in lower case.
    pub languages: BTreeMap<String, LanguageSettings>,
}

impl Config {
    /// Puts back each setting of `base` that this loosens without a waiver.
    pub(super) fn hold_to(&mut self, base: &Self, review: &mut Review<'_>) {
        let Self {
            mutation,
            types,
            cleanliness,
            fanout,
            realworld,
            languages,
            link,
            database,
            pipeline,
            // `Policy::hold_to` holds these, together with the marker's.
            thresholds: _,
            // `hold_confinement_to` holds these.
            writable: _,
            confinement: _,
            // This chooses the base, so `default_base` holds it.
            base_branches: _,
        } = self;
        mutation.hold_to(&base.mutation, review);
        types.hold_to(&base.types, review);
        cleanliness.hold_to(&base.cleanliness, review);
        fanout::hold_to(fanout, &base.fanout, review);
        realworld.hold_to(&base.realworld, review);
        for (language, settings) in languages {
            settings.hold_to(&base.languages[language], language, review);
        }
        review.cannot_loosen(link);
        // Without a database, a migration is unmeasured.
        review.cannot_loosen(database);
        review.cannot_loosen(pipeline);
    }

    /// These settings guard the machine and not a gate, so they are held even where the base has opted in to nothing.
    pub(super) fn hold_confinement_to(&mut self, base: &Self, review: &mut Review<'_>) {
        review.refuse_additions(&mut self.writable, &base.writable, "lets mutants write to");
        let change = format!("sets `confinement` to `{}`", serde_name(&self.confinement));
        if self.confinement > base.confinement && review.refuses(CONFIG_FILE, &change) {
            self.confinement = base.confinement;
        }
    }

    pub(crate) fn shared(&self) -> SharedSettings<'_> {
        SharedSettings { languages: &self.languages, linked: &self.link }
    }

    pub(crate) fn confinement_settings(&self) -> ConfinementSettings<'_> {
        ConfinementSettings { setting: self.confinement, writable: &self.writable }
    }

    /// The result has a table for each of `languages`.
    pub fn parse(text: &str, languages: &[&str]) -> Result<Self> {
        let mut config: Self = parse_toml(CONFIG_FILE, text, "`touchstone schema config` lists the keys.")?;
        if let Err(Mistake { word, error }) = config.validate(languages) {
            let line = text.lines().position(|line| !line.trim().starts_with('#') && line.contains(&word));
            return Err(Error::setup(format!("{CONFIG_FILE}:{}: {error}", line.unwrap_or(0) + 1), error.remedy()));
        }
        for language in languages {
            config.languages.entry((*language).to_owned()).or_default();
        }
        Ok(config)
    }

    fn validate(&self, languages: &[&str]) -> Result<(), Mistake> {
        if let Some(name) = self.languages.keys().find(|name| !languages.contains(&name.as_str())) {
            let remedy = format!("Use one of: {}.", languages.join(", "));
            return Err(Mistake::at(name, Error::setup(format!("unknown language `{name}`"), remedy)));
        }
        if let Some((threshold, value)) = self.thresholds.iter().find(|(_, value)| !is_valid_threshold(**value)) {
            let error = Error::setup(format!("`{value}` is out of range"), "Use a number from 0 up.");
            return Err(Mistake::at(&threshold.key(), error));
        }
        if self.writable.iter().any(|path| path.trim().is_empty()) {
            let error = Error::setup("`writable` has an empty path", "Name a folder, such as `~/.shop`.");
            return Err(Mistake::at("writable", error));
        }
        let entry_points = self.languages.values().flat_map(|settings| &settings.entry_points);
        for glob in entry_points.chain(&self.mutation.exclude_calls) {
            check_glob(glob).map_err(|error| Mistake::at(glob, error))?;
        }
        for pattern in self.fanout.iter().flat_map(FanoutRule::patterns).chain(self.realworld.patterns()) {
            check_gitignore_pattern(pattern).map_err(|error| Mistake::at(pattern, error))?;
        }
        Ok(())
    }
}

/// A value that parses and will not do. `word` shows which line has it.
struct Mistake {
    word: String,
    error: Error,
}

impl Mistake {
    fn at(word: &str, error: Error) -> Self {
        Self { word: word.to_owned(), error }
    }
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
