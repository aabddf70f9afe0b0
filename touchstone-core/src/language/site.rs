//! Where a language's commands run.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;

use super::{ContainedFolder, Files, LanguageSettings};
use crate::host::git::Git;
use crate::host::process::{Limits, Processes};
use crate::model::Result;

/// A tree on disk, and the means to run commands in it.
#[derive(Clone)]
pub struct Site<'a> {
    pub root: PathBuf,
    /// The user's own checkouts, where their tools are installed: this worktree, then the main one.
    pub checkouts: Vec<PathBuf>,
    pub files: &'a dyn Files,
    pub settings: &'a LanguageSettings,
    pub processes: &'a Processes,
    pub(crate) git: &'a Git,
}

impl Site<'_> {
    /// A command that starts this program through the project's launcher, if it has one.
    pub fn command(&self, program: impl Into<OsString>) -> Command {
        let words = self.settings.launched([program.into()]);
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]);
        command
    }

    /// The limits for tests that run without a mutant.
    pub fn unmutated_limits(&self) -> Limits {
        Limits { time: self.settings.test_timeout(), ..Limits::NONE }
    }

    /// A folder that lasts as long as the repository does, for a tool's own cache.
    pub fn cache_folder(&self, name: &str) -> Result<ContainedFolder> {
        self.git.cache()?.folder.folder(name)
    }
}

/// Puts folders before those that a command has in a variable such as PATH.
pub fn prepend(command: &mut Command, variable: &str, folders: impl IntoIterator<Item = PathBuf>) {
    let set_on_command = command.get_envs().find(|(name, _)| *name == variable).and_then(|(_, value)| value);
    let current = set_on_command.map(OsString::from).or_else(|| std::env::var_os(variable)).unwrap_or_default();
    // A folder whose name holds the separator cannot stand in such a list.
    let mut all: Vec<PathBuf> = folders.into_iter().filter(|folder| std::env::join_paths([folder]).is_ok()).collect();
    if !current.is_empty() {
        all.extend(std::env::split_paths(&current));
    }
    command.env(variable, std::env::join_paths(all).unwrap_or_default());
}
