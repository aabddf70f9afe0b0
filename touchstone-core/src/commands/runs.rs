use std::collections::BTreeMap;
use std::time::Duration;

use serde::Deserialize;

use super::Touchstone;
use crate::host::gh;
use crate::host::git::Git;
use crate::model::spelled;
use crate::pipeline::record::{self, Run};
use crate::{RepoRequest, Result, RunSummary, Runs};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PullRequest {
    state: String,
    is_draft: bool,
}

impl Touchstone {
    /// Asks `gh` what became of each open pull request, and sums the runs up by Touchstone's version.
    pub fn runs(&self, request: &RepoRequest) -> Result<Runs> {
        let git = Git::discover(&request.repo)?;
        let (mut by_version, mut problems) = (BTreeMap::<String, Vec<Run>>::new(), Vec::new());
        for loaded in record::load_all(&git) {
            self.cancel.check()?;
            match loaded {
                Ok(mut run) => {
                    problems.extend(refresh(&git, &mut run)?);
                    by_version.entry(run.version.clone()).or_default().push(run);
                }
                Err(error) => problems.push(error.to_string()),
            }
        }
        Ok(Runs { versions: by_version.iter().map(|(version, runs)| summary(version, runs)).collect(), problems })
    }
}

/// Says what kept it from being refreshed.
fn refresh(git: &Git, run: &mut Run) -> Result<Option<String>> {
    let address = run.progress.pull_request.clone();
    let path = record::path_of(&git.checkouts().pop().unwrap_or(git.clone()).root, &run.ticket.marker);
    // A run that is under way writes its own record.
    let Some(_lock) = record::lock(&path)?.filter(|_| !address.is_empty() && run.progress.outcome != "merged") else {
        return Ok(None);
    };
    let Some(PullRequest { state, is_draft }) =
        gh::pull_request(&git.root, Some(&address), "state,isDraft", Duration::from_secs(20))
    else {
        return Ok(Some(format!("gh gave no answer about {address}")));
    };
    *run = record::load(&path)?;
    run.progress.outcome = match (state.as_str(), is_draft) {
        ("OPEN", true) => "draft".to_owned(),
        ("OPEN", false) => "ready".to_owned(),
        _ => state.to_lowercase(),
    };
    record::save(run).map(|()| None)
}

fn summary(version: &str, runs: &[Run]) -> RunSummary {
    let tally = |key: &dyn Fn(&Run) -> Option<String>| {
        let mut counts = BTreeMap::new();
        runs.iter().filter_map(key).for_each(|key| *counts.entry(key).or_default() += 1);
        counts
    };
    let (lines, cost): (u32, f64) =
        (runs.iter().map(|run| run.progress.changed_lines).sum(), runs.iter().map(Run::cost).sum());
    RunSummary {
        version: version.to_owned(),
        runs: runs.len(),
        merged: runs.iter().filter(|run| run.progress.outcome == "merged").count(),
        halts_by_phase: tally(&|run| run.progress.halt.as_ref().map(|stop| stop.phase.clone())),
        cost_per_line: (lines > 0).then(|| cost / f64::from(lines)),
        mean_rounds: f64::from(runs.iter().map(|run| run.progress.rounds.total()).sum::<u32>()) / runs.len() as f64,
        verdict_and_outcome: tally(&|run| {
            Some(format!("{} and {}", spelled(&run.progress.verdict?), run.progress.outcome))
                .filter(|_| !run.progress.outcome.is_empty())
        }),
    }
}
