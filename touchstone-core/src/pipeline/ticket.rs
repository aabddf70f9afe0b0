//! A ticket's identity, and the names made from it. Its text is untrusted, so names keep only letters and digits.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::spelled;
use crate::policy::pipeline::{Tracker, TrackerKind};
use crate::{Error, Result};

const SLUG_LENGTH: usize = 40;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Ticket {
    pub tracker: TrackerKind,
    /// What the tracker takes.
    pub locator: String,
    /// How a pull request refers to it, such as `#216`.
    pub mention: String,
    /// Marks its branch, its worktree and its record, such as `gh-216`.
    pub marker: String,
}

fn is_key(text: &str) -> bool {
    text.split_once('-').is_some_and(|(project, number)| {
        project.starts_with(|c: char| c.is_ascii_alphabetic())
            && project.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
            && number.parse::<u64>().is_ok()
            && !number.starts_with('+')
    })
}

impl Ticket {
    pub(super) fn parse(text: &str, tracker: &Tracker) -> Result<Self> {
        let text = text.trim();
        let is_name = |part: &str| {
            part.starts_with(|c: char| c.is_ascii_alphanumeric())
                && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
        };
        let is_place =
            |part: &&str| !part.is_empty() && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.:".contains(c));
        let usual = tracker.kind.or(tracker.folder.as_ref().map(|_| TrackerKind::Local));
        let keyed = |tracker: TrackerKind, key: String| Self {
            tracker,
            marker: format!("{}-{key}", spelled(&tracker)),
            mention: key.clone(),
            locator: key,
        };
        let url = text.split(['#', '?']).next().unwrap_or_default().trim_end_matches('/');
        let (repository, number) = match url.split('/').collect::<Vec<_>>()[..] {
            ["https:" | "http:", "", host, owner, name, "issues", number]
                if [host, owner, name].iter().all(is_place) =>
            {
                (Some(format!("{owner}/{name}")), number)
            }
            ["https:" | "http:", .., "browse", key] if is_key(key) => {
                return Ok(keyed(TrackerKind::Jira, key.to_uppercase()));
            }
            ["https:", "", "linear.app", _, "issue", key, ..] if is_key(key) => {
                return Ok(keyed(TrackerKind::Linear, key.to_uppercase()));
            }
            _ if usual == Some(TrackerKind::Local) && is_name(text) => {
                return Ok(keyed(TrackerKind::Local, text.to_owned()));
            }
            _ if is_key(text) => {
                return Ok(keyed(
                    usual.filter(|kind| *kind == TrackerKind::Linear).unwrap_or(TrackerKind::Jira),
                    text.to_uppercase(),
                ));
            }
            _ => (None, text.strip_prefix('#').unwrap_or(text)),
        };
        let Ok(number) = number.parse::<std::num::NonZeroU64>() else {
            let problem =
                if text.is_empty() { "a ticket is required".into() } else { format!("`{text}` is not a ticket") };
            return Err(Error::setup(
                problem,
                "Give an issue's number, key or URL, such as --ticket 216 or --ticket PROJ-4821.",
            ));
        };
        Ok(Self {
            tracker: TrackerKind::Github,
            locator: if repository.is_some() { url.to_owned() } else { number.to_string() },
            mention: format!("{}#{number}", repository.unwrap_or_default()),
            marker: format!("gh-{number}"),
        })
    }

    pub(super) fn branch_name(&self, change_type: &str, title: &str) -> String {
        let mut slug = String::new();
        for word in title.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()) {
            if slug.len() + word.len() > SLUG_LENGTH {
                break;
            }
            slug += &format!("-{}", word.to_ascii_lowercase());
        }
        format!("{change_type}/{}{slug}", self.marker)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn marker(text: &str, tracker: &Tracker) -> Option<String> {
        Ticket::parse(text, tracker).ok().map(|ticket| ticket.marker)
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
        cases
            .iter()
            .for_each(|(text, expected)| assert_eq!(marker(text, &Tracker::default()).as_deref(), Some(*expected)));
        let local = Tracker { folder: Some("tickets".into()), ..Tracker::default() };
        assert_eq!((marker("7", &local), marker("#7", &local)), (Some("local-7".into()), Some("gh-7".into())));
        for text in ["", "--help", "7; id", "../x", "A-1/..", "https://github.com/acme/shop/pull/7"] {
            assert_eq!(marker(text, &local), None, "{text}");
        }
    }

    #[test]
    fn a_title_cannot_shape_the_branch_name() {
        let name = |title: &str| Ticket::parse("7", &Tracker::default()).unwrap().branch_name("fix", title);
        assert_eq!((&*name("../Crash: $(id) `x`.lock"), &*name("割引")), ("fix/gh-7-crash-id-x-lock", "fix/gh-7"));
        assert_eq!(name(&"word ".repeat(99)).len(), "fix/gh-7".len() + SLUG_LENGTH);
    }
}
