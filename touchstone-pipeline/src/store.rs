//! Where the records of runs are kept: one file for each ticket, in the main checkout.

use std::collections::BTreeSet;
use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};

use touchstone_core::client::{Git, lock_file, replace_file};
use touchstone_core::{Error, Result};

use crate::record::{DefectState, FORMAT, Run};
use crate::ticket::Ticket;

const FOLDER: &str = ".claude/touchstone-runs";

pub(crate) fn path_of(root: &Path, ticket: &Ticket) -> PathBuf {
    root.join(FOLDER).join(format!("{}.json", ticket.slug))
}

pub fn save(run: &Run) -> Result<()> {
    replace_file(&path_of(&run.root, &run.ticket), &serde_json::to_vec_pretty(run).expect("a run is plain data"))
}

pub(crate) fn load(path: &Path) -> Result<Run> {
    let content = std::fs::read(path).map_err(Error::file(path))?;
    let run: Run = serde_json::from_slice(&content).map_err(|cause| {
        Error::setup(format!("{}: {cause}", path.display()), "Remove it, and take over its branch with --existing.")
    })?;
    if run.format > FORMAT {
        return Err(Error::setup(format!("{} is from a newer Touchstone", path.display()), "Upgrade Touchstone."));
    }
    Ok(run)
}

pub(crate) fn load_all(git: &Git) -> Vec<Result<Run>> {
    let Ok(entries) = std::fs::read_dir(git.main_or_self().root.join(FOLDER)) else { return Vec::new() };
    let paths: BTreeSet<PathBuf> = entries.flatten().map(|entry| entry.path()).collect();
    paths.iter().filter(|path| path.extension() == Some("json".as_ref())).map(|path| load(path)).collect()
}

/// The files in which a past run of this repository reproduced a defect.
pub fn defective_files(repo: &Path) -> Result<BTreeSet<String>> {
    let defects = load_all(&Git::discover(repo)?).into_iter().flatten().flat_map(|run| run.progress.findings);
    Ok(defects.filter(|defect| defect.state != DefectState::Note).map(|defect| defect.report.path).collect())
}

/// Keeps other runs off a record until the file is closed. `None` while another has it.
pub fn lock(record: &Path) -> Result<Option<File>> {
    let path = record.with_extension("lock");
    let file = lock_file(&path)?;
    match file.try_lock() {
        Ok(()) => Ok(Some(file)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(cause) => Err(Error::file(&path)(cause)),
    }
}
