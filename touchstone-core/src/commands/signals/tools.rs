//! The signals that another program takes.

use super::not_taken;
use crate::change::tool_copy::{ToolCopy, not_run};
use crate::language::{Tool, ToolJob};
use crate::model::{CommitId, Error, Result};

/// A language whose source changed and that has no tool leaves the whole signal unmeasured.
fn tools(copy: &ToolCopy<'_>, job: ToolJob<'_>) -> Result<Vec<Tool>> {
    let mut all = Vec::new();
    for part in copy.change.by_language.iter().filter(|part| part.changes_source()) {
        let mut changed = part.files().new.clone();
        // A file that is removed can break an interface, and cannot hold a risky pattern.
        if !matches!(job, ToolJob::Security) {
            changed.extend_from_slice(&part.files().old);
        }
        let tools = copy.tools(part, &copy.change.scope.tree, job, &changed)?;
        if tools.is_empty() && !changed.is_empty() {
            return Err(not_taken(&format!("this {} project has no tool for it", part.language.name())));
        }
        all.extend(tools);
    }
    Ok(all)
}

/// A line for each change that breaks a public interface.
pub(super) fn api_breaks(copy: &mut ToolCopy<'_>, commit: &CommitId) -> Result<Vec<String>> {
    let scope = copy.change.scope;
    let base = scope.base_commit().ok_or_else(|| not_taken("there is no base"))?;
    let scratch = copy.processes.scratch_path("api");
    std::fs::create_dir(&scratch).map_err(Error::file(&scratch))?;
    let mut breaks = Vec::new();
    for tool in tools(copy, ToolJob::Api { base: base.as_str(), commit: commit.as_str(), scratch: &scratch })? {
        if let Some(words) = &tool.on_base {
            copy.hold(scope.base())?.run_tool(&tool, words)?;
        }
        let ended = copy.hold(&scope.tree)?.run_tool(&tool, &tool.words)?;
        let marked = ended.lines().filter(|line| tool.break_mark.is_none_or(|mark| line.contains(mark)));
        let found: Vec<String> = marked.map(|line| line.trim().to_owned()).collect();
        if !ended.status.success() && found.is_empty() {
            return Err(not_run(&tool.name, "failed", &ended));
        }
        breaks.extend(found);
    }
    Ok(breaks)
}

/// Those on the lines that the branch adds.
pub(super) fn risky_patterns(copy: &mut ToolCopy<'_>) -> Result<Vec<String>> {
    let change = copy.change;
    let mut found = Vec::new();
    for tool in tools(copy, ToolJob::Security)? {
        for pattern in copy.hold(&change.scope.tree)?.diagnostics(&tool)? {
            if change.is_added(&pattern.path, pattern.line)? {
                found.push(format!("{}:{}: {}", pattern.path, pattern.line, pattern.message));
            }
        }
    }
    Ok(found)
}
