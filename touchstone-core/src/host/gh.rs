//! The few questions that the library asks GitHub's `gh`.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use serde::de::DeserializeOwned;

use super::process::{Limits, Processes};
use super::progress::Cancel;

/// Those fields of a pull request, or of the current branch's. `None` when `gh` gives no answer in time.
pub fn pull_request<T: DeserializeOwned>(
    folder: &Path,
    selector: Option<&str>,
    fields: &str,
    time: Duration,
) -> Option<T> {
    let mut command = Command::new("gh");
    command.current_dir(folder).args(["pr", "view", "--json", fields, "--"]).args(selector);
    command.env("GH_NO_UPDATE_NOTIFIER", "1").env("NO_COLOR", "1").env_remove("GH_FORCE_TTY");
    let answer = Processes::new(Cancel::default()).ok()?.run(&mut command, Limits { time, ..Limits::NONE }).ok()?;
    if !answer.status.success() {
        return None;
    }
    answer.lines().find_map(|line| serde_json::from_str(&line).ok())
}
