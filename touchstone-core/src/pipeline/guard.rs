//! Looks at what an agent has committed, before any gate is asked.

use schemars::JsonSchema;
use serde::Serialize;

use super::probe::fingerprint;
use super::record::{Halt, Run};
use crate::analysis::suite;
use crate::host::git::{Git, entries};
use crate::host::tree::Tree;
use crate::measure::behaviors::is_named;
use crate::policy::waivers::{WAIVERS_FILE, Waivers};
use crate::policy::{is_policy_file, text_of};
use crate::{Finding, FindingKind, Result, Touchstone};

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Inspection {
    pub commit: String,
    pub halt: Option<Halt>,
}

impl Touchstone {
    pub(crate) fn inspect(&self, run: &Run) -> Result<Inspection> {
        let git = Git::discover(&run.worktree)?;
        let commit = git.require_commit("HEAD")?;
        Ok(Inspection { halt: self.objection(&git, run, &commit)?, commit })
    }

    fn objection(&self, git: &Git, run: &Run, commit: &str) -> Result<Option<Halt>> {
        let (base, branch, trusted) = (&run.progress.base_commit, &run.progress.branch, &run.progress.trusted);
        let is_on_branch = git.ask(&["symbolic-ref", "--quiet", "HEAD"])? == Some(format!("refs/heads/{branch}"));
        if !is_on_branch || git.ask(&["merge-base", "--is-ancestor", base, commit])?.is_none() {
            return Ok(Some(Halt::new(
                "branch_moved",
                format!("the worktree is no longer on {branch}, cut from the base"),
                "Put it back; `git reflog` there shows where it was.",
            )));
        }
        if git.tree_of(base)? == git.tree_of(commit)? {
            return Ok(Some(Halt::new(
                "no_commit",
                "no change has been committed",
                "See what is in the worktree. Running this again asks the agent again.",
            )));
        }
        if !git
            .run(&["rev-list", "--full-history", &format!("{base}..{commit}"), "--", ".touchstone/plan.md"])?
            .is_empty()
        {
            return Ok(Some(Halt::new(
                "plan_committed",
                "a commit holds .touchstone/plan.md",
                "Take it out of the branch's history, then run this again.",
            )));
        }
        let tree = Tree::open(git, commit)?;
        for path in
            entries(&git.run(&["diff-tree", "-z", "--name-only", trusted, commit])?).filter(|path| is_policy_file(path))
        {
            if path != WAIVERS_FILE || accepts_a_waiver(&tree.beside(trusted)?, &tree)? {
                let next = "Only a person may change the gates. Undo that change; or, if it is right, run this again with --existing.";
                return Ok(Some(Halt::new("policy_changed", format!("the agent changed {path}"), next)));
            }
        }
        let Some(probe) = &run.progress.probe else { return Ok(None) };
        let path = probe.test.split("::").next().unwrap_or_default();
        let mut units = Vec::new();
        for (language, rules) in self
            .languages
            .iter()
            .filter(|language| language.classify(path).is_some())
            .filter_map(|language| Some((language, language.test_syntax()?)))
        {
            units.extend(suite::units(rules, &[language.parse(path, tree.source(path)?)]));
        }
        let is_intact = units
            .iter()
            .any(|test| test.is_test && is_named(test, &probe.test) && fingerprint(test) == probe.fingerprint);
        Ok((!is_intact).then(|| {
            Halt::new(
                "probe_changed",
                format!("{} is changed or not committed", probe.test),
                "Commit it as it was written, then run this again.",
            )
        }))
    }
}

/// Whether a waiver that only a person may give is new.
fn accepts_a_waiver(before: &Tree, now: &Tree) -> Result<bool> {
    let read = |tree: &Tree| Waivers::parse(text_of(WAIVERS_FILE, &tree.source(WAIVERS_FILE)?)?);
    let (before, now) = (read(before)?.entries, read(now)?.entries);
    let is_known = |waiver: &&crate::Waiver| {
        before.iter().any(|old| !old.proposed && (&old.id, &old.code) == (&waiver.id, &waiver.code))
    };
    // An id is made from its finding's kind, so no other finding can have this one.
    let is_for_fanout =
        |waiver: &crate::Waiver| Finding::new(FindingKind::Fanout, &waiver.path, "", "").id == waiver.id;
    Ok(now.iter().filter(|waiver| !waiver.proposed && !is_known(waiver)).any(|waiver| !is_for_fanout(waiver)))
}
