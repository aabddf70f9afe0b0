//! A hook that cannot do its work refuses what might be guarded, and nothing else.

use std::path::Path;
use std::sync::Arc;

use serde_json::json;
use touchstone::language::{self, FileClass, Language, Syntax};
use touchstone::{HookRequest, Host, SkipReason, Touchstone};

use crate::hooked::{MARKERS, cloned, feed};
use crate::repo::{Repo, Run};

#[test]
fn a_broken_payload_is_refused() {
    let repo = Repo::unborn();
    let no_command = repo.payload("PreToolUse", "Bash", json!({})).to_string();
    for (host, payload) in [("claude", ""), ("claude", "{\"cwd\":"), ("claude", &no_command), ("copilot", "[]")] {
        feed(&mut repo.hook(host), payload).exits(0).decides("deny");
    }
    repo.claude(&json!({ "hook_event_name": "Stop" })).decides("allow");
}

#[test]
fn a_slow_git_is_a_refusal() {
    let repo = cloned(&MARKERS);
    repo.script("../bin/git", "exec sleep 12 2>/dev/null");
    repo.bash("gh pr create").decides("deny").says("ran out of time");
    repo.bash("ls").decides("allow");
}

struct Panicking;

impl Language for Panicking {
    fn name(&self) -> &'static str {
        panic!("broken")
    }
    fn classify(&self, _: &str) -> Option<FileClass> {
        panic!("broken")
    }
    fn skip_reason(&self, _: &[u8]) -> Option<SkipReason> {
        panic!("broken")
    }
    fn parse(&self, _: &str, _: Arc<[u8]>) -> Syntax {
        panic!("broken")
    }
    fn complexity(&self) -> &dyn language::Complexity {
        panic!("broken")
    }
    fn coverage(&self) -> &dyn language::CoverageImport {
        panic!("broken")
    }
    fn reachability(&self) -> &dyn language::Reachability {
        panic!("broken")
    }
    fn operators(&self) -> &dyn language::MutationOperator {
        panic!("broken")
    }
}

#[test]
fn a_panic_is_a_refusal() {
    let repo = cloned(&[("touchstone.toml", "base_branches = []")]);
    let payload = repo.payload("PreToolUse", "Bash", json!({ "command": "git commit" })).to_string().into_bytes();
    let request = HookRequest { host: Host::Claude, payload, worktree: None, home: None };
    let reply = Touchstone::new(vec![Box::new(Panicking)]).hook(request);
    assert!(reply.contains("\"deny\"") && reply.contains("it crashed"), "{reply}");
}

#[test]
fn without_its_program_the_launcher_refuses_only_commits_and_pull_requests_under_a_marker() {
    let (gated, plain) = (cloned(&MARKERS), cloned(&[]));
    let plugin = gated.outside("plugin");
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("../plugin");
    Run::from(gated.command("cp", "-R").arg(source).arg(&plugin).output().unwrap()).exits(0);
    let launch = |repo: &Repo, command: &str| {
        let mut launcher = repo.command(plugin.join("hooks/launch").to_str().unwrap(), "claude");
        launcher
            .env_clear()
            .env("HOME", repo.outside(""))
            .env("PATH", format!("{}/bin:/usr/bin:/bin", plugin.display()));
        feed(&mut launcher, &repo.payload("PreToolUse", "Bash", json!({ "command": command })).to_string())
    };
    for command in ["git add . && git -C . commit -m x", "gh pr create", "touchstone commit"] {
        launch(&gated, command).exits(2).says("touchstone-install");
        launch(&plain, command).exits(0);
    }
    for command in ["ls", "git status", "git commit-graph write", "gh pr view"] {
        launch(&gated, command).exits(0);
    }
    gated.script("../plugin/native/touchstone", "kill -SEGV $$");
    launch(&gated, "git commit").exits(2).says("crashed");
}

#[test]
fn a_command_on_which_the_parser_panics_or_backtracks_without_end_is_a_refusal() {
    cloned(&MARKERS).bash("git commit; echo $(a <<E (b)\nE").decides("deny");
    cloned(&MARKERS).bash(&format!("git commit; {}a", "(".repeat(80))).decides("deny").says("ran out of time");
}
