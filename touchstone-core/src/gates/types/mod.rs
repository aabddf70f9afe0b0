//! `types`: a branch adds no error to those that a type checker finds on its base.
//!
//! So a project with old errors can still refuse new ones. If the base has two errors "x is not a number" in a file and
//! the branch has three, one is reported. The base is checked only when there is an error to explain.

mod rule;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Gate;
use super::context::GateContext;
use super::declaration::{Circumstance, Declaration, Lane, Need, OptIn, RunsOn, ScoreRule};
use super::measurement::Measurement;
use crate::change::change_set::ChangeSet;
use crate::change::policy::loosening::Review;
use crate::change::purpose::Purpose;
use crate::change::tool_copy::ToolCopy;
use crate::language::diagnostics::Diagnostic;
use crate::language::{Tool, ToolJob, Toolbox};
use crate::model::{Error, Finding, FindingKind, GateName, Result, counted};

pub(crate) struct Types;

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct TypesSettings {
    /// Lines for `sh`, run at the root of a private copy.
    pub commands: Vec<String>,
}

impl TypesSettings {
    pub(super) fn hold_to(&mut self, base: &Self, review: &mut Review<'_>) {
        let Self { commands } = self;
        review.refuse_removals(commands, &base.commands, "drops the type checker");
    }
}

impl Gate for Types {
    fn declaration(&self) -> Declaration {
        Declaration {
            runs_by_default: RunsOn::Branches,
            opt_in: OptIn::Always,
            lane: Lane::Code,
            needs: &[Need::TestInputs],
            record_depends_on: &[Circumstance::Toolchain, Circumstance::Machine],
            score: ScoreRule { weight: 0, is_hard: true, position: 6 },
        }
    }

    fn measure(&self, context: &GateContext<'_>) -> Result<Measurement> {
        let tree = &context.change.scope.tree;
        let mut findings = new_suppressions(context.change)?;
        findings.extend(loosened_checkers(context.change)?);
        let mut copy = context.tool_copy(GateName::Types)?;
        let checkers = checkers(&copy, &context.policy().config.types)?;
        if checkers.is_empty() {
            return Ok(Measurement::not_applicable("no type checker is configured", findings));
        }
        context.change.progress.stage("checking types", None);
        let shell = copy.hold(tree)?;
        let results = checkers.iter().map(|checker| shell.diagnostics(checker)).collect::<Result<Vec<_>>>()?;
        let mut excused = 0;
        for (checker, errors) in checkers.iter().zip(results) {
            let count = errors.len();
            let new = new_among(errors, checker, &mut copy)?;
            excused += count - new.len();
            for error in new {
                findings.push(rule::finding(&checker.name, &error, &tree.source(&error.path)?));
            }
        }
        let mut names: Vec<&str> = checkers.iter().map(|checker| checker.name.as_str()).collect();
        names.dedup();
        let mut reason = names.join(", ");
        if excused > 0 {
            reason += &format!("; {} that the base has too", counted(excused, "error"));
        }
        Ok(Measurement::of(reason, findings))
    }
}

fn new_suppressions(change: &ChangeSet<'_>) -> Result<Vec<Finding>> {
    let mut notes = Vec::new();
    for file in
        change.diff()?.iter().filter(|file| matches!(change.purpose(&file.path), Purpose::Product | Purpose::Test))
    {
        for (line, text) in change.added_lines(file)? {
            notes.extend(rule::suppression(&file.path, line, &text));
        }
    }
    Ok(notes)
}

/// A checker runs with the branch's settings, so looser ones would hide its new errors.
fn loosened_checkers(change: &ChangeSet<'_>) -> Result<Vec<Finding>> {
    let scope = change.scope;
    // The branch that brings a checker in may choose any settings.
    let had_a_checker = |toolbox: &&dyn Toolbox| scope.base().files.keys().any(|path| toolbox.is_settings(path));
    let mut findings = Vec::new();
    for path in change.new_paths() {
        let toolboxes = change.languages.iter().filter_map(|language| language.toolbox());
        for toolbox in toolboxes.filter(|toolbox| toolbox.is_settings(path) && had_a_checker(toolbox)) {
            let before = scope.base().source(path)?;
            let after = scope.tree.source(path)?;
            for loosening in
                toolbox.loosenings(path, &String::from_utf8_lossy(&before), &String::from_utf8_lossy(&after))
            {
                let finding = Finding::new(FindingKind::LooserPolicy, path, "", &loosening)
                    .saying(format!("this branch {loosening}"), "Put that back, and fix the errors.");
                findings
                    .push(Finding { blocking: true, ..finding.for_this_branch(scope.base().blob_for_digest(path)) });
            }
        }
    }
    Ok(findings)
}

/// The base's checkers count too, so that removing a checker's settings does not switch it off.
pub(crate) fn checkers(copy: &ToolCopy<'_>, settings: &TypesSettings) -> Result<Vec<Tool>> {
    let scope = copy.change.scope;
    let mut checkers: Vec<Tool> = Vec::new();
    for part in &copy.change.by_language {
        for tree in [&scope.tree, scope.base()] {
            let mut found = copy.tools(part, tree, ToolJob::Types, &part.touched)?;
            let is_known =
                |tool: &Tool| checkers.iter().any(|known| known.name == tool.name && known.folder == tool.folder);
            found.retain(|tool| scope.tree.contains(&tool.folder) && !is_known(tool));
            checkers.extend(found);
        }
    }
    for line in &settings.commands {
        checkers.push(Tool { name: line.clone(), words: ["sh", "-c", line].map(Into::into).into(), ..Tool::default() });
    }
    Ok(checkers)
}

fn new_among(errors: Vec<Diagnostic>, checker: &Tool, copy: &mut ToolCopy<'_>) -> Result<Vec<Diagnostic>> {
    if errors.is_empty() {
        return Ok(errors);
    }
    let before = errors_on_the_base(checker, copy)?;
    let mut new =
        rule::new_errors(errors, &before, |error| copy.change.is_added(&error.path, error.line).unwrap_or(false));
    // One more file that imports a library without types draws the same complaint again, and is no new fault.
    let is_about_a_library = |error: &Diagnostic| checker.of_a_library.iter().any(|mark| error.message.contains(mark));
    new.retain(|error| !(is_about_a_library(error) && before.iter().any(|old| old.message == error.message)));
    Ok(new)
}

/// With today's paths, where files were renamed.
fn errors_on_the_base(checker: &Tool, copy: &mut ToolCopy<'_>) -> Result<Vec<Diagnostic>> {
    let change = copy.change;
    if change.scope.base_commit().is_none() || !change.scope.base().contains(&checker.folder) {
        return Ok(Vec::new());
    }
    let question = serde_json::json!(checker).to_string();
    let mut errors = match copy.on_base(&question, |_| true, |shell| shell.diagnostics(checker)) {
        // A base that cannot be checked excuses nothing.
        Err(Error::Unmeasured { .. }) => Vec::new(),
        errors => errors?,
    };
    for error in &mut errors {
        if let Some(file) = change.diff()?.iter().find(|file| file.old_path.as_deref() == Some(&error.path)) {
            error.path = file.path.to_string();
        }
    }
    Ok(errors)
}
