//! Recognises the tools of GitHub's MCP server that may publish work.

use std::path::Path;

use serde_json::Value;

use super::gh::Request;
use super::{Act, Collector, Plans};
use touchstone_core::Result;
use touchstone_core::client::Checkout;

/// The acts of a call to the tool `name`, made by an agent that works in `folder`.
pub(crate) fn of_tool(name: &str, input: &Value, folder: &Path) -> Result<Vec<Act>> {
    let Some(request) = request(without_prefix(name), input) else { return Ok(Vec::new()) };
    let Some(checkout) = Checkout::around(folder) else { return Ok(Vec::new()) };
    let mut collector = Collector::default();
    collector.github_request(checkout, repository(input).as_deref(), request, &Plans::default())?;
    Ok(collector.acts)
}

/// Each host puts the server's name before the tool's, as in `mcp__github__push_files` or `github-push_files`.
fn without_prefix(name: &str) -> &str {
    let name = name.rsplit_once(['-', '/']).map_or(name, |(_, tool)| tool);
    name.rsplit_once("__").map_or(name, |(_, tool)| tool)
}

fn request(tool: &str, input: &Value) -> Option<Request> {
    match tool {
        "create_pull_request" if input["draft"] != true => {
            Some(Request::Create { head: text(input, "head"), base: text(input, "base") })
        }
        "merge_pull_request" => Some(Request::ReadyOrMerge { selector: pull_number(input) }),
        "update_pull_request" if input["draft"] == false => {
            Some(Request::ReadyOrMerge { selector: pull_number(input) })
        }
        "push_files" | "create_or_update_file" | "delete_file" => {
            Some(Request::Write { branch: text(input, "branch")? })
        }
        _ => None,
    }
}

fn text(input: &Value, field: &str) -> Option<String> {
    input[field].as_str().map(str::to_owned)
}

/// The field has two spellings, and holds a number or a string.
fn pull_number(input: &Value) -> Option<String> {
    let number = input.get("pullNumber").or(input.get("pull_number"))?;
    Some(number.to_string().replace('"', ""))
}

fn repository(input: &Value) -> Option<String> {
    let owner = input["owner"].as_str()?;
    let name = input["repo"].as_str()?;
    Some(format!("{owner}/{name}"))
}
