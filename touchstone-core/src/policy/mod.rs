//! What a repository asks of the gates.

pub mod battery;
pub mod config;
pub mod loosening;
pub mod marker;
pub mod pipeline;
pub mod waivers;

use ignore::gitignore::Gitignore;
use serde::Serialize;

use self::config::{CONFIG_FILE, Config, LanguageSettings};
use self::marker::{COMMENT_MARKER, CRAP_MARKER, MUTATION_MARKER, Marker, Threshold};
use crate::language::line_at;
use crate::{Error, Gate, Result};

#[derive(Debug, Clone, Serialize)]
pub struct Policy {
    pub crap_gated: bool,
    pub mutation_gated: bool,
    /// Lists of gitignore patterns. A path is exempt when every list says so.
    pub exempt: Vec<Vec<String>>,
    /// With the marker's thresholds merged in.
    pub config: Config,
    pub has_config_file: bool,
}

impl Policy {
    /// `read` gives the text of a file at the repository's root.
    pub fn read(languages: &[&str], read: impl Fn(&str) -> Result<Option<String>>) -> Result<Self> {
        let marker_text = read(CRAP_MARKER)?;
        let marker = Marker::parse(marker_text.as_deref().unwrap_or_default())?;
        let config_text = read(CONFIG_FILE)?;
        let mut config = Config::parse(config_text.as_deref().unwrap_or_default(), languages)?;
        config.thresholds.extend(marker.thresholds);
        for language in languages {
            config.languages.entry((*language).to_owned()).or_default();
        }
        let mutation_gated = read(MUTATION_MARKER)?.is_some();
        Ok(Self {
            crap_gated: marker_text.is_some(),
            mutation_gated,
            exempt: vec![marker.patterns],
            config,
            has_config_file: config_text.is_some(),
        })
    }

    pub fn threshold(&self, threshold: Threshold) -> f64 {
        self.config.thresholds.get(&threshold).copied().unwrap_or(threshold.default_value())
    }

    pub fn settings(&self, language: &str) -> &LanguageSettings {
        &self.config.languages[language]
    }

    pub fn opted_in(&self) -> Vec<Gate> {
        Gate::MARKED.into_iter().filter(|&gate| self.enables(gate)).collect()
    }

    pub fn enables(&self, gate: Gate) -> bool {
        match gate {
            Gate::Deadcode | Gate::Crap => self.crap_gated,
            Gate::Mutation => self.mutation_gated,
            _ => true,
        }
    }

    pub fn exemptions(&self) -> Exemptions {
        Exemptions(self.exempt.iter().map(|patterns| marker::matcher(patterns)).collect())
    }
}

pub struct Exemptions(Vec<Gitignore>);

impl Exemptions {
    pub fn cover(&self, path: &str) -> bool {
        self.0.iter().all(|patterns| patterns.matched_path_or_any_parents(path, false).is_ignore())
    }
}

pub const POLICY_FILES: [&str; 5] = [CRAP_MARKER, MUTATION_MARKER, COMMENT_MARKER, CONFIG_FILE, waivers::WAIVERS_FILE];

pub fn is_policy_file(path: &str) -> bool {
    POLICY_FILES.contains(&path)
}

/// The text of a file that people edit.
pub fn text_of(file: &str, bytes: &[u8]) -> Result<String> {
    let text = std::str::from_utf8(bytes).map_err(|cause| {
        Error::setup(format!("{file}:{}: not UTF-8", line_at(bytes, cause.valid_up_to())), "Save the file as UTF-8.")
    })?;
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}
