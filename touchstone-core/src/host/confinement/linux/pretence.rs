//! Lets a mutant believe that its forbidden writes have succeeded, to learn what its tests would really have done.
//!
//! Say a mutant ignores the tests' own folder, and saves to `~/.shop/orders`. Refused, every test fails, even one that
//! checks nothing. With the write pretended, a test that looks for the file in its own folder fails, and a test that
//! checks nothing passes: both as they would unconfined. Only if a test reads `~/.shop/orders` back does the pretence
//! show, and then the run proves nothing.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use rustix::io::Errno;

use super::calls::{Effect, FileAccess};
use super::listener::Answer;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Kind {
    Absent,
    File,
    Folder,
}

/// What each path would now be, had the writes been carried out.
#[derive(Default)]
pub(crate) struct Pretence(HashMap<PathBuf, Kind>);

impl Pretence {
    /// `None` for a call that cannot be pretended, because the process is sure to read what it has written.
    pub(super) fn pretend(&mut self, accesses: &[FileAccess]) -> Option<Answer> {
        let mut answer = Answer::Succeed;
        let first = self.kind_of(&accesses[0].path);
        for FileAccess { path, effect } in accesses {
            let kind = match effect {
                Effect::OpenToWrite { flags } => {
                    let has_content = first != Kind::Absent && flags & libc::O_TRUNC == 0;
                    if flags & libc::O_ACCMODE != libc::O_WRONLY && has_content {
                        return None;
                    }
                    answer = Answer::Opened(tempfile::tempfile().ok()?);
                    Kind::File
                }
                Effect::Create => Kind::Folder,
                Effect::Change | Effect::Replace | Effect::Look | Effect::Read => first,
                Effect::MoveAway | Effect::RemoveFile | Effect::RemoveFolder => Kind::Absent,
            };
            self.0.insert(path.clone(), kind);
        }
        Some(answer)
    }

    /// The pretended path, if this access would show that nothing was written there.
    pub(super) fn exposed_by(&self, access: &FileAccess) -> Option<&Path> {
        let is_exposed = |pretended: &&PathBuf| match access.effect {
            Effect::Look => access.path.starts_with(pretended),
            Effect::Read => access.path.starts_with(pretended) || pretended.parent() == Some(&access.path),
            _ => false,
        };
        self.0.keys().find(is_exposed).map(PathBuf::as_path)
    }

    /// The error that this access would meet even if nothing were confined.
    pub(super) fn failure_of(&self, FileAccess { path, effect }: &FileAccess) -> Option<Errno> {
        let folder = path.parent()?;
        let kind = self.kind_of(path);
        let (may_be_absent, must_be_absent) = match effect {
            Effect::OpenToWrite { flags } => (flags & libc::O_CREAT != 0, flags & libc::O_EXCL != 0),
            Effect::Create => (true, true),
            Effect::Replace => (true, false),
            _ => (false, false),
        };
        match (self.kind_of(folder), kind, effect) {
            (Kind::Absent, ..) => Some(Errno::NOENT),
            (Kind::File, ..) => Some(Errno::NOTDIR),
            (_, Kind::Absent, _) if !may_be_absent => Some(Errno::NOENT),
            (_, Kind::File | Kind::Folder, _) if must_be_absent => Some(Errno::EXIST),
            (_, Kind::Folder, Effect::RemoveFile | Effect::OpenToWrite { .. }) => Some(Errno::ISDIR),
            (_, Kind::File, Effect::RemoveFolder) => Some(Errno::NOTDIR),
            (_, Kind::Folder, Effect::RemoveFolder) if self.has_entries(path) => Some(Errno::NOTEMPTY),
            (_, _, Effect::Change) => None,
            (_, Kind::File, Effect::OpenToWrite { .. }) => self.lacks_permission(path),
            _ => self.lacks_permission(folder),
        }
    }

    fn kind_of(&self, path: &Path) -> Kind {
        if let Some(&kind) = self.0.get(path) {
            return kind;
        }
        match path.symlink_metadata() {
            Ok(present) if present.is_dir() => Kind::Folder,
            Ok(_) => Kind::File,
            Err(_) => Kind::Absent,
        }
    }

    fn has_entries(&self, folder: &Path) -> bool {
        let real = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
        let pretended = self.0.keys().filter(|path| path.parent() == Some(folder)).cloned();
        real.chain(pretended).any(|path| self.kind_of(&path) != Kind::Absent)
    }

    fn lacks_permission(&self, path: &Path) -> Option<Errno> {
        if self.0.contains_key(path) {
            return None;
        }
        rustix::fs::access(path, rustix::fs::Access::WRITE_OK).err()
    }
}
