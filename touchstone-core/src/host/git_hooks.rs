//! Installs the commit gates as git's `pre-commit` hook, after the hook that was there.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use super::files::replace_file;
use super::git::{Git, line};
use crate::model::{Error, Result};

const SIGNATURE: &str = "# Written by `touchstone init --git-hooks`.";
/// A shell script is sourced under its old name, because hook managers choose their work by `$0`.
const BODY: &str = r#"kept="$0.before-touchstone"
if [ -x "$kept" ]; then
  case $(head -n 1 "$kept") in
    '#!'*/sh | '#!'*'/env sh') sh -c '. "$0.before-touchstone"' "$0" "$@" ;;
    '#!'*/bash | '#!'*'/env bash') bash -c '. "$0.before-touchstone"' "$0" "$@" ;;
    *) "$kept" "$@" ;;
  esac || exit
fi
if ! command -v touchstone >/dev/null; then
  echo "The commit gates cannot run: put touchstone on the PATH, or remove $0." >&2
  exit 2
fi
exec touchstone check --staged
"#;

/// Returns the hook's path, and whether it was there already.
pub(crate) fn install(git: &Git) -> Result<(PathBuf, bool)> {
    let hook = PathBuf::from(line(&git.run(&["rev-parse", "--path-format=absolute", "--git-path", "hooks"])?))
        .join("pre-commit");
    let kept = hook.with_extension("before-touchstone");
    let is_ours = fs::read_to_string(&hook).is_ok_and(|text| text.contains(SIGNATURE));
    if !is_ours && hook.symlink_metadata().is_ok() {
        if kept.symlink_metadata().is_ok() {
            let problem = format!("{} and {} are both your own hooks", hook.display(), kept.display());
            return Err(Error::setup(problem, "Remove the one that is out of date, then run this again."));
        }
        fs::rename(&hook, &kept).map_err(Error::file(&hook))?;
    }
    replace_file(&hook, format!("#!/bin/sh\n{SIGNATURE}\n{BODY}").as_bytes())?;
    fs::set_permissions(&hook, fs::Permissions::from_mode(0o755)).map_err(Error::file(&hook))?;
    Ok((hook, is_ours))
}
