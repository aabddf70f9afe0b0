//! A repository with a remote, and calls to the hook as a host would make them.

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::repo::{ADD, ADD_TEST, Repo, Run};

pub(crate) const MARKERS: [(&str, &str); 2] = [(".crap-gated", ""), (".mutation-gated", "")];

/// On the branch `work`, one commit ahead of `main` and without a record. `topic` is at the same commit.
pub(crate) fn cloned(files: &[(&str, &str)]) -> Repo {
    let repo = Repo::new(files);
    repo.git("init --bare --initial-branch=main ../acme/shop.git");
    repo.git("remote add origin ../acme/shop.git");
    repo.git("push origin main");
    repo.commit(&[ADD, ADD_TEST]).git("branch topic");
    repo.script("../bin/gh", "cat \"$SCRATCH/pull-request\"");
    repo
}

pub(crate) fn path_with(repo: &Repo, folder: &str) -> String {
    format!("{}:{}", repo.outside(folder).display(), std::env::var("PATH").unwrap())
}

pub(crate) fn feed(command: &mut Command, payload: &str) -> Run {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let _ = child.stdin.take().unwrap().write_all(payload.as_bytes());
    child.wait_with_output().unwrap().into()
}

impl Repo {
    pub(crate) fn hook(&self, host: &str) -> Command {
        let mut command = self.touchstone(&format!("hook {host}"));
        command.env("PATH", path_with(self, "bin")).env("HOME", self.outside("")).env_remove("TOUCHSTONE_WORKTREE");
        command
    }

    pub(crate) fn payload(&self, event: &str, tool: &str, input: Value) -> Value {
        json!({ "session_id": "s", "cwd": self.root, "hook_event_name": event, "tool_name": tool, "tool_input": input })
    }

    pub(crate) fn claude(&self, payload: &Value) -> Run {
        feed(&mut self.hook("claude"), &payload.to_string()).exits(0)
    }

    pub(crate) fn before(&self, tool: &str, input: Value) -> Run {
        self.claude(&self.payload("PreToolUse", tool, input))
    }

    pub(crate) fn bash(&self, command: &str) -> Run {
        self.before("Bash", json!({ "command": command }))
    }

    pub(crate) fn edit(&self, file: &str) -> Run {
        self.before("Edit", json!({ "file_path": self.root.join(file) }))
    }
}

impl Run {
    pub(crate) fn decision(&self) -> &str {
        let reply = self.json.get("hookSpecificOutput").unwrap_or(&self.json);
        reply["permissionDecision"].as_str().unwrap_or(if self.text.is_empty() { "allow" } else { "tell" })
    }

    #[track_caller]
    pub(crate) fn decides(self, expected: &str) -> Self {
        assert_eq!(self.decision(), expected, "{}", self.text);
        self
    }
}
