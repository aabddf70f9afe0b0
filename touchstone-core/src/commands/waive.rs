//! `waive`: edits the waivers file, and prunes the entries that no longer apply.

use super::Touchstone;
use crate::change::outline::{Detail, Outline};
use crate::change::policy::files::working_text;
use crate::change::policy::waivers::Waivers;
use crate::gates::scope::default_base;
use crate::host::files::replace_file;
use crate::host::git::Git;
use crate::host::records::Records;
use crate::language::{FileClass, Owner};
use crate::model::path_on_disk;
use crate::model::{Error, Finding, ON_BRANCH, Result, WAIVERS_FILE, WaiveRequest, Waived, Waiver};

impl Touchstone {
    /// Accepts one finding of a recent run, proposes to, or takes that back.
    pub fn waive(&self, request: &WaiveRequest) -> Result<Waived> {
        let git = Git::discover(&request.repo)?;
        let records = Records::of(&git);
        let _lock = records.lock()?;
        let waivers = Waivers::parse(working_text(&git, WAIVERS_FILE)?.unwrap_or_default())?;
        let id = request.id.trim();
        let existing = waivers.entries.iter().find(|waiver| waiver.id == id);
        let waiver = if request.revoke {
            let unknown = || Error::setup(format!("there is no waiver `{id}`"), format!("{WAIVERS_FILE} lists them."));
            existing.ok_or_else(unknown)?.clone()
        } else {
            new_waiver(request, &records, existing)?
        };
        let merged = self.waivers_of_the_base(&git).unwrap_or_default();
        let lapsed = waivers.entries.iter().filter(|other| other.id != id && self.has_lapsed(&git, other, &merged));
        let pruned: Vec<String> = lapsed.map(|other| other.id.clone()).collect();
        let added = if request.revoke { None } else { Some(&waiver) };
        let text = waivers.edited(&[&pruned[..], &[id.to_owned()]].concat(), added)?;
        replace_file(&git.root.join(WAIVERS_FILE), text.as_bytes())?;
        Ok(Waived { waiver, revoked: request.revoke, pruned })
    }

    /// The finding with this id that a run in this repository showed last.
    pub fn recent_finding(&self, git: &Git, id: &str) -> Option<Finding> {
        Records::of(git).findings(id).next()
    }

    fn waivers_of_the_base(&self, git: &Git) -> Option<Waivers> {
        let base = default_base(git, &self.languages).ok()?;
        let text = git.ask(&["cat-file", "blob", &format!("{base}:{WAIVERS_FILE}")]).ok()??;
        Waivers::parse(text).ok()
    }

    /// A waiver for one branch lapses once it is merged. One for some code lapses when both the working file and HEAD
    /// have lost that code, so that work in progress costs no waiver.
    fn has_lapsed(&self, git: &Git, waiver: &Waiver, merged: &Waivers) -> bool {
        let Some(code) = &waiver.code else { return false };
        if code.starts_with(ON_BRANCH) {
            return merged.entries.iter().any(|other| other.id == waiver.id);
        }
        let Some(Owner { language, class: FileClass::Source }) = self.languages.owner(&waiver.path) else {
            return false;
        };
        let may_hold_it = |source: Vec<u8>| {
            let outline = Outline::new(language, &waiver.path, source.into(), Detail::Code);
            !outline.broken.is_empty() || outline.parts.iter().any(|part| part.code == *code)
        };
        !std::fs::read(git.root.join(path_on_disk(&waiver.path))).is_ok_and(may_hold_it)
            && !git.run(&["cat-file", "blob", &format!("HEAD:{}", waiver.path)]).is_ok_and(may_hold_it)
    }
}

fn new_waiver(request: &WaiveRequest, records: &Records, existing: Option<&Waiver>) -> Result<Waiver> {
    let id = request.id.trim().to_owned();
    let reason = request.reason.trim().to_owned();
    let proposed = request.propose;
    if reason.is_empty() {
        return Err(Error::setup("a waiver needs a reason", "Say why the finding is acceptable, with --reason TEXT."));
    }
    match (records.findings(request.id.trim()).next(), existing) {
        (Some(finding), _) if !finding.kind.can_be_waived() => {
            Err(Error::setup(format!("`{id}` cannot be waived: {}", finding.message), finding.next))
        }
        (Some(found), _) => {
            Ok(Waiver { id, reason, proposed, path: found.path, finding: found.message, code: found.code })
        }
        // A proposal may have been made on another machine.
        (None, Some(existing)) => Ok(Waiver { reason, proposed, ..existing.clone() }),
        (None, None) => Err(Error::setup(
            format!("no recent run has a finding `{id}`"),
            "Run `touchstone check`, and copy the id in the finding's brackets.",
        )),
    }
}
