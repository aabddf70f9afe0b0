//! Translates between the hooks and each host: a payload becomes an [`Event`], and a [`Decision`] becomes a reply.

mod claude;
mod copilot;

use std::path::PathBuf;

use serde_json::Value;

use super::{Decision, Event};

/// The program that runs the agent and calls the hook.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Host {
    Claude,
    Copilot,
}

impl Host {
    /// `None` for an event that needs no judging. An error says what is wrong with the payload.
    pub(super) fn event(self, payload: &Value) -> Result<Option<Event>, String> {
        match self {
            Self::Claude => claude::event(payload),
            Self::Copilot => copilot::event(payload),
        }
    }

    /// The line of JSON that tells the host this decision.
    pub(super) fn reply(self, payload: &Value, decision: &Decision) -> String {
        let permission = match decision {
            Decision::Tell(_) => None,
            Decision::Ask(_) => Some("ask"),
            Decision::Refuse(_) => Some("deny"),
        };
        let (Decision::Tell(text) | Decision::Ask(text) | Decision::Refuse(text)) = decision;
        let message = format!("Touchstone: {text}");
        let reply = match self {
            Self::Claude => claude::reply(payload, permission, &message),
            Self::Copilot => copilot::reply(permission, &message),
        };
        format!("{reply}\n")
    }
}

/// The text in the first of these fields that holds any.
fn text_field<'v>(object: &'v Value, names: &[&str]) -> Result<&'v str, String> {
    match names.iter().find_map(|name| object[name].as_str()) {
        Some(text) => Ok(text),
        None => Err(format!("it has no `{}`", names[0])),
    }
}

/// The path in one of these fields of a tool's input, taken from the payload's working folder.
fn path_field(payload: &Value, input: &Value, names: &[&str]) -> Result<PathBuf, String> {
    let folder = text_field(payload, &["cwd"])?;
    let path = text_field(input, names)?;
    Ok(PathBuf::from(folder).join(path))
}
