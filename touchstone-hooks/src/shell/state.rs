//! What is known at one point of a command line, and the lists of such states that a command may end in.

use std::collections::BTreeMap;
use std::mem;
use std::path::{Path, PathBuf};

use super::words::{WORD_BREAK, is_known};
use crate::acts::Plans;
use touchstone_core::client::normalized;

/// Each branch of a line can double its states. Beyond this many, they are collapsed into one.
pub(super) const MAX_STATES: usize = 24;

/// One way that things may stand at one point of the line.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct State {
    /// The working folder, or `None` if it is not known.
    pub(crate) folder: Option<PathBuf>,
    /// The folders that `pushd` has left, with the latest last.
    pub(super) folder_stack: Vec<Option<PathBuf>>,
    /// Includes the positional parameters, as `1`, `2` and `@`.
    pub(crate) variables: BTreeMap<String, String>,
    pub(super) pipefail: bool,
    /// What earlier commands will have done to repositories.
    pub(crate) plans: Plans,
}

impl State {
    pub(crate) fn new(folder: &Path, home: Option<&Path>) -> Self {
        let mut variables = BTreeMap::new();
        if let Some(home) = home {
            variables.insert("HOME".to_owned(), home.to_string_lossy().into_owned());
        }
        Self { folder: Some(folder.to_owned()), variables, ..Self::default() }
    }

    /// The absolute path that a word names. `None` if the word, or the folder that it is relative to, is not known.
    pub(crate) fn path(&self, word: &str) -> Option<PathBuf> {
        if !is_known(word) {
            return None;
        }
        if word.starts_with('/') {
            return Some(normalized(Path::new(word)));
        }
        Some(normalized(&self.folder.as_ref()?.join(word)))
    }

    pub(super) fn variable(&self, name: &str) -> Option<String> {
        if name == "PWD" {
            return self.folder.as_ref().map(|folder| folder.to_string_lossy().into_owned());
        }
        self.variables.get(name).cloned()
    }

    /// Applies a word of the form `NAME=value`, and ignores any other.
    pub(super) fn assign(&mut self, word: &str) {
        if let Some((name, value)) = word.split_once('=') {
            self.variables.insert(name.to_owned(), value.to_owned());
        }
    }

    /// Replaces `$1`, `$2` and so on, and `$@`.
    pub(super) fn set_arguments(&mut self, args: &[String]) {
        self.variables.retain(|name, _| name.parse::<u32>().is_err());
        for (index, arg) in args.iter().enumerate() {
            self.variables.insert((index + 1).to_string(), arg.clone());
        }
        self.variables.insert("@".to_owned(), args.join(&WORD_BREAK.to_string()));
    }
}

/// The states that a command may end in, by its exit status. Both lists are empty after `exit`.
#[derive(Default)]
pub(super) struct ExitStates {
    pub(super) succeeded: Vec<State>,
    pub(super) failed: Vec<State>,
}

impl ExitStates {
    pub(super) fn success(states: Vec<State>) -> Self {
        Self { succeeded: states, failed: Vec::new() }
    }

    pub(super) fn failure(states: Vec<State>) -> Self {
        Self { succeeded: Vec::new(), failed: states }
    }

    /// For a command whose exit status is not known.
    pub(super) fn either(states: Vec<State>) -> Self {
        Self { succeeded: states.clone(), failed: states }
    }

    /// The effect of `!`.
    pub(super) fn negated(self) -> Self {
        Self { succeeded: self.failed, failed: self.succeeded }
    }

    /// Every state, whatever the exit status.
    pub(super) fn all(self) -> Vec<State> {
        union(self.succeeded, self.failed)
    }

    pub(super) fn add(&mut self, other: Self) {
        self.succeeded = union(mem::take(&mut self.succeeded), other.succeeded);
        self.failed = union(mem::take(&mut self.failed), other.failed);
    }

    /// Turns a child's states into its parent's. The child's folder and variables end with it, but what it does to a
    /// repository lasts.
    pub(super) fn back_in(self, parent: &State) -> Self {
        let leave = |children: Vec<State>| {
            let states = children.into_iter().map(|child| State { plans: child.plans, ..parent.clone() });
            union(Vec::new(), states.collect())
        };
        Self { succeeded: leave(self.succeeded), failed: leave(self.failed) }
    }
}

/// Adds the states that are new, and collapses the list if it grows too long.
pub(super) fn union(mut states: Vec<State>, more: Vec<State>) -> Vec<State> {
    for state in more {
        if !states.contains(&state) {
            states.push(state);
        }
    }
    if states.len() > MAX_STATES {
        return vec![collapse(states)];
    }
    states
}

/// One state that knows only what all of these agree on.
fn collapse(mut states: Vec<State>) -> State {
    let mut common = states.swap_remove(0);
    for other in &states {
        common.variables.retain(|name, value| other.variables.get(name) == Some(value));
        common.pipefail &= other.pipefail;
        // Plans have no way to say "not known". Without a folder, no command is judged by the wrong ones.
        if other.folder != common.folder || other.plans != common.plans {
            common.folder = None;
        }
    }
    common
}
