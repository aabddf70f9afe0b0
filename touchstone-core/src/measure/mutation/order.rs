//! Which tests to try against a mutant, and in what order.

use std::time::Duration;

use super::baseline::Baseline;
use crate::language::Reach;

/// Below this, choosing among tests saves less than starting another process costs.
const CHEAP: Duration = Duration::from_millis(10);

/// Selections of the tests that reach a mutant: the likely killers, then ever dearer ones. Each keeps the suite's
/// order. There are none where running the whole suite costs about the same.
pub fn selections(baseline: &Baseline, reach: &Reach, likely: &[String]) -> Vec<Vec<String>> {
    let tests = baseline.tests.iter().enumerate().filter(|(_, (name, _))| reach.tests.contains(name));
    let mut tests: Vec<(usize, &String, Duration)> = tests.map(|(index, (name, cost))| (index, name, *cost)).collect();
    let cost: Duration = tests.iter().map(|test| test.2).sum();
    let startup = baseline.startup + if reach.outside_tests { baseline.loading } else { Duration::ZERO };
    let mut budget = CHEAP.max(2 * startup);
    let mut groups: Vec<Vec<(usize, &String, Duration)>> = Vec::new();
    if cost > budget {
        for name in likely {
            groups.extend(tests.iter().position(|test| test.1 == name).map(|at| vec![tests.remove(at)]));
        }
    } else if baseline.elapsed <= cost + 2 * baseline.startup {
        return Vec::new();
    }
    tests.sort_by_key(|test| test.2);
    let (mut group, mut spent) = (Vec::new(), Duration::ZERO);
    for test in tests {
        if spent + test.2 > budget && !group.is_empty() {
            groups.push(std::mem::take(&mut group));
            (spent, budget) = (Duration::ZERO, 4 * budget);
        }
        spent += test.2;
        group.push(test);
    }
    // What passes these is going to face the whole suite, which has them too.
    let is_most_of_the_suite = 2 * spent > baseline.elapsed && (reach.outside_tests || !groups.is_empty());
    groups.extend((!is_most_of_the_suite).then_some(group));
    groups.retain(|group| !group.is_empty() && group.len() < baseline.tests.len());
    groups.iter_mut().for_each(|group| group.sort());
    groups.into_iter().map(|group| group.into_iter().map(|test| test.1.clone()).collect()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn order(costs: &[(&str, u64)], reaching: &str, likely: &str) -> Vec<String> {
        let tests: Vec<_> = costs.iter().map(|(name, ms)| (name.to_string(), Duration::from_millis(*ms))).collect();
        let startup = Duration::from_millis(2);
        let elapsed = startup + tests.iter().map(|test| test.1).sum();
        let baseline = Baseline { tests, startup, elapsed, ..Default::default() };
        let likely: Vec<_> = likely.chars().map(String::from).collect();
        selections(
            &baseline,
            &Reach { tests: reaching.chars().map(String::from).collect(), outside_tests: false },
            &likely,
        )
        .iter()
        .map(|s| s.concat())
        .collect()
    }

    #[test]
    fn the_last_killer_goes_first_and_then_the_cheapest() {
        let costs = [("a", 500), ("b", 3), ("c", 90), ("d", 1), ("e", 700)];
        assert_eq!(order(&costs, "abcd", "c"), ["c", "bd", "a"]);
        assert_eq!(order(&costs, "db", "d"), ["bd"]);
    }

    #[test]
    fn most_of_the_suite_is_left_to_the_run_that_confirms_a_survivor() {
        assert_eq!(order(&[("a", 500), ("b", 3), ("c", 90)], "ab", ""), ["b"]);
    }

    #[test]
    fn a_cheap_suite_runs_whole() {
        assert!(order(&[("a", 1), ("b", 1)], "a", "a").is_empty());
    }
}
