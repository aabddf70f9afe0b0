//! A ticket's identity, and the names made from it. Its text is untrusted, so names keep only letters and digits.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

const SLUG_LENGTH: usize = 40;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Ticket {
    /// What `gh issue view` takes.
    pub locator: String,
    /// How a pull request refers to it, such as `#216`.
    pub mention: String,
    /// Marks its branch and its worktree, such as `gh-216`.
    pub marker: String,
}

impl Ticket {
    pub(super) fn parse(text: &str) -> Result<Self> {
        let text = text.trim();
        let is_name =
            |part: &&str| !part.is_empty() && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.:".contains(c));
        let url = text.split(['#', '?']).next().unwrap_or_default().trim_end_matches('/');
        let (repository, number) = match url.split('/').collect::<Vec<_>>()[..] {
            ["https:" | "http:", "", host, owner, name, "issues", number]
                if [host, owner, name].iter().all(is_name) =>
            {
                (Some(format!("{owner}/{name}")), number)
            }
            _ => (None, text.strip_prefix('#').unwrap_or(text)),
        };
        let Ok(number) = number.parse::<std::num::NonZeroU64>() else {
            let problem =
                if text.is_empty() { "a ticket is required".into() } else { format!("`{text}` is not a GitHub issue") };
            return Err(Error::setup(problem, "Give an issue's number or URL, such as --ticket 216."));
        };
        Ok(Self {
            locator: if repository.is_some() { url.to_owned() } else { number.to_string() },
            mention: format!("{}#{number}", repository.unwrap_or_default()),
            marker: format!("gh-{number}"),
        })
    }
}

/// A ticket that has been read.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Assignment {
    pub ticket: Ticket,
    pub title: String,
    pub labels: Vec<String>,
    /// The type of change that the user asked for.
    pub change_type: Option<String>,
}

impl Assignment {
    pub(super) fn change_type(&self) -> &str {
        let is_bug = self.labels.iter().any(|label| words(label).any(|word| word == "bug"));
        self.change_type.as_deref().unwrap_or(if is_bug { "fix" } else { "feat" })
    }
}

fn words(text: &str) -> impl Iterator<Item = String> {
    text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_ascii_lowercase)
}

pub fn branch_name(assignment: &Assignment) -> String {
    let mut slug = String::new();
    for word in words(&assignment.title) {
        if slug.len() + word.len() > SLUG_LENGTH {
            break;
        }
        slug += &format!("-{word}");
    }
    format!("{}/{}{slug}", assignment.change_type(), assignment.ticket.marker)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ticket_is_a_number_or_an_issue_url() {
        assert_eq!(Ticket::parse(" #216").unwrap(), Ticket::parse("216").unwrap());
        let linked = Ticket::parse("https://github.com/acme/shop/issues/7#issuecomment-1").unwrap();
        assert_eq!((&*linked.mention, &*linked.marker), ("acme/shop#7", "gh-7"));
        for text in ["", "0", "--help", "7; id", "https://github.com/acme/shop/pull/7"] {
            assert!(Ticket::parse(text).is_err(), "{text}");
        }
    }

    #[test]
    fn a_title_cannot_shape_the_branch_name() {
        let name = |title: &str, label: &str| {
            let ticket = Ticket::parse("7").unwrap();
            branch_name(&Assignment { ticket, title: title.into(), labels: vec![label.into()], change_type: None })
        };
        assert_eq!(name("../Crash: $(id) `x`.lock", "kind/bug"), "fix/gh-7-crash-id-x-lock");
        assert_eq!(name("割引", "debugging"), "feat/gh-7");
        assert_eq!(name(&"word ".repeat(99), "").len(), "feat/gh-7".len() + SLUG_LENGTH);
    }
}
