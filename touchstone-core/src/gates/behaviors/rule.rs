//! What a new or planned test has to show: that behaviour changed, or that it did not.

use crate::model::{Finding, FindingKind};
use crate::testing::verdicts::TestVerdict::{self, Green, NotRun, Red, Unbuilt};

/// What a plan says that a test is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Intent {
    /// It shows a bug, so on the base it has to run and fail.
    ShowsABug,
    Changes,
    Preserves,
}

pub(super) struct Evidence<'a> {
    pub path: &'a str,
    pub symbol: &'a str,
    pub line: u32,
    pub now: TestVerdict,
    pub on_base: TestVerdict,
    /// `None` for a test that no plan names.
    pub intent: Option<Intent>,
    pub is_always_skipped: bool,
}

pub(super) fn judge(test: &Evidence<'_>) -> Option<Finding> {
    let finding = |problem: &str, next: &str| Finding {
        line: test.line,
        ..Finding::new(FindingKind::Behavior, test.path, test.symbol, problem)
            .saying(format!("`{}` {problem}", test.symbol), next)
    };
    Some(match (test.now, test.intent, test.on_base) {
        (Red | Unbuilt, ..) => finding("does not pass on the branch", "Make it pass."),
        (NotRun, intent, _) => Finding {
            // A test that waits for something, such as another system, may well run elsewhere.
            blocking: intent.is_some() || test.is_always_skipped,
            ..finding("does not run here", "Take out its skip, or give it what it waits for.")
        },
        (Green, Some(Intent::Changes | Intent::ShowsABug), Green | NotRun) => {
            finding("is for a change of behaviour, but does not fail on the base", "Make it demand the new behaviour.")
        }
        (Green, Some(Intent::ShowsABug), Unbuilt) => finding(
            "fails on the base only because it does not build there",
            "Show the bug through code that the base has.",
        ),
        (Green, Some(Intent::Preserves), Red | Unbuilt | NotRun) => finding(
            "is for behaviour that stays, but does not pass on the base",
            "Make it pass on both, or plan it as a change.",
        ),
        (Green, ..) => return None,
    })
}

pub(super) fn absent(test: &str) -> Finding {
    Finding::new(FindingKind::Behavior, "", test, "absent")
        .saying(format!("the plan names the test `{test}`, and the branch has none of that name"), "Write it.")
}

pub(super) fn none_red(path: &str) -> Finding {
    let note = Finding::new(FindingKind::Behavior, path, "", "none red")
        .saying("every added test passes on the base too", "If behaviour changed, add a test that shows it.");
    Finding { blocking: false, ..note }
}

#[cfg(test)]
mod tests {
    use super::Intent::*;
    use super::*;

    fn evidence(now: TestVerdict, on_base: TestVerdict, intent: Option<Intent>) -> Evidence<'static> {
        Evidence { path: "a", symbol: "t", line: 7, now, on_base, intent, is_always_skipped: false }
    }

    #[test]
    fn a_test_has_to_end_as_its_plan_says() {
        let cases = [
            (Red, Red, None, Some(true)),
            (NotRun, Red, None, Some(false)),
            (NotRun, Red, Some(Changes), Some(true)),
            (Green, Green, None, None),
            (Green, Green, Some(Changes), Some(true)),
            (Green, Red, Some(ShowsABug), None),
            (Green, Unbuilt, Some(Changes), None),
            (Green, Unbuilt, Some(ShowsABug), Some(true)),
            (Green, Green, Some(Preserves), None),
            (Green, Unbuilt, Some(Preserves), Some(true)),
        ];
        for (now, on_base, intent, blocks) in cases {
            let found = judge(&evidence(now, on_base, intent)).map(|finding| (finding.blocking, finding.line));
            assert_eq!(found, blocks.map(|blocking| (blocking, 7)), "{now:?} {on_base:?} {intent:?}");
        }
    }

    #[test]
    fn a_test_that_never_runs_blocks_and_one_that_shows_nothing_is_a_note() {
        assert!(judge(&Evidence { is_always_skipped: true, ..evidence(NotRun, Red, None) }).unwrap().blocking);
        assert!(!none_red("a").blocking);
    }
}
