//! What the languages share for putting probes into source, and for reading what the probes wrote.

use std::collections::{BTreeSet, HashMap};
use std::fs::{self, File};
use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::{ContainedFolder, Coverage, Node, Reach, Region};
use crate::{Error, Result, path_on_disk};

/// A range of a file, and the text to put there.
pub type Splice = (Range<usize>, String);

pub fn insertion(at: usize, text: impl Into<String>) -> Splice {
    (at..at, text.into())
}

/// Applies splices that do not overlap to a part of a file. Those at one offset keep their order.
pub fn spliced(source: &[u8], range: Range<usize>, splices: &mut [Splice]) -> Vec<u8> {
    splices.sort_by_key(|(range, _)| (range.start, range.end));
    let (mut text, mut at) = (Vec::with_capacity(range.len()), range.start);
    for (replaced, replacement) in splices {
        text.extend_from_slice(&source[at..replaced.start]);
        text.extend_from_slice(replacement.as_bytes());
        at = replaced.end;
    }
    text.extend_from_slice(&source[at..range.end]);
    text
}

/// Gives a file of a private copy another content, until it is dropped.
pub struct Overwrite {
    root: ContainedFolder,
    path: PathBuf,
    original: Vec<u8>,
    modified: SystemTime,
}

impl Overwrite {
    pub fn new(root: &ContainedFolder, path: &str, content: &[u8]) -> Result<Self> {
        let path = path_on_disk(path);
        // Bytecode caches tell versions apart by the second and the size, so each content gets a past second of its own.
        let seconds =
            u32::from_le_bytes(*blake3::hash(content).as_bytes().first_chunk().expect("a hash has 32 bytes")) >> 2;
        let overwrite = || -> std::io::Result<Self> {
            let mut file = root.open_file(&path)?;
            let mut original = Vec::new();
            file.read_to_end(&mut original)?;
            let modified = file.metadata()?.modified()?;
            fill(&file, content, SystemTime::UNIX_EPOCH + Duration::from_secs(400_000_000 + u64::from(seconds)))?;
            Ok(Self { root: root.clone(), path: path.clone(), original, modified })
        };
        overwrite().map_err(Error::file(&root.join(&path)))
    }
}

impl Drop for Overwrite {
    fn drop(&mut self) {
        // A file that cannot be put back has been disturbed by a test, and the whole copy is then restored.
        let _ = self.root.open_file(&self.path).and_then(|file| fill(&file, &self.original, self.modified));
    }
}

fn fill(file: &File, content: &[u8], modified: SystemTime) -> std::io::Result<()> {
    // Emptying a file first would make some file systems flush it to the disk on closing.
    std::os::unix::fs::FileExt::write_all_at(file, content, 0)?;
    file.set_len(content.len() as u64)?;
    file.set_modified(modified)
}

/// What counts as a statement for coverage, each with the site that shows it to have run.
#[derive(Default)]
pub struct Statements(Vec<(String, Region, usize)>);

impl Statements {
    pub fn count(&mut self, path: &str, statement: Node<'_>, site: usize) {
        self.count_from(path, statement, statement, site);
    }

    /// The first statement of a clause stands for the clause's header too, so a changed `case` has to be entered.
    pub fn count_from(&mut self, path: &str, start: Node<'_>, statement: Node<'_>, site: usize) {
        let region = Region { start: Region::of_statement(start).start, ..Region::of_statement(statement) };
        self.0.push((path.to_owned(), region, site));
    }

    pub fn coverage(&self, log: &ProbeLog) -> Coverage {
        let mut coverage = Coverage::default();
        self.0.iter().for_each(|(path, region, site)| coverage.add(path, *region, log.reach.contains_key(site)));
        coverage
    }
}

/// A probe's notes are lines of a kind, a number and a name:
///
/// - `test NANOSECONDS NAME`: a test starts.
/// - `site NUMBER [NAME]`: that test, or else the last to start, runs the site.
/// - `passes COUNT`: one test has made at least half that many passes through loops.
#[derive(Default)]
pub struct ProbeLog {
    /// By site.
    pub reach: HashMap<usize, Reach>,
    pub elapsed: HashMap<String, Duration>,
    pub most_passes: u64,
}

impl ProbeLog {
    const IN_A_COPY: &str = ".git/probe.log";

    /// Where the probes of a copy write when nothing names another place.
    pub fn path_in(root: &Path) -> PathBuf {
        root.join(Self::IN_A_COPY)
    }

    /// Removes what the probes of a copy have written there.
    pub fn clear(root: &ContainedFolder) -> Result<()> {
        root.remove(Self::IN_A_COPY)
    }

    /// The `parallel` tests run once the last test has started, so what follows that may be theirs.
    pub fn read(path: &Path, parallel: &BTreeSet<String>) -> Self {
        let bytes = fs::read(path).unwrap_or_default();
        let text = String::from_utf8_lossy(&bytes);
        let entries = text.lines().filter_map(|line| {
            let (kind, rest) = line.split_once(' ')?;
            let (value, name) = rest.split_once(' ')?;
            Some((kind, value.parse::<u64>().ok()?, name))
        });
        let last_test = entries.clone().rfind(|(kind, ..)| *kind == "test").map(|(.., name)| name);
        let mut log = Self::default();
        let mut current: Option<(&str, u64)> = None;
        for (kind, value, name) in entries {
            match kind {
                "passes" => log.most_passes = log.most_passes.max(value),
                "test" => {
                    let ended = current.replace((name, value));
                    log.elapsed.extend(
                        ended.map(|(test, start)| (test.to_owned(), Duration::from_nanos(value.saturating_sub(start)))),
                    );
                }
                _ => {
                    let test = Some(name).filter(|name| !name.is_empty()).or(current.map(|(test, _)| test));
                    let reach = log.reach.entry(value as usize).or_default();
                    reach.outside_tests |= test.is_none();
                    reach.tests.extend(test.map(str::to_owned));
                    reach.tests.extend(parallel.iter().filter(|_| test == last_test).cloned());
                }
            }
        }
        log
    }

    /// The passes that one test may make with a mutant before its loop is suspected of never ending.
    pub fn pass_limit(&self, spare: u64) -> u64 {
        100 * self.most_passes + spare
    }
}
