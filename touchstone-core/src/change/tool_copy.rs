//! A private copy for commands other than tests: checkers, formatters and whatever is configured.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;
use tracing::debug;

use super::change_set::{ChangeSet, LanguageChange};
use crate::host::copy::PrivateCopy;
use crate::host::process::{Finished, Limits, Processes, abridged};
use crate::host::records::{self, Records};
use crate::host::tree::Tree;
use crate::language::diagnostics::{self, Diagnostic};
use crate::language::{Language, Site, Tool, ToolJob, prepend};
use crate::model::RepoPath;
use crate::model::{Error, Result, VERSION, digest, path_on_disk};

const TIME_LIMIT: Duration = Duration::from_secs(1800);

pub(crate) struct ToolCopy<'a> {
    pub change: &'a ChangeSet<'a>,
    pub processes: &'a Processes,
    base_results: BaseResults,
    /// Leased on first use.
    copy: Option<PrivateCopy>,
}

/// Whether what a command found on the base in an earlier call may be used again.
pub(crate) enum BaseResults {
    Fresh,
    /// While these circumstances, such as the toolchain, are the same.
    Reused {
        circumstances: String,
    },
}

/// The copy while it holds one tree. Only this can run a command, so none runs in the user's checkout.
pub(crate) struct ToolShell<'s> {
    pub change: &'s ChangeSet<'s>,
    processes: &'s Processes,
    copy: &'s PrivateCopy,
    tree: &'s Tree,
}

impl<'a> ToolCopy<'a> {
    pub(crate) fn new(change: &'a ChangeSet<'a>, processes: &'a Processes, base_results: BaseResults) -> Self {
        Self { change, processes, base_results, copy: None }
    }

    /// Makes the copy equal to a tree.
    pub(crate) fn hold<'s>(&'s mut self, tree: &'s Tree) -> Result<ToolShell<'s>> {
        let copy = match self.copy.take() {
            Some(copy) => copy,
            None => self.change.lease_copy("tools")?,
        };
        let copy = self.copy.insert(copy);
        copy.update(tree, self.change.languages)?;
        Ok(ToolShell { change: self.change, processes: self.processes, copy, tree })
    }

    /// The language's tools for a job, as `tree` configures them, each behind the project's launcher.
    pub(crate) fn tools(
        &self,
        part: &LanguageChange<'_>,
        tree: &Tree,
        job: ToolJob<'_>,
        changed: &[RepoPath],
    ) -> Result<Vec<Tool>> {
        let Some(toolbox) = part.language.toolbox() else { return Ok(Vec::new()) };
        let mut tools = toolbox.tools(&self.change.checkout_site(part.language, tree, self.processes), job, changed)?;
        for tool in &mut tools {
            tool.words = part.settings.launched(std::mem::take(&mut tool.words));
        }
        Ok(tools)
    }

    /// What `work` finds with the base in the copy. `question` says what is asked. An earlier call's answer to the same
    /// question is used if `is_lasting` accepts it.
    pub(crate) fn on_base<T: Serialize + DeserializeOwned>(
        &mut self,
        question: &str,
        is_lasting: impl Fn(&T) -> bool,
        work: impl FnOnce(&ToolShell<'_>) -> Result<T>,
    ) -> Result<T> {
        let base = self.change.scope.base();
        let BaseResults::Reused { circumstances } = &self.base_results else { return work(&self.hold(base)?) };
        let records = Records::of(&self.change.scope.git);
        let path = records.path(&digest(&[VERSION, &base.fingerprint, question, circumstances]), "base");
        if let Some(known) = records::read(&path)
            && is_lasting(&known)
        {
            debug!("reused what a command found on the same base");
            return Ok(known);
        }
        let found = work(&self.hold(base)?)?;
        records.write(&path, &found)?;
        Ok(found)
    }
}

/// The variables that give a command the project's own environment, when it runs in the user's checkout.
pub(crate) fn variables_in_checkout(change: &ChangeSet<'_>, processes: &Processes) -> BTreeMap<String, String> {
    let site_of = |language: &dyn Language| change.checkout_site(language, &change.scope.tree, processes);
    let command = in_project_environment("sh", &change.scope.git.root, change, site_of);
    let text = |value: &OsStr| value.to_string_lossy().into_owned();
    command.get_envs().filter_map(|(name, value)| Some((text(name), text(value?)))).collect()
}

fn in_project_environment<'s>(
    program: &str,
    folder: &Path,
    change: &ChangeSet<'_>,
    site_of: impl Fn(&dyn Language) -> Site<'s>,
) -> Command {
    let mut command = Command::new(program);
    command.current_dir(folder).env("NO_COLOR", "1");
    prepend(&mut command, "PATH", ["node_modules/.bin", "vendor/bin"].map(|tools| folder.join(tools)));
    for language in change.languages.iter() {
        if let Some(toolbox) = language.toolbox() {
            toolbox.equip(&site_of(language), &mut command);
        }
    }
    command
}

impl ToolShell<'_> {
    pub(crate) fn root(&self) -> &Path {
        &self.copy.root
    }

    /// The files that commands have changed, added or removed since the copy was made equal to its tree.
    pub(crate) fn disturbed(&self) -> Result<Vec<String>> {
        self.copy.disturbed()
    }

    /// A program in the project's own environment.
    pub(crate) fn command(&self, program: &str, folder: &str) -> Command {
        let site_of = |language: &dyn Language| self.change.site(language, self.tree, &self.copy.root, self.processes);
        in_project_environment(program, &self.root().join(path_on_disk(folder)), self.change, site_of)
    }

    /// Runs a line for `sh` at the root. One that cannot start or does not end has measured nothing.
    pub(crate) fn run_line(&self, line: &str, variables: &[(&str, &str)]) -> Result<Finished> {
        self.finish(line, self.command("sh", "").args(["-c", line]).envs(variables.iter().copied()))
    }

    fn finish(&self, name: &str, command: &mut Command) -> Result<Finished> {
        let ended = self.processes.run(command, Limits { time: TIME_LIMIT, ..Limits::NONE })?;
        let problem = match ended.status.code() {
            _ if ended.exceeded.is_some() => "does not end",
            Some(126 | 127) => "cannot be started",
            None | Some(129..=159) => "was killed",
            Some(_) => return Ok(ended),
        };
        Err(not_run(name, problem, &ended))
    }

    /// Runs one of a tool's commands, and requires that it ran to its end.
    pub(crate) fn run_tool(&self, tool: &Tool, words: &[String]) -> Result<Finished> {
        let ended = self.finish(&tool.name, self.command("env", &tool.folder).args(words))?;
        if ended.status.success() || tool.found.is_none() {
            return Ok(ended);
        }
        let gave_up = tool.gives_up.iter().any(|words| ended.text().contains(words));
        if gave_up || ended.status.code() != tool.found {
            return Err(not_run(&tool.name, "stopped early", &ended));
        }
        Ok(ended)
    }

    pub(crate) fn diagnostics(&self, tool: &Tool) -> Result<Vec<Diagnostic>> {
        let ended = self.run_tool(tool, &tool.words)?;
        let found = diagnostics::read(&ended.text(), self.root(), &tool.folder);
        if found.is_empty() && !ended.status.success() {
            return Err(not_run(&tool.name, "failed and named no place", &ended));
        }
        Ok(found)
    }
}

pub(crate) fn not_run(name: &str, problem: &str, ended: &Finished) -> Error {
    Error::unmeasured(format!("`{name}` {problem}\n{}", abridged(&ended.text())), "Install it, or fix what it reports.")
}
