use std::path::Path;
use std::process::Command;

use super::Site;
use crate::Result;

/// The language's own checkers, which other people wrote.
pub trait Toolbox: Sync {
    /// The tools for this job in the projects that hold `changed`.
    fn tools(&self, site: &Site<'_>, job: ToolJob<'_>, changed: &[String]) -> Result<Vec<Tool>>;

    /// Gives a command that runs at the site the project's own environment.
    fn equip(&self, _site: &Site<'_>, _command: &mut Command) {}
}

#[derive(Clone, Copy)]
pub enum ToolJob<'a> {
    /// Prints `path:line: message` for each error.
    Types,
    /// Prints the same for each risky pattern.
    Security,
    /// Prints a line for each change that breaks the public interface. `scratch` is a folder for what `on_base` writes.
    Api { base: &'a str, commit: &'a str, scratch: &'a Path },
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Tool {
    pub name: String,
    pub folder: String,
    pub words: Vec<String>,
    /// Run on the base first, if there are any.
    pub on_base: Vec<String>,
    /// The exit code with which it says that it ran to its end and found something.
    pub found: Option<i32>,
    /// Words with which it gives up, although it then exits as if it had found something.
    pub gives_up: &'static [&'static str],
    /// Words that mark a complaint about a library, which is made again of each file that imports it.
    pub of_a_library: &'static [&'static str],
    /// What each line of an API report holds.
    pub sign: &'static str,
}

impl Tool {
    /// `line` is words apart by spaces, and is named after the first.
    pub fn new(folder: &str, line: &str, found: i32) -> Self {
        let words: Vec<String> = line.split(' ').map(str::to_owned).collect();
        let name = super::file_name_of(&words[0]).to_owned();
        Self { name, folder: folder.to_owned(), words, found: Some(found), ..Self::default() }
    }

    pub fn with(mut self, more: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.words.extend(more.into_iter().map(Into::into));
        self
    }
}

/// Puts folders before those of a command's list of paths.
pub fn prepend(command: &mut Command, variable: &str, folders: impl IntoIterator<Item = std::path::PathBuf>) {
    let set = command.get_envs().find(|(name, _)| *name == variable).and_then(|(_, value)| value.map(Into::into));
    let inherited = set.or(std::env::var_os(variable)).filter(|value| !value.is_empty());
    let listable = folders.into_iter().filter(|folder| std::env::join_paths([folder]).is_ok());
    let all = listable.chain(inherited.iter().flat_map(std::env::split_paths));
    command.env(variable, std::env::join_paths(all).unwrap_or_default());
}
