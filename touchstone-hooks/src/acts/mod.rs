//! Works out which acts a tool call would perform that a policy cares about, such as a commit, a push or a write.
//!
//! The shell walker reports each program that a command line would start, and a [`Collector`] turns those into
//! [`Act`]s. For example, `git switch -c fix && git commit -m Fix >log` gives a `Write` to `log` and a `Commit` on the
//! branch `fix`, although that branch does not exist yet: the [`Plans`] carry it from one command to the next.

mod branches;
mod files;
mod gh;
mod gh_api;
mod git;
mod mcp;
mod plans;
mod push;
mod runners;

use std::path::PathBuf;

pub(crate) use self::git::CommitCommand;
pub(crate) use self::mcp::of_tool;
pub(crate) use self::plans::Plans;
use super::mentions_a_guarded_program;
use super::shell::options::Options;
use super::shell::{Call, Content, Observer, State, Status, follow, is_known};
use touchstone_core::Result;
use touchstone_core::client::Checkout;

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Act {
    Commit {
        checkout: Checkout,
        /// `None` when HEAD is detached.
        branch: Option<String>,
        command: CommitCommand,
    },
    /// Work is offered to a base branch, or put on one.
    Publish { checkout: Checkout, work: Work },
    /// The command may commit or publish, but too little about it is known to judge it.
    Undecided {
        /// `None` if the repository is not known either.
        checkout: Option<Checkout>,
        why: String,
    },
    /// A pipe hides the exit status of this Touchstone command.
    HiddenGate(String),
    /// Mutants would run without confinement.
    Unconfined,
    /// `touchstone waive`, unless it only proposes a waiver.
    Waive { checkout: Option<Checkout>, id: String },
    Write {
        path: PathBuf,
        /// Whether the file's text is edited. Otherwise the whole file is removed, moved or replaced.
        is_edit: bool,
    },
    /// A program's output replaces a file.
    Output(PathBuf),
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Work {
    /// A new pull request from this revision. Without a `base`, it is for the default branch.
    Offered { rev: String, base: Option<String> },
    /// A push to `remote`, or a merge. It matters only if the branch is a base branch.
    Landed { rev: Rev, remote: Option<String>, branch: String },
    /// A push that deletes a branch.
    Deleted { branch: String },
    /// An open pull request is marked ready or merged.
    Open {
        /// Its number, address or branch. `None` selects the current branch's.
        selector: Option<String>,
        /// Its local revision, if the command shows which that is.
        rev: Option<String>,
    },
}

/// A revision that git can resolve before the line runs, or the reason why there is none.
pub(crate) type Rev = std::result::Result<String, String>;

/// The acts of a command line that starts in `state`.
pub(crate) fn of_command(command: &str, state: State) -> Result<Vec<Act>> {
    let mut collector = Collector { start: state.folder.clone(), ..Collector::default() };
    follow(command, state, &mut collector);
    match collector.failure {
        Some(error) => Err(error),
        None => Ok(collector.acts),
    }
}

/// Gathers acts. Each module adds the methods for the programs that it knows.
#[derive(Default)]
struct Collector {
    acts: Vec<Act>,
    /// The folder in which the line starts.
    start: Option<PathBuf>,
    /// The last error. The walker cannot be stopped, so the error waits here until it has finished.
    failure: Option<touchstone_core::Error>,
}

impl Collector {
    /// The walker may report one command in several states, so repeats are dropped.
    fn add(&mut self, act: Act) {
        if !self.acts.contains(&act) {
            self.acts.push(act);
        }
    }

    /// Adds a command that may publish work, but cannot be judged.
    fn add_undecided(&mut self, checkout: Option<&Checkout>, why: impl Into<String>) {
        self.add(Act::Undecided { checkout: checkout.cloned(), why: why.into() });
    }

    fn program(&mut self, call: &Call<'_>, state: &mut State) -> Result<Status> {
        if call.program == "git" || may_be_git(call) {
            return self.git(call.args, state);
        }
        match call.program {
            "gh" => self.gh(call.args, state)?,
            "touchstone" => self.touchstone(call, state)?,
            program => {
                self.file_command(program, call.args, state);
                if let Some(script) = runners::guarded_command_behind(program, call.args) {
                    return Ok(Status::Runs(script));
                }
            }
        }
        Ok(Status::Unknown)
    }

    fn touchstone(&mut self, call: &Call<'_>, state: &mut State) -> Result<()> {
        let global = Options::leading(call.args, "C format");
        let Some((command, args)) = global.operands.split_first() else { return Ok(()) };
        let options = Options::read(args, "m message F reason revoke format");
        if options.has("h help") {
            return Ok(());
        }

        let is_gate = matches!(command.as_str(), "check" | "mutate" | "commit" | "verify" | "merge");
        if is_gate && call.is_piped && !options.has("list") {
            self.add(Act::HiddenGate(format!("touchstone {command}")));
        }

        let folder = state.path(global.value("C").unwrap_or("."));
        match command.as_str() {
            "commit" => self.commit(folder.as_deref(), CommitCommand::Other, state)?,
            "check" | "mutate" if options.has("unconfined") => self.add(Act::Unconfined),
            "waive" if !options.has("propose") => {
                let checkout = folder.as_deref().and_then(Checkout::around);
                let id = options.operands.first().cloned().unwrap_or_default();
                self.add(Act::Waive { checkout, id });
            }
            _ => {}
        }
        Ok(())
    }
}

/// Whether the call is like `$GIT commit`: the program is not known, but the arguments are git's.
fn may_be_git(call: &Call<'_>) -> bool {
    !is_known(call.program) && call.args.first().is_some_and(|word| word == "commit" || word == "push")
}

impl Observer for Collector {
    fn call(&mut self, call: &Call<'_>, state: &mut State) -> Status {
        match self.program(call, state) {
            Ok(status) => status,
            Err(error) => {
                self.failure = Some(error);
                Status::Unknown
            }
        }
    }

    fn redirect(&mut self, word: &str, content: Content, state: &State) {
        if let Some(path) = self.written_path(word, state) {
            self.add(if content == Content::Output { Act::Output(path) } else { Act::Write { path, is_edit: true } });
        }
    }

    fn unparsed(&mut self, script: &str, state: &State) {
        if mentions_a_guarded_program(script) {
            let checkout = state.folder.as_deref().and_then(Checkout::around);
            self.add_undecided(checkout.as_ref(), "this command does not parse");
        }
    }
}
