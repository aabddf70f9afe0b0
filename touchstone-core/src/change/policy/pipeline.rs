//! The pipeline's settings. None of them reaches a gate.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct PipelineSettings {
    /// The model that agents run on; by default Claude Code's own choice.
    pub model: Option<String>,
    /// The model for triage; by default `haiku`.
    pub triage_model: Option<String>,
    /// Further permission rules for agents that run commands, such as `Bash(make *)`.
    pub allowed_tools: Vec<String>,
    /// Read-only commands that triage may run to gather evidence, such as `kubectl logs`.
    pub evidence_commands: Vec<String>,
    /// Rules that the QA agent holds each change to.
    pub house_rules: Vec<String>,
    /// Runs when a pull request is ready, with `$TOUCHSTONE_TICKET` and `$TOUCHSTONE_PULL_REQUEST`.
    pub handoff: Option<String>,
    /// How long a pull request of medium confidence waits for CI; by default 20.
    pub ci_minutes: Option<f64>,
    pub tracker: Tracker,
}

/// Where tickets other than GitHub's are read. Give one of `folder`, `command` and `mcp_server`.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Tracker {
    /// By default `local` with a folder, and otherwise `jira`.
    pub kind: Option<TrackerKind>,
    /// Holds `KEY.md` or `KEY-anything.md` for each ticket.
    pub folder: Option<String>,
    /// Prints the ticket whose key is in `$TOUCHSTONE_TICKET`, title first.
    pub command: Option<String>,
    /// The name of a server in `.mcp.json`.
    pub mcp_server: Option<String>,
    pub mcp_tool: Option<String>,
    /// The tool's arguments, in which `{ticket}` stands for the key.
    pub mcp_arguments: BTreeMap<String, String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum TrackerKind {
    Github,
    Jira,
    Linear,
    Local,
}
