//! Turns what an unmutated run shows to be wrong with the set-up into an error with its remedy.

use std::path::{Path, PathBuf};

use touchstone_core::language::Site;
use touchstone_core::testing::{Outcome, RunEnd};
use touchstone_core::{Error, Result};

use crate::environment::Environment;

/// Options that projects commonly keep in `addopts`, each with the plugin that it needs.
const PLUGINS: [(&str, &str); 5] = [
    ("--cov", "pytest-cov"),
    ("-n", "pytest-xdist"),
    ("--benchmark", "pytest-benchmark"),
    ("--asyncio", "pytest-asyncio"),
    ("--timeout", "pytest-timeout"),
];

pub(super) fn require_tools(environment: &Environment, outcome: &Outcome) -> Result<()> {
    let RunEnd::Crashed(output) = &outcome.end else { return Ok(()) };
    // Python 3.7 stops at the first `:=` of the runtime, before that can say so itself.
    let cannot_read_the_runtime = output.contains("SyntaxError") && output.contains("/.git/runtime/touchstone_");
    if cannot_read_the_runtime || output.contains("is too old for Touchstone") {
        let problem = format!("{} or its pytest is too old", environment.python().display());
        return Err(Error::setup(problem, "Use Python 3.8 and pytest 7.0, or later ones."));
    }
    if let Some((_, rest)) = output.split_once("unrecognized arguments:")
        && let Some(unknown) = rest.lines().next()
        && let Some((_, plugin)) = PLUGINS.iter().find(|(option, _)| unknown.contains(&format!(" {option}")))
    {
        return Err(environment.lacks(plugin));
    }
    if output.replace('\'', "").contains("No module named pytest\n") {
        return Err(environment.lacks("pytest"));
    }
    Ok(())
}

/// The tests must not load the checkout's version of a changed file, or an installed one, instead of the copy's.
pub(super) fn require_the_copy(site: &Site<'_>, root: &Path, path: &str, loaded: &[PathBuf]) -> Result<()> {
    if loaded.contains(&root.join(path)) {
        return Ok(());
    }
    let is_original = |file: &Path| site.checkouts.iter().any(|top| file == top.join(path));
    let is_installed = |file: &Path| match file.to_string_lossy().split_once("-packages/") {
        Some((_, inner)) => inner.contains('/') && format!("/{path}").ends_with(&format!("/{inner}")),
        None => false,
    };
    match loaded.iter().find(|file| is_original(file) || is_installed(file)) {
        None => Ok(()),
        Some(other) => Err(Error::unmeasured(
            format!("the tests import another copy of {path}: {}", other.display()),
            "Install the project as editable, or set pytest's `pythonpath` to the folder that holds its packages.",
        )),
    }
}
