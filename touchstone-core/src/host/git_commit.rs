//! Runs `git commit` so that it can commit one approved tree and no other.
//!
//! Git alone knows which tree its options select. It shows that tree to the `prepare-commit-msg` hook, which runs
//! after `pre-commit` and even under `--no-verify`; a stand-in for that hook stops the commit unless it is the one.

use std::fs;
use std::io::IsTerminal;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::git::{Git, finish, line};
use super::process::not_started;
use crate::model::{Error, Result};

const GUARD: &str = r#"tree=$(git write-tree) || exit 1
if [ "$tree" != "$TOUCHSTONE_APPROVED_TREE" ]; then echo "$tree" >"$TOUCHSTONE_TREE_FILE"; exit 1; fi
"#;
/// The user's hook runs from its own path and under the user's own settings, as it would without Touchstone.
const CHAIN: &str = r#"hook="$TOUCHSTONE_USER_HOOKS/${0##*/}"
GIT_CONFIG_PARAMETERS=$TOUCHSTONE_USER_SETTINGS
if [ -x "$hook" ]; then exec "$hook" "$@"; fi
"#;

pub(crate) struct GitCommit<'a> {
    pub git: &'a Git,
    pub settings: Vec<String>,
    pub args: &'a [String],
    /// Standard input, read beforehand because git is started more than once.
    pub input: Option<Vec<u8>>,
}

pub(crate) enum Attempt {
    /// Git was stopped before it committed this tree.
    Stopped {
        tree: String,
    },
    Ended {
        code: u8,
    },
}

impl GitCommit<'_> {
    /// With no approved tree this only asks which tree git would commit. What git prints is added to `output`.
    pub(crate) fn attempt(&self, approved: Option<&str>, run_pre_commit: bool, output: &mut String) -> Result<Attempt> {
        let hooks = tempfile::tempdir_in(&self.git.git_dir).map_err(Error::file(&self.git.git_dir))?;
        let user_hooks =
            PathBuf::from(line(&self.git.run(&["rev-parse", "--path-format=absolute", "--git-path", "hooks"])?));
        let names = fs::read_dir(&user_hooks).into_iter().flatten().flatten().map(|entry| entry.file_name());
        for name in names.filter(|name| approved.is_some() && (run_pre_commit || name != "pre-commit")) {
            write_hook(&hooks.path().join(name), CHAIN)?;
        }
        write_hook(&hooks.path().join("prepare-commit-msg"), &format!("{GUARD}{CHAIN}"))?;

        let tree_file = hooks.path().join("tree");
        let mut command = Command::new("git");
        command.current_dir(self.git.root.join(&self.git.prefix));
        command.args(self.settings.iter().flat_map(|setting| ["-c", setting]));
        // Newer versions of git can define hooks in their settings, and switch a hook off there.
        command.args(["-c", "hook.prepare-commit-msg.enabled=true"]);
        if !run_pre_commit {
            command.args(["-c", "hook.pre-commit.enabled=false"]);
        }
        command.arg("-c").arg(format!("core.hooksPath={}", hooks.path().display())).arg("commit").args(self.args);
        command.env("TOUCHSTONE_APPROVED_TREE", approved.unwrap_or_default()).env("TOUCHSTONE_TREE_FILE", &tree_file);
        command.env("TOUCHSTONE_USER_HOOKS", &user_hooks);
        command.env("TOUCHSTONE_USER_SETTINGS", std::env::var_os("GIT_CONFIG_PARAMETERS").unwrap_or_default());
        let status = if approved.is_some() && self.input.is_none() && person_present() {
            command.status().map_err(|cause| not_started(&command, &cause))?
        } else {
            let ended = finish(&mut command, self.input.as_deref())?;
            if approved.is_some() || !tree_file.exists() {
                output.push_str(&String::from_utf8_lossy(&[ended.stdout, ended.stderr].concat()));
            }
            ended.status
        };
        Ok(match fs::read(&tree_file) {
            Ok(tree) => Attempt::Stopped { tree: line(&tree) },
            Err(_) => Attempt::Ended { code: status.code().map_or(1, |code| code as u8) },
        })
    }
}

pub(crate) fn person_present() -> bool {
    std::io::stdin().is_terminal() && std::io::stdout().is_terminal()
}

fn write_hook(path: &Path, body: &str) -> Result<()> {
    fs::write(path, format!("#!/bin/sh\n{body}"))
        .and_then(|()| fs::set_permissions(path, fs::Permissions::from_mode(0o755)))
        // Git passes over a hook that it may not execute, and would then commit unguarded.
        .and_then(|()| Ok(rustix::fs::access(path, rustix::fs::Access::EXEC_OK)?))
        .map_err(Error::file(path))
}
