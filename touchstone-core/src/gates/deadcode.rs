//! Code that the change leaves with no way to run.

use crate::analysis::reach::Life;
use crate::{Finding, FindingKind};

pub struct Evidence<'a> {
    pub path: &'a str,
    pub symbol: &'a str,
    pub code: &'a str,
    pub life: Life,
    /// In each parent; `None` where it did not exist.
    pub before: &'a [Option<Life>],
    /// It is alive only because outside code might call it, and nothing here mentions it.
    pub unmentioned: bool,
}

pub fn judge(evidence: &Evidence<'_>) -> Option<Finding> {
    let Evidence { path, symbol, code, life, before, unmentioned } = *evidence;
    let is_new = before.iter().all(Option::is_none);
    let finding = |kind| Finding::new(kind, path, symbol, code);
    if life == Life::Alive {
        return (is_new && unmentioned).then(|| {
            finding(FindingKind::PossiblyDead).saying(
                format!("nothing here mentions `{symbol}`"),
                "Delete it, unless an interface, a template or reflection needs it.",
            )
        });
    }
    if before.iter().flatten().any(|&earlier| earlier <= life) {
        return None;
    }
    let entry = "If it is called from outside, list it under `entry_points` in touchstone.toml.";
    Some(match (life, is_new) {
        (Life::TestsOnly, _) => finding(FindingKind::TestOnly).saying(
            format!("only tests reach `{symbol}`"),
            format!("Call it from the program, move it to a test file, or delete it with its tests. {entry}"),
        ),
        (_, true) => finding(FindingKind::Dead)
            .saying(format!("nothing reaches `{symbol}`"), format!("Call it or delete it. {entry}")),
        (_, false) => finding(FindingKind::Dead)
            .saying(format!("this change removes the last way to reach `{symbol}`"), format!("Delete it. {entry}")),
    })
}
