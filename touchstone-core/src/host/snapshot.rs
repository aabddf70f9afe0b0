//! Trees that are not commits: the index, the working tree, and the base with a branch's tests laid over it.
//!
//! Git can only name such a tree by storing it. Its objects go into the cache, so that an untracked dump or secret
//! never reaches the user's `.git`.

use std::ffi::OsString;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use tempfile::TempDir;
use walkdir::WalkDir;

use super::contained::ContainedFolder;
use super::files::replace_file;
use super::git::{Git, NO_HOOKS, line, succeed};
use super::tree::Tree;
use crate::model::{Error, Result};
use crate::model::{path_on_disk, path_text};

/// How long a snapshot stays after its last use, so that `show` can still read the source of a report.
const KEPT_FOR: Duration = Duration::from_secs(24 * 3600);

impl Git {
    /// Writes the index as a tree, with the working files at these paths added. It works on a copy of the index.
    pub fn snapshot(&self, working: &[&str]) -> Result<String> {
        let index = ScratchIndex::new(self)?;
        index.copy_from(&self.index)?;
        if !working.is_empty() {
            index.add(working)?;
        }
        match index.run(&["write-tree"], None) {
            Err(_) if !index.run(&["ls-files", "--unmerged"], None)?.is_empty() => {
                Err(Error::setup("the index has unmerged files", "Resolve the conflicts and `git add` the files."))
            }
            written => written.map(|tree| line(&tree)),
        }
    }

    /// Opens the store of snapshots. From then on, this repository's trees can be read from it too.
    pub fn open_snapshots(&self) -> Result<&Path> {
        let open = || {
            let store = self.cache()?.folder.folder("objects")?;
            let alternates = store.join("info/alternates");
            let age = alternates.metadata().and_then(|data| data.modified()).ok().and_then(|at| at.elapsed().ok());
            if age.is_none_or(|age| age > KEPT_FOR) {
                replace_file(&alternates, self.common_dir.join("objects").as_os_str().as_bytes())?;
                remove_old_objects(&store);
            }
            Ok(store.to_path_buf())
        };
        self.snapshots.get_or_init(open).as_deref().map_err(Clone::clone)
    }

    /// The store of snapshots, if this call has opened it.
    pub(super) fn snapshots(&self) -> Option<&Path> {
        self.snapshots.get()?.as_deref().ok()
    }

    /// A command that can read snapshots. It must not write a ref or the user's index, which could then need them.
    pub(super) fn command_with_snapshots(&self) -> Command {
        let mut command = self.command();
        if let Some(store) = self.snapshots() {
            command.env("GIT_OBJECT_DIRECTORY", store);
        }
        command
    }
}

/// The tree that is `base` with these paths as `tree` has them.
pub(crate) fn overlaid(git: &Git, base: &Tree, tree: &Tree, paths: &[&str]) -> Result<Tree> {
    let index = ScratchIndex::new(git)?;
    index.run(&["read-tree", &base.id()?], None)?;
    let mut rows = Vec::new();
    for path in paths {
        if let Some(blob) = base.files.get(*path) {
            rows.extend(format!("0 {blob}\t").bytes());
            rows.extend(path_on_disk(path).as_os_str().as_bytes());
            rows.push(0);
        }
    }
    for row in index.run(&["ls-tree", "-rz", "--full-tree", &tree.id()?], None)?.split_inclusive(|&byte| byte == 0) {
        let text = path_text(row);
        if text.trim_end_matches('\0').split_once('\t').is_some_and(|(_, path)| paths.contains(&path)) {
            rows.extend(row);
        }
    }
    index.run(&["update-index", "-z", "--index-info"], Some(&rows))?;
    let mut overlaid = tree.beside(&line(&index.run(&["write-tree"], None)?))?;
    overlaid.commit = base.commit.clone();
    Ok(overlaid)
}

/// The same tree with other contents in some of its files.
pub(crate) fn rewritten(git: &Git, tree: &Tree, files: &[(&str, Vec<u8>)]) -> Result<Tree> {
    let index = ScratchIndex::new(git)?;
    index.run(&["read-tree", &tree.id()?], None)?;
    let mut rows = Vec::new();
    for (path, content) in files {
        let blob = line(&index.run(&["hash-object", "-w", "--stdin"], Some(content))?);
        rows.extend(format!("100644 {blob}\t").bytes());
        rows.extend(path_on_disk(path).as_os_str().as_bytes());
        rows.push(0);
    }
    index.run(&["update-index", "-z", "--index-info"], Some(&rows))?;
    let mut rewritten = tree.beside(&line(&index.run(&["write-tree"], None)?))?;
    rewritten.commit = tree.commit.clone();
    Ok(rewritten)
}

/// Git gives an object a new time whenever it is stored again, so the old ones are in no recent snapshot.
fn remove_old_objects(store: &ContainedFolder) {
    for entry in WalkDir::new(store).into_iter().flatten().filter(|entry| entry.file_type().is_file()) {
        let age = entry.metadata().ok().and_then(|data| data.modified().ok()?.elapsed().ok());
        if age.is_some_and(|age| age > KEPT_FOR)
            && let Ok(path) = entry.path().strip_prefix(store)
        {
            let _ = store.remove(path);
        }
    }
}

/// An index of Touchstone's own, whose trees go into the store of snapshots.
struct ScratchIndex<'g> {
    git: &'g Git,
    path: PathBuf,
    _folder: TempDir,
}

impl<'g> ScratchIndex<'g> {
    fn new(git: &'g Git) -> Result<Self> {
        let store = git.open_snapshots()?;
        let folder = tempfile::tempdir_in(store).map_err(Error::file(store))?;
        Ok(Self { git, path: folder.path().join("index"), _folder: folder })
    }

    fn copy_from(&self, index: &Path) -> Result<()> {
        let Ok(modified) = index.metadata().and_then(|metadata| metadata.modified()) else { return Ok(()) };
        // Git compares the index's own time with each file's to catch an edit made in the same instant.
        fs::copy(index, &self.path)
            .and_then(|_| fs::File::options().write(true).open(&self.path)?.set_modified(modified))
            .map_err(Error::file(index))
    }

    fn command(&self) -> Command {
        let mut command = self.git.command_with_snapshots();
        command.env("GIT_INDEX_FILE", &self.path).env_remove("GIT_LITERAL_PATHSPECS").args(NO_HOOKS);
        command.args(["-c", "core.splitIndex=false", "-c", "core.safecrlf=false"]);
        command
    }

    fn run(&self, args: &[&str], input: Option<&[u8]>) -> Result<Vec<u8>> {
        succeed(self.command().args(args), input)
    }

    fn add(&self, paths: &[&str]) -> Result<()> {
        let asked: Vec<OsString> = paths.iter().map(|path| pathspec("literal", &path_on_disk(path))).collect();
        if self.add_pathspecs(&asked).is_ok() {
            return Ok(());
        }
        // Git refuses a path that is ignored or absent, which is for the caller to explain. It also refuses a nested
        // repository that has no commit, which `git status` merely lists.
        let mut everything = vec![OsString::from(".")];
        for entry in self.run(&["ls-files", "-z", "--others", "--exclude-standard"], None)?.split(|&byte| byte == 0) {
            let path = Path::new(std::ffi::OsStr::from_bytes(entry));
            let has_commit = || Git::other(&self.git.root.join(path))?.commit_of("HEAD");
            if entry.ends_with(b"/") && !matches!(has_commit(), Ok(Some(_))) {
                everything.push(pathspec("exclude,literal", path));
            }
        }
        self.add_pathspecs(&everything)
    }

    fn add_pathspecs(&self, pathspecs: &[OsString]) -> Result<()> {
        let add = |options: &[&str]| {
            succeed(self.command().args(["add", "--all"]).args(options).arg("--").args(pathspecs), None).map(drop)
        };
        // Without this option, git 2.34 and later refuse a file outside a sparse cone. Earlier ones do not know it.
        if self.git.git_dir.join("info/sparse-checkout").exists() && add(&["--sparse"]).is_ok() {
            return Ok(());
        }
        add(&[])
    }
}

fn pathspec(magic: &str, path: &Path) -> OsString {
    let mut pathspec = OsString::from(format!(":({magic})"));
    pathspec.push(path);
    pathspec
}
