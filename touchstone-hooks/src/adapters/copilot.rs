//! Reads Copilot CLI's hook payloads, and writes its replies.
//!
//! Copilot spells a payload's fields in its own way (`toolName`) or in Claude Code's (`tool_name`), depending on how
//! the manifest spells the event. Both are accepted.

use std::path::Path;

use serde_json::{Value, json};

use super::{path_field, text_field};
use crate::{Action, EditedFile, Event};

/// The lines of a patch that name a file.
const PATCH_HEADERS: [&str; 4] = ["*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "];

pub(super) fn event(payload: &Value) -> Result<Option<Event>, String> {
    let tool = text_field(payload, &["toolName", "tool_name"])?;
    let folder = Path::new(text_field(payload, &["cwd"])?);
    let result = payload.get("toolResult").or(payload.get("tool_result"));
    if result.is_some_and(is_failure) {
        return Ok(None);
    }
    let action = action(tool, payload, folder)?;
    let agent = text_field(payload, &["sessionId", "session_id"]).unwrap_or_default().to_owned();
    let has_run = result.is_some() || payload["hook_event_name"] == "PostToolUse";
    Ok(Some(Event { agent, folder: folder.to_owned(), has_run, action }))
}

fn is_failure(result: &Value) -> bool {
    text_field(result, &["resultType", "result_type"]).is_ok_and(|kind| kind != "success")
}

fn action(tool: &str, payload: &Value, folder: &Path) -> Result<Action, String> {
    let input = tool_input(payload);
    let file = || path_field(payload, &input, &["path", "file_path"]);
    let name = tool.to_lowercase();
    if matches!(name.as_str(), "apply_patch" | "edit")
        && let Some(patch) = patch_text(&input)
    {
        return Ok(Action::Edit(patched_files(folder, patch)));
    }
    let action = match name.as_str() {
        "bash" => Action::Shell(text_field(&input, &["command"])?.to_owned()),
        "view" | "read" => Action::Read(file()?),
        "str_replace_editor" if input["command"] == "view" => Action::Read(file()?),
        "apply_patch" | "create" | "edit" | "write" | "str_replace_editor" => {
            Action::Edit(vec![EditedFile { path: file()?, ..Default::default() }])
        }
        _ => Action::Tool { name: tool.to_owned(), input },
    };
    Ok(action)
}

/// The tool's input, which may arrive as JSON inside a string.
fn tool_input(payload: &Value) -> Value {
    let Some(input) = payload.get("toolArgs").or(payload.get("tool_input")) else { return Value::Null };
    if let Some(text) = input.as_str()
        && let Ok(decoded) = serde_json::from_str(text)
    {
        return decoded;
    }
    input.clone()
}

/// A patch is the whole input, or one of its fields.
fn patch_text(input: &Value) -> Option<&str> {
    input.as_str().or(text_field(input, &["input", "patch"]).ok())
}

fn patched_files(folder: &Path, patch: &str) -> Vec<EditedFile> {
    let mut files = Vec::new();
    for line in patch.lines() {
        if let Some(path) = PATCH_HEADERS.iter().find_map(|header| line.strip_prefix(header)) {
            files.push(EditedFile { path: folder.join(path.trim()), ..Default::default() });
        }
    }
    files
}

/// A permission answers a call that has yet to run. Without one, the message is a remark on a call that has run.
pub(super) fn reply(permission: Option<&str>, message: &str) -> Value {
    match permission {
        Some(permission) => json!({ "permissionDecision": permission, "permissionDecisionReason": message }),
        None => json!({ "additionalContext": message }),
    }
}
