use super::Touchstone;
use crate::analysis::outline::{Detail, Outline};
use crate::host::git::Git;
use crate::host::records::Records;
use crate::host::replace_file;
use crate::language::FileClass;
use crate::measure::scope::{default_base, working_text};
use crate::model::ON_BRANCH;
use crate::policy::waivers::{WAIVERS_FILE, Waivers};
use crate::{Error, Result, WaiveRequest, Waived, Waiver};

impl Touchstone {
    /// Accepts one finding of a recent run, proposes to, or takes that back.
    pub fn waive(&self, request: &WaiveRequest) -> Result<Waived> {
        let git = Git::discover(&request.repo)?;
        let records = Records::of(&git);
        let _lock = records.lock()?;
        let waivers = Waivers::parse(working_text(&git, WAIVERS_FILE)?.unwrap_or_default())?;
        let id = request.id.trim();
        let existing = waivers.entries.iter().find(|waiver| waiver.id == id);
        let waiver = match existing {
            Some(waiver) if request.revoke => waiver.clone(),
            None if request.revoke => {
                return Err(Error::setup(format!("there is no waiver `{id}`"), format!("{WAIVERS_FILE} lists them.")));
            }
            _ => new_waiver(request, &records, existing)?,
        };
        let merged = default_base(&git, &self.languages)
            .and_then(|base| git.ask(&["cat-file", "blob", &format!("{base}:{WAIVERS_FILE}")]));
        let merged = merged.ok().flatten().and_then(|text| Waivers::parse(text).ok()).unwrap_or_default();
        let is_spent = |old: &Waiver| {
            old.code.as_ref().is_some_and(|code| code.starts_with(ON_BRANCH))
                && merged.entries.iter().any(|other| other.id == old.id)
        };
        let lapsed =
            waivers.entries.iter().filter(|other| other.id != id && (self.has_lapsed(&git, other) || is_spent(other)));
        let pruned: Vec<String> = lapsed.map(|other| other.id.clone()).collect();
        let text = waivers.edited(&[&pruned[..], &[id.to_owned()]].concat(), (!request.revoke).then_some(&waiver))?;
        replace_file(&git.root.join(WAIVERS_FILE), text.as_bytes())?;
        Ok(Waived { waiver, revoked: request.revoke, pruned })
    }

    /// Only when both the working file and HEAD have lost the code, so that work in progress costs no waiver.
    fn has_lapsed(&self, git: &Git, waiver: &Waiver) -> bool {
        let language =
            self.languages.iter().find(|language| language.classify(&waiver.path) == Some(FileClass::Source));
        let (Some(language), Some(code)) = (language, waiver.code.as_ref().filter(|code| !code.starts_with(ON_BRANCH)))
        else {
            return false;
        };
        let holds_it = |source: Vec<u8>| {
            let outline = Outline::new(language.as_ref(), &waiver.path, source.into(), Detail::Code);
            !outline.broken.is_empty() || outline.parts.iter().any(|part| part.code == *code)
        };
        !std::fs::read(git.root.join(&waiver.path)).is_ok_and(holds_it)
            && !git.run(&["cat-file", "blob", &format!("HEAD:{}", waiver.path)]).is_ok_and(holds_it)
    }
}

fn new_waiver(request: &WaiveRequest, records: &Records, existing: Option<&Waiver>) -> Result<Waiver> {
    let (id, reason, proposed) = (request.id.trim().to_owned(), request.reason.trim().to_owned(), request.propose);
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
