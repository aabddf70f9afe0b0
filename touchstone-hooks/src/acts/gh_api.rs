//! Recognises the calls of `gh api ENDPOINT` that may publish work.

use super::gh::Request;
use crate::shell::options::Options;

const FIELD_OPTIONS: &str = "f raw-field F field";
/// The GraphQL mutations that always publish work. `createPullRequest` does so unless it makes a draft.
const PUBLISHING_MUTATIONS: [&str; 4] =
    ["markPullRequestReadyForReview(", "mergePullRequest(", "enablePullRequestAutoMerge(", "mergeBranch("];

pub(super) fn request(options: &Options) -> Option<Request> {
    let endpoint = endpoint(options)?;
    if only_reads(options) {
        return None;
    }
    if endpoint.ends_with("graphql") {
        return graphql_request(&field(options, "query")?);
    }
    let ["repos", _owner, _name, ref resource @ ..] = segments_from_repos(endpoint)[..] else { return None };
    match resource {
        ["pulls"] => create_request(options),
        ["pulls", number, "merge"] => Some(Request::ReadyOrMerge { selector: Some((*number).to_owned()) }),
        ["merges"] => match field(options, "base") {
            Some(branch) => Some(Request::Write { branch }),
            None => Some(Request::Opaque),
        },
        ["git", "refs", "heads", branch @ ..] => Some(Request::Write { branch: branch.join("/") }),
        _ => None,
    }
}

/// The `owner/name` in the endpoint. `None` for placeholders such as `{owner}` and `:repo`, which gh fills in.
pub(super) fn repository(options: &Options) -> Option<String> {
    let ["repos", owner, name, ..] = segments_from_repos(endpoint(options)?)[..] else { return None };
    let repository = format!("{owner}/{name}");
    if repository.contains(['{', ':']) {
        return None;
    }
    Some(repository)
}

/// The operand after `api`.
fn endpoint(options: &Options) -> Option<&str> {
    options.operands.get(1).map(String::as_str)
}

/// The endpoint's path from `repos` on, which leaves out any host and query.
fn segments_from_repos(endpoint: &str) -> Vec<&str> {
    let path = endpoint.split_once('?').map_or(endpoint, |(path, _query)| path);
    path.split('/').skip_while(|segment| *segment != "repos").collect()
}

/// Without a method, gh uses POST if it has something to send, and otherwise GET.
fn only_reads(options: &Options) -> bool {
    match options.value("X method") {
        Some(method) => method.eq_ignore_ascii_case("get"),
        None => options.value(FIELD_OPTIONS).is_none() && options.value("input").is_none(),
    }
}

/// The value in `-f name=value`.
fn field(options: &Options, name: &str) -> Option<String> {
    let value = options.values(FIELD_OPTIONS).find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='))?;
    Some(value.to_owned())
}

fn create_request(options: &Options) -> Option<Request> {
    if field(options, "draft").as_deref() == Some("true") {
        return None;
    }
    match field(options, "head") {
        Some(head) => Some(Request::Create { head: Some(head), base: field(options, "base") }),
        None => Some(Request::Opaque),
    }
}

fn graphql_request(query: &str) -> Option<Request> {
    let query: String = query.split_whitespace().collect();
    let creates_ready = query.contains("createPullRequest(") && !query.contains("draft:true");
    if creates_ready || PUBLISHING_MUTATIONS.iter().any(|mutation| query.contains(mutation)) {
        return Some(Request::Opaque);
    }
    None
}
