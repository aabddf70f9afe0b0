//! Hands over to the pipeline, which is a Node program in the plugin.

use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use touchstone::{Error, VERSION};

/// Returns only if the pipeline cannot be started.
pub(crate) fn exec(repo: &Path, args: &[OsString]) -> Error {
    let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let program = std::env::current_exe().and_then(|path| path.canonicalize()).unwrap_or_default();
    let data = variable("XDG_DATA_HOME").or(variable("HOME").map(|home| home.join(".local/share")));
    // The plugin that started this program, the one that holds it, a checkout's, and the installed one.
    let plugins = [
        variable("TOUCHSTONE_PLUGIN"),
        program.ancestors().nth(2).map(Into::into),
        program.ancestors().nth(3).map(|checkout| checkout.join("plugin")),
        data.map(|data| data.join("touchstone").join(VERSION)),
    ];
    let Some(script) = plugins
        .into_iter()
        .flatten()
        .map(|plugin| plugin.join("pipeline/deliver-pipeline.js"))
        .find(|script| script.exists())
    else {
        return Error::setup(
            "the pipeline is part of the plugin, which is not installed",
            "Run plugin/bin/touchstone-install in Touchstone's checkout.",
        );
    };
    if let Err(cause) = repo.read_dir() {
        return Error::file(repo)(cause);
    }
    let cause = Command::new("node").arg(script).args(args).current_dir(repo).exec();
    Error::setup(format!("cannot run `node`: {cause}"), "Install Node.js 26 or later.")
}
