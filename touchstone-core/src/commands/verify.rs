//! `verify`: whether a commit has a passing record for each required gate, and a failing one for none.

use super::Touchstone;
use crate::change::scope::Scope;
use crate::host::git::Git;
use crate::model::{CommitId, GateName, RecordedGate, Result, Verdict, Verification, VerifyRequest};

impl Touchstone {
    /// Whether a commit has a passing record for each required gate, and a failing one for none. It runs no gate.
    pub fn verify(&self, request: &VerifyRequest) -> Result<Verification> {
        let git = Git::discover(&request.repo)?;
        let commit = git.require_commit(request.rev.as_deref().unwrap_or("HEAD"))?;
        let base = self.base_or_default(&git, request.base.as_deref())?;
        self.verify_commit(&git, &commit, &base, git.merge_base(&base, &commit)?)
    }

    /// The same for a caller that has asked git already. `base` is the name of the base branch.
    pub fn verify_commit(
        &self,
        git: &Git,
        commit: &CommitId,
        base: &str,
        merge_base: CommitId,
    ) -> Result<Verification> {
        let gated = self.gated(Scope::top_of_branch(git, commit, merge_base)?)?;
        let recorded = |gate| RecordedGate {
            gate,
            verdict: gated.record_of(gate).map(|record| gated.judge_as_branch(record.report).verdict),
        };
        let mut required = gated.policy.opted_in();
        let is_opted_in = !required.is_empty();
        if is_opted_in {
            required.extend([GateName::Regression, GateName::Tamper]);
        }
        // Without a marker nothing is required, but a commit that is known to break a test is not verified.
        let counts_against = |RecordedGate { gate, verdict }: &RecordedGate| match verdict {
            Some(Verdict::Fail | Verdict::Unmeasured) if is_opted_in => gated.policy.enables(*gate),
            Some(Verdict::Fail) => *gate == GateName::Regression,
            _ => false,
        };
        let mut gates: Vec<RecordedGate> = GateName::all().map(recorded).collect();
        gates.retain(|recorded| required.contains(&recorded.gate) || counts_against(recorded));
        let verified = gates.iter().all(|gate| gate.verdict.is_some_and(|verdict| verdict <= Verdict::Pass));
        Ok(Verification { commit: commit.to_string(), base: base.to_owned(), verified, gates })
    }
}
