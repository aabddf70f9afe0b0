//! What a gate is given.

use super::declaration::Circumstance;
use super::declaration_of;
use super::policy::Policy;
use super::scope::GatedScope;
use crate::change::change_set::ChangeSet;
use crate::change::tool_copy::{BaseResults, ToolCopy};
use crate::host::records::Records;
use crate::language::Coverage;
use crate::model::{CheckRequest, GateName, Result, digest};
use crate::testing::session::TestSession;

pub(crate) struct GateContext<'a> {
    pub request: &'a CheckRequest,
    pub gated: &'a GatedScope,
    pub change: &'a ChangeSet<'a>,
    pub tests: TestSession<'a>,
    pub records: Records,
    /// From the report that the request names.
    pub imported_coverage: Option<Coverage>,
}

impl<'a> GateContext<'a> {
    pub(crate) fn policy(&self) -> &'a Policy {
        &self.gated.policy
    }

    /// A private copy in which a gate can run commands other than tests.
    pub(crate) fn tool_copy(&self, gate: GateName) -> Result<ToolCopy<'a>> {
        let base_results = if self.request.fresh {
            BaseResults::Fresh
        } else {
            BaseResults::Reused { circumstances: self.circumstances(gate)? }
        };
        Ok(ToolCopy::new(self.change, self.tests.processes, base_results))
    }

    /// The present state of what the gate declares its record to depend on.
    pub(crate) fn circumstances(&self, gate: GateName) -> Result<String> {
        let mut states = Vec::new();
        for circumstance in declaration_of(gate).record_depends_on {
            match (circumstance, &self.request.plan) {
                (Circumstance::Toolchain, _) => states.push(self.tests.toolchain()?),
                (Circumstance::Plan, Some(plan)) => {
                    states.push(format!("the plan {}", digest(&[&serde_json::json!(plan).to_string()])));
                }
                (Circumstance::Ci, _) if is_in_ci() => states.push("in CI".to_owned()),
                (Circumstance::Plan | Circumstance::Ci | Circumstance::Machine, _) => {}
            }
        }
        Ok(states.join("; "))
    }
}

pub(crate) fn is_in_ci() -> bool {
    std::env::var_os("CI").is_some()
}
