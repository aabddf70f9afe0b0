//! `touchstone-waivers.toml`: the findings that a person has accepted.

use serde::Deserialize;
use toml_edit::{ArrayOfTables, DocumentMut, Item};

use super::files::parse_toml;
use crate::model::{AppliedWaiver, Error, Finding, Result, WAIVERS_FILE, Waiver, line_at};

const FORMAT: u32 = 1;
const REMEDY: &str = "Each [[waiver]] needs an `id` and a `reason`.";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored {
    version: Option<u32>,
    #[serde(default)]
    waiver: Vec<toml::Spanned<Waiver>>,
}

#[derive(Default)]
pub struct Waivers {
    pub entries: Vec<Waiver>,
    text: String,
}

impl Waivers {
    pub fn parse(text: String) -> Result<Self> {
        let stored: Stored = parse_toml(WAIVERS_FILE, &text, REMEDY)?;
        if stored.version.is_some_and(|version| version > FORMAT) {
            return Err(Error::setup(format!("{WAIVERS_FILE} is from a newer Touchstone"), "Upgrade Touchstone."));
        }
        if let Some(entry) = stored.waiver.iter().find(|entry| entry.get_ref().reason.trim().is_empty()) {
            let line = line_at(text.as_bytes(), entry.span().start);
            return Err(Error::setup(format!("{WAIVERS_FILE}:{line}: the reason is empty"), REMEDY));
        }
        Ok(Self { entries: stored.waiver.into_iter().map(toml::Spanned::into_inner).collect(), text })
    }

    /// Marks the finding with its waiver, and says whether a person has accepted it.
    pub fn apply(&self, finding: &mut Finding) -> bool {
        if !finding.kind.can_be_waived() {
            return false;
        }
        let has_lapsed = |waiver: &Waiver| waiver.code.is_some() && waiver.code != finding.code;
        let fitting = self.entries.iter().filter(|waiver| waiver.id.trim() == finding.id && !has_lapsed(waiver));
        // One that is accepted outweighs one that is proposed.
        let Some(waiver) = fitting.min_by_key(|waiver| waiver.proposed) else { return false };
        finding.waiver = Some(AppliedWaiver { reason: waiver.reason.clone(), proposed: waiver.proposed });
        finding.blocking &= waiver.proposed;
        !waiver.proposed
    }

    /// The file's new text. People's comments and the order of the other entries are kept.
    pub fn edited(&self, removed: &[String], added: Option<&Waiver>) -> Result<String> {
        let unusable = |cause: &dyn std::fmt::Display| Error::setup(format!("{WAIVERS_FILE}: {cause}"), REMEDY);
        let mut document: DocumentMut = self.text.parse().map_err(|cause| unusable(&cause))?;
        document.entry("version").or_insert(toml_edit::value(i64::from(FORMAT)));
        let entries = document.remove("waiver").map(Item::into_array_of_tables).and_then(Result::ok);
        let mut entries: ArrayOfTables = entries.unwrap_or_default();
        entries.retain(|entry| !removed.iter().any(|id| entry.get("id").and_then(Item::as_str) == Some(id)));
        if let Some(waiver) = added {
            let text = toml::to_string(waiver).map_err(|cause| unusable(&cause))?;
            let mut entry = text.parse::<DocumentMut>().map_err(|cause| unusable(&cause))?.into_table();
            entry.set_position(None);
            entry.decor_mut().set_prefix("\n");
            entries.push(entry);
        }
        document.insert("waiver", Item::ArrayOfTables(entries));
        Ok(document.to_string())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]
        #[test]
        fn any_reason_stays_text_and_comments_are_kept(reason in "x[\\PC\"'\\\\\n\\[\\]]{0,40}") {
            let before = Waivers::parse("# Ask the owner first.\n[[waiver]]\nid = 'a'\nreason = 'old'\n".into()).unwrap();
            let added = Waiver { id: "b".into(), reason: reason.clone(), ..before.entries[0].clone() };
            let text = before.edited(&[], Some(&added)).unwrap();
            prop_assert!(text.contains("# Ask the owner first."));
            let reasons: Vec<_> = Waivers::parse(text).unwrap().entries.into_iter().map(|waiver| waiver.reason).collect();
            prop_assert_eq!(reasons, ["old".to_owned(), reason]);
        }
    }
}
