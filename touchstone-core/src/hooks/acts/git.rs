//! What a `git` command does to branches.

use std::path::Path;

use super::plans::{Head, Place};
use super::{Act, Reader, Work};
use crate::Result;
use crate::hooks::shell::options::Options;
use crate::hooks::shell::{State, Status, UNKNOWN, is_known};
use crate::host::checkout::{Checkout, resolved};
use crate::language::text::is_among;
use crate::policy::is_policy_file;

/// Git's own commands that no policy minds. An alias cannot have one of these names, so git need not be asked.
const HARMLESS: &str = "add apply bisect blame cat-file check-ignore clean commit-graph config describe diff fetch \
    for-each-ref format-patch fsck gc grep help log ls-files ls-remote ls-tree merge-base reflog remote rev-list \
    rev-parse shortlog show show-ref stash status submodule tag version";
const COMMITTING: &str = "cherry-pick revert am";
const MOVING: &str = "rebase reset cherry-pick revert am";
const COMMIT_VALUES: &str = "m message F file C c t template author date trailer fixup squash cleanup";
const MERGE_VALUES: &str = "m message F file s strategy X strategy-option into-name depth";

impl Reader {
    pub(super) fn git(&mut self, args: &[String], state: &mut State) -> Result<Status> {
        let global = Options::leading(args, "C c git-dir work-tree namespace config-env");
        let Some((command, rest)) = global.operands.split_first() else { return Ok(Status::Unknown) };
        if is_among(command, HARMLESS)
            || global.has("h help version")
            || rest.first().is_some_and(|arg| arg == "--help" || arg == "-h")
        {
            return Ok(Status::Unknown);
        }
        let mut inside = state.clone();
        global.values("C").for_each(|folder| inside.folder = inside.path(folder));
        if let Some(git_dir) = global.value("git-dir").or(state.variables.get("GIT_DIR").map(String::as_str)) {
            let git_dir = inside.path(git_dir).filter(|git_dir| git_dir.ends_with(".git"));
            inside.folder = git_dir.and_then(|git_dir| Some(git_dir.parent()?.to_owned()));
        }
        let status = self.git_command(command, rest, &global, &mut inside);
        state.plans = inside.plans;
        status
    }

    fn git_command(&mut self, command: &str, args: &[String], global: &Options, state: &mut State) -> Result<Status> {
        let folder = state.folder.clone();
        match (command, state.plans.place(folder.as_deref())) {
            ("commit", _) if Options::read(args, COMMIT_VALUES).has("dry-run") => {}
            ("commit", _) => self.commit(folder.as_deref(), true, state)?,
            ("init" | "clone", _) => plan_repository(command, args, state),
            (_, Place::In(_))
                if is_among(command, COMMITTING) && !Options::read(args, "m").has("abort quit skip n no-commit") =>
            {
                self.commit(folder.as_deref(), false, state)?
            }
            ("rm" | "mv" | "restore", _) => self.files(command, args, state),
            ("push" | "merge", Place::Unknown) => {
                self.undecided(None, format!("the repository of this `git {command}` is not known yet"))
            }
            (_, Place::Unknown | Place::Unguarded) => {}
            ("push", Place::In(checkout)) => self.push(&checkout, args, global, state)?,
            ("merge" | "pull", Place::In(checkout)) => self.merge(&checkout, command, args, state)?,
            ("checkout" | "switch", Place::In(checkout)) => {
                if args.iter().any(|arg| is_policy_file(arg.trim_start_matches("./"))) {
                    self.files(command, args, state);
                }
                return switch(&checkout, command, args, state);
            }
            ("worktree", Place::In(checkout)) => plan_worktree(&checkout, args, state)?,
            ("branch" | "update-ref", Place::In(checkout)) => plan_branch(&checkout, command, args, state)?,
            (_, Place::In(checkout)) if is_among(command, MOVING) => state.plans.move_head(&checkout)?,
            (_, Place::In(checkout)) if !is_known(command) => {
                self.undecided(Some(&checkout), "this git command's name is not known yet")
            }
            (_, Place::In(checkout)) => return alias(&checkout, command, args, global, state),
        }
        Ok(Status::Unknown)
    }

    pub(super) fn commit(&mut self, folder: Option<&Path>, is_raw: bool, state: &mut State) -> Result<()> {
        let undecided = |checkout, what| Act::Undecided {
            checkout,
            is_commit: true,
            why: format!("the {what} of this commit is not known yet"),
        };
        match state.plans.place(folder) {
            Place::Unguarded => {}
            Place::Unknown => self.add(undecided(None, "repository")),
            Place::In(checkout) => {
                let branch = state.plans.branch(&checkout)?;
                state.plans.move_head(&checkout)?;
                // A base branch has a plain name, so one with a known folder in it is none.
                if branch.as_ref().is_some_and(|name| !is_known(name) && !name.contains('/')) {
                    self.add(undecided(Some(checkout.clone()), "branch"));
                }
                self.add(Act::Commit { checkout, branch, is_raw });
            }
        }
        Ok(())
    }

    fn merge(&mut self, checkout: &Checkout, command: &str, args: &[String], state: &mut State) -> Result<()> {
        let options = Options::read(args, MERGE_VALUES);
        if let Some(branch) = state.plans.branch(checkout)?.filter(|_| !options.has("abort quit continue")) {
            let mut revs = Vec::new();
            for name in options.operands.iter().skip(usize::from(command == "pull")) {
                revs.push(match command {
                    "pull" if *name == branch => continue,
                    "pull" => Err("what `git pull` would merge has not been fetched yet".to_owned()),
                    _ => state.plans.rev(checkout, name)?,
                });
            }
            for rev in revs {
                self.add(Act::Publish {
                    checkout: checkout.clone(),
                    work: Work::Landed { rev, remote: None, branch: branch.clone() },
                });
            }
        }
        state.plans.move_head(checkout)
    }
}

fn switch(checkout: &Checkout, command: &str, args: &[String], state: &mut State) -> Result<Status> {
    let options = Options::read(args, "b B c C create force-create orphan conflict");
    let (git, plans, target) = (checkout.git(), &mut state.plans, options.operands.first());
    let exists = |name: &str| git.commit_of(&format!("refs/heads/{name}")).map(|commit| commit.is_some());
    if let Some(new) = options.value("b B c C create force-create orphan") {
        if options.has("b c create") && (plans.has_made(checkout, new) || exists(new)?) {
            return Ok(Status::Fails);
        }
        plans.set(checkout, new, plans.rev(checkout, target.map_or("HEAD", String::as_str))?);
        plans.switch(checkout, Head::On(new.to_owned()));
        return Ok(Status::Succeeds);
    }
    let restores_files = options.separator.map_or(options.operands.len() > 1, |at| at < options.operands.len());
    if command == "checkout" && (restores_files || options.has("p patch ours theirs")) {
        return Ok(Status::Unknown);
    }
    let is_fetched = |name: &str| {
        git.ask(&["for-each-ref", &format!("refs/remotes/*/{name}")])
            .map(|found| found.is_some_and(|found| !found.is_empty()))
    };
    let head = match target.map(String::as_str) {
        target if options.has("d detach") => Head::Detached(plans.rev(checkout, target.unwrap_or("HEAD"))?),
        None => return Ok(Status::Unknown),
        Some("-") => {
            let previous =
                plans.rev(checkout, "-")?.ok().map(|rev| git.ask(&["rev-parse", "--abbrev-ref", &rev])).transpose()?;
            Head::On(previous.flatten().unwrap_or(UNKNOWN.into()))
        }
        Some(name) if options.has("t track") => {
            Head::On(name.split_once('/').map_or(name, |(_, branch)| branch).to_owned())
        }
        Some(name) if !is_known(name) || plans.has_made(checkout, name) || exists(name)? || is_fetched(name)? => {
            Head::On(name.to_owned())
        }
        Some(name) if git.commit_of(name)?.is_some() => Head::Detached(plans.rev(checkout, name)?),
        Some(_) => return Ok(Status::Unknown),
    };
    plans.switch(checkout, head);
    Ok(Status::Succeeds)
}

fn plan_repository(command: &str, args: &[String], state: &mut State) {
    let operands = Options::read(args, "b branch initial-branch o origin depth c config template filter").operands;
    let named = match (command, &operands[..]) {
        ("clone", [address]) => address.trim_end_matches('/').trim_end_matches(".git").rsplit(['/', ':']).next(),
        _ => operands.last().map(String::as_str),
    };
    if let Some(folder) = state.path(named.unwrap_or(".")).filter(|folder| !folder.join(".git").exists()) {
        state
            .plans
            .repositories
            .insert(resolved(&folder), if command == "init" { Place::Unguarded } else { Place::Unknown });
        state.plans.folders.insert(folder);
    }
}

fn plan_worktree(checkout: &Checkout, args: &[String], state: &mut State) -> Result<()> {
    let options = Options::read(args, "b B reason");
    let [action, folder, start @ ..] = &options.operands[..] else { return Ok(()) };
    let Some(path) = state.path(folder).filter(|_| action == "add") else { return Ok(()) };
    let at = state.plans.rev(checkout, start.first().map_or("HEAD", String::as_str))?;
    let head = match (options.value("b B"), start.first()) {
        _ if options.has("d detach") => Head::Detached(at),
        (None, Some(branch)) => Head::On(branch.clone()),
        (new, _) => {
            let new = new.unwrap_or(crate::language::file_name_of(folder));
            state.plans.set(checkout, new, at);
            Head::On(new.to_owned())
        }
    };
    let planned = Checkout { root: resolved(&path), ..checkout.clone() };
    state.plans.switch(&planned, head);
    state.plans.repositories.insert(planned.root.clone(), Place::In(planned));
    state.plans.folders.insert(path);
    Ok(())
}

fn plan_branch(checkout: &Checkout, command: &str, args: &[String], state: &mut State) -> Result<()> {
    let (options, plans) = (Options::read(args, if command == "branch" { "u" } else { "m" }), &mut state.plans);
    let name = |word: &String| word.trim_start_matches("refs/heads/").to_owned();
    match &options.operands[..] {
        _ if options.has("d D delete l list a r contains merged no-merged u set-upstream-to") => {}
        [new] if command == "branch" && options.has("m M move") => {
            plans.set(checkout, new, plans.rev(checkout, "HEAD")?);
            plans.switch(checkout, Head::On(new.clone()));
        }
        [old, new] if command == "branch" && options.has("m M move c C copy") => {
            plans.set(checkout, new, plans.rev(checkout, old)?)
        }
        [head, ..] if head == "HEAD" => plans.move_head(checkout)?,
        [new, start @ ..] => {
            plans.set(checkout, &name(new), plans.rev(checkout, start.first().map_or("HEAD", String::as_str))?)
        }
        [] => {}
    }
    Ok(())
}

fn alias(checkout: &Checkout, name: &str, args: &[String], global: &Options, state: &State) -> Result<Status> {
    let key = format!("alias.{name}");
    let mut question: Vec<&str> = global.values("c").flat_map(|setting| ["-c", setting]).collect();
    let settings = quoted(question.iter().copied());
    question.extend(["config", "--get", &key]);
    let Some(meaning) = checkout.git().ask(&question)? else { return Ok(Status::Unknown) };
    let (folder, command) = match meaning.strip_prefix('!') {
        Some(script) => (&checkout.root, script.to_owned()),
        None => (state.folder.as_ref().unwrap_or(&checkout.root), format!("git {settings} {meaning}")),
    };
    Ok(Status::Runs(format!(
        "cd {}; {command} {}",
        quoted([&*folder.to_string_lossy()]),
        quoted(args.iter().map(String::as_str))
    )))
}

fn quoted<'w>(words: impl IntoIterator<Item = &'w str>) -> String {
    words.into_iter().map(|word| format!("'{}'", word.replace('\'', r"'\''"))).collect::<Vec<_>>().join(" ")
}
