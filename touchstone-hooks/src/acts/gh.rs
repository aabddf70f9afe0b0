//! Reads `gh` commands, and turns requests to GitHub into acts.

use super::plans::{Head, Place, Plans};
use super::{Act, Collector, Work, gh_api};
use crate::shell::options::Options;
use crate::shell::{State, UNKNOWN, is_known};
use touchstone_core::Result;
use touchstone_core::client::Checkout;

// The options that take a value.
const CREATE_VALUES: &str = "R repo B base H head t title b body F body-file a assignee l label m milestone p project \
    r reviewer T template recover";
const MERGE_VALUES: &str = "R repo t subject b body F body-file A author-email match-head-commit";
const API_VALUES: &str = "X method f raw-field F field H header input q jq t template hostname p preview cache";

/// A request to GitHub that may publish work, whether it comes from `gh pr`, `gh api` or an MCP server.
pub(super) enum Request {
    /// Opens a pull request that is not a draft.
    Create { head: Option<String>, base: Option<String> },
    /// Marks a pull request ready, or merges it. Without a selector, it is the current branch's.
    ReadyOrMerge { selector: Option<String> },
    /// Changes a branch on GitHub directly, so there is no local commit to verify.
    Write { branch: String },
    /// Publishes work, but does not show which.
    Opaque,
}

impl Collector {
    pub(super) fn gh(&mut self, args: &[String], state: &mut State) -> Result<()> {
        let operands = Options::read(args, "R repo").operands;
        let command: Vec<&str> = operands.iter().map(String::as_str).collect();
        match command[..] {
            ["pr", "create" | "new", ..] => {
                let options = Options::read(args, CREATE_VALUES);
                if !options.has("d draft") && !options.has("dry-run") {
                    let head = options.value("H head").map(str::to_owned);
                    let base = options.value("B base").map(str::to_owned);
                    self.gh_request(Request::Create { head, base }, &options, state)?;
                }
            }
            ["pr", "ready" | "merge", ..] => {
                let options = Options::read(args, MERGE_VALUES);
                if !options.has("undo disable-auto") {
                    let selector = options.operands.get(2).cloned();
                    self.gh_request(Request::ReadyOrMerge { selector }, &options, state)?;
                }
            }
            ["pr", "checkout", ..] => {
                if let Place::In(checkout) = state.plans.place(state.folder.as_deref()) {
                    // The branch's name is not known. The slash keeps it from being taken for a base branch.
                    state.plans.switch(&checkout, Head::On(format!("pull/{UNKNOWN}")));
                }
            }
            ["api", ..] => {
                let options = Options::read(args, API_VALUES);
                if let Some(request) = gh_api::request(&options) {
                    self.gh_request(request, &options, state)?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// Finds the checkout and the repository that a `gh` command's request is about, and collects the request.
    fn gh_request(&mut self, request: Request, options: &Options, state: &State) -> Result<()> {
        if options.has("h help") {
            return Ok(());
        }
        let from_endpoint = gh_api::repository(options);
        let from_environment = state.variables.get("GH_REPO").map(String::as_str);
        let repository = options.value("R repo").or(from_endpoint.as_deref()).or(from_environment);
        match state.plans.place(state.folder.as_deref()) {
            Place::In(checkout) => self.github_request(checkout, repository, request, &state.plans)?,
            Place::Unknown => self.add_undecided(None, "the repository of this pull request is not known yet"),
            Place::Unguarded => {}
        }
        Ok(())
    }

    /// Collects a request, unless `repository` is an `owner/name` that is none of the checkout's remotes.
    pub(super) fn github_request(
        &mut self,
        checkout: Checkout,
        repository: Option<&str>,
        request: Request,
        plans: &Plans,
    ) -> Result<()> {
        if repository.is_some_and(|name| is_known(name) && !checkout.has_remote_named(name)) {
            return Ok(());
        }
        let work = match request {
            Request::Create { head, base } => new_pull_request(&checkout, head.as_deref(), base, plans)?,
            Request::ReadyOrMerge { selector } => existing_pull_request(&checkout, selector, plans)?,
            Request::Write { branch } => {
                let rev = Err("this writes to a base branch on GitHub".to_owned());
                Ok(Work::Landed { rev, remote: None, branch })
            }
            Request::Opaque => Err("this request does not say which commit it is about".to_owned()),
        };
        match work {
            Ok(work) => self.add(Act::Publish { checkout, work }),
            Err(why) => self.add_undecided(Some(&checkout), why),
        }
        Ok(())
    }
}

/// The work that a request publishes, or the reason why it is not known.
type WorkOrReason = std::result::Result<Work, String>;

fn new_pull_request(
    checkout: &Checkout,
    head: Option<&str>,
    base: Option<String>,
    plans: &Plans,
) -> Result<WorkOrReason> {
    if base.as_deref().is_some_and(|base| !is_known(base)) {
        return Ok(Err("the base is not known yet".to_owned()));
    }
    let head = head.unwrap_or("HEAD");
    // A fork's branch is written `owner:branch`.
    let branch = head.rsplit_once(':').map_or(head, |(_owner, branch)| branch);
    let rev = plans.resolve(checkout, branch)?;
    Ok(rev.map(|rev| Work::Offered { rev, base }))
}

fn existing_pull_request(checkout: &Checkout, selector: Option<String>, plans: &Plans) -> Result<WorkOrReason> {
    let local_branch = match selector.as_deref() {
        None => Some("HEAD"),
        Some(selector) if !is_known(selector) => return Ok(Err("the pull request is not known yet".to_owned())),
        Some(selector) if is_branch_name(selector) => Some(selector),
        Some(_) => None,
    };
    // A number or an address names no local branch, but an earlier command that moves HEAD may change that pull request.
    let rev = match plans.resolve(checkout, local_branch.unwrap_or("HEAD"))? {
        Ok(rev) if local_branch.is_some() => Some(rev),
        Ok(_) => None,
        Err(why) => return Ok(Err(why)),
    };
    Ok(Ok(Work::Open { selector, rev }))
}

/// Whether a selector is neither a number, nor an address, nor a fork's `owner:branch`.
fn is_branch_name(selector: &str) -> bool {
    let is_number = selector.trim_start_matches('#').parse::<u64>().is_ok();
    !is_number && !selector.contains(':')
}
