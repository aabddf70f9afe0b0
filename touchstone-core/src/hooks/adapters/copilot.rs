//! Copilot CLI spells a payload in its own way or in Claude's, after the name of the event in the manifest.

use std::path::Path;

use serde_json::{Value, json};

use super::{path, text};
use crate::hooks::{Action, EditedFile, Event};

const PATCH_HEADERS: [&str; 4] = ["*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "];

pub fn event(payload: &Value) -> Result<Option<Event>, String> {
    let either = |names: [&str; 2]| names.into_iter().find_map(|name| payload.get(name));
    let (name, folder) = (text(payload, &["toolName", "tool_name"])?, text(payload, &["cwd"])?);
    let result = either(["toolResult", "tool_result"]);
    if result.is_some_and(|result| text(result, &["resultType", "result_type"]).is_ok_and(|kind| kind != "success")) {
        return Ok(None);
    }
    let given = either(["toolArgs", "tool_input"]).unwrap_or(&Value::Null);
    let input = &given.as_str().and_then(|json| serde_json::from_str(json).ok()).unwrap_or(given.clone());
    let file = || path(payload, input, &["path", "file_path"]);
    let patch = input.as_str().or(text(input, &["input", "patch"]).ok());
    let action = match (name.to_lowercase().as_str(), patch) {
        ("bash", _) => Action::Shell(text(input, &["command"])?.to_owned()),
        ("view" | "read", _) => Action::Read(file()?),
        ("str_replace_editor", _) if input["command"] == "view" => Action::Read(file()?),
        ("apply_patch" | "edit", Some(patch)) => Action::Edit(patched(Path::new(folder), patch)),
        ("apply_patch" | "create" | "edit" | "write" | "str_replace_editor", _) => {
            Action::Edit(vec![EditedFile { path: file()?, ..Default::default() }])
        }
        _ => Action::Tool { name: name.to_owned(), input: input.clone() },
    };
    let agent = text(payload, &["sessionId", "session_id"]).unwrap_or_default().to_owned();
    let has_run = result.is_some() || payload["hook_event_name"] == "PostToolUse";
    Ok(Some(Event { agent, folder: folder.into(), has_run, action }))
}

fn patched(folder: &Path, patch: &str) -> Vec<EditedFile> {
    let paths = patch.lines().filter_map(|line| PATCH_HEADERS.iter().find_map(|header| line.strip_prefix(header)));
    paths.map(|path| EditedFile { path: folder.join(path.trim()), ..Default::default() }).collect()
}

pub fn reply(permission: Option<&str>, text: &str) -> Value {
    match permission {
        Some(decision) => json!({ "permissionDecision": decision, "permissionDecisionReason": text }),
        None => json!({ "additionalContext": text }),
    }
}
