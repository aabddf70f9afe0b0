//! How `go test` names tests and subtests, and the patterns that select them.

use touchstone_core::testing::{TestFunction, TestId};

/// From `TestTotal`, or from `TestTotal/empty/twice` for a subtest.
pub(super) fn test_id(spelling: &str) -> TestId {
    match spelling.split_once('/') {
        Some((test, subtest)) => TestId::new(spelling, TestFunction::named(test), Some(subtest.to_owned())),
        None => TestId::named(spelling),
    }
}

/// The value of `-run` or `-skip` that matches exactly these tests and subtests.
pub(super) fn pattern<'t>(ids: impl IntoIterator<Item = &'t TestId>) -> String {
    let (subtests, tests): (Vec<&TestId>, Vec<&TestId>) = ids.into_iter().partition(|id| id.case().is_some());
    let names: Vec<&str> = tests.iter().map(|id| id.spelling()).collect();
    let mut alternatives = vec![format!("^({})$", names.join("|"))];
    // Each level of a subtest has an expression of its own.
    for id in subtests {
        let levels: Vec<String> = id.spelling().split('/').map(|level| format!("^{}$", quoted(level))).collect();
        alternatives.push(levels.join("/"));
    }
    alternatives.join("|")
}

fn quoted(text: &str) -> String {
    text.chars().map(|c| if c.is_ascii_punctuation() && c != '_' { format!("\\{c}") } else { c.to_string() }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_subtest_is_a_case_of_its_test_and_is_selected_level_by_level() {
        let ids = ["TestA", "TestB/1+(2/x_y", "TestC"].map(test_id);
        assert_eq!(ids[1].function().name, "TestB");
        assert_eq!(ids[1].case(), Some("1+(2/x_y"));
        assert_eq!(pattern(&ids), r"^(TestA|TestC)$|^TestB$/^1\+\(2$/^x_y$");
    }
}
