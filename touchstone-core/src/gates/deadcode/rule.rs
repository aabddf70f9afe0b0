//! A definition is reported when the change makes it less alive than it was.

use super::graph::Liveness;
use crate::model::{Finding, FindingKind};

const IF_CALLED_FROM_OUTSIDE: &str = "If it is called from outside, list it under `entry_points` in touchstone.toml.";

pub(super) struct Evidence<'a> {
    pub path: &'a str,
    pub symbol: &'a str,
    pub code: &'a str,
    pub liveness: Liveness,
    /// In each base; `None` where it did not exist.
    pub before: &'a [Option<Liveness>],
    /// It is alive only because outside code might call it, and nothing here mentions it.
    pub unmentioned: bool,
}

pub(super) fn judge(evidence: &Evidence<'_>) -> Option<Finding> {
    let Evidence { path, symbol, code, liveness, before, unmentioned } = *evidence;
    let finding =
        |kind, message: String, next: String| Some(Finding::new(kind, path, symbol, code).saying(message, next));
    let is_new = before.iter().all(Option::is_none);
    let was_no_better = before.iter().flatten().any(|&earlier| earlier <= liveness);
    match liveness {
        Liveness::Alive if is_new && unmentioned => finding(
            FindingKind::PossiblyDead,
            format!("nothing here mentions `{symbol}`"),
            "Delete it, unless an interface, a template or reflection needs it.".to_owned(),
        ),
        Liveness::Alive => None,
        _ if was_no_better => None,
        Liveness::TestsOnly => finding(
            FindingKind::TestOnly,
            format!("only tests reach `{symbol}`"),
            format!(
                "Call it from the program, move it to a test file, or delete it with its tests. {IF_CALLED_FROM_OUTSIDE}"
            ),
        ),
        Liveness::Dead if is_new => finding(
            FindingKind::Dead,
            format!("nothing reaches `{symbol}`"),
            format!("Call it or delete it. {IF_CALLED_FROM_OUTSIDE}"),
        ),
        Liveness::Dead => finding(
            FindingKind::Dead,
            format!("this change removes the last way to reach `{symbol}`"),
            format!("Delete it. {IF_CALLED_FROM_OUTSIDE}"),
        ),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_is_reported_when_the_change_makes_it_less_alive() {
        use Liveness::*;
        let cases: [(_, &[_], _, _); 7] = [
            (Alive, &[None], true, Some(FindingKind::PossiblyDead)),
            (Alive, &[None], false, None),
            (Alive, &[Some(Alive)], true, None),
            (Dead, &[None], false, Some(FindingKind::Dead)),
            (Dead, &[Some(TestsOnly)], false, Some(FindingKind::Dead)),
            (Dead, &[Some(Alive), Some(Dead)], false, None),
            (TestsOnly, &[Some(Alive)], false, Some(FindingKind::TestOnly)),
        ];
        for (liveness, before, unmentioned, expected) in cases {
            let evidence = Evidence { path: "a", symbol: "f", code: "", liveness, before, unmentioned };
            assert_eq!(judge(&evidence).map(|finding| finding.kind), expected, "{liveness:?} {before:?}");
        }
    }
}
