//! Past measurements, kept under git's common directory so that every worktree shares them.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::files::{lock_file, replace_file};
use super::git::Git;
use crate::model::digest;
use crate::model::{Error, Finding, GateReport, Result};

/// Past either bound, the files written longest ago are removed.
const KEPT_FILES: usize = 1000;
const KEPT_BYTES: u64 = 64 << 20;

/// One gate's measurement, before waivers.
#[derive(Serialize, Deserialize)]
pub(crate) struct Record {
    /// What the result depends on besides its key, such as the toolchain. It is reused only while this is the same.
    pub circumstances: String,
    /// False when another run might end otherwise, as when a test was red or skipped. Then it is not reused.
    pub repeatable: bool,
    /// A digest of the environment's variables, where a test was skipped that others might have let run.
    pub variables: Option<String>,
    /// It is reused only while these skip the same tests.
    pub skipping_suites: Vec<SkippingSuite>,
    pub seconds: f64,
    pub report: GateReport,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct SkippingSuite {
    pub language: String,
    pub folder: String,
    /// The tests that passed with no skip in them.
    pub passed: BTreeSet<String>,
    /// How each other test and subtest ended.
    pub others: BTreeSet<String>,
}

pub(crate) struct Records {
    folder: PathBuf,
}

impl Records {
    pub(crate) fn of(git: &Git) -> Self {
        Self { folder: git.common_dir.join("touchstone/v1") }
    }

    pub(crate) fn path(&self, key: &str, kind: &str) -> PathBuf {
        self.folder.join(format!("{key}.{kind}"))
    }

    pub(crate) fn load(&self, key: &str) -> Option<Record> {
        read(&self.path(key, "record"))
    }

    pub(crate) fn store(&self, key: &str, record: &Record) -> Result<()> {
        self.write(&self.path(key, "record"), record)
    }

    pub(crate) fn forget(&self, key: &str) -> Result<()> {
        let path = self.path(key, "record");
        if path.exists() { fs::remove_file(&path).map_err(Error::file(&path)) } else { Ok(()) }
    }

    /// Keeps findings that were shown to the user, so that `waive` knows their ids.
    pub(crate) fn remember(&self, findings: &[Finding]) -> Result<()> {
        let ids: Vec<&str> = findings.iter().map(|finding| finding.id.as_str()).collect();
        if ids.is_empty() { Ok(()) } else { self.write(&self.path(&digest(&ids), "findings"), &findings) }
    }

    /// Every remembered finding with this id, the newest first.
    pub(crate) fn findings(&self, id: &str) -> impl Iterator<Item = Finding> {
        let lists = self.newest_first().into_iter().filter(|(path, _)| path.extension() == Some("findings".as_ref()));
        lists.filter_map(|(path, _)| read::<Vec<Finding>>(&path)).flatten().filter(move |finding| finding.id == id)
    }

    pub(crate) fn write(&self, path: &Path, value: &impl Serialize) -> Result<()> {
        let _lock = self.lock()?;
        replace_file(path, sealed(value).as_bytes())?;
        let mut bytes = 0;
        for (rank, (old, size)) in self.newest_first().into_iter().enumerate() {
            bytes += size;
            if old != path && (rank >= KEPT_FILES || bytes > KEPT_BYTES) {
                let _ = fs::remove_file(old);
            }
        }
        Ok(())
    }

    pub(crate) fn lock(&self) -> Result<fs::File> {
        let path = self.folder.with_extension("lock");
        let file = lock_file(&path)?;
        file.lock().map_err(Error::file(&path))?;
        Ok(file)
    }

    fn newest_first(&self) -> Vec<(PathBuf, u64)> {
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let mut files: Vec<_> = entries.filter_map(|entry| Some((entry.path(), entry.metadata().ok()?))).collect();
        files.sort_by_key(|(_, data)| std::cmp::Reverse(data.modified().ok()));
        files.into_iter().map(|(path, data)| (path, data.len())).collect()
    }
}

pub(crate) fn read<T: DeserializeOwned>(path: &Path) -> Option<T> {
    unsealed(fs::read_to_string(path).ok()?.trim_end())
}

/// One line: a checksum, then JSON. Damage that still parses is caught too.
pub(crate) fn sealed(value: &impl Serialize) -> String {
    let json = serde_json::to_string(value).expect("records hold plain data");
    format!("{} {json}\n", digest(&[&json]))
}

pub(crate) fn unsealed<T: DeserializeOwned>(line: &str) -> Option<T> {
    let (checksum, json) = line.split_once(' ')?;
    if checksum != digest(&[json]) {
        return None;
    }
    serde_json::from_str(json).ok()
}
