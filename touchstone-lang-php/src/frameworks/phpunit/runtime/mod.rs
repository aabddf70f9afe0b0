//! The PHP that runs inside the user's tests.

use std::path::PathBuf;

use touchstone_core::Result;
use touchstone_core::language::ContainedFolder;
use touchstone_core::testing::protocol::runtime_folder;

const FILES: [(&str, &str); 8] = [
    ("bootstrap.php", include_str!("bootstrap.php")),
    ("probe.php", include_str!("probe.php")),
    ("Listener.php", include_str!("Listener.php")),
    ("Run.php", include_str!("Run.php")),
    ("Selection.php", include_str!("Selection.php")),
    ("Server.php", include_str!("Server.php")),
    ("State.php", include_str!("State.php")),
    ("Tracer.php", include_str!("Tracer.php")),
];

pub(crate) fn folder(root: &ContainedFolder) -> Result<PathBuf> {
    runtime_folder(root, &FILES)
}

/// Whether the exception that ended a run was thrown in this code.
pub(crate) fn has_failed(output: &str) -> bool {
    let names_a_place =
        |line: &&str| line.contains("Uncaught") || line.starts_with("Location:") || line.starts_with("#0 ");
    let Some(place) = output.lines().find(names_a_place) else { return false };
    // The bootstrap file only loads the project's own.
    place.contains("/.git/runtime/") && !place.contains("/.git/runtime/bootstrap.php")
}
