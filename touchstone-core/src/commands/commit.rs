//! `commit`: the commit gates, then `git commit` of exactly the tree that passed.

use std::path::Path;

use super::Touchstone;
use crate::change::scope::{Scope, ScopeKind};
use crate::host::commit_options::CommitOptions;
use crate::host::git::Git;
use crate::host::git_commit::{Attempt, GitCommit, person_present};
use crate::model::{CheckRequest, CommitId, CommitRequest, Committed, Error, Result};

/// The tree as staged, as `pre-commit` left it, and once more for a hook that changes it on the way.
const MOST_TREES: usize = 4;

impl CommitRequest {
    /// Whether one of the arguments names standard input, so that `input` has to be given.
    pub fn needs_input(&self) -> bool {
        CommitOptions::read(&self.args).reads_input
    }
}

impl Touchstone {
    /// Runs the commit gates, then commits exactly the tree that passed. Git keeps the terminal, if there is one.
    pub fn commit(&self, request: &CommitRequest) -> Result<Committed> {
        let git = &Git::discover(&request.repo)?;
        let options = CommitOptions::read(&request.args);
        if options.is_interactive {
            let remedy = "Stage the changes with `git add --patch`, then run `touchstone commit`.";
            return Err(Error::setup("changes cannot be picked during a gated commit", remedy));
        }
        if options.reads_input && request.input.is_none() {
            return Err(Error::setup("an argument names standard input", "Give its text as the request's `input`."));
        }
        let commit =
            GitCommit { git, settings: signing(git, &options)?, args: &request.args, input: request.input.clone() };
        let parents = match git.commit_of("HEAD")? {
            Some(head) if options.amends => git.parents_of(&head)?,
            head => head.into_iter().chain(git.merge_heads()).collect(),
        };
        let mut done = Committed { report: None, commit: None, git_output: String::new(), exit_code: 0 };
        for attempt in 0..=MOST_TREES {
            let approved = done.report.as_ref().map(|report| report.tree.as_str());
            // The first attempt only learns the tree. `pre-commit` runs once, as it would under git alone.
            let runs_pre_commit = attempt == 1;
            match commit.attempt(approved, runs_pre_commit, &mut done.git_output)? {
                Attempt::Ended { code } => {
                    if code == 0 && approved.is_some() {
                        done.commit = git.commit_of("HEAD")?.as_ref().map(CommitId::to_string);
                    }
                    return Ok(Committed { exit_code: code, ..done });
                }
                Attempt::Stopped { tree } => {
                    let scope = Scope::new(git, ScopeKind::Commit, &tree, &parents)?;
                    let report = done.report.insert(self.check_scope(scope, &CheckRequest::default())?);
                    if report.exit_code() != 0 {
                        return Ok(Committed { exit_code: report.exit_code(), ..done });
                    }
                }
            }
        }
        Err(Error::setup(
            "the files keep changing while they are measured",
            "Stop what is writing to them, and try again.",
        ))
    }
}

/// The git settings for `CRAP_SIGNING_KEY`.
fn signing(git: &Git, options: &CommitOptions) -> Result<Vec<String>> {
    let own_key = std::env::var("CRAP_SIGNING_KEY").ok().filter(|key| !key.is_empty());
    if let Some(key) = key_that_signs(git, options, own_key.as_deref())?
        && key.trim_end_matches(".pub").ends_with("_sk")
        && !person_present()
    {
        return Err(Error::setup(
            format!("{key} is a hardware key, and nobody is at a terminal to touch it"),
            "Set CRAP_SIGNING_KEY to an SSH key file that needs no touch, or commit from a terminal.",
        ));
    }
    let Some(key) = own_key else { return Ok(Vec::new()) };
    let key = Path::new(&key).canonicalize().map_err(|cause| {
        Error::setup(format!("CRAP_SIGNING_KEY names {key}: {cause}"), "Set it to the path of an SSH key file.")
    })?;
    Ok(vec!["gpg.format=ssh".into(), "commit.gpgsign=true".into(), format!("user.signingkey={}", key.display())])
}

fn key_that_signs(git: &Git, options: &CommitOptions, own_key: Option<&str>) -> Result<Option<String>> {
    let is_set_to_sign =
        || git.ask(&["config", "--type=bool", "commit.gpgsign"]).is_ok_and(|on| on.as_deref() == Some("true"));
    if options.signs == Some(false) {
        Ok(None)
    } else if let Some(key) = own_key {
        Ok(Some(key.to_owned()))
    } else if options.signs == Some(true) || is_set_to_sign() {
        git.ask(&["config", "user.signingkey"])
    } else {
        Ok(None)
    }
}
