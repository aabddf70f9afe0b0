//! A private copy for commands other than tests: checkers, formatters and whatever is configured.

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
use crate::model::digest;
use crate::process::{Finished, Limits, Processes, abridged};
use crate::{Error, Result, VERSION};

const TIME: Duration = Duration::from_secs(1800);

pub struct Workshop<'a> {
    pub subject: &'a Subject<'a>,
    pub processes: &'a Processes,
    /// What results on the base depend on besides its tree. `None` to measure them anew.
    toolchain: Option<String>,
    copy: Option<PrivateCopy>,
    tree: &'a Tree,
}

impl<'a> Workshop<'a> {
    pub fn new(subject: &'a Subject<'a>, processes: &'a Processes, toolchain: Option<String>) -> Self {
        Self { subject, processes, toolchain, copy: None, tree: &subject.scope.tree }
    }

    /// Makes the copy equal to a tree.
    pub fn hold(&mut self, tree: &'a Tree) -> Result<&PrivateCopy> {
        let scope = self.subject.scope;
        let copy =
            self.copy.take().map_or_else(|| PrivateCopy::lease(&scope.git, "tools", &scope.policy.config.link), Ok)?;
        copy.update(tree, self.subject.selector.languages)?;
        self.tree = tree;
        Ok(self.copy.insert(copy))
    }

    pub fn root(&self) -> &Path {
        self.copy.as_ref().map_or(&self.subject.scope.git.root, |copy| &copy.root)
    }

    /// The files that commands have changed, added or removed since the copy was last made equal to its tree.
    pub fn disturbed(&self) -> Result<Vec<String>> {
        self.copy.as_ref().map_or(Ok(Vec::new()), PrivateCopy::disturbed)
    }

    pub fn site(&self, language: &str, files: &'a Tree) -> Site<'a> {
        self.subject.scope.site(language, files, self.root(), self.processes)
    }

    /// A program in the project's own environment.
    pub fn command(&self, program: &str, folder: &str) -> Command {
        let (mut command, folder) = (Command::new(program), self.root().join(folder));
        command.current_dir(&folder).env("PWD", &folder).env("NO_COLOR", "1");
        prepend(&mut command, "PATH", ["node_modules/.bin", "vendor/bin"].map(|tools| folder.join(tools)));
        for language in self.subject.selector.languages {
            language
                .toolbox()
                .into_iter()
                .for_each(|toolbox| toolbox.equip(&self.site(language.name(), self.tree), &mut command));
        }
        command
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

    /// What `work` finds with the base in the copy, from an earlier run if there was one and its result `lasts`.
    pub fn on_base<T: Serialize + DeserializeOwned>(
        &mut self,
        question: &str,
        lasts: impl Fn(&T) -> bool,
        work: impl FnOnce(&Self) -> Result<T>,
    ) -> Result<T> {
        let (base, records) = (&self.subject.scope.bases[0], Records::of(&self.subject.scope.git));
        let path = records.path(
            &digest(&[VERSION, &base.fingerprint, question, self.toolchain.as_deref().unwrap_or_default()]),
            "base",
        );
        if let Some(known) = self.toolchain.as_ref().and_then(|_| records::read(&path)).filter(lasts) {
            return Ok(known);
        }
        self.hold(base)?;
        let found = work(self)?;
        records.write(&path, &found).map(|()| found)
    }
}

pub fn not_run(name: &str, problem: &str, ended: &Finished) -> Error {
    Error::unmeasured(format!("`{name}` {problem}\n{}", abridged(&ended.text())), "Install it, or fix what it reports.")
}
