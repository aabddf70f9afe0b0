//! Reads Claude Code's hook payloads, and writes its replies.

use serde_json::{Value, json};

use super::{path_field, text_field};
use crate::{Action, EditedFile, Event};

pub(super) fn event(payload: &Value) -> Result<Option<Event>, String> {
    let has_run = match text_field(payload, &["hook_event_name"])? {
        "PreToolUse" => false,
        "PostToolUse" | "PostToolUseFailure" => true,
        _ => return Ok(None),
    };
    let action = action(payload)?;
    let folder = text_field(payload, &["cwd"])?.into();
    let agent = format!("{} {}", payload["session_id"], payload["agent_id"]);
    Ok(Some(Event { agent, folder, has_run, action }))
}

fn action(payload: &Value) -> Result<Action, String> {
    let input = &payload["tool_input"];
    let action = match text_field(payload, &["tool_name"])? {
        "Bash" => Action::Shell(text_field(input, &["command"])?.to_owned()),
        // A monitor need not have a command.
        "Monitor" => Action::Shell(text_field(input, &["command"]).unwrap_or_default().to_owned()),
        "Read" => Action::Read(path_field(payload, input, &["file_path"])?),
        "Edit" | "Write" | "MultiEdit" | "NotebookEdit" => Action::Edit(vec![EditedFile {
            path: path_field(payload, input, &["file_path", "notebook_path"])?,
            before: text_before_edit(&payload["tool_response"]),
            cell: code_cell(input),
        }]),
        name => Action::Tool { name: name.to_owned(), input: input.clone() },
    };
    Ok(action)
}

fn text_before_edit(response: &Value) -> Option<String> {
    match response["originalFile"].as_str() {
        Some(text) => Some(text.to_owned()),
        None if response["type"] == "create" => Some(String::new()),
        None => None,
    }
}

/// The new source of a notebook's cell, unless the cell is prose.
fn code_cell(input: &Value) -> Option<String> {
    if input["cell_type"] == "markdown" {
        return None;
    }
    input["new_source"].as_str().map(str::to_owned)
}

/// A permission answers a call that has yet to run. Without one, the message is a remark on a call that has run.
pub(super) fn reply(payload: &Value, permission: Option<&str>, message: &str) -> Value {
    let output = match permission {
        Some(permission) => json!({
            "hookEventName": "PreToolUse",
            "permissionDecision": permission,
            "permissionDecisionReason": message,
        }),
        None => json!({ "hookEventName": payload["hook_event_name"], "additionalContext": message }),
    };
    json!({ "hookSpecificOutput": output })
}
