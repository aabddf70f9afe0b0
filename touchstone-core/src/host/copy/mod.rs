//! The private copy in which tests run. Its path is stable, so the compilers' caches stay warm.
//!
//! To a test it is the user's checkout: it has the measured tree (`tracked`), the files that git ignores (`ignored`),
//! links and paths that lead where they should (`links`, `mentions`), and a repository of its own with the user's
//! history (`repository`).
//! Git checks the tracked files out, and never writes through a link. All other writing is a [`ContainedFolder`]'s.

pub(crate) mod ignored;
pub(crate) mod inputs;
mod links;
mod mentions;
mod repository;
mod strays;
mod tracked;
pub(crate) mod writes;

use std::collections::BTreeSet;
use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::SystemTime;

use self::ignored::IgnoredFiles;
use self::links::{LinkPlan, Links};
use self::mentions::Mentions;
use self::repository::Histories;
use self::tracked::TrackedFiles;
use super::checkout::normalized;
use super::contained::ContainedFolder;
use super::files::lock_file;
use super::git::Git;
use super::tree::Tree;
use crate::model::locked;
use crate::model::path_on_disk;
use crate::model::{Error, Result};

/// These levels above the root leave room for links to what the build expects there.
const SPARE_LEVELS: &str = "above/a/b";

/// What a copy has to know of the languages.
pub(crate) trait CopyRules: Sync {
    /// Whether an ignored file stays out of the copy.
    fn leaves_out(&self, path: &str) -> bool;

    /// Whether a package manager installs into this folder.
    fn holds_packages(&self, folder: &str) -> bool;

    /// The paths above the repository's root that a build refers to, such as `../other-module`.
    fn outside_paths(&self, tree: &Tree) -> Result<BTreeSet<String>>;
}

pub(crate) struct PrivateCopy {
    pub root: ContainedFolder,
    /// Holds the root, and Touchstone's own notes about it, where no mutant can write.
    slot: ContainedFolder,
    git: Git,
    /// The ignored paths that are linked instead of copied.
    linked: Vec<String>,
    histories: Histories,
    /// What the last update put in beside the tree.
    provided: Mutex<BTreeSet<PathBuf>>,
    _lock: File,
}

impl PrivateCopy {
    /// Takes the first of this repository's copies that no other run is using.
    /// Each `job` has its own, since a compiler's cache is warm only for the path at which it was filled.
    pub(crate) fn lease(git: &Git, job: &str, linked: &[String]) -> Result<Self> {
        let cache = git.cache()?;
        for number in 0.. {
            let name = format!("{job}-{number}");
            let lock = lock_file(&cache.folder.join(&name).with_extension("lock"))?;
            match lock.try_lock() {
                Err(TryLockError::WouldBlock) => continue,
                locked => locked.map_err(Error::file(&cache.folder))?,
            }
            if !cache.folder.join(&name).exists() {
                cache.prune_by_size();
            }
            let slot = cache.folder.folder(name)?;
            return Ok(Self {
                root: slot.folder(Path::new(SPARE_LEVELS).join(root_name(git)))?,
                slot,
                git: git.clone(),
                linked: linked.to_vec(),
                histories: Histories::default(),
                provided: Mutex::default(),
                _lock: lock,
            });
        }
        unreachable!("the numbers do not run out")
    }

    /// Makes the copy equal to `tree` plus the user's ignored files, touching only what differs.
    pub(crate) fn update(&self, tree: &Tree, rules: &dyn CopyRules) -> Result<()> {
        let checkouts = self.git.checkouts();
        let links = Links::new(&checkouts, &self.root);
        let ignored = IgnoredFiles {
            root: &self.root,
            links: &links,
            cache: &self.git.cache()?.copies,
            linked: &self.linked,
            rules,
        };
        let (originals, history) = rayon::join(|| ignored.list(&checkouts, tree), || self.histories.of(&self.git));
        let originals = originals?;
        history?;
        let tracked = TrackedFiles { copy: self, links: &links, ignored: &ignored };
        let mut provided = tracked.check_out(&checkouts, tree, Path::new(""), &originals)?;
        ignored.provide_all(&originals)?;
        Mentions::new(&checkouts, &self.root).point_at_the_copy(originals.keys())?;
        provided.extend(originals.into_keys());
        *locked(&self.provided) = provided;
        self.link_outside_paths(tree, rules, &links)
    }

    /// Links what the build expects above the root, such as a module beside the repository.
    fn link_outside_paths(&self, tree: &Tree, rules: &dyn CopyRules, links: &Links<'_>) -> Result<()> {
        let outside = rules.outside_paths(tree)?;
        let above = self.slot.folder("above")?;
        let mut linked: Vec<PathBuf> = Vec::new();
        for path in outside.iter().map(|path| path_on_disk(path)) {
            let place = normalized(&self.root.join(&path));
            let is_served = place.starts_with(&self.root) || linked.iter().any(|link| place.starts_with(link));
            if is_served || self.root.starts_with(&place) {
                continue;
            }
            let checkouts = self.git.checkouts();
            let original = checkouts.iter().find_map(|git| git.root.join(&path).canonicalize().ok());
            if let Some(original) = original
                && let Ok(link) = place.strip_prefix(&above)
                && let LinkPlan::Link(target) = links.plan(&path, &self.git.root, &original)
            {
                above.link(link, &target)?;
                linked.push(place);
            }
        }
        Ok(())
    }

    /// The files that differ from the tree, and the new ones that git would not ignore.
    pub(crate) fn disturbed(&self) -> Result<Vec<String>> {
        let mut paths = tracked::differences(self)?;
        let provided = locked(&self.provided);
        paths.retain(|path| !path_on_disk(path).ancestors().any(|above| provided.contains(above)));
        Ok(paths)
    }

    /// The file system's own clock, which runs behind the system's.
    pub(crate) fn now(&self) -> Result<SystemTime> {
        self.slot.write("stamp", b"now")?;
        let stamp = self.slot.join("stamp");
        stamp.metadata().and_then(|data| data.modified()).map_err(Error::file(&stamp))
    }
}

/// The checkout's own name, which some builds go by. A colon would split the path in PYTHONPATH and its like.
fn root_name(git: &Git) -> String {
    let root = git.main_or_self().root;
    let name = root.file_name().unwrap_or("tree".as_ref()).to_string_lossy();
    name.replace(|c: char| c == ':' || c.is_control(), "_")
}
