//! Which helpers and tables of the test files are in use, judged by the names that each unit mentions.

use std::collections::BTreeSet;

use crate::testing::source::Unit;

/// A runner calls the functions whose names start so, in lower case and without underscores.
const CALLED_BY_THE_RUNNER: [&str; 4] = ["setup", "teardown", "testmain", "assertp"];

/// The tests, what the runner or another file may call, and whatever those mention.
///
/// A shared helper counts by itself only if it `existed_before`, since no unchanged file can call a new one.
pub(super) fn in_use(units: &[Unit], existed_before: impl Fn(usize) -> bool) -> BTreeSet<usize> {
    let is_root = |&index: &usize| {
        let unit = &units[index];
        let name = unit.name.to_lowercase();
        unit.is_test
            || CALLED_BY_THE_RUNNER.iter().any(|start| name.replace('_', "").starts_with(start))
            || (unit.is_shared && existed_before(index) && !name.starts_with("test"))
    };
    reached(units, (0..units.len()).filter(is_root))
}

/// The roots, the helpers that they mention, the helpers that those mention, and so on.
pub(super) fn reached(units: &[Unit], roots: impl IntoIterator<Item = usize>) -> BTreeSet<usize> {
    let helpers: Vec<usize> = (0..units.len()).filter(|&index| !units[index].is_test).collect();
    let mut waiting = Vec::from_iter(roots);
    let mut found = BTreeSet::from_iter(waiting.iter().copied());
    while let Some(index) = waiting.pop() {
        for &helper in &helpers {
            if units[index].words.contains(&units[helper].name) && found.insert(helper) {
                waiting.push(helper);
            }
        }
    }
    found
}
