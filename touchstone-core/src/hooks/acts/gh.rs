//! Pull requests, through `gh`, its `api` command, or a GitHub MCP server.

use std::path::Path;

use serde_json::Value;

use super::plans::{Head, Place, Plans};
use super::{Act, Reader, Work};
use crate::Result;
use crate::hooks::shell::options::Options;
use crate::hooks::shell::{State, UNKNOWN, is_known};
use crate::host::checkout::Checkout;

const CREATE_VALUES: &str = "R repo B base H head t title b body F body-file a assignee l label m milestone p project \
    r reviewer T template recover";
const MERGE_VALUES: &str = "R repo t subject b body F body-file A author-email match-head-commit";
const API_VALUES: &str = "X method f raw-field F field H header input q jq t template hostname p preview cache";
const MUTATIONS: [&str; 5] = [
    "createPullRequest",
    "markPullRequestReadyForReview",
    "mergePullRequest",
    "enablePullRequestAutoMerge",
    "mergeBranch",
];

/// What is asked of GitHub.
enum Request {
    Create {
        head: Option<String>,
        base: Option<String>,
    },
    Advance(Option<String>),
    /// Changes a branch there, with nothing here to verify.
    Write(String),
    Opaque,
}

impl Reader {
    pub(super) fn gh(&mut self, args: &[String], state: &mut State) -> Result<()> {
        let command = Options::read(args, "R repo").operands;
        let (request, options) = match command.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            ["pr", "create" | "new", ..] => {
                let options = Options::read(args, CREATE_VALUES);
                let [head, base] = ["H head", "B base"].map(|names| options.value(names).map(Into::into));
                (
                    (!options.has("d draft") && !options.has("dry-run")).then_some(Request::Create { head, base }),
                    options,
                )
            }
            ["pr", "ready" | "merge", ..] => {
                let options = Options::read(args, MERGE_VALUES);
                (
                    (!options.has("undo disable-auto")).then(|| Request::Advance(options.operands.get(2).cloned())),
                    options,
                )
            }
            ["pr", "checkout", ..] => {
                if let Place::In(checkout) = state.plans.place(state.folder.as_deref()) {
                    state.plans.switch(&checkout, Head::On(format!("pull/{UNKNOWN}")));
                }
                return Ok(());
            }
            ["api", ..] => {
                let options = Options::read(args, API_VALUES);
                (api_request(&options), options)
            }
            _ => return Ok(()),
        };
        let Some(request) = request.filter(|_| !options.has("h help")) else { return Ok(()) };
        let in_path = options.operands.get(1).and_then(|path| repository_in(path));
        let repository =
            options.value("R repo").or(in_path.as_deref()).or(state.variables.get("GH_REPO").map(String::as_str));
        match state.plans.place(state.folder.as_deref()) {
            Place::In(checkout) => self.request(checkout, repository, request, &state.plans)?,
            Place::Unknown => self.undecided(None, "the repository of this pull request is not known yet"),
            Place::Unguarded => {}
        }
        Ok(())
    }

    fn request(&mut self, checkout: Checkout, repository: Option<&str>, request: Request, plans: &Plans) -> Result<()> {
        if repository.is_some_and(|name| is_known(name) && !checkout.has_remote_named(name)) {
            return Ok(());
        }
        let work = match request {
            Request::Create { base: Some(base), .. } if !is_known(&base) => Err("the base is not known yet".to_owned()),
            Request::Create { head, base } => {
                let head = head.as_deref().map_or("HEAD", |head| head.rsplit(':').next().unwrap_or(head));
                plans.rev(&checkout, head)?.map(|rev| Work::Offered { rev, base })
            }
            Request::Advance(Some(selector)) if !is_known(&selector) => {
                Err("the pull request is not known yet".to_owned())
            }
            Request::Advance(selector) => {
                let is_branch =
                    |name: &&str| !name.contains(':') && name.trim_start_matches('#').parse::<u64>().is_err();
                let branch = selector.as_deref().filter(is_branch);
                let rev = plans.rev(&checkout, branch.unwrap_or("HEAD"))?;
                rev.map(|rev| Work::Open {
                    rev: Some(rev).filter(|_| selector.is_none() || branch.is_some()),
                    selector: selector.clone(),
                })
            }
            Request::Write(branch) => {
                Ok(Work::Landed { rev: Err("this writes to a base branch on GitHub".to_owned()), remote: None, branch })
            }
            Request::Opaque => Err("this request does not say which commit it is about".to_owned()),
        };
        match work {
            Ok(work) => self.add(Act::Publish { checkout, work }),
            Err(why) => self.undecided(Some(&checkout), why),
        }
        Ok(())
    }
}

fn segments(endpoint: &str) -> Vec<&str> {
    endpoint.split('?').next().unwrap_or_default().split('/').skip_while(|part| *part != "repos").collect()
}

fn repository_in(endpoint: &str) -> Option<String> {
    segments(endpoint).get(1..3).map(|parts| parts.join("/")).filter(|name| !name.contains(['{', ':']))
}

fn api_request(options: &Options) -> Option<Request> {
    let field = |name: &str| {
        options
            .values("f raw-field F field")
            .find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='))
            .map(str::to_owned)
    };
    let endpoint = options.operands.get(1)?;
    let sends = options.value("f raw-field F field input").is_some();
    if options.value("X method").map_or(!sends, |method| method.eq_ignore_ascii_case("get")) {
        return None;
    }
    if endpoint.ends_with("graphql") {
        let query: String = field("query")?.split_whitespace().collect();
        let mut named = MUTATIONS.iter().filter(|name| query.contains(&format!("{name}(")));
        return named.any(|name| *name != MUTATIONS[0] || !query.contains("draft:true")).then_some(Request::Opaque);
    }
    match segments(endpoint).get(3..)? {
        ["pulls"] if field("draft").is_some_and(|draft| draft == "true") => None,
        ["pulls"] if field("head").is_none() => Some(Request::Opaque),
        ["pulls"] => Some(Request::Create { head: field("head"), base: field("base") }),
        ["pulls", number, "merge"] => Some(Request::Advance(Some((*number).to_owned()))),
        ["merges"] => Some(field("base").map_or(Request::Opaque, Request::Write)),
        ["git", "refs", "heads", branch @ ..] => Some(Request::Write(branch.join("/"))),
        _ => None,
    }
}

/// Each host puts its own prefix before the name of an MCP server's tool.
pub fn of_tool(name: &str, input: &Value, folder: &Path) -> Result<Vec<Act>> {
    let text = |field: &str| input[field].as_str().map(str::to_owned);
    let number = || {
        ["pullNumber", "pull_number"]
            .iter()
            .find_map(|field| input.get(field))
            .map(|number| number.to_string().replace('"', ""))
    };
    let request = match name.rsplit(['-', '/']).next().and_then(|name| name.rsplit("__").next()) {
        Some("create_pull_request") if input["draft"] != true => {
            Some(Request::Create { head: text("head"), base: text("base") })
        }
        Some("merge_pull_request") => Some(Request::Advance(number())),
        Some("update_pull_request") if input["draft"] == false => Some(Request::Advance(number())),
        Some("push_files" | "create_or_update_file" | "delete_file") => text("branch").map(Request::Write),
        _ => None,
    };
    let mut reader = Reader::default();
    if let Some((request, checkout)) = request.zip(Checkout::around(folder)) {
        let repository = text("owner").zip(text("repo")).map(|(owner, name)| format!("{owner}/{name}"));
        reader.request(checkout, repository.as_deref(), request, &Plans::default())?;
    }
    Ok(reader.acts)
}
