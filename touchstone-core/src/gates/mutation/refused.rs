//! The verdict on a mutant whose run was refused something, such as a connection that the unmutated tests never make.
//!
//! That run shows nothing: its test may have failed only because it was refused. But another test may notice the mutant
//! without being refused anything.

use super::hindrance::Obstacle;
use super::trials::{Run, Trials};
use super::verdict::MutantVerdict;
use crate::model::Result;
use crate::testing::Outcome;

/// How many failing tests are set aside, one for each run, before the search is given up.
const MOST_SET_ASIDE: usize = 8;

/// `whole` runs the whole suite with the mutant. `outcome` has at least one refusal.
pub(super) fn verdict(trials: &Trials<'_>, whole: Run<'_>, mut outcome: Outcome) -> Result<MutantVerdict> {
    let unmeasured = MutantVerdict::hindered_by(Obstacle::met_by_mutant(&outcome.refused[0]));
    let mut skip = whole.skip.clone();
    for _ in 0..MOST_SET_ASIDE {
        let Some(failed) = outcome.failed().next() else { break };
        skip.insert(failed.id.clone());
        let the_rest = Run { skip: &skip, ..whole };
        outcome = trials.run(the_rest)?;
        if !outcome.refused.is_empty() {
            continue;
        }
        if let Some(killer) = outcome.failed().next()
            && trials.run(the_rest.without_mutant())?.is_green()
            && !trials.run(the_rest)?.is_green()
        {
            return Ok(MutantVerdict::killed_by(whole.suite, Some(&killer.id)));
        }
        break;
    }
    Ok(unmeasured)
}
