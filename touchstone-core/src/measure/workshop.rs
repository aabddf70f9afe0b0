//! A private copy for commands other than tests: checkers, formatters and whatever is configured.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::subject::Subject;
use crate::analysis::diagnostics::{self, Diagnostic};
use crate::host::copy::PrivateCopy;
use crate::host::records::{self, Records};
use crate::host::tree::Tree;
use crate::language::{Site, Tool, prepend};
use crate::model::{digest, path_on_disk};
use crate::process::{Finished, Limits, Processes, abridged};
use crate::{Error, Result, VERSION};

const TIME: Duration = Duration::from_secs(1800);

pub struct Workshop<'a> {
    pub subject: &'a Subject<'a>,
    pub processes: &'a Processes,
    /// What results on the base depend on besides its tree. `None` to measure them anew.
    toolchain: Option<String>,
    copy: Option<PrivateCopy>,
}

/// The workshop's copy while it holds one tree. Only this can run a command, so none runs in the user's checkout.
pub struct ToolCopy<'w> {
    pub subject: &'w Subject<'w>,
    processes: &'w Processes,
    copy: &'w PrivateCopy,
    tree: &'w Tree,
}

impl<'a> Workshop<'a> {
    pub fn new(subject: &'a Subject<'a>, processes: &'a Processes, toolchain: Option<String>) -> Self {
        Self { subject, processes, toolchain, copy: None }
    }

    /// Makes the copy equal to a tree.
    pub fn hold<'w>(&'w mut self, tree: &'w Tree) -> Result<ToolCopy<'w>> {
        let scope = self.subject.scope;
        let copy = match self.copy.take() {
            Some(copy) => copy,
            None => PrivateCopy::lease(&scope.git, "tools", &scope.policy.config.link)?,
        };
        let copy = self.copy.insert(copy);
        copy.update(tree, self.subject.selector.languages)?;
        Ok(ToolCopy { subject: self.subject, processes: self.processes, copy, tree })
    }

    /// What `work` finds with the base in the copy, from an earlier run if there was one and its result `lasts`.
    pub fn on_base<T: Serialize + DeserializeOwned>(
        &mut self,
        question: &str,
        lasts: impl Fn(&T) -> bool,
        work: impl FnOnce(&ToolCopy<'_>) -> Result<T>,
    ) -> Result<T> {
        let base = &self.subject.scope.bases[0];
        let records = Records::of(&self.subject.scope.git);
        let path = records.path(
            &digest(&[VERSION, &base.fingerprint, question, self.toolchain.as_deref().unwrap_or_default()]),
            "base",
        );
        if let Some(known) = self.toolchain.as_ref().and_then(|_| records::read(&path)).filter(lasts) {
            return Ok(known);
        }
        let found = work(&self.hold(base)?)?;
        records.write(&path, &found).map(|()| found)
    }
}

/// The variables that give a command the project's own environment, when it runs in the user's checkout.
pub fn variables_in_checkout(subject: &Subject<'_>, processes: &Processes) -> BTreeMap<String, String> {
    let scope = subject.scope;
    let command =
        equipped("sh", &scope.git.root, subject, |language| scope.checkout_site(language, &scope.tree, processes));
    let text = |value: &OsStr| value.to_string_lossy().into_owned();
    command.get_envs().filter_map(|(name, value)| Some((text(name), text(value?)))).collect()
}

fn equipped<'s>(program: &str, folder: &Path, subject: &Subject<'_>, site: impl Fn(&str) -> Site<'s>) -> Command {
    let mut command = Command::new(program);
    command.current_dir(folder).env("NO_COLOR", "1");
    prepend(&mut command, "PATH", ["node_modules/.bin", "vendor/bin"].map(|tools| folder.join(tools)));
    for language in subject.selector.languages {
        if let Some(toolbox) = language.toolbox() {
            toolbox.equip(&site(language.name()), &mut command);
        }
    }
    command
}

impl ToolCopy<'_> {
    pub fn root(&self) -> &Path {
        &self.copy.root
    }

    /// The files that commands have changed, added or removed since the copy was made equal to its tree.
    pub fn disturbed(&self) -> Result<Vec<String>> {
        self.copy.disturbed()
    }

    /// A program in the project's own environment.
    pub fn command(&self, program: &str, folder: &str) -> Command {
        let site = |language: &str| self.subject.scope.site(language, self.tree, &self.copy.root, self.processes);
        equipped(program, &self.root().join(path_on_disk(folder)), self.subject, site)
    }

    /// Runs a line. One that cannot start or does not end has measured nothing.
    pub fn shell(&self, line: &str, variables: &[(&str, &str)]) -> Result<Finished> {
        self.finish(line, self.command("sh", "").args(["-c", line]).envs(variables.iter().copied()))
    }

    fn finish(&self, name: &str, command: &mut Command) -> Result<Finished> {
        let ended = self.processes.run(command, Limits { time: TIME, ..Limits::NONE })?;
        let problem = match ended.status.code() {
            _ if ended.exceeded.is_some() => "does not end",
            Some(126 | 127) => "cannot be started",
            None | Some(129..=159) => "was killed",
            Some(_) => return Ok(ended),
        };
        Err(not_run(name, problem, &ended))
    }

    /// Runs a tool's words, and requires that it ran to its end.
    pub fn run(&self, tool: &Tool, words: &[String]) -> Result<Finished> {
        let ended = self.finish(&tool.name, self.command("env", &tool.folder).args(words))?;
        let gave_up = || tool.gives_up.iter().any(|words| ended.text().contains(words));
        if ended.status.success() || tool.found.is_none() || (ended.status.code() == tool.found && !gave_up()) {
            Ok(ended)
        } else {
            Err(not_run(&tool.name, "stopped early", &ended))
        }
    }

    pub fn diagnostics(&self, tool: &Tool) -> Result<Vec<Diagnostic>> {
        let ended = self.run(tool, &tool.words)?;
        let found = diagnostics::read(&ended.text(), self.root(), &tool.folder);
        if found.is_empty() && !ended.status.success() {
            Err(not_run(&tool.name, "failed and named no place", &ended))
        } else {
            Ok(found)
        }
    }
}

pub fn not_run(name: &str, problem: &str, ended: &Finished) -> Error {
    Error::unmeasured(format!("`{name}` {problem}\n{}", abridged(&ended.text())), "Install it, or fix what it reports.")
}
