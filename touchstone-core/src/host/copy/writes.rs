//! Sees that something has written into a private copy.

use std::path::Path;
use std::time::SystemTime;

use walkdir::{DirEntry, WalkDir};

use super::repository;

/// Whether anything was written, added or removed after that moment.
pub(crate) fn touched_since(root: &Path, moment: SystemTime) -> bool {
    has_repository_changed(root, moment)
        || entries(root).any(|entry| entry.is_none_or(|entry| is_newer(entry.path(), moment)))
}

/// The rest of `.git` is not watched, since git writes there even when it is only asked for the status.
fn has_repository_changed(root: &Path, moment: SystemTime) -> bool {
    repository::STATE.iter().any(|name| is_newer(&root.join(".git").join(name), moment))
}

/// `None` for what cannot be read. Dependencies are too many to watch.
fn entries(root: &Path) -> impl Iterator<Item = Option<DirEntry>> {
    let is_watched = |entry: &DirEntry| entry.file_name() != ".git" && entry.file_name() != "vendor";
    WalkDir::new(root).into_iter().filter_entry(is_watched).map(Result::ok)
}

fn is_newer(path: &Path, moment: SystemTime) -> bool {
    path.symlink_metadata().and_then(|data| data.modified()).ok().is_none_or(|at| at > moment)
}

/// Answers the same question before every run, where looking at each file of a large tree would cost more than the run.
#[derive(Default)]
pub(crate) struct Writes {
    intact_at: Option<SystemTime>,
    #[cfg(target_os = "linux")]
    notices: Option<notices::Notices>,
}

impl Writes {
    /// True until the tree has first been called intact. After a true answer, restore it and call it intact again.
    pub(crate) fn any_in(&self, root: &Path) -> bool {
        let Some(moment) = self.intact_at else { return true };
        #[cfg(target_os = "linux")]
        if let Some(notices) = &self.notices {
            return has_repository_changed(root, moment) || notices.tell_of_a_write(moment);
        }
        touched_since(root, moment)
    }

    #[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
    pub(crate) fn call_intact(&mut self, root: &Path, now: SystemTime) {
        self.intact_at = Some(now);
        #[cfg(target_os = "linux")]
        {
            self.notices = notices::Notices::renewed(self.notices.take(), root);
        }
    }
}

#[cfg(target_os = "linux")]
mod notices {
    use std::collections::HashMap;
    use std::ffi::OsStr;
    use std::mem::MaybeUninit;
    use std::os::fd::OwnedFd;
    use std::os::unix::ffi::OsStrExt;
    use std::path::{Path, PathBuf};
    use std::time::SystemTime;

    use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};
    use rustix::io::Errno;

    /// Closing a queue takes some milliseconds, which a smaller tree would not win back.
    const FEWEST_ENTRIES: usize = 200;
    /// A write through a memory map shows only when the file is closed.
    const CONTENT: ReadFlags = ReadFlags::MODIFY.union(ReadFlags::ATTRIB).union(ReadFlags::CLOSE_WRITE);
    const READING: WatchFlags = WatchFlags::ACCESS.union(WatchFlags::OPEN).union(WatchFlags::CLOSE_NOWRITE);

    /// The kernel queues each change as it is made, so the queue is complete once the tests have ended.
    pub(super) struct Notices {
        queue: OwnedFd,
        folders: HashMap<i32, PathBuf>,
    }

    impl Notices {
        /// `None` for a small tree, and where the system has no watches to spare.
        pub(super) fn renewed(earlier: Option<Self>, root: &Path) -> Option<Self> {
            let entries = super::entries(root).collect::<Option<Vec<_>>>().filter(|all| all.len() >= FEWEST_ENTRIES)?;
            let open = || inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK).ok();
            let queue = earlier.map(|earlier| earlier.queue).or_else(open)?;
            let watch = |folder: PathBuf| {
                Some((inotify::add_watch(&queue, &folder, WatchFlags::ALL_EVENTS - READING).ok()?, folder))
            };
            let folders = entries.into_iter().filter(|entry| entry.file_type().is_dir());
            let folders = folders.map(|entry| watch(entry.into_path())).collect::<Option<_>>()?;
            while rustix::io::read(&queue, &mut [0; 4096]).is_ok() {}
            Some(Self { queue, folders })
        }

        /// A file that has its old time back, as a mutated one does, was not written.
        pub(super) fn tell_of_a_write(&self, moment: SystemTime) -> bool {
            let mut buffer = [MaybeUninit::uninit(); 4096];
            let mut reader = inotify::Reader::new(&self.queue, &mut buffer);
            loop {
                let event = match reader.next() {
                    Ok(event) => event,
                    Err(cause) => return cause != Errno::AGAIN,
                };
                let place = self.folders.get(&event.wd()).zip(event.file_name());
                let file = place.map(|(folder, name)| folder.join(OsStr::from_bytes(name.to_bytes())));
                if !CONTENT.contains(event.events()) || file.is_none_or(|file| super::is_newer(&file, moment)) {
                    return true;
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::time::Duration;

    use super::*;
    use crate::host::contained::ContainedFolder;
    use crate::host::overwrite::Overwrite;

    #[test]
    fn each_kind_of_write_is_seen_in_a_tree_of_any_size() {
        type Write = fn(&Path) -> std::io::Result<()>;
        let kinds: [Write; 7] = [
            |root| fs::write(root.join("a/b/0"), "edited"),
            |root| fs::create_dir(root.join("a/new")),
            |root| fs::write(root.join("a/new/file"), "in a folder that came later"),
            |root| fs::rename(root.join("a/new/file"), root.join("moved")),
            |root| fs::remove_file(root.join("moved")),
            |root| fs::write(root.join(".git/refs/tags/v1"), "a commit"),
            |root| fs::remove_dir_all(root.join("a")),
        ];
        for files in [1, 300] {
            let (folder, mut writes) = (tempfile::tempdir().unwrap(), Writes::default());
            let root = folder.path();
            fs::create_dir_all(root.join("a/b")).unwrap();
            fs::create_dir_all(root.join("vendor")).unwrap();
            let repository = repository::STATE.map(|name| root.join(".git").join(name));
            repository.iter().for_each(|path| fs::create_dir_all(path).unwrap());
            (0..files).for_each(|name| fs::write(root.join(format!("a/b/{name}")), "old").unwrap());
            assert!(writes.any_in(root));
            for (kind, write) in kinds.iter().enumerate() {
                let past = SystemTime::now() - Duration::from_secs(60);
                for path in entries(root).map(|entry| entry.unwrap().into_path()).chain(repository.clone()) {
                    fs::File::open(path).unwrap().set_modified(past).unwrap();
                }
                writes.call_intact(root, past + Duration::from_secs(1));
                fs::read(root.join("a/b/0")).unwrap();
                fs::write(root.join("vendor/cache"), "new").unwrap();
                drop(Overwrite::new(&ContainedFolder::open(root).unwrap(), "a/b/0", b"mutant").unwrap());
                assert!(!writes.any_in(root), "before write {kind} among {files}");
                write(root).unwrap();
                assert!(writes.any_in(root), "write {kind} among {files}");
            }
        }
    }
}
