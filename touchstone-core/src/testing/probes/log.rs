//! Reads what the probes wrote. Each line has a kind, a number and a name:
//!
//! - `test NANOSECONDS NAME`: a test starts.
//! - `site NUMBER NAME`: that test runs the site. With an empty name, the last test to start does.
//! - `passes COUNT `: one test has made at least half that many passes through loops.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::language::ContainedFolder;
use crate::model::Result;
use crate::testing::{Reach, TestId};

const IN_A_COPY: &str = ".git/probe.log";
/// With a mutant, a test may make this many times the passes of the busiest test without one.
const PASS_MARGIN: u64 = 100;

#[derive(Default)]
pub struct ProbeLog {
    /// By site.
    pub reach: HashMap<usize, Reach>,
    pub elapsed: HashMap<TestId, Duration>,
    most_passes: u64,
}

enum Entry<'l> {
    TestStarts { nanoseconds: u64, test: &'l str },
    SiteRuns { site: usize, test: Option<&'l str> },
    Passes(u64),
}

impl ProbeLog {
    /// Where the probes of a copy write when nothing names another place.
    pub fn path_in(root: &Path) -> PathBuf {
        root.join(IN_A_COPY)
    }

    /// Removes what the probes of a copy have written there.
    pub fn clear(root: &ContainedFolder) -> Result<()> {
        root.remove(IN_A_COPY)
    }

    /// The sites that ran at all.
    pub fn sites_in(path: &Path) -> HashSet<usize> {
        let site_of = |entry| match entry {
            Entry::SiteRuns { site, .. } => Some(site),
            Entry::TestStarts { .. } | Entry::Passes(_) => None,
        };
        text_of(path).lines().filter_map(entry).filter_map(site_of).collect()
    }

    /// The `parallel` tests run once the last test has started, so what follows that may be theirs.
    pub(crate) fn read(path: &Path, parallel: &BTreeSet<TestId>, test_id: impl Fn(&str) -> TestId) -> Self {
        let text = text_of(path);
        let last_test = text.lines().rev().filter_map(entry).find_map(|entry| match entry {
            Entry::TestStarts { test, .. } => Some(test),
            Entry::SiteRuns { .. } | Entry::Passes(_) => None,
        });
        // A test is named on many lines, and its id is made once.
        let mut ids: HashMap<&str, TestId> = HashMap::new();
        let mut id_of = |name| ids.entry(name).or_insert_with(|| test_id(name)).clone();

        let mut log = Self::default();
        let mut running = None;
        let mut running_since = 0;
        for entry in text.lines().filter_map(entry) {
            match entry {
                Entry::Passes(count) => log.most_passes = log.most_passes.max(count),
                Entry::TestStarts { nanoseconds, test } => {
                    if let Some(ended) = running.replace(test) {
                        log.elapsed
                            .insert(id_of(ended), Duration::from_nanos(nanoseconds.saturating_sub(running_since)));
                    }
                    running_since = nanoseconds;
                }
                Entry::SiteRuns { site, test } => {
                    let test = test.or(running);
                    let reach = log.reach.entry(site).or_default();
                    reach.outside_tests |= test.is_none();
                    reach.tests.extend(test.map(&mut id_of));
                    if test == last_test {
                        reach.tests.extend(parallel.iter().cloned());
                    }
                }
            }
        }
        log
    }

    /// The passes that one test may make with a mutant before its loop is suspected of never ending.
    pub(crate) fn pass_limit(&self, spare: u64) -> u64 {
        PASS_MARGIN * self.most_passes + spare
    }
}

/// There is no file if no probe ran.
fn text_of(path: &Path) -> String {
    String::from_utf8_lossy(&std::fs::read(path).unwrap_or_default()).into_owned()
}

fn entry(line: &str) -> Option<Entry<'_>> {
    let (kind, rest) = line.split_once(' ')?;
    let (number, name) = rest.split_once(' ')?;
    let number: u64 = number.parse().ok()?;
    match kind {
        "test" => Some(Entry::TestStarts { nanoseconds: number, test: name }),
        "site" if name.is_empty() => Some(Entry::SiteRuns { site: number as usize, test: None }),
        "site" => Some(Entry::SiteRuns { site: number as usize, test: Some(name) }),
        "passes" => Some(Entry::Passes(number)),
        _ => None,
    }
}
