//! The verdict on a mutant whose run was refused something, such as a connection that the unmutated tests never make.
//!
//! That run shows nothing: its test may have failed only because it was refused. But another test may notice the mutant
//! without being refused anything.

use super::hindrance::Obstacle;
use super::judge::{Killer, Verdict};
use super::trials::Trials;
use crate::language::{Outcome, Switch, Worker};
use crate::{MutantStatus, Result};

/// How many failing tests are set aside, one for each run, before the search is given up.
const MOST_SET_ASIDE: usize = 8;

/// `outcome` has at least one refusal.
pub fn verdict(
    trials: &Trials<'_>,
    mutant: usize,
    suite: &str,
    mut outcome: Outcome,
    worker: &Worker,
) -> Result<Verdict> {
    let unmeasured = Verdict::hindered_by(Obstacle::met_by_mutant(&outcome.refused[0]));
    let mut skip = trials.baselines[suite].skip.clone();
    for _ in 0..MOST_SET_ASIDE {
        let Some(failed) = outcome.failed().next() else { break };
        skip.insert(failed.name.clone());
        let run = |switch| trials.run_without(suite, switch, &skip, worker);
        outcome = run(Switch::Mutant(mutant))?;
        if !outcome.refused.is_empty() {
            continue;
        }
        if let Some(killer) = outcome.failed().next()
            && run(Switch::Off)?.is_green()
            && !run(Switch::Mutant(mutant))?.is_green()
        {
            let killer = Killer { suite: suite.to_owned(), test: Some(killer.name.clone()) };
            return Ok(Verdict { killer: Some(killer), ..Verdict::of(MutantStatus::Killed) });
        }
        break;
    }
    Ok(unmeasured)
}
