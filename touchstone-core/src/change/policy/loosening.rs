//! A branch cannot loosen its own gates: each looser setting counts only once a person has waived it.
//!
//! Each struct of settings has a `hold_to` method, which takes the struct apart field by field and tells a [`Review`]
//! what each field could do. A field that it does not mention fails to compile:
//!
//! ```text
//! fn hold_to(&mut self, base: &Self, review: &mut Review<'_>) {
//!     let Self { skipped_files, colour } = self;
//!     review.refuse_additions(skipped_files, &base.skipped_files, "skips");
//!     review.cannot_loosen(colour);
//! }
//! ```
//!
//! If a branch adds `a.txt` to `skipped_files`, the note reads "this branch skips `a.txt`", and the entry is taken out
//! again. The words of a note go into its id, which users store in their waivers, so they never change.

use std::collections::BTreeSet;

use serde::Serialize;

use super::files::CONFIG_FILE;
use super::waivers::Waivers;
use crate::model::{Finding, FindingKind, serde_name};

pub(crate) struct Review<'a> {
    waivers: &'a Waivers,
    /// One for each way in which the branch is looser than its base, whether that is waived or not.
    pub notes: Vec<Finding>,
}

impl<'a> Review<'a> {
    pub(crate) fn new(waivers: &'a Waivers) -> Self {
        Self { waivers, notes: Vec::new() }
    }

    /// Notes a loosening in `file`. True if the base's setting has to be put back, because nobody has waived it.
    pub(crate) fn refuses(&mut self, file: &str, change: &str) -> bool {
        let note = Finding::new(FindingKind::LooserPolicy, file, "", change);
        let next =
            format!("The base's setting holds until a person runs `touchstone waive {} --reason TEXT`.", note.id);
        let mut note = note.saying(format!("this branch {change}"), next);
        let is_accepted = self.waivers.apply(&mut note);
        self.notes.push(note);
        !is_accepted
    }

    /// For a list of things to check: puts back each item of the base that the branch has dropped.
    pub(crate) fn refuse_removals<T: PartialEq + Clone + Serialize>(
        &mut self,
        items: &mut Vec<T>,
        base: &[T],
        change: &str,
    ) {
        for item in base {
            if !items.contains(item) && self.refuses(CONFIG_FILE, &format!("{change} {}", serde_json::json!(item))) {
                items.push(item.clone());
            }
        }
    }

    /// For a set of exceptions: takes out each item that the branch has added.
    pub(crate) fn refuse_additions<T: Ord + Serialize>(
        &mut self,
        items: &mut BTreeSet<T>,
        base: &BTreeSet<T>,
        change: &str,
    ) {
        items.retain(|item| {
            base.contains(item) || !self.refuses(CONFIG_FILE, &format!("{change} `{}`", serde_name(item)))
        });
    }

    /// Declares that no value of this setting makes a failing gate pass.
    pub(crate) fn cannot_loosen<T>(&self, _setting: &T) {}
}
