//! What differs between two trees, line by line.

use std::collections::{BTreeMap, HashMap};
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use super::git::{Git, entries, line, succeed};
use super::process::not_started;
use super::tree::Tree;
use crate::model::CommitId;
use crate::model::RepoPath;
use crate::model::{Error, Result};
use crate::model::{path_on_disk, path_text};

#[derive(Debug, Clone)]
pub(crate) struct FileDiff {
    /// Where it is now, or where it was.
    pub path: RepoPath,
    /// Where it was, unless it is new.
    pub old_path: Option<RepoPath>,
    pub added: u32,
    pub deleted: u32,
}

pub(crate) fn files(git: &Git, base: &Tree, tree: &Tree) -> Result<Vec<FileDiff>> {
    let options = ["diff-tree", "-r", "-z", "--numstat", "--find-renames", "--no-ext-diff", "--no-textconv"];
    let listing = succeed(git.command_with_snapshots().args(options).args([base.id()?, tree.id()?]), None);
    let listing = listing.map_err(|cause| Error::unmeasured(cause.to_string(), cause.remedy()))?;
    let mut rows = entries(&listing);
    let mut found = Vec::new();
    while let Some(row) = rows.next() {
        let [added, deleted, path] = row.splitn(3, '\t').collect::<Vec<_>>()[..] else { continue };
        let mut file = FileDiff { path: path.into(), old_path: None, added: 0, deleted: 0 };
        if path.is_empty() {
            // The two paths of a rename follow as entries of their own.
            file.old_path = rows.next().map(RepoPath::from);
            file.path = rows.next().unwrap_or_default().into();
        } else if base.contains(path) {
            file.old_path = Some(path.into());
        }
        if let Ok(added) = added.parse()
            && let Ok(deleted) = deleted.parse()
        {
            file.added = added;
            file.deleted = deleted;
        } else {
            // An attribute can make git call any file binary.
            let old = base.source(file.old_path.as_deref().unwrap_or(&file.path))?;
            let new = tree.source(&file.path)?;
            file.added = added_lines(&old, &new).len() as u32;
            file.deleted = added_lines(&new, &old).len() as u32;
        }
        found.push(file);
    }
    Ok(found)
}

/// The number and the text of each line that `new` adds. A binary file has none.
pub(crate) fn added_lines(old: &[u8], new: &[u8]) -> Vec<(u32, String)> {
    if old.contains(&0) || new.contains(&0) {
        return Vec::new();
    }
    let old = String::from_utf8_lossy(old);
    let new = String::from_utf8_lossy(new);
    let old: Vec<&str> = old.lines().collect();
    let new: Vec<&str> = new.lines().collect();
    let edits = similar::capture_diff_slices(similar::Algorithm::Patience, &old, &new);
    let added =
        edits.iter().filter(|edit| !matches!(edit, similar::DiffOp::Equal { .. })).flat_map(similar::DiffOp::new_range);
    added.map(|index| (index as u32 + 1, new[index].to_owned())).collect()
}

/// For each path, its last `most` commits other than merges. One walk serves them all, and stops as soon as it can.
pub(crate) fn last_commits<'p>(
    git: &Git,
    start: &CommitId,
    paths: &[&'p str],
    most: usize,
) -> Result<BTreeMap<&'p str, Vec<String>>> {
    let mut found: BTreeMap<&str, Vec<String>> = paths.iter().map(|path| (*path, Vec::new())).collect();
    let mut command = git.command();
    command.args([
        "--literal-pathspecs",
        "-c",
        "log.follow=false",
        "-c",
        "log.showRoot=true",
        "log",
        "--no-show-signature",
        "--no-color",
    ]);
    command
        .args(["--no-merges", "--no-renames", "--no-relative", "--name-only", "-z", "--format=%x01%H", "--stdin"])
        .env("GIT_FLUSH", "1");
    let spawned = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let mut child = spawned.map_err(|cause| not_started(&command, &cause))?;
    let mut asked = format!("{start}\n--\n").into_bytes();
    for path in paths.iter().filter(|path| !path.contains('\n')) {
        asked.extend(path_on_disk(path).as_os_str().as_encoded_bytes());
        asked.push(b'\n');
    }
    let _ = child.stdin.take().map(|mut pipe| pipe.write_all(&asked));
    let mut commit = String::new();
    let mut waiting = found.len();
    for entry in
        child.stdout.take().into_iter().flat_map(|pipe| BufReader::new(pipe).split(0)).map_while(std::io::Result::ok)
    {
        let entry = path_text(&entry);
        if let Some(id) = entry.strip_prefix('\x01') {
            commit = id.to_owned();
        } else if let Some(commits) =
            found.get_mut(entry.trim_start_matches('\n')).filter(|commits| commits.len() < most)
        {
            commits.push(commit.clone());
            waiting -= usize::from(commits.len() == most);
            if waiting == 0 {
                let _ = child.kill();
                break;
            }
        }
    }
    match child.wait_with_output().map_err(|cause| not_started(&command, &cause))? {
        ended if waiting == 0 || ended.status.success() => Ok(found),
        ended => Err(Error::unmeasured(
            format!("git cannot read the history\n{}", line(&ended.stderr)),
            "Run `git fetch`, or `git fsck`.",
        )),
    }
}

/// The files that each commit changed.
pub(crate) fn files_of<'c>(
    git: &Git,
    commits: impl Iterator<Item = &'c String>,
) -> Result<HashMap<String, Vec<String>>> {
    let mut found: HashMap<String, Vec<String>> = commits.map(|commit| (commit.clone(), Vec::new())).collect();
    let asked: String = found.keys().map(|commit| format!("{commit}\n")).collect();
    let options = ["diff-tree", "--stdin", "-r", "-z", "--root", "--name-only", "--no-renames"];
    let mut commit = String::new();
    for entry in entries(&succeed(git.command().args(options), Some(asked.as_bytes()))?) {
        if found.contains_key(&entry) {
            commit = entry;
        } else {
            found.entry(commit.clone()).or_default().push(entry);
        }
    }
    Ok(found)
}
