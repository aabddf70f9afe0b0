//! Looks up what each policy needs to know about an act, and no more.

mod edits;
mod publication;

use super::acts::{self, Act};
use super::policies::{base_branch, commit, person, pipe, pull_request};
use super::shell::State;
use super::{Action, Decision, EditedFile, Event, HookRequest};
use touchstone_core::client::Checkout;
use touchstone_core::client::working_text;
use touchstone_core::client::{CONFIG_FILE, Config};
use touchstone_core::client::{CRAP_MARKER, MUTATION_MARKER};
use touchstone_core::{Result, Touchstone};

pub(crate) struct HookEvaluator<'a> {
    touchstone: &'a Touchstone,
    request: &'a HookRequest,
    event: &'a Event,
}

impl<'a> HookEvaluator<'a> {
    pub(super) fn new(touchstone: &'a Touchstone, request: &'a HookRequest, event: &'a Event) -> Self {
        Self { touchstone, request, event }
    }

    pub(super) fn decide(&self) -> Result<Option<Decision>> {
        let Event { folder, action, has_run, .. } = self.event;
        let acts = match action {
            Action::Read(path) if *has_run => return self.note_read(path).map(|()| None),
            Action::Read(_) => Vec::new(),
            Action::Edit(files) if *has_run => return self.after_edits(files),
            Action::Edit(files) => {
                files.iter().map(|file| Act::Write { path: file.path.clone(), is_edit: true }).collect()
            }
            Action::Shell(_) if *has_run && !self.watches_comments() => Vec::new(),
            Action::Shell(command) => acts::of_command(command, State::new(folder, self.request.home.as_deref()))?,
            Action::Tool { name, input } => acts::of_tool(name, input, folder)?,
        };
        if *has_run {
            let edited = |act| match act {
                Act::Write { path, is_edit: true } | Act::Output(path) => {
                    Some(EditedFile { path, ..Default::default() })
                }
                _ => None,
            };
            return self.after_edits(&acts.into_iter().filter_map(edited).collect::<Vec<_>>());
        }
        let mut question = None;
        for act in &acts {
            match self.before(act)? {
                refusal @ Some(Decision::Refuse(_)) => return Ok(refusal),
                other => question = question.or(other),
            }
        }
        Ok(question)
    }

    fn before(&self, act: &Act) -> Result<Option<Decision>> {
        match act {
            Act::Commit { checkout, branch, command } => {
                if let Some(branch) = branch
                    && !checkout.remotes().is_empty()
                    && self.is_base(checkout, branch)?
                {
                    return Ok(Some(base_branch::refusal(branch)));
                }
                commit::judge(*command, |marker| has_marker(checkout, &[marker]))
            }
            Act::Publish { checkout, work } if is_opted_in(checkout)? => self.publication(checkout, work),
            Act::Undecided { checkout, why } if self.is_opted_in_here(checkout.as_ref())? => {
                Ok(Some(pull_request::undecided(why)))
            }
            Act::HiddenGate(command) => Ok(Some(pipe::refusal(command))),
            Act::Unconfined => Ok(Some(person::about_unconfined())),
            Act::Waive { checkout, id } if self.is_opted_in_here(checkout.as_ref())? => {
                let finding =
                    checkout.as_ref().and_then(|checkout| self.touchstone.recent_finding(&checkout.git(), id));
                Ok(person::about_waiver(finding.as_ref()))
            }
            Act::Write { path, is_edit } => self.before_write(path, *is_edit),
            Act::Output(path) => self.before_write(path, !edits::is_generated(path)),
            Act::Publish { .. } | Act::Undecided { .. } | Act::Waive { .. } => Ok(None),
        }
    }

    /// Where the repository is not known, the session's own stands in for it.
    fn is_opted_in_here(&self, checkout: Option<&Checkout>) -> Result<bool> {
        match checkout.cloned().or_else(|| Checkout::around(&self.event.folder)) {
            Some(checkout) => is_opted_in(&checkout),
            None => Ok(false),
        }
    }

    fn configured_bases(&self, checkout: &Checkout) -> Vec<String> {
        // A broken file must not stop the commit that repairs it. The gates report it.
        let text = checkout.git().checkouts().iter().find_map(|git| working_text(git, CONFIG_FILE).ok().flatten());
        let config = text.and_then(|text| Config::parse(&text, &self.touchstone.languages().names()).ok());
        config.unwrap_or_default().base_branches
    }

    fn is_base(&self, checkout: &Checkout, branch: &str) -> Result<bool> {
        let mut defaults = Vec::new();
        for remote in checkout.remotes() {
            defaults.extend(checkout.default_of(&remote)?);
        }
        Ok(base_branch::is_base(branch, &self.configured_bases(checkout), defaults.iter()))
    }
}

pub(crate) fn is_opted_in(checkout: &Checkout) -> Result<bool> {
    has_marker(checkout, &[CRAP_MARKER, MUTATION_MARKER])
}

/// A marker counts on disk, and in the main checkout's index.
fn has_marker(checkout: &Checkout, markers: &[&str]) -> Result<bool> {
    if markers.iter().any(|marker| checkout.shows(marker)) {
        return Ok(true);
    }
    let main = checkout.git().main_or_self();
    if !main.root.exists() {
        return Ok(false);
    }
    let staged = main.ask(&[&["ls-files", "--"], markers].concat())?;
    Ok(staged.is_some_and(|listed| !listed.is_empty()))
}
