//! A language's own checkers, which other people wrote.

use std::path::Path;
use std::process::Command;

use super::Site;
use crate::model::RepoPath;
use crate::model::{Result, file_name_of};

pub trait Toolbox: Sync {
    /// The tools for this job in the projects that hold `changed`. The core puts the project's launcher before each.
    fn tools(&self, site: &Site<'_>, job: ToolJob<'_>, changed: &[RepoPath]) -> Result<Vec<Tool>>;

    /// Whether a file may hold a type checker's settings, or its list of errors to pass over.
    fn is_settings(&self, _path: &str) -> bool {
        false
    }

    /// The ways in which an edit to such a file hides errors, each as a phrase.
    fn loosenings(&self, _path: &str, _before: &str, _after: &str) -> Vec<String> {
        Vec::new()
    }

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

#[derive(Debug, Clone, Default, PartialEq, serde::Serialize)]
pub struct Tool {
    pub name: String,
    /// Where it runs.
    pub folder: String,
    /// The program and its arguments.
    pub words: Vec<String>,
    /// A command to run on the base first.
    pub on_base: Option<Vec<String>>,
    /// The exit code with which it says that it ran to its end and found something.
    pub found: Option<i32>,
    /// Words with which it gives up, although it then exits as if it had found something.
    pub gives_up: &'static [&'static str],
    /// Words that mark a complaint about a library, which is made again of each file that imports it.
    pub of_a_library: &'static [&'static str],
    /// For an API check, the text that marks a line as a breaking change.
    pub break_mark: Option<&'static str>,
}

impl Tool {
    /// `line` holds the words, apart by spaces. The tool is named after the first.
    pub fn new(folder: &str, line: &str, found: i32) -> Self {
        let words: Vec<String> = line.split(' ').map(str::to_owned).collect();
        let name = file_name_of(&words[0]).to_owned();
        Self { name, folder: folder.to_owned(), words, found: Some(found), ..Self::default() }
    }

    pub fn with(mut self, more: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.words.extend(more.into_iter().map(Into::into));
        self
    }
}
