//! `cleanliness`: the configured formatters and fixers leave the branch's files as they are.
//!
//! They run in a private copy, so nothing of the user's is rewritten. With `commands = ["fmt ."]`, a branch fails if
//! `fmt .` changes a file that the branch touches. If it changes another file, that is a note.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Gate;
use super::context::GateContext;
use super::declaration::{Circumstance, Declaration, Lane, OptIn, RunsOn, ScoreRule};
use super::measurement::Measurement;
use crate::change::policy::loosening::Review;
use crate::change::tool_copy::{ToolShell, not_run};
use crate::host::process::abridged;
use crate::model::{Finding, FindingKind, GateName, Result, path_on_disk};

pub(crate) struct Cleanliness;

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct CleanlinessSettings {
    /// Lines for `sh`, run at the root of a private copy.
    pub commands: Vec<String>,
}

impl CleanlinessSettings {
    pub(super) fn hold_to(&mut self, base: &Self, review: &mut Review<'_>) {
        let Self { commands } = self;
        review.refuse_removals(commands, &base.commands, "drops the formatter");
    }
}

impl Gate for Cleanliness {
    fn declaration(&self) -> Declaration {
        Declaration {
            runs_by_default: RunsOn::Branches,
            opt_in: OptIn::Always,
            lane: Lane::Code,
            needs: &[],
            record_depends_on: &[Circumstance::Machine],
            score: ScoreRule { weight: 5, is_hard: false, position: 2 },
        }
    }

    fn measure(&self, context: &GateContext<'_>) -> Result<Measurement> {
        let commands = &context.policy().config.cleanliness.commands;
        if commands.is_empty() {
            return Ok(Measurement::not_applicable("no formatter is configured", []));
        }
        let tree = &context.change.scope.tree;
        let mut copy = context.tool_copy(GateName::Cleanliness)?;
        let mut findings = Vec::new();
        for command in commands {
            let shell = copy.hold(tree)?;
            let ended = shell.run_line(command, &[])?;
            let disturbed = shell.disturbed()?;
            if !ended.status.success() && disturbed.is_empty() {
                return Err(not_run(command, "fails, and changes nothing", &ended));
            }
            for path in disturbed.iter().filter(|path| tree.files.contains_key(path.as_str())) {
                findings.push(unclean(&shell, command, path)?);
            }
        }
        Ok(Measurement::of(commands.join("; "), findings))
    }
}

fn unclean(shell: &ToolShell<'_>, command: &str, path: &str) -> Result<Finding> {
    let before = shell.change.scope.tree.source(path)?;
    let after = std::fs::read(shell.root().join(path_on_disk(path))).unwrap_or_default();
    let before = String::from_utf8_lossy(&before);
    let after = String::from_utf8_lossy(&after);
    let diff = similar::TextDiff::from_lines(&*before, &*after).unified_diff().context_radius(0).to_string();
    let finding = Finding::new(FindingKind::Unclean, path, command, "")
        .saying(format!("`{command}` changes this file"), "Run it, and commit the result.")
        .showing(abridged(&diff));
    // A file that the branch did not touch was like this before.
    Ok(Finding { blocking: shell.change.diff()?.iter().any(|file| file.path == path), ..finding })
}
