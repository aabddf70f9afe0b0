//! How many output tokens a run and its stages may spend.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::answers::Rating;
use crate::record::Run;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Triage,
    Probe,
    Plan,
    Implement,
    Battery,
    Review,
    Fix,
    Mutation,
    PullRequest,
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
pub struct BudgetRequest {
    pub run: Run,
    pub stage: Stage,
}

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct Budget {
    pub run_tokens: u64,
    pub stage_tokens: u64,
    pub effort: &'static str,
}

pub fn budget(BudgetRequest { run, stage }: &BudgetRequest) -> Budget {
    of(*stage, run.rating(), run.estimated_lines())
}

fn of(stage: Stage, rating: Rating, lines: u32) -> Budget {
    let thousands = match stage {
        Stage::Triage => 15,
        Stage::Probe => 40,
        Stage::Plan => 60,
        Stage::Implement => 300,
        Stage::Battery => 100,
        Stage::Review => 80,
        Stage::Fix => 170,
        Stage::Mutation => 150,
        Stage::PullRequest => 30,
    };
    // Triage is what gives the rating.
    let rating = if stage == Stage::Triage { Rating::Routine } else { rating };
    let (thousandths, effort) = match rating {
        Rating::Trivial => (400, "low"),
        Rating::Routine => (1000, "medium"),
        Rating::Involved => (1500, "high"),
    };
    Budget {
        run_tokens: (100_000 + 1500 * u64::from(lines)).clamp(300_000, 1_000_000),
        stage_tokens: thousands * thousandths,
        effort,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn budgets_follow_the_estimate_and_the_rating() {
        let tokens =
            |stage, rating, lines| (of(stage, rating, lines).run_tokens, of(stage, rating, lines).stage_tokens);
        assert_eq!(tokens(Stage::Triage, Rating::Trivial, 0), (300_000, 15_000));
        assert_eq!(tokens(Stage::Implement, Rating::Trivial, 200), (400_000, 120_000));
        assert_eq!(tokens(Stage::Fix, Rating::Involved, 9000), (1_000_000, 255_000));
    }
}
