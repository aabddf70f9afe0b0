//! How much of a branch's evidence was executed. The weights are priors, fitted to nothing.

use crate::{Confidence, Grade, RowStatus, ScoreRow};

/// Each row in its order, with its weight and whether it is hard. A row without weight can only stop the branch.
pub const ROWS: [(&str, u32, bool); 15] = [
    ("diagnosis", 20, false),
    ("behaviors", 20, true),
    ("regression", 15, true),
    ("mutation", 15, true),
    ("realworld", 10, true),
    ("fanout", 10, false),
    ("qa", 10, true),
    ("complexity", 5, false),
    ("cleanliness", 5, false),
    ("deadcode", 0, true),
    ("crap", 0, true),
    ("checks", 0, true),
    ("size", 0, true),
    ("tamper", 0, true),
    ("types", 0, true),
];
const HIGH: f64 = 90.0;
const MEDIUM: f64 = 75.0;

/// `value` counts only for a pass.
pub fn row(name: &str, status: RowStatus, grade: Grade, value: f64, evidence: String) -> ScoreRow {
    let (_, weight, hard) = ROWS.into_iter().find(|row| row.0 == name).unwrap_or_default();
    ScoreRow {
        name: name.to_owned(),
        weight,
        hard,
        status,
        grade,
        value: if status == RowStatus::Pass { value } else { 0.0 },
        evidence,
    }
}

/// The score, the verdict, and what holds either down.
pub fn total(rows: &[ScoreRow], unmeasured_source: &[String]) -> (f64, Confidence, Vec<String>) {
    let counted: Vec<&ScoreRow> =
        rows.iter().filter(|row| !matches!(row.status, RowStatus::NotApplicable | RowStatus::NotEnabled)).collect();
    let failing: Vec<&&ScoreRow> = counted.iter().filter(|row| row.status != RowStatus::Pass).collect();
    let earned = |row: &&ScoreRow| f64::from(row.weight) * row.value * if row.grade == Grade::A { 1.0 } else { 0.5 };
    let possible: u32 = counted.iter().map(|row| row.weight).sum();
    let score = match possible {
        _ if failing.iter().any(|row| row.hard) => 0.0,
        0 => 100.0,
        _ => (1000.0 * counted.iter().map(earned).sum::<f64>() / f64::from(possible)).floor() / 10.0,
    };
    let mut limits: Vec<String> = failing.iter().map(|row| format!("{} did not pass", row.name)).collect();
    if counted.iter().filter(|row| row.grade == Grade::B && row.weight >= 10).count() >= 2 {
        limits.push("two rows of weight were not executed here".to_owned());
    }
    limits.extend(unmeasured_source.first().map(|path| format!("no gate could measure {path}")));
    let verdict = match score {
        HIGH.. if limits.is_empty() => Confidence::High,
        MEDIUM.. => Confidence::Medium,
        _ => Confidence::Low,
    };
    (score, verdict, limits)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// From the best to the worst. What does not apply can only become a failure.
    const RESULTS: [(RowStatus, Grade, f64); 6] = [
        (RowStatus::NotApplicable, Grade::A, 0.0),
        (RowStatus::Pass, Grade::A, 1.0),
        (RowStatus::Pass, Grade::B, 1.0),
        (RowStatus::Pass, Grade::B, 0.5),
        (RowStatus::Fail, Grade::A, 0.0),
        (RowStatus::Unmeasured, Grade::A, 0.0),
    ];

    fn scored(results: &[usize]) -> (f64, Confidence) {
        let rows = ROWS
            .iter()
            .zip(results)
            .map(|((name, ..), &at)| row(name, RESULTS[at].0, RESULTS[at].1, RESULTS[at].2, String::new()));
        let (score, verdict, _) = total(&rows.collect::<Vec<_>>(), &[]);
        (score, verdict)
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn a_worse_result_never_raises_the_score(
            results in prop::collection::vec(prop_oneof![4 => Just(0), 20 => Just(1), 3 => 2..6usize], ROWS.len()),
            index in 0..ROWS.len(),
            step in 1..5usize,
        ) {
            let mut worse = results.clone();
            worse[index] = (results[index] + step).clamp(if results[index] == 0 { 4 } else { 0 }, 5);
            let (before, after) = (scored(&results), scored(&worse));
            prop_assert!(after.0 <= before.0 && after.1 <= before.1, "{before:?} {after:?}");
        }
    }

    #[test]
    fn the_weights_and_the_caps_are_as_documented() {
        let with = |changes: &[(usize, usize)]| {
            scored(&Vec::from_iter((0..ROWS.len()).map(|at| changes.iter().find(|c| c.0 == at).map_or(1, |c| c.1))))
        };
        assert_eq!(with(&[]), (100.0, Confidence::High));
        assert_eq!(scored(&[0; ROWS.len()]), (100.0, Confidence::High));
        assert_eq!(with(&[(8, 4)]), (95.4, Confidence::Medium));
        assert_eq!(with(&[(4, 2), (6, 2)]), (90.9, Confidence::Medium));
        assert_eq!(with(&[(0, 2)]), (90.9, Confidence::High));
        assert_eq!(with(&[(0, 5), (5, 4)]), (72.7, Confidence::Low));
        assert_eq!(with(&[(14, 5)]), (0.0, Confidence::Low));
    }
}
