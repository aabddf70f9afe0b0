use serde_json::{Value, json};

use super::{path, text};
use crate::hooks::{Action, EditedFile, Event};

pub fn event(payload: &Value) -> Result<Option<Event>, String> {
    let has_run = match text(payload, &["hook_event_name"])? {
        "PreToolUse" => false,
        "PostToolUse" => true,
        _ => return Ok(None),
    };
    let (input, response) = (&payload["tool_input"], &payload["tool_response"]);
    let action = match text(payload, &["tool_name"])? {
        "Bash" => Action::Shell(text(input, &["command"])?.to_owned()),
        "Monitor" => Action::Shell(text(input, &["command"]).unwrap_or_default().to_owned()),
        "Read" => Action::Read(path(payload, input, &["file_path"])?),
        "Edit" | "Write" | "MultiEdit" | "NotebookEdit" => Action::Edit(vec![EditedFile {
            path: path(payload, input, &["file_path", "notebook_path"])?,
            before: response["originalFile"].as_str().or((response["type"] == "create").then_some("")).map(Into::into),
            cell: input["new_source"].as_str().filter(|_| input["cell_type"] != "markdown").map(Into::into),
        }]),
        name => Action::Tool { name: name.to_owned(), input: input.clone() },
    };
    let agent = format!("{} {}", payload["session_id"], payload["agent_id"]);
    Ok(Some(Event { agent, folder: text(payload, &["cwd"])?.into(), has_run, action }))
}

pub fn reply(permission: Option<&str>, text: &str) -> Value {
    json!({ "hookSpecificOutput": match permission {
        Some(decision) => json!({ "hookEventName": "PreToolUse", "permissionDecision": decision, "permissionDecisionReason": text }),
        None => json!({ "hookEventName": "PostToolUse", "additionalContext": text }),
    }})
}
