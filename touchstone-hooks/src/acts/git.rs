//! Reads a `git` command: finds its repository, looks its alias up, and collects its commits and merges.

use std::path::{Path, PathBuf};

use super::plans::Place;
use super::{Act, Collector, Work, branches};
use crate::shell::options::Options;
use crate::shell::{State, Status, is_known};
use touchstone_core::Result;
use touchstone_core::client::is_policy_file;
use touchstone_core::client::{Checkout, CommitOptions};
use touchstone_core::language::text::is_among;

/// Git's own commands that no policy cares about. An alias cannot have one of these names, so git need not be asked.
const HARMLESS_COMMANDS: &str = "add apply bisect blame cat-file check-ignore clean commit-graph config describe diff \
    for-each-ref format-patch fsck gc grep help log ls-files ls-remote ls-tree merge-base reflog remote \
    rev-list rev-parse shortlog show show-ref stash status submodule tag version";

// The options that take a value.
const GLOBAL_VALUES: &str = "C c git-dir work-tree namespace config-env";
const MERGE_VALUES: &str = "m message F file s strategy X strategy-option into-name depth";

/// A command line of the form `git GLOBAL_OPTIONS NAME ARGS`.
pub(super) struct GitCommand<'a> {
    global: &'a Options,
    pub(super) name: &'a str,
    pub(super) args: &'a [String],
}

/// What makes a commit.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum CommitCommand {
    GitCommit,
    /// `touchstone commit`, or a git command that it cannot replace, such as `cherry-pick`.
    Other,
}

impl GitCommand<'_> {
    /// The `-c KEY=VALUE` options, for passing on when git is asked about its configuration.
    pub(super) fn config_overrides(&self) -> Vec<&str> {
        self.global.values("c").flat_map(|setting| ["-c", setting]).collect()
    }

    fn is_harmless(&self) -> bool {
        let asks_for_help = self.args.first().is_some_and(|arg| arg == "--help" || arg == "-h");
        is_among(self.name, HARMLESS_COMMANDS) || self.global.has("h help version") || asks_for_help
    }
}

impl Collector {
    pub(super) fn git(&mut self, args: &[String], state: &mut State) -> Result<Status> {
        let global = Options::leading(args, GLOBAL_VALUES);
        let Some((name, args)) = global.operands.split_first() else { return Ok(Status::Unknown) };
        let command = GitCommand { global: &global, name, args };
        if command.is_harmless() {
            return Ok(Status::Unknown);
        }

        // `-C` and `--git-dir` change the folder for this command alone.
        let mut inside = state.clone();
        for folder in global.values("C") {
            inside.folder = inside.path(folder);
        }
        let from_environment = state.variables.get("GIT_DIR").map(String::as_str);
        if let Some(git_dir) = global.value("git-dir").or(from_environment) {
            inside.folder = root_of_git_dir(git_dir, &inside);
        }
        let status = self.git_command(&command, &mut inside);
        state.plans = inside.plans;
        status
    }

    fn git_command(&mut self, command: &GitCommand<'_>, state: &mut State) -> Result<Status> {
        let folder = state.folder.clone();
        match command.name {
            "commit" => {
                if !CommitOptions::read(command.args).is_dry_run {
                    self.commit(folder.as_deref(), CommitCommand::GitCommit, state)?;
                }
            }
            "init" | "clone" => branches::plan_repository(command, state),
            "rm" | "mv" | "restore" => self.file_command(command.name, command.args, state),
            name => match state.plans.place(folder.as_deref()) {
                Place::In(checkout) => return self.git_command_in(&checkout, command, state),
                Place::Unknown if name == "push" || name == "merge" => {
                    self.add_undecided(None, format!("the repository of this `git {name}` is not known yet"));
                }
                Place::Unknown | Place::Unguarded => {}
            },
        }
        Ok(Status::Unknown)
    }

    /// The commands that can be read only in a known checkout.
    fn git_command_in(&mut self, checkout: &Checkout, command: &GitCommand<'_>, state: &mut State) -> Result<Status> {
        match command.name {
            "push" => self.push(checkout, command, &state.plans)?,
            "merge" if Options::read(command.args, MERGE_VALUES).has("continue") => {
                let folder = state.folder.clone();
                self.commit(folder.as_deref(), CommitCommand::GitCommit, state)?;
            }
            "fetch" => branches::plan_fetch(checkout, command, &mut state.plans)?,
            "rebase" => return branches::plan_rebase(checkout, command, state),
            "merge" | "pull" => self.merge(checkout, command, state)?,
            "checkout" | "switch" => {
                if command.args.iter().any(|arg| is_policy_file(arg.trim_start_matches("./"))) {
                    self.file_command(command.name, command.args, state);
                }
                return branches::plan_switch(checkout, command, &mut state.plans);
            }
            "worktree" => branches::plan_worktree(checkout, command, state)?,
            "branch" | "update-ref" => branches::plan_branch(checkout, command, &mut state.plans)?,
            "cherry-pick" | "revert" | "am" => {
                if Options::read(command.args, "m").has("abort quit skip n no-commit") {
                    state.plans.move_head(checkout)?;
                } else {
                    let folder = state.folder.clone();
                    self.commit(folder.as_deref(), CommitCommand::Other, state)?;
                }
            }
            "reset" => state.plans.move_head(checkout)?,
            name if !is_known(name) => self.add_undecided(Some(checkout), "this git command's name is not known yet"),
            _ => return expand_alias(checkout, command, state),
        }
        Ok(Status::Unknown)
    }

    /// Collects a commit that is made in `folder`, which is `None` if it is not known.
    pub(super) fn commit(&mut self, folder: Option<&Path>, command: CommitCommand, state: &mut State) -> Result<()> {
        let checkout = match state.plans.place(folder) {
            Place::In(checkout) => checkout,
            Place::Unguarded => return Ok(()),
            Place::Unknown => {
                self.add(undecided_commit(None, "repository"));
                return Ok(());
            }
        };
        let branch = state.plans.current_branch(&checkout)?;
        state.plans.move_head(&checkout)?;
        if branch.as_deref().is_some_and(may_hide_a_base_branch) {
            self.add(undecided_commit(Some(checkout.clone()), "branch"));
        }
        self.add(Act::Commit { checkout, branch, command });
        Ok(())
    }

    /// Collects what `git merge` or `git pull` puts on the current branch.
    fn merge(&mut self, checkout: &Checkout, command: &GitCommand<'_>, state: &mut State) -> Result<()> {
        let options = Options::read(command.args, MERGE_VALUES);
        if let Some(branch) = state.plans.current_branch(checkout)?
            && !options.has("abort quit")
        {
            let mut revs = Vec::new();
            if command.name == "pull" {
                // The first operand is the remote. Pulling the branch itself brings only what is already published.
                if options.operands.iter().skip(1).any(|name| *name != branch) {
                    revs.push(Err("what `git pull` would merge has not been fetched yet".to_owned()));
                }
            } else {
                for name in &options.operands {
                    revs.push(state.plans.resolve(checkout, name)?);
                }
            }
            for rev in revs {
                let work = Work::Landed { rev, remote: None, branch: branch.clone() };
                self.add(Act::Publish { checkout: checkout.clone(), work });
            }
        }
        state.plans.move_head(checkout)
    }
}

/// The checkout's root, which is known only for a git folder of the usual name.
fn root_of_git_dir(git_dir: &str, state: &State) -> Option<PathBuf> {
    let git_dir = state.path(git_dir)?;
    if !git_dir.ends_with(".git") {
        return None;
    }
    git_dir.parent().map(Path::to_owned)
}

/// Whether a name with unknown parts may be a base branch's. One with a slash, such as `fix/$ID`, is taken not to be.
pub(super) fn may_hide_a_base_branch(branch: &str) -> bool {
    !is_known(branch) && !branch.contains('/')
}

fn undecided_commit(checkout: Option<Checkout>, unknown: &str) -> Act {
    Act::Undecided { checkout, why: format!("the {unknown} of this commit is not known yet") }
}

/// If the command is an alias, gives the walker the script that git would run for it.
fn expand_alias(checkout: &Checkout, command: &GitCommand<'_>, state: &State) -> Result<Status> {
    let key = format!("alias.{}", command.name);
    let mut question = command.config_overrides();
    question.extend(["config", "--get", &key]);
    let Some(definition) = checkout.git().ask(&question)? else { return Ok(Status::Unknown) };

    let args = quote_all(command.args);
    let script = if let Some(shell_command) = definition.strip_prefix('!') {
        // Git runs a shell alias at the checkout's root.
        let root = quote(&checkout.root.to_string_lossy());
        format!("cd {root}; {shell_command} {args}")
    } else {
        let folder = quote(&state.folder.as_ref().unwrap_or(&checkout.root).to_string_lossy());
        let overrides = quote_all(&command.config_overrides());
        format!("cd {folder}; git {overrides} {definition} {args}")
    };
    Ok(Status::Runs(script))
}

pub(super) fn quote(word: &str) -> String {
    format!("'{}'", word.replace('\'', r"'\''"))
}

pub(super) fn quote_all(words: &[impl AsRef<str>]) -> String {
    let quoted: Vec<String> = words.iter().map(|word| quote(word.as_ref())).collect();
    quoted.join(" ")
}
