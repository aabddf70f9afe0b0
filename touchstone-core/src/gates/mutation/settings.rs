//! The `[mutation]` table of `touchstone.toml`.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::change::policy::loosening::Review;
use crate::model::Operator;

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct MutationSettings {
    /// Calls in which nothing is mutated, as globs over the callee as written, such as `metrics.*`.
    pub exclude_calls: BTreeSet<String>,
    pub exclude_operators: BTreeSet<Operator>,
}

impl MutationSettings {
    pub(crate) fn hold_to(&mut self, base: &Self, review: &mut Review<'_>) {
        let Self { exclude_calls, exclude_operators } = self;
        review.refuse_additions(exclude_calls, &base.exclude_calls, "excludes calls to");
        review.refuse_additions(exclude_operators, &base.exclude_operators, "excludes the operator");
    }
}
