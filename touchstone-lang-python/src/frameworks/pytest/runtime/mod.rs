//! The Python that runs inside the user's tests, and the bytecode that those runs leave.

use std::path::{Path, PathBuf};

use touchstone_core::Result;
use touchstone_core::language::{ContainedFolder, Site};
use touchstone_core::testing::protocol::runtime_folder;
use walkdir::WalkDir;

const MODULES: [(&str, &str); 5] = [
    ("touchstone_probe.py", include_str!("touchstone_probe.py")),
    ("touchstone_pytest.py", include_str!("touchstone_pytest.py")),
    ("touchstone_server.py", include_str!("touchstone_server.py")),
    ("touchstone_state.py", include_str!("touchstone_state.py")),
    ("touchstone_swap.py", include_str!("touchstone_swap.py")),
];

pub(crate) fn folder(root: &ContainedFolder) -> Result<PathBuf> {
    runtime_folder(root, &MODULES)
}

/// Whether the last traceback in a run's output ends in this code, or in something that it called other than pytest.
pub(crate) fn has_failed(output: &str) -> bool {
    // The dump after a crash of the interpreter has no comma before `in`, and lists the frames the other way round.
    let mut frames = output.lines().rev().filter(|line| line.contains("  File \"") && line.contains(", in "));
    let is_ours = |frame: &str| frame.contains("/.git/runtime/touchstone_");
    frames
        .find(|frame| is_ours(frame) || frame.contains("/_pytest/") || frame.contains("/pluggy/"))
        .is_some_and(is_ours)
}

pub(crate) fn bytecode_cache(site: &Site<'_>) -> Result<ContainedFolder> {
    site.processes.shared_cache("bytecode")
}

/// Python trusts bytecode whose source has the same size and second, which a quick edit can keep.
pub(crate) fn drop_stale_bytecode(cache: &ContainedFolder, root: &Path) {
    let mirror = cache.join(root.strip_prefix("/").unwrap_or(root));
    let modified = |path: &Path| path.metadata().and_then(|data| data.modified()).ok();
    for entry in WalkDir::new(&mirror).into_iter().flatten().filter(|entry| entry.file_type().is_file()) {
        let name = entry.file_name().to_string_lossy();
        let source = root.join(entry.path().strip_prefix(&mirror).unwrap_or(entry.path()));
        let source = source.with_file_name(format!("{}.py", name.split('.').next().unwrap_or_default()));
        if modified(&source).is_none_or(|edited| Some(edited) >= modified(entry.path())) {
            let _ = cache.remove(entry.path().strip_prefix(cache).unwrap_or(entry.path()));
        }
    }
}
