use super::Touchstone;
use crate::gates::judge;
use crate::host::git::Git;
use crate::host::records::Records;
use crate::measure::scope::{Scope, default_base};
use crate::{Gate, RecordedGate, Result, Verdict, Verification, VerifyRequest};

impl Touchstone {
    /// Whether a commit has a passing record for each opted-in gate. It runs no gate.
    pub fn verify(&self, request: &VerifyRequest) -> Result<Verification> {
        let git = Git::discover(&request.repo)?;
        let commit = git.require_commit(request.rev.as_deref().unwrap_or("HEAD"))?;
        let base = request.base.clone().map_or_else(|| default_base(&git, &self.languages), Ok)?;
        self.verification(&git, &commit, &base, git.merge_base(&base, &commit)?)
    }

    pub(crate) fn verification(&self, git: &Git, commit: &str, base: &str, merge_base: String) -> Result<Verification> {
        let scope = Scope::recorded(git, &self.languages, commit, merge_base)?;
        let recorded = |gate| {
            let record = Records::of(git).load(&scope.key(gate));
            RecordedGate { gate, verdict: record.map(|record| judge(record.report, &scope.waivers, false).verdict) }
        };
        let mut gates: Vec<_> = scope.policy.opted_in().into_iter().map(recorded).collect();
        // No marker asks for this gate, but a commit that is known to break a test is not verified.
        gates.extend(Some(recorded(Gate::Regression)).filter(|gate| gate.verdict == Some(Verdict::Fail)));
        let verified = gates.iter().all(|gate| gate.verdict.is_some_and(|verdict| verdict <= Verdict::Pass));
        Ok(Verification { commit: commit.to_owned(), base: base.to_owned(), verified, gates })
    }
}
