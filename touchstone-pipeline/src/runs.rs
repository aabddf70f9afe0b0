//! `runs`: what became of the past runs.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::Deserialize;
use touchstone_core::client::{Git, gh, serde_name};
use touchstone_core::{RepoRequest, Result, RunSummary, Runs, Touchstone};

use crate::record::Run;
use crate::store;

const GH_TIME: Duration = Duration::from_secs(20);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PullRequest {
    state: String,
    is_draft: bool,
}

pub fn runs(touchstone: &Touchstone, request: &RepoRequest) -> Result<Runs> {
    let git = Git::discover(&request.repo)?;
    let mut by_version = BTreeMap::<String, Vec<Run>>::new();
    let mut problems = Vec::new();
    for loaded in store::load_all(&git) {
        touchstone.check_cancel()?;
        match loaded {
            Ok(mut run) => {
                refresh_outcome(&git, &mut run, &mut problems)?;
                by_version.entry(run.version.clone()).or_default().push(run);
            }
            Err(error) => problems.push(error.to_string()),
        }
    }
    Ok(Runs { versions: by_version.iter().map(|(version, runs)| summary(version, runs)).collect(), problems })
}

fn refresh_outcome(git: &Git, run: &mut Run, problems: &mut Vec<String>) -> Result<()> {
    let address = &run.progress.pull_request;
    if address.is_empty() || run.progress.outcome == "merged" {
        return Ok(());
    }
    let path = store::path_of(&git.main_or_self().root, &run.ticket);
    // A run that is under way writes its own record.
    let Some(_lock) = store::lock(&path)? else { return Ok(()) };
    let Some(PullRequest { state, is_draft }) = gh::pull_request(&git.root, Some(address), "state,isDraft", GH_TIME)
    else {
        problems.push(format!("gh gave no answer about {address}"));
        return Ok(());
    };
    // It may have changed before the lock was taken.
    *run = store::load(&path)?;
    run.progress.outcome = match state.as_str() {
        "OPEN" if is_draft => "draft".to_owned(),
        "OPEN" => "ready".to_owned(),
        _ => state.to_lowercase(),
    };
    store::save(run)
}

fn summary(version: &str, runs: &[Run]) -> RunSummary {
    let mut halts_by_phase = BTreeMap::new();
    let mut verdict_and_outcome = BTreeMap::new();
    for Run { progress, .. } in runs {
        if let Some(stop) = &progress.halt {
            *halts_by_phase.entry(stop.phase.clone()).or_default() += 1;
        }
        if let Some(verdict) = &progress.verdict
            && !progress.outcome.is_empty()
        {
            *verdict_and_outcome.entry(format!("{} and {}", serde_name(verdict), progress.outcome)).or_default() += 1;
        }
    }
    let lines: u32 = runs.iter().map(|run| run.progress.changed_lines).sum();
    let rounds: u32 = runs.iter().map(|run| run.progress.rounds.total()).sum();
    let cost: f64 = runs.iter().map(Run::cost).sum();
    RunSummary {
        version: version.to_owned(),
        runs: runs.len(),
        merged: runs.iter().filter(|run| run.progress.outcome == "merged").count(),
        halts_by_phase,
        cost_per_line: if lines == 0 { None } else { Some(cost / f64::from(lines)) },
        mean_rounds: f64::from(rounds) / runs.len() as f64,
        verdict_and_outcome,
    }
}
