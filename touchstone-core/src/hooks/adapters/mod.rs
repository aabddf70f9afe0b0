//! Each host's payloads and replies.

mod claude;
mod copilot;

use std::path::PathBuf;

use serde_json::Value;

use super::{Decision, Event};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Host {
    Claude,
    Copilot,
}

impl Host {
    /// `None` for an event that is not about a tool.
    pub(super) fn event(self, payload: &[u8]) -> Result<Option<Event>, String> {
        let payload: Value = serde_json::from_slice(payload).map_err(|cause| cause.to_string())?;
        match self {
            Self::Claude => claude::event(&payload),
            Self::Copilot => copilot::event(&payload),
        }
    }

    pub(super) fn reply(self, decision: &Decision) -> String {
        let signed = |text: &str| format!("Touchstone: {text}");
        let (permission, text) = match decision {
            Decision::Tell(text) => (None, signed(text)),
            Decision::Ask(text) => (Some("ask"), signed(text)),
            Decision::Refuse(text) => (Some("deny"), signed(text)),
        };
        let reply = if self == Self::Claude { claude::reply } else { copilot::reply };
        format!("{}\n", reply(permission, &text))
    }
}

/// The first of these fields that holds text.
fn text<'v>(object: &'v Value, names: &[&str]) -> Result<&'v str, String> {
    names.iter().find_map(|name| object[name].as_str()).ok_or_else(|| format!("it has no `{}`", names[0]))
}

fn path(payload: &Value, input: &Value, names: &[&str]) -> Result<PathBuf, String> {
    Ok(PathBuf::from(text(payload, &["cwd"])?).join(text(input, names)?))
}
