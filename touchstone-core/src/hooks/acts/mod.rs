//! What a tool call would do that a policy cares about.

mod files;
mod gh;
mod git;
mod plans;
mod push;

use std::path::PathBuf;

pub use self::gh::of_tool;
pub use self::plans::Plans;
use super::mentions_a_guarded_program;
use super::shell::options::Options;
use super::shell::{Call, Observer, State, Status, follow, is_known};
use crate::Result;
use crate::host::checkout::Checkout;

#[derive(Debug, Clone, PartialEq)]
pub enum Act {
    Commit {
        checkout: Checkout,
        branch: Option<String>,
        is_raw: bool,
    },
    /// Work is offered to a base branch, or put on one.
    Publish {
        checkout: Checkout,
        work: Work,
    },
    /// It might be a commit or a publication. `checkout` is absent where the repository is what is not known.
    Undecided {
        checkout: Option<Checkout>,
        is_commit: bool,
        why: String,
    },
    HiddenGate(String),
    /// Mutants are to run without confinement.
    Unconfined,
    Waive {
        checkout: Option<Checkout>,
        id: String,
    },
    Write {
        path: PathBuf,
        is_edit: bool,
    },
}

#[derive(Debug, Clone, PartialEq)]
pub enum Work {
    /// A new pull request from this revision, by default to the default branch.
    Offered { rev: String, base: Option<String> },
    /// A push or a merge. It counts only if the branch is a base.
    Landed { rev: Rev, remote: Option<String>, branch: String },
    /// A push that deletes a branch.
    Deleted { branch: String },
    /// An open pull request, by number, address or branch; `rev` is what is checked out for it, if that is known.
    Open { selector: Option<String>, rev: Option<String> },
}

/// A revision as git can resolve it before the line runs, or why it cannot.
pub type Rev = std::result::Result<String, String>;

pub fn of_command(command: &str, state: State) -> Result<Vec<Act>> {
    let mut reader = Reader::default();
    follow(command, state, &mut reader);
    reader.failure.map_or(Ok(reader.acts), Err)
}

#[derive(Default)]
struct Reader {
    acts: Vec<Act>,
    failure: Option<crate::Error>,
}

impl Reader {
    fn add(&mut self, act: Act) {
        if !self.acts.contains(&act) {
            self.acts.push(act);
        }
    }

    fn undecided(&mut self, checkout: Option<&Checkout>, why: impl Into<String>) {
        self.add(Act::Undecided { checkout: checkout.cloned(), is_commit: false, why: why.into() });
    }

    fn touchstone(&mut self, call: &Call<'_>, state: &mut State) -> Result<Status> {
        let global = Options::leading(call.args, "C format");
        let Some((command, args)) = global.operands.split_first() else { return Ok(Status::Unknown) };
        let (folder, options) =
            (state.path(global.value("C").unwrap_or(".")), Options::read(args, "m message F reason revoke format"));
        if options.has("h help") {
            return Ok(Status::Unknown);
        }
        if call.is_piped
            && matches!(&**command, "check" | "mutate" | "commit" | "verify" | "merge")
            && !options.has("list")
        {
            self.add(Act::HiddenGate(format!("touchstone {command}")));
        }
        match &**command {
            "commit" => self.commit(folder.as_deref(), false, state)?,
            "check" | "mutate" if options.has("unconfined") => self.add(Act::Unconfined),
            "waive" if !options.has("propose") => {
                let id = options.operands.first().cloned().unwrap_or_default();
                self.add(Act::Waive { checkout: folder.as_deref().and_then(Checkout::around), id });
            }
            _ => {}
        }
        Ok(Status::Unknown)
    }
}

impl Observer for Reader {
    fn call(&mut self, call: &Call<'_>, state: &mut State) -> Status {
        let is_like_git =
            !is_known(call.program) && call.args.first().is_some_and(|word| word == "commit" || word == "push");
        let read = match call.program {
            "git" => self.git(call.args, state),
            _ if is_like_git => self.git(call.args, state),
            "gh" => self.gh(call.args, state).map(|()| Status::Unknown),
            "touchstone" => self.touchstone(call, state),
            _ => {
                self.files(call.program, call.args, state);
                Ok(Status::Unknown)
            }
        };
        read.map_err(|error| self.failure = Some(error)).unwrap_or(Status::Unknown)
    }

    fn redirect(&mut self, path: PathBuf) {
        self.add(Act::Write { path, is_edit: true });
    }

    fn unparsed(&mut self, script: &str, state: &State) {
        if mentions_a_guarded_program(script) {
            self.undecided(state.folder.as_deref().and_then(Checkout::around).as_ref(), "this command does not parse");
        }
    }
}
