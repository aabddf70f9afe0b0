//! What a run settles before it needs the network, and what the fresh base then asks of it.

use std::collections::BTreeMap;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::record::{self, FORMAT, Run, RunProgress};
use super::ticket::Ticket;
use crate::analysis::paths::{Purpose, purpose};
use crate::analysis::selection::is_foreign_source;
use crate::host::copy::ignored::fill_worktree;
use crate::host::git::Git;
use crate::measure::scope::{Kind, Scope, default_base, working_policy};
use crate::measure::subject::Subject;
use crate::measure::workshop::variables_in_checkout;
use crate::policy::battery::Database;
use crate::policy::pipeline::PipelineSettings;
use crate::process::Processes;
use crate::{Error, Gate, RepoRequest, Result, Touchstone, VERSION};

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
    /// The addon's.
    pub version: String,
}

/// What the base's policy means for a run.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Survey {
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

impl Touchstone {
    pub(crate) fn start(&self, request: &StartRequest) -> Result<Start> {
        let git = Git::discover(&request.repo)?;
        let settings = working_policy(&git, &self.languages)?.config.pipeline;
        let ticket = Ticket::parse(&request.ticket, &settings.tracker)?;
        let remote = git
            .remote()?
            .ok_or_else(|| Error::setup("the repository has no remote", "Add the one that the pull request is for."))?;
        let root = git.main_or_self().root;
        let (file, worktree) =
            (record::path_of(&root, &ticket.marker), root.join(".claude/worktrees").join(&ticket.marker));
        let earlier = file.exists().then(|| record::load(&file)).transpose()?;
        let started = earlier.as_ref().filter(|run| !run.progress.base_commit.is_empty());
        let base = request
            .base
            .clone()
            .or(started.map(|run| run.base.clone()))
            .map_or_else(|| default_base(&git, &self.languages), Ok)?;
        let base = base.strip_prefix(&format!("{remote}/")).unwrap_or(&base).to_owned();
        if base.starts_with('-') || git.ask(&["check-ref-format", &format!("refs/heads/{base}")])?.is_none() {
            return Err(Error::setup(
                format!("`{base}` is not a branch name"),
                "Give a branch of the remote, such as --base main.",
            ));
        }
        if let Some(run) = started.filter(|run| run.base != base || run.ticket.mention != ticket.mention) {
            let problem = format!("a run of {} has started from {}", run.ticket.mention, run.base);
            return Err(Error::setup(
                problem,
                format!("Go on with that one, or remove {} and its worktree.", file.display()),
            ));
        }
        let progress: RunProgress = earlier.map(|run| run.progress).unwrap_or_default();
        let run = Run { format: FORMAT, version: VERSION.to_owned(), ticket, root, worktree, remote, base, progress };
        Ok(Start { run, file, settings, version: VERSION.to_owned() })
    }

    pub(crate) fn survey(&self, run: &Run) -> Result<Survey> {
        let scope = Scope::new(
            &Git::discover(&run.root)?,
            &self.languages,
            Kind::Everything,
            &run.progress.base_commit,
            Vec::new(),
        )?;
        let (policy, config) = (&scope.policy, &scope.policy.config);
        let off: Vec<String> =
            Gate::MARKED.iter().filter(|&&gate| !policy.enables(gate)).map(ToString::to_string).collect();
        let mut notices = Vec::from_iter(
            (!off.is_empty()).then(|| format!("Not opted in, so not run: {}. See `touchstone init`.", off.join(", "))),
        );
        let source = || scope.tree.files.keys().filter(|path| purpose(path, &self.languages) == Purpose::Product);
        let is_known = |path: &&String| {
            self.languages.iter().any(|language| language.classify(path) == Some(crate::language::FileClass::Source))
        };
        if source().filter(|path| !is_known(path) && is_foreign_source(path)).count()
            > source().filter(is_known).count()
        {
            notices.push("Most of this repository is in a language that Touchstone cannot measure.".to_owned());
        }
        let tests = config
            .languages
            .values()
            .filter(|settings| !settings.test_command.is_empty())
            .map(|settings| [&settings.launcher[..], &settings.test_command].concat().join(" "));
        let checks = crate::measure::commands::listed_checks(&scope.tree)?.1.into_iter().map(|(command, _)| command);
        Ok(Survey {
            battery: Gate::ALL.into_iter().filter(|&gate| gate != Gate::Mutation && policy.enables(gate)).collect(),
            mutates: policy.mutation_gated,
            commit_command: if policy.crap_gated { "touchstone commit" } else { "git commit" }.to_owned(),
            commands: tests
                .chain(checks)
                .chain(config.types.commands.clone())
                .chain(config.cleanliness.commands.clone())
                .collect(),
            formatters: config.cleanliness.commands.clone(),
            database: config.database.clone(),
            notices,
        })
    }

    /// Gives a new worktree the main checkout's ignored files, and returns the variables with which its tests run there.
    pub(crate) fn furnish(&self, request: &RepoRequest) -> Result<BTreeMap<String, String>> {
        let git = Git::discover(&request.repo)?;
        let scope = Scope::new(&git, &self.languages, Kind::Everything, "HEAD", vec!["HEAD".to_owned()])?;
        fill_worktree(&git, &scope.tree, &scope.policy.config.link, &self.languages)?;
        let subject = Subject::new(&scope, &self.languages, &[], self.progress.as_ref())?;
        Ok(variables_in_checkout(&subject, &Processes::new(self.cancel.clone())?))
    }
}
