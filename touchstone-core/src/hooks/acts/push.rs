//! Which commits a `git push` sends to which branches.

use super::{Act, Reader, Work};
use crate::Result;
use crate::hooks::evidence::is_opted_in;
use crate::hooks::shell::options::Options;
use crate::hooks::shell::{State, UNKNOWN, is_known};
use crate::host::checkout::Checkout;

impl Reader {
    pub(super) fn push(&mut self, checkout: &Checkout, args: &[String], global: &Options, state: &State) -> Result<()> {
        let options = Options::read(args, "repo o push-option receive-pack exec");
        if options.has("n dry-run") || !is_opted_in(checkout)? {
            return Ok(());
        }
        let named = options.operands.first().map(String::as_str).or(options.value("repo"));
        let remote = named.map(Into::into).or(checkout.remotes().into_iter().next()).unwrap_or_default();
        let mut refspecs: Vec<String> =
            options.operands.iter().skip(1).map(|spec| spec.trim_start_matches('+').into()).collect();
        let settings = match refspecs.is_empty() || !refspecs.iter().all(|spec| spec.contains(':')) {
            true => Settings::read(checkout, global)?,
            false => Settings::default(),
        };
        if refspecs.is_empty() && !options.has("tags") {
            refspecs = settings
                .values(&format!("remote.{remote}.push"))
                .map(|spec| spec.trim_start_matches('+').into())
                .collect();
            let matches_all = settings.values("push.default").last() == Some("matching");
            refspecs.extend(refspecs.is_empty().then(|| if matches_all { ":" } else { "HEAD" }.to_owned()));
        }
        let is_every = |spec: &String| {
            spec == ":" || spec.starts_with("refs/heads/*") || spec.starts_with(&format!("refs/heads/{UNKNOWN}"))
        };
        if options.has("all branches mirror") || refspecs.iter().any(is_every) {
            let branches = checkout.git().ask(&["for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads"])?;
            refspecs = branches.unwrap_or_default().lines().map(|branch| format!("{branch}:{branch}")).collect();
        }
        for refspec in &refspecs {
            let (source, target) = match refspec.split_once(':') {
                Some((source, target)) => (source, Some(target.to_owned())),
                None if refspec == "HEAD" || refspec == "@" => {
                    (&**refspec, state.plans.branch(checkout)?.map(|branch| settings.target_of(branch)))
                }
                None => (&**refspec, Some(settings.target_of(refspec.clone()))),
            };
            let Some(target) = target else { continue };
            let branch = target.trim_start_matches("refs/").trim_start_matches("heads/").to_owned();
            if !is_known(&branch) && !branch.contains('/') {
                self.undecided(Some(checkout), "the branch that this pushes to is not known yet");
            }
            let work = match source.is_empty() || options.has("d delete") {
                true => Work::Deleted { branch },
                false => Work::Landed { rev: state.plans.rev(checkout, source)?, remote: Some(remote.clone()), branch },
            };
            self.add(Act::Publish { checkout: checkout.clone(), work });
        }
        Ok(())
    }
}

/// The lines of git's configuration that decide where a push goes.
#[derive(Default)]
struct Settings(String);

impl Settings {
    fn read(checkout: &Checkout, global: &Options) -> Result<Self> {
        let mut question: Vec<&str> = global.values("c").flat_map(|setting| ["-c", setting]).collect();
        question.extend(["config", "--get-regexp", r"^(push\.default|remote\..*\.push|branch\..*\.merge)$"]);
        Ok(Self(checkout.git().ask(&question)?.unwrap_or_default()))
    }

    fn values(&self, key: &str) -> impl Iterator<Item = &str> {
        self.0.lines().filter_map(move |line| line.strip_prefix(key)?.strip_prefix(' '))
    }

    fn target_of(&self, branch: String) -> String {
        let follows_upstream = matches!(self.values("push.default").last(), Some("upstream" | "tracking"));
        self.values(&format!("branch.{branch}.merge")).last().filter(|_| follows_upstream).map_or(branch, Into::into)
    }
}
