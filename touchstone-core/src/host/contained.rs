//! The one type that writes inside a private copy.
//!
//! A copy holds the user's links, and whatever links tests and mutants have made since. So no path here is ever
//! followed through one: each is walked a folder at a time from an open handle. If `data` is a link, then writing
//! `data/a.txt` replaces the link with a real folder, and removing `data/a.txt` does nothing.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::MetadataExt as _;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use cap_fs_ext::{DirExt, FollowSymlinks, OpenOptionsFollowExt};
use cap_std::fs::{Dir, FileType, Metadata, MetadataExt, OpenOptions};
use rustix::fs::{AtFlags, Mode, RawMode};

use crate::model::{Error, Result};

const OWNER_MAY_ENTER_AND_WRITE: u32 = 0o700;
const OWNER_MAY_READ_AND_WRITE: u32 = 0o600;

/// A folder that nothing can be written or removed outside of. Its methods take paths relative to it.
#[derive(Debug, Clone)]
pub struct ContainedFolder {
    path: PathBuf,
    handle: Arc<Dir>,
}

/// For reading, and for telling a program where to run.
impl std::ops::Deref for ContainedFolder {
    type Target = Path;

    fn deref(&self) -> &Path {
        &self.path
    }
}

impl AsRef<Path> for ContainedFolder {
    fn as_ref(&self) -> &Path {
        &self.path
    }
}

impl ContainedFolder {
    pub(crate) fn open(path: &Path) -> Result<Self> {
        let path = path.canonicalize().map_err(Error::file(path))?;
        let handle = Dir::open_ambient_dir(&path, cap_std::ambient_authority()).map_err(Error::file(&path))?;
        Ok(Self { path, handle: Arc::new(handle) })
    }

    /// A real folder at this path. Whatever stands in its way is removed.
    pub(crate) fn folder(&self, path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        self.make_folder(path).map_err(self.error_at(path))
    }

    /// Puts a new file at this path, in place of whatever is there.
    pub fn write(&self, path: impl AsRef<Path>, content: &[u8]) -> Result<()> {
        let path = path.as_ref();
        self.create(path).and_then(|mut file| file.write_all(content)).map_err(self.error_at(path))
    }

    pub(crate) fn write_with_mode(&self, path: &Path, content: &[u8], mode: fs::Permissions) -> Result<()> {
        let write = || {
            let mut file = self.create(path)?;
            file.set_permissions(mode)?;
            file.write_all(content)
        };
        write().map_err(self.error_at(path))
    }

    /// Like `write`, but a file that has this content already keeps its time, which caches go by.
    pub fn write_if_changed(&self, path: impl AsRef<Path>, content: &[u8]) -> Result<()> {
        let path = path.as_ref();
        let present = self.open_file(path).and_then(|mut file| {
            let mut present = Vec::new();
            io::Read::read_to_end(&mut file, &mut present)?;
            Ok(present)
        });
        if present.is_ok_and(|present| present == content) {
            return Ok(());
        }
        self.write(path, content)
    }

    /// Copies a file with its mode and its time, unless the copy has them and its size already.
    pub(crate) fn copy_file(&self, original: &Path, wanted: &fs::Metadata, path: &Path) -> Result<()> {
        let is_current = self.metadata_of(path).is_some_and(|present| {
            present.mode() == wanted.mode()
                && present.len() == wanted.len()
                && present.mtime() == wanted.mtime()
                && present.mtime_nsec() == wanted.mtime_nsec()
        });
        if is_current {
            return Ok(());
        }
        // A file that the user cannot read is of no use to the user's tests either.
        let Ok(mut source) = File::open(original) else { return self.remove(path) };
        let mut copy = || {
            let mut file = self.create(path)?;
            io::copy(&mut source, &mut file)?;
            file.set_permissions(wanted.permissions())?;
            file.set_modified(wanted.modified()?)
        };
        copy().map_err(self.error_at(path))
    }

    pub(crate) fn link(&self, path: &Path, target: &Path) -> Result<()> {
        let link = || {
            let (folder, name) = split(path)?;
            let folder = self.make_folder(folder)?;
            if folder.handle.read_link_contents(name).is_ok_and(|present| present == target) {
                return Ok(());
            }
            folder.remove_entry(name)?;
            folder.handle.symlink_contents(target, name)
        };
        link().map_err(self.error_at(path))
    }

    /// Removes a file, a link or a whole folder, also one that a test has made read-only.
    pub fn remove(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        let remove = || {
            let (folder, name) = split(path)?;
            match self.find_folder(folder)? {
                Some(folder) => folder.remove_entry(name),
                None => Ok(()),
            }
        };
        remove().map_err(self.error_at(path))
    }

    /// Opens a regular file that is there, for reading and for writing in place.
    pub(crate) fn open_file(&self, path: &Path) -> io::Result<File> {
        let (folder, name) = split(path)?;
        let folder = self.find_folder(folder)?.ok_or(ErrorKind::NotFound)?;
        let present = folder.handle.symlink_metadata(name)?;
        // A second name for the file could lie anywhere.
        if !present.is_file() || present.nlink() > 1 {
            return Err(io::Error::other("it is no regular file of this copy's own"));
        }
        folder.allow(name, &present, OWNER_MAY_READ_AND_WRITE)?;
        let mut options = OpenOptions::new();
        options.read(true).write(true).follow(FollowSymlinks::No);
        Ok(folder.handle.open_with(name, &options)?.into_std())
    }

    /// Sets the time of a file or a folder, or of a link itself. The empty path means this folder.
    pub(crate) fn set_modified(&self, path: &Path, time: SystemTime) -> io::Result<()> {
        let (folder, name) = if path.as_os_str().is_empty() { (path, OsStr::new(".")) } else { split(path)? };
        let folder = self.find_folder(folder)?.ok_or(ErrorKind::NotFound)?;
        let time = cap_std::time::SystemTime::from_std(time);
        folder.handle.set_symlink_times(name, None, Some(time.into()))
    }

    /// Gives this folder a mode, under which its owner can still change it.
    pub(crate) fn set_mode(&self, mode: u32) -> Result<()> {
        self.set_mode_of(OsStr::new("."), mode | OWNER_MAY_ENTER_AND_WRITE).map_err(Error::file(&self.path))
    }

    /// The names in this folder, each with its kind.
    pub(crate) fn entries(&self) -> Result<Vec<(OsString, FileType)>> {
        self.list().map_err(Error::file(&self.path))
    }

    fn list(&self) -> io::Result<Vec<(OsString, FileType)>> {
        let mut found = Vec::new();
        for entry in self.handle.entries()? {
            let entry = entry?;
            let mut kind = entry.file_type()?;
            // Some file systems give no kind with the name.
            if kind == FileType::unknown() {
                kind = entry.metadata()?.file_type();
            }
            found.push((entry.file_name(), kind));
        }
        Ok(found)
    }

    fn metadata_of(&self, path: &Path) -> Option<Metadata> {
        let (folder, name) = split(path).ok()?;
        self.find_folder(folder).ok()??.handle.symlink_metadata(name).ok()
    }

    fn create(&self, path: &Path) -> io::Result<File> {
        let (folder, name) = split(path)?;
        let folder = self.make_folder(folder)?;
        folder.remove_entry(name)?;
        Ok(folder.handle.open_with(name, OpenOptions::new().write(true).create_new(true))?.into_std())
    }

    fn make_folder(&self, path: &Path) -> io::Result<Self> {
        let mut folder = self.clone();
        for name in names(path)? {
            let present = folder.handle.symlink_metadata(name);
            if present.as_ref().is_ok_and(|present| !present.is_dir()) {
                folder.handle.remove_file(name)?;
            }
            if !present.is_ok_and(|present| present.is_dir()) {
                match folder.handle.create_dir(name) {
                    // Another run may be making the same folder of the cache.
                    Err(cause) if cause.kind() == ErrorKind::AlreadyExists => {}
                    made => made?,
                }
            }
            folder = folder.enter(name)?.ok_or(ErrorKind::NotFound)?;
        }
        Ok(folder)
    }

    /// `None` unless each part of the path is a real folder.
    fn find_folder(&self, path: &Path) -> io::Result<Option<Self>> {
        let mut folder = self.clone();
        for name in names(path)? {
            let Some(inner) = folder.enter(name)? else { return Ok(None) };
            folder = inner;
        }
        Ok(Some(folder))
    }

    fn enter(&self, name: &OsStr) -> io::Result<Option<Self>> {
        match self.handle.symlink_metadata(name) {
            Ok(present) if present.is_dir() => self.allow(name, &present, OWNER_MAY_ENTER_AND_WRITE)?,
            Err(cause) if cause.kind() != ErrorKind::NotFound => return Err(cause),
            _ => return Ok(None),
        }
        let handle = Arc::new(self.handle.open_dir_nofollow(name)?);
        Ok(Some(Self { path: self.path.join(name), handle }))
    }

    fn remove_entry(&self, name: &OsStr) -> io::Result<()> {
        let removed = match self.enter(name)? {
            Some(folder) => {
                for (inner, _) in folder.list()? {
                    folder.remove_entry(&inner)?;
                }
                self.handle.remove_dir(name)
            }
            None => self.handle.remove_file(name),
        };
        match removed {
            Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(()),
            removed => removed,
        }
    }

    /// Adds permissions to an entry that is known not to be a link.
    fn allow(&self, name: &OsStr, present: &Metadata, needed: u32) -> io::Result<()> {
        if present.mode() & needed == needed {
            return Ok(());
        }
        self.set_mode_of(name, present.mode() | needed)
    }

    fn set_mode_of(&self, name: &OsStr, mode: u32) -> io::Result<()> {
        Ok(rustix::fs::chmodat(&*self.handle, name, Mode::from_raw_mode(mode as RawMode), AtFlags::empty())?)
    }

    fn error_at<'a>(&'a self, path: &'a Path) -> impl FnOnce(io::Error) -> Error + 'a {
        move |cause| Error::file(&self.path.join(path))(cause)
    }
}

fn names(path: &Path) -> io::Result<Vec<&OsStr>> {
    let mut names = Vec::new();
    for part in path.components() {
        match part {
            Component::Normal(name) => names.push(name),
            Component::CurDir => {}
            _ => return Err(leaves()),
        }
    }
    Ok(names)
}

fn split(path: &Path) -> io::Result<(&Path, &OsStr)> {
    path.parent().zip(path.file_name()).ok_or_else(leaves)
}

fn leaves() -> io::Error {
    io::Error::new(ErrorKind::InvalidInput, "the path does not lead into the folder")
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn nothing_is_written_or_removed_through_a_link_or_above_the_folder() {
        type Attempt = fn(&ContainedFolder, &Path);
        let attempts: [Attempt; 6] = [
            |folder, path| drop(folder.write(path, b"new")),
            |folder, path| drop(folder.remove(path)),
            |folder, path| drop(folder.folder(path)),
            |folder, path| drop(folder.link(path, Path::new("elsewhere"))),
            |folder, path| drop(folder.set_modified(path, SystemTime::UNIX_EPOCH)),
            |folder, path| drop(folder.open_file(path).and_then(|file| file.set_len(0))),
        ];
        for (number, attempt) in attempts.iter().enumerate() {
            for path in ["to-folder/kept", "to-folder", "to-file", "second-name", "../outside/kept", "KEPT"] {
                let scratch = tempfile::tempdir().unwrap();
                let copy = scratch.path().join("copy");
                let kept = scratch.path().join("outside/kept");
                fs::create_dir(&copy).unwrap();
                fs::create_dir(scratch.path().join("outside")).unwrap();
                fs::write(&kept, "old").unwrap();
                symlink("../outside", copy.join("to-folder")).unwrap();
                symlink(&kept, copy.join("to-file")).unwrap();
                if path == "second-name" && number != 4 {
                    fs::hard_link(&kept, copy.join(path)).unwrap();
                }
                let modified = kept.metadata().unwrap().modified().unwrap();

                attempt(&ContainedFolder::open(&copy).unwrap(), if path == "KEPT" { &kept } else { Path::new(path) });

                assert_eq!(fs::read_to_string(&kept).unwrap(), "old", "attempt {number} on {path}");
                assert_eq!(kept.metadata().unwrap().modified().unwrap(), modified, "attempt {number} on {path}");
            }
        }
    }

    #[test]
    fn a_link_in_the_way_becomes_a_real_folder() {
        let scratch = tempfile::tempdir().unwrap();
        symlink("/no/such/place", scratch.path().join("data")).unwrap();
        ContainedFolder::open(scratch.path()).unwrap().write("data/a/b", b"new").unwrap();
        assert!(scratch.path().join("data").symlink_metadata().unwrap().is_dir());
        assert_eq!(fs::read(scratch.path().join("data/a/b")).unwrap(), b"new");
    }
}
