//! Looks up what each policy needs to know about an act, and no more.

mod edits;
mod publication;

use super::acts::{self, Act};
use super::policies::{base_branch, commit, person, pipe, pull_request};
use super::shell::State;
use super::{Action, Decision, EditedFile, Event, HookRequest};
use crate::host::checkout::Checkout;
use crate::host::records::Records;
use crate::measure::scope::working_text;
use crate::policy::config::{CONFIG_FILE, Config};
use crate::policy::marker::{CRAP_MARKER, MUTATION_MARKER};
use crate::{Result, Touchstone};

pub struct Judge<'a> {
    touchstone: &'a Touchstone,
    request: &'a HookRequest,
    event: &'a Event,
}

impl<'a> Judge<'a> {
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
                Act::Write { path, is_edit: true } => Some(EditedFile { path, ..Default::default() }),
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
        Ok(match act {
            Act::Commit { checkout, branch, is_raw } => {
                let has_remote = !checkout.remotes().is_empty();
                match branch.as_ref().filter(|_| has_remote).map(|name| self.is_base(checkout, name)).transpose()? {
                    Some(true) => Some(base_branch::refusal(branch.as_deref().unwrap_or_default())),
                    _ => (*is_raw && is_armed(checkout, &[CRAP_MARKER])?).then(commit::refusal),
                }
            }
            Act::Publish { checkout, work } if is_opted_in(checkout)? => self.publication(checkout, work)?,
            Act::Undecided { checkout, is_commit, why } => {
                let is_base_guarded =
                    *is_commit && checkout.as_ref().is_none_or(|checkout| !checkout.remotes().is_empty());
                (is_base_guarded || self.is_opted_in_here(checkout)?).then(|| pull_request::undecided(why))
            }
            Act::HiddenGate(command) => Some(pipe::refusal(command)),
            Act::Unconfined => Some(person::about_unconfined()),
            Act::Waive { checkout, id } if self.is_opted_in_here(checkout)? => {
                let finding = checkout.as_ref().and_then(|checkout| Records::of(&checkout.git()).findings(id).next());
                person::about_waiver(finding.as_ref())
            }
            Act::Write { path, is_edit } => self.before_write(path, *is_edit)?,
            Act::Publish { .. } | Act::Waive { .. } => None,
        })
    }

    /// Where the repository is not known, the session's own stands in for it.
    fn is_opted_in_here(&self, checkout: &Option<Checkout>) -> Result<bool> {
        checkout.clone().or_else(|| Checkout::around(&self.event.folder)).as_ref().map_or(Ok(false), is_opted_in)
    }

    fn configured_bases(&self, checkout: &Checkout) -> Vec<String> {
        let languages: Vec<_> = self.touchstone.languages.iter().map(|language| language.name()).collect();
        // A broken file must not stop the commit that repairs it; the gates report it.
        let text = checkout.git().checkouts().iter().find_map(|git| working_text(git, CONFIG_FILE).ok().flatten());
        text.and_then(|text| Config::parse(&text, &languages).ok()).unwrap_or_default().base_branches
    }

    fn is_base(&self, checkout: &Checkout, branch: &str) -> Result<bool> {
        let defaults =
            checkout.remotes().iter().map(|remote| checkout.default_of(remote)).collect::<Result<Vec<_>>>()?;
        Ok(base_branch::is_base(branch, &self.configured_bases(checkout), defaults.iter().flatten()))
    }
}

pub fn is_opted_in(checkout: &Checkout) -> Result<bool> {
    is_armed(checkout, &[CRAP_MARKER, MUTATION_MARKER])
}

/// A marker counts on disk, and in the main checkout's index.
fn is_armed(checkout: &Checkout, markers: &[&str]) -> Result<bool> {
    if markers.iter().any(|marker| checkout.shows(marker)) {
        return Ok(true);
    }
    let main = checkout.git().checkouts().pop().filter(|main| main.root.exists());
    let staged = main.map(|main| main.ask(&[&["ls-files", "--"], markers].concat())).transpose()?;
    Ok(staged.flatten().is_some_and(|listed| !listed.is_empty()))
}
