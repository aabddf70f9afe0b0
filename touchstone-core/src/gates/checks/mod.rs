//! `checks`: the commands that a repository's notes for agents list must pass.
//!
//! The list is read from the base, so a branch cannot shorten it. With `make lint` in a block under `## Checks` in
//! `AGENTS.md`, a branch fails if that command fails on it and passes on the base.

mod edits;
pub(crate) mod notes;

use self::notes::Check;
use super::Gate;
use super::context::GateContext;
use super::declaration::{Circumstance, Declaration, Lane, OptIn, RunsOn, ScoreRule};
use super::measurement::Measurement;
use crate::change::tool_copy::{ToolCopy, ToolShell};
use crate::host::process::abridged;
use crate::language::FileClass;
use crate::model::{Error, Finding, FindingKind, GateName, Result, counted};

pub(crate) struct Checks;

struct Failure {
    /// As in "`make lint` fails".
    problem: &'static str,
    evidence: String,
    is_on_the_base_too: bool,
}

impl Gate for Checks {
    fn declaration(&self) -> Declaration {
        Declaration {
            runs_by_default: RunsOn::Branches,
            opt_in: OptIn::Always,
            // A check may run the tests, with their servers.
            lane: Lane::Alone,
            needs: &[],
            record_depends_on: &[Circumstance::Machine],
            score: ScoreRule { weight: 0, is_hard: true, position: 3 },
        }
    }

    fn measure(&self, context: &GateContext<'_>) -> Result<Measurement> {
        let scope = context.change.scope;
        let Some(listed) = notes::listed_in(scope.committed_bases().next().unwrap_or(&scope.tree))? else {
            return Ok(Measurement::not_applicable("the base lists none", []));
        };
        let mut copy = context.tool_copy(GateName::Checks)?;
        let mut findings = edits::notes(context.change, &listed.checks)?;
        for check in &listed.checks {
            context.change.progress.stage(&check.command, None);
            if let Some(failure) = try_check(&mut copy, check)? {
                findings.push(finding(listed.file, check, &failure));
            }
        }
        Ok(Measurement::of(format!("{} from {}", counted(listed.checks.len(), "command"), listed.file), findings))
    }
}

fn try_check(copy: &mut ToolCopy<'_>, check: &Check) -> Result<Option<Failure>> {
    let scope = copy.change.scope;
    let failure = match failure_of(&copy.hold(&scope.tree)?, &check.command) {
        Err(Error::Unmeasured { message, .. }) if check.is_advisory => Some(Failure::new("cannot be run", message)),
        failure => failure?,
    };
    let Some(mut failure) = failure else { return Ok(None) };
    if scope.base_commit().is_some() && !check.is_advisory {
        failure.is_on_the_base_too = fails_on_the_base(copy, &check.command)?;
    }
    Ok(Some(failure))
}

fn fails_on_the_base(copy: &mut ToolCopy<'_>, command: &str) -> Result<bool> {
    // A red base excuses the branch, and may have been red only for want of a tool. So only a green one is remembered.
    let is_lasting = |fails: &bool| !fails;
    match copy.on_base(command, is_lasting, |shell| Ok(failure_of(shell, command)?.is_some())) {
        Err(Error::Unmeasured { .. }) => Ok(false),
        fails => fails,
    }
}

fn failure_of(shell: &ToolShell<'_>, command: &str) -> Result<Option<Failure>> {
    let ended = shell.run_line(command, &[])?;
    if !ended.status.success() {
        return Ok(Some(Failure::new("fails", ended.text())));
    }
    let mut disturbed = shell.disturbed()?;
    disturbed.retain(|path| shell.change.languages.class_of(path) != Some(FileClass::Residue));
    if disturbed.is_empty() {
        return Ok(None);
    }
    Ok(Some(Failure::new("leaves the tree changed", disturbed.join("\n"))))
}

impl Failure {
    fn new(problem: &'static str, evidence: String) -> Self {
        Self { problem, evidence, is_on_the_base_too: false }
    }
}

fn finding(file: &str, check: &Check, failure: &Failure) -> Finding {
    let also = if failure.is_on_the_base_too { ", as it does on the base" } else { "" };
    let finding = Finding::new(FindingKind::CheckFailed, file, &check.command, "")
        .saying(format!("`{}` {}{also}", check.command, failure.problem), "Make it pass.")
        .showing(abridged(&failure.evidence));
    Finding { blocking: !failure.is_on_the_base_too && !check.is_advisory, ..finding }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_check_blocks_unless_it_is_advisory_or_was_red() {
        let blocks = |is_on_the_base_too, is_advisory| {
            let failure = Failure { is_on_the_base_too, ..Failure::new("fails", String::new()) };
            finding("a", &Check { command: "b".into(), is_advisory }, &failure).blocking
        };
        assert_eq!([blocks(false, false), blocks(true, false), blocks(false, true)], [true, false, false]);
    }
}
