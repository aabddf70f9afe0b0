//! The files around a read or an edit.

use std::collections::BTreeSet;
use std::fs;
use std::io::Read;
use std::path::Path;

use super::HookEvaluator;
use crate::policies::{comment, generated, guide, person, worktree};
use crate::reads;
use crate::{Action, Decision, EditedFile};
use touchstone_core::client::working_text;
use touchstone_core::client::{COMMENT_MARKER, CRAP_MARKER, MUTATION_MARKER};
use touchstone_core::client::{Checkout, resolved};
use touchstone_core::{Error, Result};

const HEADER_BYTES: u64 = 8 << 10;

/// A file, and the checkout that holds it.
struct Located {
    checkout: Checkout,
    /// From the checkout's root.
    file: String,
}

fn locate(path: &Path) -> Option<Located> {
    let checkout = Checkout::around(path)?;
    let file = resolved(path).strip_prefix(&checkout.root).ok()?.to_string_lossy().into_owned();
    Some(Located { checkout, file })
}

/// Each guide once, under the path that its links lead to.
fn guides(checkout: &Checkout) -> BTreeSet<String> {
    let mut guides = BTreeSet::new();
    for entry in guide::FOLDERS.iter().flat_map(|folder| fs::read_dir(checkout.root.join(folder))).flatten().flatten() {
        if guide::is_guide(&entry.file_name().to_string_lossy())
            && entry.path().is_file()
            && let Ok(inside) = resolved(&entry.path()).strip_prefix(&checkout.root)
        {
            guides.insert(inside.to_string_lossy().into_owned());
        }
    }
    guides
}

/// It is empty for a file that cannot be read, which cannot be edited either.
fn start_of(path: &Path) -> String {
    let mut start = Vec::new();
    if path.is_file() {
        let _ = fs::File::open(path).and_then(|file| file.take(HEADER_BYTES).read_to_end(&mut start));
    }
    String::from_utf8_lossy(&start).into_owned()
}

pub(super) fn is_generated(path: &Path) -> bool {
    generated::judge(path, &start_of(path)).is_some()
}

impl HookEvaluator<'_> {
    pub(super) fn note_read(&self, path: &Path) -> Result<()> {
        if let Some(Located { checkout, file }) = locate(path)
            && checkout.shows(CRAP_MARKER)
            && guides(&checkout).contains(&file)
        {
            reads::note(&checkout, &self.event.agent, &file)?;
        }
        Ok(())
    }

    pub(super) fn before_write(&self, path: &Path, is_edit: bool) -> Result<Option<Decision>> {
        let header = if is_edit { start_of(path) } else { String::new() };
        let is_generated = generated::judge(path, &header);
        let Some(located) = locate(path) else { return Ok(is_generated) };
        let Located { checkout, file } = &located;

        let own_worktree = self.request.worktree.as_deref().and_then(Checkout::around);
        let is_outside = own_worktree.and_then(|own| worktree::judge(&own, checkout, file));
        if let Some(refusal) = is_outside.or(is_generated) {
            return Ok(Some(refusal));
        }
        let is_crap_gated = checkout.shows(CRAP_MARKER);
        if !is_crap_gated && !checkout.shows(MUTATION_MARKER) {
            return Ok(None);
        }
        if is_crap_gated && is_edit {
            let is_unread = |guide: &String| !reads::has_read(checkout, &self.event.agent, guide);
            let unread: Vec<String> = guides(checkout).into_iter().filter(is_unread).collect();
            if !unread.is_empty() && self.edits_the_project(&located)? {
                return Ok(Some(guide::refusal(&checkout.root, &unread)));
            }
        }
        let is_a_record = resolved(path).starts_with(checkout.common_dir.join("touchstone"));
        Ok(person::about_edit(file, is_a_record))
    }

    /// A command that only writes its log does not.
    fn edits_the_project(&self, Located { checkout, file }: &Located) -> Result<bool> {
        Ok(matches!(self.event.action, Action::Edit(_))
            || self.touchstone.languages().owner(file).is_some()
            || checkout.git().ask(&["ls-files", "--error-unmatch", "--", file])?.is_some())
    }

    pub(super) fn watches_comments(&self) -> bool {
        Checkout::around(&self.event.folder).is_some_and(|checkout| checkout.root.join(COMMENT_MARKER).exists())
    }

    pub(super) fn after_edits(&self, files: &[EditedFile]) -> Result<Option<Decision>> {
        let mut complaints = Vec::new();
        for edited in files.iter().filter(|edited| edited.path.is_file()) {
            let Some(Located { checkout, file }) = locate(&edited.path) else { continue };
            if file == COMMENT_MARKER {
                continue;
            }
            let Some(rules) = working_text(&checkout.git(), COMMENT_MARKER)? else { continue };
            let (name, now) = match &edited.cell {
                Some(cell) => ("cell.py", cell.clone().into_bytes()),
                None => (file.as_str(), fs::read(&edited.path).map_err(Error::file(&edited.path))?),
            };
            let before = match &edited.before {
                Some(text) => text.clone(),
                None => checkout.git().ask(&["cat-file", "blob", &format!(":0:{file}")])?.unwrap_or_default(),
            };
            let language = self.touchstone.languages().language_of_code(name);
            let old_comments = comment::comments(language, name, before.as_bytes());
            let new_comments = comment::comments(language, name, &now);
            complaints.extend(comment::complaints(&comment::rules(&rules)?, &file, old_comments, new_comments));
        }
        Ok(comment::judge(&complaints))
    }
}
