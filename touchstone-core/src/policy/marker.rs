//! The `.crap-gated` marker: thresholds and exempt paths.

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

pub const CRAP_MARKER: &str = ".crap-gated";
pub const COMMENT_MARKER: &str = ".comment-gated";
pub const MUTATION_MARKER: &str = ".mutation-gated";

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Threshold {
    CrapSoft,
    CrapHard,
    MainComplexity,
    CognitiveComplexity,
}

impl Threshold {
    pub const ALL: [Self; 4] = [Self::CrapSoft, Self::CrapHard, Self::MainComplexity, Self::CognitiveComplexity];

    pub fn default_value(self) -> f64 {
        match self {
            Self::CrapSoft => 6.0,
            Self::CrapHard => 8.0,
            Self::MainComplexity => 5.0,
            Self::CognitiveComplexity => 15.0,
        }
    }

    pub fn key(self) -> String {
        crate::model::spelled(&self)
    }
}

pub type Thresholds = std::collections::BTreeMap<Threshold, f64>;

pub fn is_valid_threshold(value: f64) -> bool {
    value.is_finite() && value >= 0.0
}

#[derive(Debug, Default, PartialEq)]
pub struct Marker {
    pub thresholds: Thresholds,
    pub patterns: Vec<String>,
}

impl Marker {
    pub fn parse(text: &str) -> Result<Self> {
        let mut marker = Self::default();
        for (index, line) in text.lines().map(str::trim).enumerate() {
            marker
                .add(line)
                .map_err(|(problem, remedy)| Error::setup(format!("{CRAP_MARKER}:{}: {problem}", index + 1), remedy))?;
        }
        Ok(marker)
    }

    fn add(&mut self, line: &str) -> Result<(), (String, String)> {
        if line.is_empty() || line.starts_with('#') {
            return Ok(());
        }
        let keys = Threshold::ALL.map(Threshold::key);
        let form = format!("Write `key = number`, where the key is one of {}.", keys.join(", "));
        let setting = line.split_once('=').filter(|(key, _)| !key.contains(['/', '*', '\\']));
        let Some((key, value)) = setting else {
            if keys.iter().any(|key| line.split([' ', '\t', ':']).next() == Some(key)) {
                return Err((format!("`{line}` has no `=`"), form));
            }
            let checked = GitignoreBuilder::new("").allow_unclosed_class(false).add_line(None, line).map(drop);
            checked.map_err(|cause| (cause.to_string(), "Write a gitignore pattern, such as `web/`.".to_owned()))?;
            self.patterns.push(line.to_owned());
            return Ok(());
        };
        let (key, value) = (key.trim(), value.split('#').next().unwrap_or_default().trim());
        let Some(threshold) = Threshold::ALL.into_iter().find(|threshold| threshold.key() == key) else {
            return Err((format!("unknown key `{key}`"), form));
        };
        let Some(number) = value.parse().ok().filter(|&number| is_valid_threshold(number)) else {
            return Err((format!("`{value}` is not a number from 0 up"), form));
        };
        match self.thresholds.insert(threshold, number) {
            Some(earlier) if earlier != number => Err((format!("`{key}` is set twice"), "Keep one line.".to_owned())),
            _ => Ok(()),
        }
    }
}

/// The matcher for patterns that `Marker::parse` accepted.
pub fn matcher(patterns: &[String]) -> Gitignore {
    let mut builder = GitignoreBuilder::new("");
    for pattern in patterns {
        let _ = builder.add_line(None, pattern);
    }
    builder.build().unwrap_or_else(|_| Gitignore::empty())
}

pub fn covers(patterns: &[String], path: &str) -> bool {
    matcher(patterns).matched_path_or_any_parents(path, false).is_ignore()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn settings_and_patterns_are_told_apart() {
        let marker = Marker::parse("# note\r\n  crap-hard=12.5 # why \r\n\r\n web/ \r\ndata/a=b/*.txt\r\n").unwrap();
        assert_eq!(marker.thresholds, [(Threshold::CrapHard, 12.5)].into());
        assert_eq!(marker.patterns, ["web/", "data/a=b/*.txt"]);
    }

    #[test]
    fn a_bad_line_is_named() {
        for line in ["crap-hrad = 3", "crap-hard = many", "crap-hard = NaN", "crap-hard = -1", "crap-hard: 9", "a[b"] {
            let error = Marker::parse(&format!("# first\n{line}")).unwrap_err();
            assert!(error.to_string().starts_with(".crap-gated:2: "), "{line}: {error}");
        }
    }
}
