//! New tests have to show something: that behaviour changed, or that it did not.

use crate::{Finding, FindingKind, ItemKind};

/// How a test of the branch ends on some source.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ending {
    /// Skipped, left out of the build, or not there.
    NotRun,
    Green,
    /// Red only because it does not build, or calls code that does not exist.
    Unbuilt,
    Red,
}

pub struct Evidence<'a> {
    pub path: &'a str,
    pub symbol: &'a str,
    pub line: u32,
    pub now: Ending,
    pub on_base: Ending,
    /// What a plan says of it.
    pub kind: Option<ItemKind>,
    /// It has to show a bug.
    pub shows_a_bug: bool,
    pub is_always_skipped: bool,
}

pub fn judge(test: &Evidence<'_>) -> Option<Finding> {
    let (problem, next, blocking) = match (test.now, test.kind, test.on_base) {
        (Ending::Red | Ending::Unbuilt, ..) => ("does not pass on the branch", "Make it pass.", true),
        (Ending::NotRun, kind, _) => (
            "does not run here",
            "Take out its skip, or give it what it waits for.",
            kind.is_some() || test.is_always_skipped,
        ),
        (_, Some(ItemKind::Changes), Ending::Green | Ending::NotRun) => {
            ("is for a change of behaviour, but does not fail on the base", "Make it demand the new behaviour.", true)
        }
        (_, Some(ItemKind::Changes), Ending::Unbuilt) if test.shows_a_bug => (
            "fails on the base only because it does not build there",
            "Show the bug through code that the base has.",
            true,
        ),
        (_, Some(ItemKind::Preserves), Ending::Red | Ending::Unbuilt | Ending::NotRun) => (
            "is for behaviour that stays, but does not pass on the base",
            "Make it pass on both, or plan it as a change.",
            true,
        ),
        _ => return None,
    };
    let finding = Finding::new(FindingKind::Behavior, test.path, test.symbol, problem)
        .saying(format!("`{}` {problem}", test.symbol), next);
    Some(Finding { line: test.line, blocking, ..finding })
}

pub fn absent(test: &str) -> Finding {
    Finding::new(FindingKind::Behavior, "", test, "absent")
        .saying(format!("the plan names the test `{test}`, and the branch has none of that name"), "Write it.")
}

pub fn none_red(path: &str) -> Finding {
    let finding = Finding::new(FindingKind::Behavior, path, "", "none red");
    Finding {
        blocking: false,
        ..finding.saying("every added test passes on the base too", "If behaviour changed, add a test that shows it.")
    }
}
