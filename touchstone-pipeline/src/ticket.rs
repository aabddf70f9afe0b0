//! A ticket's identity, and the names made from it. Its text is untrusted, so names keep only letters and digits.

use std::num::NonZeroU64;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use touchstone_core::client::{Tracker, TrackerKind, serde_name};
use touchstone_core::{Error, Result};

/// The most characters of a title that go into a branch's name.
const TITLE_LENGTH: usize = 40;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Ticket {
    pub tracker: TrackerKind,
    /// The number, key or address by which the tracker finds it.
    pub locator: String,
    /// How a pull request refers to it, such as `#216`.
    pub mention: String,
    /// Names its branch, its worktree and its record, such as `gh-216`.
    #[serde(rename = "marker")]
    pub slug: String,
}

impl Ticket {
    pub(crate) fn parse(text: &str, tracker: &Tracker) -> Result<Self> {
        let text = text.trim();
        Self::from_address(text).or_else(|| Self::from_name(text, tracker)).ok_or_else(|| {
            let problem =
                if text.is_empty() { "a ticket is required".into() } else { format!("`{text}` is not a ticket") };
            Error::setup(problem, "Give an issue's number, key or URL, such as --ticket 216 or --ticket PROJ-4821.")
        })
    }

    fn from_address(text: &str) -> Option<Self> {
        let address = text.split(['#', '?']).next()?.trim_end_matches('/');
        match address.split('/').collect::<Vec<_>>()[..] {
            ["https:" | "http:", "", host, owner, name, "issues", number]
                if [host, owner, name].into_iter().all(is_part_of_an_address) =>
            {
                let issue = Self::issue(number.parse().ok()?);
                Some(Self { locator: address.to_owned(), mention: format!("{owner}/{name}{}", issue.mention), ..issue })
            }
            ["https:" | "http:", .., "browse", key] if is_key(key) => {
                Some(Self::keyed(TrackerKind::Jira, key.to_uppercase()))
            }
            ["https:", "", "linear.app", _, "issue", key, ..] if is_key(key) => {
                Some(Self::keyed(TrackerKind::Linear, key.to_uppercase()))
            }
            _ => None,
        }
    }

    fn from_name(text: &str, tracker: &Tracker) -> Option<Self> {
        let is_local = tracker.kind.map_or(tracker.folder.is_some(), |kind| kind == TrackerKind::Local);
        if is_local && is_file_stem(text) {
            return Some(Self::keyed(TrackerKind::Local, text.to_owned()));
        }
        if is_key(text) {
            let kind = if tracker.kind == Some(TrackerKind::Linear) { TrackerKind::Linear } else { TrackerKind::Jira };
            return Some(Self::keyed(kind, text.to_uppercase()));
        }
        text.strip_prefix('#').unwrap_or(text).parse().ok().map(Self::issue)
    }

    fn keyed(tracker: TrackerKind, key: String) -> Self {
        Self { tracker, slug: format!("{}-{key}", serde_name(&tracker)), mention: key.clone(), locator: key }
    }

    fn issue(number: NonZeroU64) -> Self {
        Self {
            tracker: TrackerKind::Github,
            locator: number.to_string(),
            mention: format!("#{number}"),
            slug: format!("gh-{number}"),
        }
    }

    pub(crate) fn branch_name(&self, change_type: &str, title: &str) -> String {
        let mut words = String::new();
        for word in title.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()) {
            if words.len() + word.len() > TITLE_LENGTH {
                break;
            }
            words += &format!("-{}", word.to_ascii_lowercase());
        }
        format!("{change_type}/{}{words}", self.slug)
    }
}

/// Such as `PROJ-4821`.
fn is_key(text: &str) -> bool {
    let Some((project, number)) = text.split_once('-') else { return false };
    project.starts_with(|c: char| c.is_ascii_alphabetic())
        && has_only_letters_digits_and("_", project)
        && number.parse::<u64>().is_ok()
        && !number.starts_with('+')
}

fn is_file_stem(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphanumeric()) && has_only_letters_digits_and("-_", text)
}

fn is_part_of_an_address(text: &str) -> bool {
    !text.is_empty() && has_only_letters_digits_and("-_.:", text)
}

fn has_only_letters_digits_and(others: &str, text: &str) -> bool {
    text.chars().all(|c| c.is_ascii_alphanumeric() || others.contains(c))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn slug(text: &str, tracker: &Tracker) -> Option<String> {
        Ticket::parse(text, tracker).ok().map(|ticket| ticket.slug)
    }

    #[test]
    fn a_ticket_is_a_number_a_key_or_a_url() {
        let cases = [
            (" #216", "gh-216"),
            ("https://github.com/acme/shop/issues/7#issuecomment-1", "gh-7"),
            ("proj-4821", "jira-PROJ-4821"),
            ("https://acme.example/jira/browse/PROJ-1?x=y", "jira-PROJ-1"),
            ("https://linear.app/acme/issue/ENG-2/title", "linear-ENG-2"),
        ];
        for (text, expected) in cases {
            assert_eq!(slug(text, &Tracker::default()).as_deref(), Some(expected));
        }
        let local = Tracker { folder: Some("tickets".into()), ..Tracker::default() };
        assert_eq!((slug("7", &local), slug("#7", &local)), (Some("local-7".into()), Some("gh-7".into())));
        for text in ["", "--help", "7; id", "../x", "A-1/..", "https://github.com/acme/shop/pull/7"] {
            assert_eq!(slug(text, &local), None, "{text}");
        }
    }

    #[test]
    fn a_title_cannot_shape_the_branch_name() {
        let name = |title: &str| Ticket::parse("7", &Tracker::default()).unwrap().branch_name("fix", title);
        assert_eq!((&*name("../Crash: $(id) `x`.lock"), &*name("割引")), ("fix/gh-7-crash-id-x-lock", "fix/gh-7"));
        assert_eq!(name(&"word ".repeat(99)).len(), "fix/gh-7".len() + TITLE_LENGTH);
    }
}
