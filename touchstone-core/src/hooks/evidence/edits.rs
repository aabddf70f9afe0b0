//! The files around a read or an edit.

use std::fs;
use std::io::Read;
use std::path::Path;

use super::Judge;
use crate::hooks::policies::{comment, generated, guide, person, worktree};
use crate::hooks::{Action, Decision, EditedFile};
use crate::host::checkout::{Checkout, resolved};
use crate::host::reads;
use crate::language::{FileClass, joined};
use crate::measure::scope::working_text;
use crate::policy::marker::{COMMENT_MARKER, CRAP_MARKER, MUTATION_MARKER};
use crate::{Error, Result};

const HEADER_BYTES: u64 = 8 << 10;

/// The checkout that holds a file, and the file's path in it.
fn locate(path: &Path) -> Option<(Checkout, String)> {
    let checkout = Checkout::around(path)?;
    let relative = resolved(path).strip_prefix(&checkout.root).ok()?.to_string_lossy().into_owned();
    Some((checkout, relative))
}

/// Each guide once, under the path that its links lead to.
fn guides(checkout: &Checkout) -> Vec<String> {
    let listed = guide::FOLDERS.iter().flat_map(|folder| fs::read_dir(checkout.root.join(folder))).flatten().flatten();
    let found = listed.filter(|entry| guide::is_guide(&entry.file_name().to_string_lossy()) && entry.path().is_file());
    let paths = found
        .filter_map(|entry| Some(joined("", resolved(&entry.path()).strip_prefix(&checkout.root).ok()?.to_str()?)));
    paths.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
}

impl Judge<'_> {
    pub(super) fn note_read(&self, path: &Path) -> Result<()> {
        match locate(path).filter(|(checkout, file)| checkout.shows(CRAP_MARKER) && guides(checkout).contains(file)) {
            Some((checkout, file)) => reads::note(&checkout, &self.event.agent, &file),
            None => Ok(()),
        }
    }

    pub(super) fn before_write(&self, path: &Path, is_edit: bool) -> Result<Option<Decision>> {
        let mut header = Vec::new();
        if is_edit && path.is_file() {
            // A file that cannot be read cannot be edited either.
            let _ = fs::File::open(path).and_then(|file| file.take(HEADER_BYTES).read_to_end(&mut header));
        }
        let refusal = generated::judge(path, &String::from_utf8_lossy(&header));
        let Some((checkout, file)) = locate(path) else { return Ok(refusal) };
        let ticket = self.request.worktree.as_deref().and_then(Checkout::around);
        let refusal = ticket.and_then(|ticket| worktree::judge(&ticket, &checkout, &file)).or(refusal);
        let is_crap_gated = checkout.shows(CRAP_MARKER);
        if refusal.is_some() || !(is_crap_gated || checkout.shows(MUTATION_MARKER)) {
            return Ok(refusal);
        }
        // A command's log is no edit of the project.
        let is_code = || self.touchstone.languages.iter().any(|language| language.classify(&file).is_some());
        let is_tracked =
            || checkout.git().ask(&["ls-files", "--error-unmatch", "--", &file]).map(|found| found.is_some());
        let mut unread = if is_crap_gated && is_edit { guides(&checkout) } else { Vec::new() };
        unread.retain(|guide| !reads::has_read(&checkout, &self.event.agent, guide));
        if !unread.is_empty() && (matches!(self.event.action, Action::Edit(_)) || is_code() || is_tracked()?) {
            return Ok(Some(guide::refusal(&checkout.root, &unread)));
        }
        Ok(person::about_edit(&file, resolved(path).starts_with(checkout.common_dir.join("touchstone"))))
    }

    pub(super) fn watches_comments(&self) -> bool {
        Checkout::around(&self.event.folder).is_some_and(|checkout| checkout.root.join(COMMENT_MARKER).exists())
    }

    pub(super) fn after_edits(&self, files: &[EditedFile]) -> Result<Option<Decision>> {
        let mut complaints = Vec::new();
        for edited in files.iter().filter(|edited| edited.path.is_file()) {
            let Some((checkout, file)) = locate(&edited.path).filter(|(_, file)| file != COMMENT_MARKER) else {
                continue;
            };
            let Some(rules) = working_text(&checkout.git(), COMMENT_MARKER)? else { continue };
            let (name, now) = match &edited.cell {
                Some(cell) => ("cell.py", cell.clone().into_bytes()),
                None => (file.as_str(), fs::read(&edited.path).map_err(Error::file(&edited.path))?),
            };
            let before = match &edited.before {
                Some(text) => text.clone(),
                None => checkout.git().ask(&["cat-file", "blob", &format!(":0:{file}")])?.unwrap_or_default(),
            };
            let is_code = |class| matches!(class, FileClass::Source | FileClass::Test);
            let language =
                self.touchstone.languages.iter().find(|language| language.classify(name).is_some_and(is_code));
            let comments = |source: &[u8]| comment::comments(language.map(AsRef::as_ref), name, source);
            complaints.extend(comment::complaints(
                &comment::rules(&rules)?,
                &file,
                comments(before.as_bytes()),
                comments(&now),
            ));
        }
        Ok(comment::judge(&complaints))
    }
}
