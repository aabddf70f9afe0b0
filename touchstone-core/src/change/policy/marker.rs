//! The `.crap-gated` marker: thresholds and exempt paths.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::patterns::check_gitignore_pattern;
use crate::model::{Error, Result, serde_name};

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

    fn named(key: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|threshold| threshold.key() == key)
    }

    pub fn key(self) -> String {
        serde_name(&self)
    }
}

pub(crate) type Thresholds = std::collections::BTreeMap<Threshold, f64>;

pub(crate) fn is_valid_threshold(value: f64) -> bool {
    value.is_finite() && value >= 0.0
}

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Marker {
    pub thresholds: Thresholds,
    pub patterns: Vec<String>,
}

impl Marker {
    pub(crate) fn parse(text: &str) -> Result<Self> {
        let mut marker = Self::default();
        for (line, number) in text.lines().map(str::trim).zip(1..) {
            if line.is_empty() || line.starts_with('#') {
                continue;
            }
            let added = match line.split_once('=') {
                // A pattern may hold `=` too, as `data/a=b/` does.
                Some((key, value)) if !key.contains(['/', '*', '\\']) => marker.add_threshold(key.trim(), value),
                _ => marker.add_pattern(line),
            };
            added.map_err(|error| Error::setup(format!("{CRAP_MARKER}:{number}: {error}"), error.remedy()))?;
        }
        Ok(marker)
    }

    fn add_pattern(&mut self, line: &str) -> Result<()> {
        let first_word = line.split([' ', '\t', ':']).next().unwrap_or_default();
        if Threshold::named(first_word).is_some() {
            return Err(bad_threshold(format!("`{line}` has no `=`")));
        }
        check_gitignore_pattern(line)?;
        self.patterns.push(line.to_owned());
        Ok(())
    }

    fn add_threshold(&mut self, key: &str, value_and_comment: &str) -> Result<()> {
        let threshold = Threshold::named(key).ok_or_else(|| bad_threshold(format!("unknown key `{key}`")))?;
        let value = value_and_comment.split('#').next().unwrap_or_default().trim();
        let number = match value.parse() {
            Ok(number) if is_valid_threshold(number) => number,
            _ => return Err(bad_threshold(format!("`{value}` is not a number from 0 up"))),
        };
        match self.thresholds.insert(threshold, number) {
            Some(earlier) if earlier != number => Err(Error::setup(format!("`{key}` is set twice"), "Keep one line.")),
            _ => Ok(()),
        }
    }
}

fn bad_threshold(problem: String) -> Error {
    let keys = Threshold::ALL.map(Threshold::key).join(", ");
    Error::setup(problem, format!("Write `key = number`, where the key is one of {keys}."))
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
