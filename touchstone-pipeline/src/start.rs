//! What a run settles before it needs the network, and what the fresh base then asks of it.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use touchstone_core::client::{CommitPolicy, Database, Git, PipelineSettings};
use touchstone_core::{Error, Gate, Result, Touchstone, VERSION};

use crate::record::{FORMAT, Run};
use crate::store;
use crate::ticket::Ticket;

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct StartRequest {
    pub repo: PathBuf,
    pub ticket: String,
    pub base: Option<String>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Start {
    /// As the last run of this ticket left it, or new.
    pub run: Run,
    pub file: PathBuf,
    /// From the person's own checkout.
    pub settings: PipelineSettings,
    /// The version of this library, which has to be the program's too.
    pub version: String,
}

/// What the base's policy means for a run.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct BasePolicy {
    /// The gates to pass before review.
    pub battery: Vec<Gate>,
    pub mutates: bool,
    pub commit_command: String,
    /// The configured commands that an agent may need.
    pub commands: Vec<String>,
    pub formatters: Vec<String>,
    pub database: Option<Database>,
    pub notices: Vec<String>,
}

pub fn start(touchstone: &Touchstone, request: &StartRequest) -> Result<Start> {
    let git = Git::discover(&request.repo)?;
    let settings = touchstone.working_policy(&git)?.config.pipeline;
    let ticket = Ticket::parse(&request.ticket, &settings.tracker)?;
    let Some(remote) = git.remote()? else {
        return Err(Error::setup("the repository has no remote", "Add the one that the pull request is for."));
    };
    let root = git.main_or_self().root;
    let file = store::path_of(&root, &ticket);
    let earlier = if file.exists() { Some(store::load(&file)?) } else { None };
    let started = earlier.as_ref().filter(|run| run.has_started());

    let given_base = request.base.as_deref().or(started.map(|run| run.base.as_str()));
    let base = branch_on_remote(&git, &remote, &touchstone.base_or_default(&git, given_base)?)?;
    if let Some(run) = started
        && (run.base != base || run.ticket.mention != ticket.mention)
    {
        return Err(Error::setup(
            format!("a run of {} has started from {}", run.ticket.mention, run.base),
            format!("Go on with that one, or remove {} and its worktree.", file.display()),
        ));
    }
    let worktree = root.join(".claude/worktrees").join(&ticket.slug);
    let progress = earlier.map(|run| run.progress).unwrap_or_default();
    let run = Run { format: FORMAT, version: VERSION.to_owned(), ticket, root, worktree, remote, base, progress };
    Ok(Start { run, file, settings, version: VERSION.to_owned() })
}

/// `main` for both `main` and `origin/main`.
fn branch_on_remote(git: &Git, remote: &str, base: &str) -> Result<String> {
    let name = base.strip_prefix(&format!("{remote}/")).unwrap_or(base);
    if name.starts_with('-') || git.ask(&["check-ref-format", &format!("refs/heads/{name}")])?.is_none() {
        let problem = format!("`{name}` is not a branch name");
        return Err(Error::setup(problem, "Give a branch of the remote, such as --base main."));
    }
    Ok(name.to_owned())
}

pub fn read_base_policy(touchstone: &Touchstone, run: &Run) -> Result<BasePolicy> {
    let git = Git::discover(&run.root)?;
    let base = touchstone.policy_of_commit(&git, &git.require_commit(&run.progress.base_commit)?)?;
    let policy = &base.policy;
    Ok(BasePolicy {
        battery: Gate::all().filter(|&gate| gate != Gate::Mutation && policy.enables(gate)).collect(),
        mutates: policy.mutation_gated,
        commit_command: if policy.crap_gated { "touchstone commit" } else { "git commit" }.to_owned(),
        commands: configured_commands(&base),
        formatters: policy.config.cleanliness.commands.clone(),
        database: policy.config.database.clone(),
        notices: notices(&base),
    })
}

fn configured_commands(base: &CommitPolicy) -> Vec<String> {
    let config = &base.policy.config;
    let mut commands = Vec::new();
    for settings in config.languages.values().filter(|settings| !settings.test_command.is_empty()) {
        commands.push(settings.launched(settings.test_command.clone()).join(" "));
    }
    commands.extend_from_slice(&base.checks);
    commands.extend_from_slice(&config.types.commands);
    commands.extend_from_slice(&config.cleanliness.commands);
    commands
}

fn notices(base: &CommitPolicy) -> Vec<String> {
    let mut notices = Vec::new();
    let off: Vec<String> =
        Gate::all().filter(|&gate| !base.policy.enables(gate)).map(|gate| gate.to_string()).collect();
    if !off.is_empty() {
        notices.push(format!("Not opted in, so not run: {}. See `touchstone init`.", off.join(", ")));
    }
    if base.is_mostly_unsupported {
        notices.push("Most of this repository is in a language that Touchstone cannot measure.".to_owned());
    }
    notices
}
