//! Records in the plans what git commands do to branches, worktrees and repositories.
//!
//! No policy objects to these commands, but they decide where a later commit or push on the same line goes.

use super::git::{GitCommand, quote};
use super::plans::{Head, Place, Plans};
use crate::shell::options::Options;
use crate::shell::{State, Status, UNKNOWN, is_known};
use touchstone_core::Result;
use touchstone_core::client::{Checkout, resolved};
use touchstone_core::language::file_name_of;

/// `git switch` and `git checkout`.
pub(super) fn plan_switch(checkout: &Checkout, command: &GitCommand<'_>, plans: &mut Plans) -> Result<Status> {
    let options = Options::read(command.args, "b B c C create force-create orphan conflict");
    if let Some(new_branch) = options.value("b B c C create force-create orphan") {
        let must_be_new = options.has("b c create");
        if must_be_new && will_exist(checkout, new_branch, plans)? {
            return Ok(Status::Fails);
        }
        let start = plans.resolve(checkout, first_or_head(&options.operands))?;
        plans.set_branch(checkout, new_branch, start);
        plans.switch(checkout, Head::On(new_branch.to_owned()));
        return Ok(Status::Succeeds);
    }
    if command.name == "checkout" && restores_files(&options) {
        return Ok(Status::Unknown);
    }
    let Some(head) = switch_target(checkout, &options, plans)? else { return Ok(Status::Unknown) };
    plans.switch(checkout, head);
    Ok(Status::Succeeds)
}

/// Whether `git checkout` is given files, in which case HEAD stays where it is.
fn restores_files(options: &Options) -> bool {
    let names_files = match options.separator {
        Some(before_separator) => options.operands.len() > before_separator,
        None => options.operands.len() > 1,
    };
    names_files || options.has("p patch ours theirs")
}

/// Where a switch that creates no branch by name leaves HEAD. `None` if it names no branch or commit.
fn switch_target(checkout: &Checkout, options: &Options, plans: &Plans) -> Result<Option<Head>> {
    if options.has("d detach") {
        let commit = plans.resolve(checkout, first_or_head(&options.operands))?;
        return Ok(Some(Head::Detached(commit)));
    }
    let Some(name) = options.operands.first() else { return Ok(None) };
    let head = if name == "-" {
        Head::On(previous_branch(checkout, plans)?.unwrap_or(UNKNOWN.into()))
    } else if options.has("t track") {
        // `--track origin/fix` makes the branch `fix`.
        let branch = name.split_once('/').map_or(name.as_str(), |(_remote, branch)| branch);
        Head::On(branch.to_owned())
    } else if !is_known(name) || will_exist(checkout, name, plans)? || is_on_a_remote(checkout, name)? {
        Head::On(name.clone())
    } else if checkout.git().commit_of(name)?.is_some() {
        Head::Detached(plans.resolve(checkout, name)?)
    } else {
        return Ok(None);
    };
    Ok(Some(head))
}

fn previous_branch(checkout: &Checkout, plans: &Plans) -> Result<Option<String>> {
    match plans.resolve(checkout, "-")? {
        Ok(rev) => checkout.git().ask(&["rev-parse", "--abbrev-ref", &rev]),
        Err(_) => Ok(None),
    }
}

fn will_exist(checkout: &Checkout, branch: &str, plans: &Plans) -> Result<bool> {
    if plans.has_branch(checkout, branch) {
        return Ok(true);
    }
    Ok(checkout.git().commit_of(&format!("refs/heads/{branch}"))?.is_some())
}

/// Switching to a branch that only a remote has makes a local one of the same name.
fn is_on_a_remote(checkout: &Checkout, branch: &str) -> Result<bool> {
    let refs = checkout.git().ask(&["for-each-ref", &format!("refs/remotes/*/{branch}")])?;
    Ok(refs.is_some_and(|refs| !refs.is_empty()))
}

/// The revision that an optional operand names.
fn first_or_head(operands: &[String]) -> &str {
    operands.first().map_or("HEAD", String::as_str)
}

/// `git init` and `git clone`.
pub(super) fn plan_repository(command: &GitCommand<'_>, state: &mut State) {
    let options = Options::read(command.args, "b branch initial-branch o origin depth c config template filter");
    let name = match &options.operands[..] {
        [address] if command.name == "clone" => default_clone_folder(address),
        [.., folder] => folder,
        [] => ".",
    };
    let Some(folder) = state.path(name) else { return };
    if folder.join(".git").exists() {
        return;
    }
    // A clone may bring markers with it, and a new repository has none.
    let place = if command.name == "clone" { Place::Unknown } else { Place::Unguarded };
    state.plans.repositories.insert(resolved(&folder), place);
    state.plans.folders.insert(folder);
}

/// For example, `shop` for `git@example.com:acme/shop.git`.
fn default_clone_folder(address: &str) -> &str {
    let address = address.trim_end_matches('/').trim_end_matches(".git");
    address.rsplit_once(['/', ':']).map_or(address, |(_, name)| name)
}

/// `git worktree add FOLDER [START]`.
pub(super) fn plan_worktree(checkout: &Checkout, command: &GitCommand<'_>, state: &mut State) -> Result<()> {
    let options = Options::read(command.args, "b B reason");
    let [action, folder, start @ ..] = &options.operands[..] else { return Ok(()) };
    if action != "add" {
        return Ok(());
    }
    let Some(path) = state.path(folder) else { return Ok(()) };

    let plans = &mut state.plans;
    let commit = plans.resolve(checkout, first_or_head(start))?;
    let new_branch = options.value("b B");
    let head = if options.has("d detach") {
        Head::Detached(commit)
    } else if new_branch.is_none()
        && let Some(existing_branch) = start.first()
    {
        Head::On(existing_branch.clone())
    } else {
        // Without a name, git names the new branch after the folder.
        let name = new_branch.unwrap_or(file_name_of(folder));
        plans.set_branch(checkout, name, commit);
        Head::On(name.to_owned())
    };

    let worktree = Checkout { root: resolved(&path), ..checkout.clone() };
    plans.switch(&worktree, head);
    plans.repositories.insert(worktree.root.clone(), Place::In(worktree));
    plans.folders.insert(path);
    Ok(())
}

/// `git branch` and `git update-ref`.
pub(super) fn plan_branch(checkout: &Checkout, command: &GitCommand<'_>, plans: &mut Plans) -> Result<()> {
    let is_git_branch = command.name == "branch";
    let with_value = if is_git_branch { "u" } else { "m" };
    let options = Options::read(command.args, with_value);
    // These delete, list or configure branches, and point none at a commit.
    if options.has("d D delete l list a r contains merged no-merged u set-upstream-to") {
        return Ok(());
    }
    match &options.operands[..] {
        [new_name] if is_git_branch && options.has("m M move") => {
            let commit = plans.resolve(checkout, "HEAD")?;
            plans.set_branch(checkout, new_name, commit);
            plans.switch(checkout, Head::On(new_name.clone()));
        }
        [old_name, new_name] if is_git_branch && options.has("m M move c C copy") => {
            let commit = plans.resolve(checkout, old_name)?;
            plans.set_branch(checkout, new_name, commit);
        }
        [name, ..] if name == "HEAD" => plans.move_head(checkout)?,
        [name, start @ ..] => {
            let commit = plans.resolve(checkout, first_or_head(start))?;
            plans.set_branch(checkout, name.trim_start_matches("refs/heads/"), commit);
        }
        [] => {}
    }
    Ok(())
}

/// `git fetch REMOTE SOURCE:BRANCH` moves a local branch. The remote `.` is this repository.
pub(super) fn plan_fetch(checkout: &Checkout, command: &GitCommand<'_>, plans: &mut Plans) -> Result<()> {
    let options = Options::read(command.args, "depth deepen j jobs o server-option refmap filter");
    let [remote, refspecs @ ..] = &options.operands[..] else { return Ok(()) };
    for (source, branch) in refspecs.iter().filter_map(|refspec| refspec.trim_start_matches('+').split_once(':')) {
        let commit = match remote.as_str() {
            "." => plans.resolve(checkout, source)?,
            _ => Err("an earlier part of this line fetches the commit that has to be verified".to_owned()),
        };
        plans.set_branch(checkout, branch.trim_start_matches("refs/heads/"), commit);
    }
    Ok(())
}

/// `git rebase UPSTREAM BRANCH` switches to the branch first. With `--exec`, it also runs commands.
pub(super) fn plan_rebase(checkout: &Checkout, command: &GitCommand<'_>, state: &mut State) -> Result<Status> {
    let options = Options::read(command.args, "onto x exec s strategy X strategy-option");
    if let Some(branch) = options.operands.get(usize::from(!options.has("root"))) {
        state.plans.switch(checkout, Head::On(branch.clone()));
    }
    state.plans.move_head(checkout)?;
    let scripts: Vec<&str> = options.values("x exec").collect();
    if scripts.is_empty() {
        return Ok(Status::Unknown);
    }
    Ok(Status::Runs(format!("cd {}\n{}", quote(&checkout.root.to_string_lossy()), scripts.join("\n"))))
}
