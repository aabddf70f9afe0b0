//! The `[[fanout]]` tables of `touchstone.toml`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::change::policy::loosening::Review;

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

impl FanoutRule {
    pub(crate) fn patterns(&self) -> impl Iterator<Item = &String> {
        self.when.iter().chain(&self.expect)
    }
}

/// Rules are compared whole, so one that is changed in any field counts as dropped.
pub(crate) fn hold_to(rules: &mut Vec<FanoutRule>, base: &[FanoutRule], review: &mut Review<'_>) {
    review.refuse_removals(rules, base, "drops the fan-out rule");
}
