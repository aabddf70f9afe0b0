//! Works out which commits a `git push` sends to which branches.
//!
//! A refspec such as `fix:main` names both. Where the command leaves one out, git's configuration decides: a bare
//! `git push` on `fix` goes to `main` if `push.default` is `upstream` and `main` is the upstream of `fix`.

use super::git::{GitCommand, may_hide_a_base_branch};
use super::{Act, Collector, Plans, Work};
use crate::evidence::is_opted_in;
use crate::shell::UNKNOWN;
use crate::shell::options::Options;
use touchstone_core::Result;
use touchstone_core::client::Checkout;

impl Collector {
    pub(super) fn push(&mut self, checkout: &Checkout, command: &GitCommand<'_>, plans: &Plans) -> Result<()> {
        let options = Options::read(command.args, "repo o push-option receive-pack exec");
        if options.has("n dry-run") || !is_opted_in(checkout)? {
            return Ok(());
        }
        let remote = remote_of(&options, checkout);
        let mut refspecs: Vec<String> = options.operands.iter().skip(1).map(|spec| without_force(spec)).collect();

        // Starting git is slow, so the configuration is read only when it matters.
        let names_every_target = !refspecs.is_empty() && refspecs.iter().all(|spec| spec.contains(':'));
        let config = if names_every_target { PushConfig::default() } else { PushConfig::read(checkout, command)? };
        if refspecs.is_empty() && !options.has("tags") {
            refspecs = config.default_refspecs(&remote);
        }
        if options.has("all branches mirror") || refspecs.iter().any(|spec| matches_every_branch(spec)) {
            refspecs = refspecs_of_every_branch(checkout)?;
        }

        for refspec in &refspecs {
            let Some(branch) = target_branch(refspec, &config, checkout, plans)? else { continue };
            if may_hide_a_base_branch(&branch) {
                self.add_undecided(Some(checkout), "the branch that this pushes to is not known yet");
            }
            let source = refspec.split_once(':').map_or(refspec.as_str(), |(source, _)| source);
            let work = if source.is_empty() || options.has("d delete") {
                Work::Deleted { branch }
            } else {
                Work::Landed { rev: plans.resolve(checkout, source)?, remote: Some(remote.clone()), branch }
            };
            self.add(Act::Publish { checkout: checkout.clone(), work });
        }
        Ok(())
    }
}

/// The remote that is named, or else the checkout's first. Without any, the push is still judged, under an empty name.
fn remote_of(options: &Options, checkout: &Checkout) -> String {
    match options.operands.first().map(String::as_str).or(options.value("repo")) {
        Some(named) => named.to_owned(),
        None => checkout.remotes().into_iter().next().unwrap_or_default(),
    }
}

/// Drops the `+` that forces a push.
fn without_force(refspec: &str) -> String {
    refspec.trim_start_matches('+').to_owned()
}

fn matches_every_branch(refspec: &str) -> bool {
    match refspec.strip_prefix("refs/heads/") {
        // The walker turns an unquoted `*` into `UNKNOWN`.
        Some(pattern) => pattern.starts_with(['*', UNKNOWN]),
        None => refspec == ":",
    }
}

fn refspecs_of_every_branch(checkout: &Checkout) -> Result<Vec<String>> {
    let branches = checkout.git().ask(&["for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads"])?;
    Ok(branches.unwrap_or_default().lines().map(|branch| format!("{branch}:{branch}")).collect())
}

/// The remote's branch that a refspec changes. `None` for `HEAD` when it is detached, which git refuses to push.
fn target_branch(refspec: &str, config: &PushConfig, checkout: &Checkout, plans: &Plans) -> Result<Option<String>> {
    let target = if let Some((_, target)) = refspec.split_once(':') {
        target.to_owned()
    } else if refspec == "HEAD" || refspec == "@" {
        let Some(branch) = plans.current_branch(checkout)? else { return Ok(None) };
        config.target_of(&branch)
    } else {
        config.target_of(refspec)
    };
    Ok(Some(target.trim_start_matches("refs/").trim_start_matches("heads/").to_owned()))
}

/// The part of git's configuration that decides where a push goes.
#[derive(Default)]
struct PushConfig {
    /// A key, a space and a value on each line.
    text: String,
}

impl PushConfig {
    fn read(checkout: &Checkout, command: &GitCommand<'_>) -> Result<Self> {
        let mut question = command.config_overrides();
        question.extend(["config", "--get-regexp", r"^(push\.default|remote\..*\.push|branch\..*\.merge)$"]);
        Ok(Self { text: checkout.git().ask(&question)?.unwrap_or_default() })
    }

    fn values(&self, key: &str) -> impl Iterator<Item = &str> {
        self.text.lines().filter_map(move |line| line.strip_prefix(key)?.strip_prefix(' '))
    }

    fn push_default(&self) -> Option<&str> {
        self.values("push.default").last()
    }

    /// What a push without refspecs sends.
    fn default_refspecs(&self, remote: &str) -> Vec<String> {
        let configured: Vec<String> = self.values(&format!("remote.{remote}.push")).map(without_force).collect();
        if !configured.is_empty() {
            return configured;
        }
        let refspec = if self.push_default() == Some("matching") { ":" } else { "HEAD" };
        vec![refspec.to_owned()]
    }

    /// Where a local branch goes when its refspec names no target.
    fn target_of(&self, branch: &str) -> String {
        if matches!(self.push_default(), Some("upstream" | "tracking"))
            && let Some(upstream) = self.values(&format!("branch.{branch}.merge")).last()
        {
            return upstream.to_owned();
        }
        branch.to_owned()
    }
}
