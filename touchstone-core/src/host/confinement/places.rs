//! Where confined tests may write. The most specific place that holds a path decides: a copy can be writable inside a
//! checkout that is not, inside a temporary folder that is.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use etcetera::BaseStrategy;

use crate::host::checkout::resolved;
use crate::host::git::Git;

/// Devices that hold nothing of the user's.
#[cfg(target_os = "linux")]
const DEVICES: &[&str] =
    &["/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty", "/dev/ptmx", "/dev/pts"];
#[cfg(not(target_os = "linux"))]
const DEVICES: &[&str] = &["/dev"];
const SYSTEM_TEMP: [&str; 3] = ["/tmp", "/var/tmp", "/dev/shm"];

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Access {
    // Where two places have the same path, the later of these wins.
    Writable,
    /// The home folder, which may lie in a temporary folder.
    Home,
    /// Named by the `writable` setting. Tests may also remove the place itself and make it again.
    Configured,
    Protected,
}

impl Access {
    pub(crate) fn allows_writes(self) -> bool {
        matches!(self, Self::Writable | Self::Configured)
    }
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Places {
    /// Each place stands before those inside it.
    places: Vec<(PathBuf, Access)>,
    /// The temporary folders and user's caches, which are opened only if the unmutated tests need them.
    spare: Vec<PathBuf>,
    /// What stood in those folders when they were opened. It is somebody else's, until the unmutated tests need it too.
    foreign: Arc<HashSet<PathBuf>>,
}

impl Places {
    /// `own` are the call's temporary folder and the toolchain's caches, and `configured` is the `writable` setting.
    pub(crate) fn new(git: &Git, cache: &Path, own: &[PathBuf], configured: &BTreeSet<String>) -> Self {
        let mut places = Self::default();
        places.spare.extend(SYSTEM_TEMP.map(PathBuf::from));
        places.spare.push(std::env::temp_dir());
        let home = etcetera::home_dir().ok();
        if let Some(home) = &home {
            places.add(home, Access::Home);
            places.spare.push(home.join(".cache"));
            places.spare.extend(etcetera::choose_base_strategy().map(|base| base.cache_dir()));
            places.spare.extend(etcetera::base_strategy::choose_native_strategy().map(|base| base.cache_dir()));
        }
        places.spare = places.spare.iter().map(|folder| resolved(folder)).collect();
        for path in DEVICES.iter().map(Path::new).chain(own.iter().map(PathBuf::as_path)) {
            places.add(path, Access::Writable);
        }
        for entry in configured.iter().map(|entry| Path::new(entry.trim())) {
            match (entry.strip_prefix("~"), &home) {
                (Ok(inside), Some(home)) => places.add(&home.join(inside), Access::Configured),
                _ => {
                    for checkout in git.checkouts() {
                        places.add(&checkout.root.join(entry), Access::Configured);
                    }
                }
            }
        }
        for path in git.worktree_roots().iter().map(PathBuf::as_path).chain([&*git.common_dir, cache]) {
            places.add(path, Access::Protected);
        }
        places
    }

    pub(crate) fn add(&mut self, path: &Path, access: Access) {
        self.places.push((resolved(path), access));
        self.places.sort();
    }

    pub(crate) fn all(&self) -> &[(PathBuf, Access)] {
        &self.places
    }

    /// `path` has no links in it.
    pub(crate) fn allows_write(&self, path: &Path) -> bool {
        let nearest = self.places.iter().rfind(|(place, _)| path.starts_with(place));
        nearest.is_some_and(|(place, access)| {
            access.allows_writes() && entry_of(place, path).is_none_or(|entry| !self.foreign.contains(entry))
        })
    }

    /// Whether a place that may not be written lies inside this folder.
    pub(crate) fn has_protected_place_in(&self, folder: &Path) -> bool {
        self.places.iter().any(|(place, _)| place.starts_with(folder) && !self.allows_write(place))
    }

    /// Opens a spare place, and the entry in it that holds this path, if that makes the path writable.
    pub(crate) fn open_spare_place_for(&mut self, path: &Path) -> bool {
        if self.allows_write(path) {
            return false;
        }
        for folder in self.spare.iter().filter(|folder| path.starts_with(folder)) {
            let mut wider = self.clone();
            if !self.places.contains(&(folder.clone(), Access::Writable)) {
                wider.add(folder, Access::Writable);
                let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
                Arc::make_mut(&mut wider.foreign).extend(entries.map(|entry| entry.path()));
            }
            if let Some(entry) = entry_of(folder, path) {
                Arc::make_mut(&mut wider.foreign).remove(entry);
            }
            if wider.allows_write(path) {
                // Only a folder that exists can be opened, and the tests were about to make it.
                let _ = std::fs::create_dir_all(folder);
                *self = wider;
                return true;
            }
        }
        false
    }

    pub(crate) fn open_spare_places(&mut self) -> bool {
        let spare = std::mem::take(&mut self.spare);
        for folder in &spare {
            self.add(folder, Access::Writable);
        }
        !spare.is_empty()
    }
}

/// The entry of `folder` that is this path, or holds it.
fn entry_of<'p>(folder: &Path, path: &'p Path) -> Option<&'p Path> {
    path.ancestors().find(|above| above.parent() == Some(folder))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_temporary_folder_opens_without_the_checkout_the_home_or_what_else_stood_there() {
        let scratch = tempfile::tempdir().unwrap();
        let temp = scratch.path().canonicalize().unwrap();
        std::fs::create_dir(temp.join("old")).unwrap();
        let mut places = Places { spare: vec![temp.clone()], ..Places::default() };
        places.add(&temp.join("home"), Access::Home);
        places.add(&temp.join("app"), Access::Protected);
        places.add(&temp.join("app/.cache/copy"), Access::Writable);

        assert!(!places.open_spare_place_for(&temp.join("app/data")));
        assert!(!places.open_spare_place_for(&temp.join("home/notes")));
        assert!(!places.allows_write(&temp.join("lock")));
        assert!(places.open_spare_place_for(&temp.join("lock")));

        let allowed = ["lock", "app/data", "app/.cache/copy/a", "apple", "home/notes"]
            .map(|path| places.allows_write(&temp.join(path)));
        assert_eq!(allowed, [true, false, true, true, false]);

        assert!(!places.allows_write(&temp.join("old/a")));
        assert!(places.open_spare_place_for(&temp.join("old/b")));
        assert!(places.allows_write(&temp.join("old/a")));
    }

    #[test]
    fn a_setting_can_open_the_home_folder_but_not_a_whole_checkout() {
        let mut places = Places::default();
        places.add(Path::new("/no/user/app"), Access::Protected);
        places.add(Path::new("/no/user"), Access::Home);
        for configured in ["/no/user", "/no/user/app", "/no/user/app/models"] {
            places.add(Path::new(configured), Access::Configured);
        }
        let allowed = ["/no/user/notes", "/no/user/app/a.txt", "/no/user/app/models/a"]
            .map(|path| places.allows_write(Path::new(path)));
        assert_eq!(allowed, [true, false, true]);
    }
}
