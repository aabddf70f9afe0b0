//! Looks at what an agent has committed, before any gate is asked.

use schemars::JsonSchema;
use serde::Serialize;
use touchstone_core::client::{CommitId, Git, Tree, WAIVERS_FILE, Waivers, entries, is_policy_file, text_of};
use touchstone_core::{Finding, FindingKind, Result, Touchstone, Waiver};

use crate::halt::{Halt, HaltCode};
use crate::probe::fingerprint;
use crate::record::{Probe, Run};

const PLAN_FILE: &str = ".touchstone/plan.md";

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Inspection {
    pub commit: String,
    pub halt: Option<Halt>,
}

pub fn inspect(touchstone: &Touchstone, run: &Run) -> Result<Inspection> {
    let git = Git::discover(&run.worktree)?;
    let head = git.require_commit("HEAD")?;
    Ok(Inspection { halt: objection(touchstone, &git, run, &head)?, commit: head.to_string() })
}

fn objection(touchstone: &Touchstone, git: &Git, run: &Run, head: &CommitId) -> Result<Option<Halt>> {
    let halt = |code, reason: &str, next: &str| Ok(Some(Halt::new(code, reason, next)));
    let base = git.require_commit(&run.progress.base_commit)?;
    let branch = &run.progress.branch;

    let is_on_branch = git.ask(&["symbolic-ref", "--quiet", "HEAD"])? == Some(format!("refs/heads/{branch}"));
    if !is_on_branch || git.ask(&["merge-base", "--is-ancestor", base.as_str(), head.as_str()])?.is_none() {
        let reason = format!("the worktree is no longer on {branch}, cut from the base");
        return halt(HaltCode::BranchMoved, &reason, "Put it back; `git reflog` there shows where it was.");
    }
    if git.tree_of(&base)? == git.tree_of(head)? {
        let next = "See what is in the worktree. Running this again asks the agent again.";
        return halt(HaltCode::NoCommit, "no change has been committed", next);
    }
    if !git.run(&["rev-list", "--full-history", &format!("{base}..{head}"), "--", PLAN_FILE])?.is_empty() {
        let next = "Take it out of the branch's history, then run this again.";
        return halt(HaltCode::PlanCommitted, &format!("a commit holds {PLAN_FILE}"), next);
    }

    let tree = Tree::open(git, head.as_str())?;
    let trusted = &run.progress.trusted;
    let changed = git.run(&["diff-tree", "-z", "--name-only", trusted, head.as_str()])?;
    for path in entries(&changed).filter(|path| is_policy_file(path)) {
        if path != WAIVERS_FILE || accepts_a_waiver(&tree.beside(trusted)?, &tree)? {
            let next = "Only a person may change the gates. \
                Undo that change; or, if it is right, run this again with --existing.";
            return halt(HaltCode::PolicyChanged, &format!("the agent changed {path}"), next);
        }
    }
    if let Some(probe) = &run.progress.probe
        && !is_intact(touchstone, git, &tree, probe)?
    {
        let reason = format!("{} is changed or not committed", probe.test);
        return halt(HaltCode::ProbeChanged, &reason, "Commit it as it was written, then run this again.");
    }
    Ok(None)
}

fn is_intact(touchstone: &Touchstone, git: &Git, tree: &Tree, probe: &Probe) -> Result<bool> {
    let path = probe.test.split("::").next().unwrap_or_default();
    let units = touchstone.tests_in_file(git, tree, path)?;
    Ok(units.iter().any(|unit| unit.is_test && unit.is_named(&probe.test) && fingerprint(unit) == probe.fingerprint))
}

/// Whether a waiver that only a person may give is new.
fn accepts_a_waiver(before: &Tree, now: &Tree) -> Result<bool> {
    let before = accepted_waivers(before)?;
    let is_known = |waiver: &Waiver| before.iter().any(|old| old.id == waiver.id && old.code == waiver.code);
    // An agent may waive a fan-out finding. A waiver does not store its kind, but the id of such a finding is made from
    // its kind and its path alone, so making it again tells.
    let is_for_fanout = |waiver: &Waiver| Finding::new(FindingKind::Fanout, &waiver.path, "", "").id == waiver.id;
    Ok(accepted_waivers(now)?.iter().any(|waiver| !is_known(waiver) && !is_for_fanout(waiver)))
}

fn accepted_waivers(tree: &Tree) -> Result<Vec<Waiver>> {
    let mut waivers = Waivers::parse(text_of(WAIVERS_FILE, &tree.source(WAIVERS_FILE)?)?)?.entries;
    waivers.retain(|waiver| !waiver.proposed);
    Ok(waivers)
}
