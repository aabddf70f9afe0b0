//! Which tests to try against a mutant, and in what order.

use std::time::Duration;

use super::baseline::Baseline;
use crate::testing::{Reach, TestId};

/// Below this, choosing among tests saves less than starting another process costs.
const CHEAP: Duration = Duration::from_millis(10);
/// Each group of tests may cost this many times as much as the one before.
const GROWTH: u32 = 4;

/// Selections of the tests that reach a mutant: the `likely` killers one by one, then ever dearer groups. Each keeps
/// the suite's order. There are none where running the whole suite costs about the same.
pub(super) fn selections(baseline: &Baseline, reach: &Reach, likely: &[&str]) -> Vec<Vec<TestId>> {
    // Tests are handled by their positions in the suite.
    let cost_of = |position: &usize| baseline.tests[*position].cost;
    let mut waiting: Vec<usize> =
        (0..baseline.tests.len()).filter(|&at| reach.tests.contains(&baseline.tests[at].id)).collect();
    let total: Duration = waiting.iter().map(cost_of).sum();
    let loading = if reach.outside_tests { baseline.loading } else { Duration::ZERO };
    let mut budget = CHEAP.max(2 * (baseline.startup + loading));

    let mut groups: Vec<Vec<usize>> = Vec::new();
    if total > budget {
        for killer in likely {
            if let Some(index) = waiting.iter().position(|&at| baseline.tests[at].id.spelling() == *killer) {
                groups.push(vec![waiting.remove(index)]);
            }
        }
    } else if baseline.elapsed <= total + 2 * baseline.startup {
        return Vec::new();
    }

    waiting.sort_by_key(cost_of);
    let mut group = Vec::new();
    let mut spent = Duration::ZERO;
    for position in waiting {
        if spent + cost_of(&position) > budget && !group.is_empty() {
            groups.push(std::mem::take(&mut group));
            spent = Duration::ZERO;
            budget *= GROWTH;
        }
        spent += cost_of(&position);
        group.push(position);
    }
    // A mutant that passes the others is going to face the whole suite, which has this group's tests too.
    let is_most_of_the_suite = 2 * spent > baseline.elapsed && (reach.outside_tests || !groups.is_empty());
    if !is_most_of_the_suite {
        groups.push(group);
    }
    groups.retain(|group| !group.is_empty() && group.len() < baseline.tests.len());

    let in_order = |mut group: Vec<usize>| {
        group.sort_unstable();
        group.into_iter().map(|position| baseline.tests[position].id.clone()).collect()
    };
    groups.into_iter().map(in_order).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each test is named by a letter.
    fn order(costs: &[(&str, u64)], reaching: &str, likely: &[&str]) -> Vec<String> {
        let tests = reaching.chars().map(|letter| TestId::named(&letter.to_string())).collect();
        let chosen = selections(&Baseline::sample(costs), &Reach { tests, outside_tests: false }, likely);
        chosen.iter().map(|selection| selection.iter().map(TestId::spelling).collect()).collect()
    }

    #[test]
    fn the_last_killer_goes_first_and_then_the_cheapest() {
        let costs = [("a", 500), ("b", 3), ("c", 90), ("d", 1), ("e", 700)];
        assert_eq!(order(&costs, "abcd", &["c"]), ["c", "bd", "a"]);
        assert_eq!(order(&costs, "db", &["d"]), ["bd"]);
    }

    #[test]
    fn most_of_the_suite_is_left_to_the_run_that_confirms_a_survivor() {
        assert_eq!(order(&[("a", 500), ("b", 3), ("c", 90)], "ab", &[]), ["b"]);
    }

    #[test]
    fn a_cheap_suite_runs_whole() {
        assert!(order(&[("a", 1), ("b", 1)], "a", &["a"]).is_empty());
    }
}
