//! The score: how much of a branch's evidence was executed. Each gate declares its own weight.

use std::cmp::Reverse;

use crate::gates::declaration::ScoreRule;
use crate::model::{Confidence, Grade, RowStatus, ScoreRow};

const HIGH_FROM: f64 = 90.0;
const MEDIUM_FROM: f64 = 75.0;
/// Two rows of this weight or more at grade B rule out `high`.
const HEAVY: u32 = 10;

/// What goes into one row.
pub struct ScoreInput {
    pub name: String,
    pub rule: ScoreRule,
    pub status: RowStatus,
    pub grade: Grade,
    /// From 0 to 1. It counts only for a pass.
    pub value: f64,
    pub evidence: String,
    pub lacks_record: bool,
}

pub(crate) struct Total {
    pub score: f64,
    pub verdict: Confidence,
    /// What holds the verdict below `high`.
    pub limits: Vec<String>,
}

/// In the order in which they are shown.
pub(crate) fn rows(mut inputs: Vec<ScoreInput>) -> Vec<ScoreRow> {
    inputs.sort_by_key(|input| (Reverse(input.rule.weight), input.rule.position));
    let row = |ScoreInput { name, rule, status, grade, value, evidence, lacks_record }| {
        let value = if status == RowStatus::Pass { value } else { 0.0 };
        ScoreRow { name, weight: rule.weight, hard: rule.is_hard, status, grade, value, evidence, lacks_record }
    };
    inputs.into_iter().map(row).collect()
}

/// Each of `other_limits` rules out `high`.
pub(crate) fn of(rows: &[ScoreRow], other_limits: Vec<String>) -> Total {
    let counted: Vec<&ScoreRow> =
        rows.iter().filter(|row| !matches!(row.status, RowStatus::NotApplicable | RowStatus::NotEnabled)).collect();
    let failing: Vec<&ScoreRow> = counted.iter().copied().filter(|row| row.status != RowStatus::Pass).collect();
    let score = if failing.iter().any(|row| row.hard) { 0.0 } else { percentage(&counted) };

    let (unrecorded, failed): (Vec<&ScoreRow>, Vec<&ScoreRow>) = failing.iter().partition(|row| row.lacks_record);
    let mut limits: Vec<String> = failed.iter().map(|row| format!("{} did not pass", row.name)).collect();
    if !unrecorded.is_empty() {
        let names: Vec<&str> = unrecorded.iter().map(|row| row.name.as_str()).collect();
        limits.push(format!("no record of {}", names.join(", ")));
    }
    if counted.iter().filter(|row| row.grade == Grade::B && row.weight >= HEAVY).count() >= 2 {
        limits.push("two rows of weight were not executed here".to_owned());
    }
    limits.extend(other_limits);
    let verdict = match score {
        HIGH_FROM.. if limits.is_empty() => Confidence::High,
        MEDIUM_FROM.. => Confidence::Medium,
        _ => Confidence::Low,
    };
    Total { score, verdict, limits }
}

/// The share of their weight that the rows have earned, rounded down to a tenth. Grade B earns half.
fn percentage(rows: &[&ScoreRow]) -> f64 {
    let possible: u32 = rows.iter().map(|row| row.weight).sum();
    if possible == 0 {
        return 100.0;
    }
    let earned = |row: &&ScoreRow| f64::from(row.weight) * row.value * if row.grade == Grade::A { 1.0 } else { 0.5 };
    (1000.0 * rows.iter().map(earned).sum::<f64>() / f64::from(possible)).floor() / 10.0
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::gates::declaration_of;
    use crate::model::GateName;

    /// From the best to the worst. What does not apply can only become a failure.
    const RESULTS: [(RowStatus, Grade, f64); 6] = [
        (RowStatus::NotApplicable, Grade::A, 0.0),
        (RowStatus::Pass, Grade::A, 1.0),
        (RowStatus::Pass, Grade::B, 1.0),
        (RowStatus::Pass, Grade::B, 0.5),
        (RowStatus::Fail, Grade::A, 0.0),
        (RowStatus::Unmeasured, Grade::A, 0.0),
    ];
    const PASS: usize = 1;
    const GRADE_B: usize = 2;
    const FAIL: usize = 4;
    const UNMEASURED: usize = 5;

    fn scored(result_of: impl Fn(GateName) -> usize) -> (f64, Confidence) {
        let input = |gate: GateName| {
            let (status, grade, value) = RESULTS[result_of(gate)];
            let rule = declaration_of(gate).score;
            ScoreInput {
                lacks_record: false,
                name: gate.to_string(),
                rule,
                status,
                grade,
                value,
                evidence: String::new(),
            }
        };
        let total = of(&rows(GateName::all().map(input).collect()), Vec::new());
        (total.score, total.verdict)
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn a_worse_result_never_raises_the_score(
            results in prop::collection::vec(prop_oneof![4 => Just(0), 20 => Just(1), 3 => 2..6usize], GateName::all().count()),
            index in 0..GateName::all().count(),
            step in 1..5usize,
        ) {
            let mut worse = results.clone();
            worse[index] = (results[index] + step).clamp(if results[index] == 0 { FAIL } else { 0 }, UNMEASURED);
            let before = scored(|gate| results[gate as usize]);
            let after = scored(|gate| worse[gate as usize]);
            prop_assert!(after.0 <= before.0 && after.1 <= before.1, "{before:?} {after:?}");
        }
    }

    #[test]
    fn the_weights_and_the_caps_are_as_documented() {
        use GateName::*;
        let with = |changes: &[(GateName, usize)]| {
            scored(|gate| changes.iter().find(|(changed, _)| *changed == gate).map_or(PASS, |(_, result)| *result))
        };
        assert_eq!(with(&[]), (100.0, Confidence::High));
        assert_eq!(scored(|_| 0), (100.0, Confidence::High));
        assert_eq!(with(&[(Cleanliness, FAIL)]), (93.7, Confidence::Medium));
        assert_eq!(with(&[(Realworld, GRADE_B)]), (93.7, Confidence::High));
        assert_eq!(with(&[(Realworld, GRADE_B), (Fanout, GRADE_B)]), (87.5, Confidence::Medium));
        assert_eq!(with(&[(Behaviors, GRADE_B), (Fanout, FAIL), (Complexity, FAIL)]), (68.7, Confidence::Low));
        assert_eq!(with(&[(Types, UNMEASURED)]), (0.0, Confidence::Low));
    }
}
