//! Follows a command line as bash would run it, without running anything.
//!
//! The walker cannot know whether a command succeeds, so it carries a list of possible [`State`]s through the line. A
//! state holds the working folder, the variables, and what earlier commands will have done to repositories. An
//! [`Observer`] is told of each program that would start, once for each state in which it could start.
//!
//! For example, take this line, in the folder `/repo`, which has a subfolder `docs`:
//!
//! ```text
//! name=main; make && cd docs; git push origin "$name" "$(date)"
//! ```
//!
//! 1. The assignment sets `name`.
//! 2. The observer is told of `make`. It may succeed or fail, and `cd docs` follows only the success, so there are two
//!    states: one in `/repo/docs` and one in `/repo`.
//! 3. In each of them, the observer is told of `date` and then of `git push origin main ?`. The `?` stands for
//!    [`UNKNOWN`], the character that replaces text which only running the line would reveal.
//!
//! | Module | Its part |
//! |---|---|
//! | `state` | States, and the lists of them that a command ends in |
//! | `lists` | Scripts, `;`, `&`, `&&`, `\|\|` and pipes |
//! | `compound` | Groups, subshells, `if`, `case` and loops |
//! | `simple` | One command with its arguments |
//! | `builtins` | `cd`, `export` and the like, which change the state |
//! | `wrappers` | `env`, `xargs` and other programs that start a command |
//! | `words`, `redirects` | Expansion and redirection |

mod builtins;
mod compound;
mod lists;
pub(crate) mod options;
mod redirects;
mod simple;
mod state;
#[cfg(test)]
mod tests;
mod words;
mod wrappers;

use std::collections::BTreeMap;

use brush_parser::ast::CompoundCommand;

pub(crate) use self::state::State;
pub(crate) use self::words::{TEMPORARY_FOLDER, UNKNOWN, is_known};

/// How deeply scripts may nest, through `eval`, `sh -c`, substitutions and aliases.
const MAX_DEPTH: usize = 16;

/// A program that would be started.
pub(crate) struct Call<'a> {
    /// The program's name, without its folder.
    pub(crate) program: &'a str,
    pub(crate) args: &'a [String],
    /// Whether a pipe hides its exit status.
    pub(crate) is_piped: bool,
}

/// What a redirection puts into its file.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Content {
    /// Text that the line spells out, rearranges or appends.
    Text,
    /// The whole output of some other program, which may be the file's generator.
    Output,
}

/// What is known of how a command would end.
pub(crate) enum Status {
    Succeeds,
    Fails,
    Unknown,
    /// The command is an alias, and this script runs in its place.
    Runs(String),
}

/// Is told what a line would do.
pub(crate) trait Observer {
    /// A program would start. The observer may record its effects in `state`.
    fn call(&mut self, call: &Call<'_>, state: &mut State) -> Status;
    /// A redirection would write to the file that this word names.
    fn redirect(&mut self, word: &str, content: Content, state: &State);
    /// A script cannot be followed: it does not parse, is too long, or is nested too deeply.
    fn unparsed(&mut self, script: &str, state: &State);
}

/// Tells `observer` all that `script` might do when it starts in `state`.
pub(crate) fn follow(script: &str, state: State, observer: &mut dyn Observer) {
    let mut walker = Walker {
        observer,
        functions: BTreeMap::new(),
        depth: 0,
        is_piped: false,
        reads_pipe_status: script.contains("${PIPESTATUS["),
        input: None,
        exited: Vec::new(),
    };
    walker.script(script, state);
}

/// Walks the syntax tree. Its methods are spread over the modules, by the kind of syntax.
struct Walker<'a> {
    observer: &'a mut dyn Observer,
    /// The bodies of the shell functions defined so far, by name.
    functions: BTreeMap<String, CompoundCommand>,
    /// How many scripts enclose the current command.
    depth: usize,
    /// Whether a pipe hides the current command's exit status.
    is_piped: bool,
    /// Whether the line reads `PIPESTATUS`, in which case no pipe hides a status.
    reads_pipe_status: bool,
    /// The next command's standard input, where `echo` or a here-document makes it known.
    input: Option<String>,
    /// The states in which `exit` was reached.
    exited: Vec<State>,
}
