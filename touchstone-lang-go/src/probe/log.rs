//! Reads what the probe wrote during an unmutated run.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::time::Duration;

use touchstone_core::language::Reach;

#[derive(Default)]
pub struct Log {
    /// By site.
    pub reach: HashMap<usize, Reach>,
    /// Finer than the hundredths of a second that the testing package prints.
    pub elapsed: HashMap<String, Duration>,
    pub most_passes: u64,
}

impl Log {
    /// The `parallel` tests run once the last test has started, so what follows that may be theirs.
    pub fn read(path: &Path, parallel: &BTreeSet<String>) -> Self {
        let text = std::fs::read_to_string(path).unwrap_or_default();
        let entries = text.lines().filter_map(|line| {
            let (kind, rest) = line.split_once(' ')?;
            let (value, name) = rest.split_once(' ')?;
            Some((kind, value.parse::<u64>().ok()?, name))
        });
        let last_test = entries.clone().rfind(|(kind, ..)| *kind == "test").map(|(.., name)| name);
        let mut log = Self::default();
        let mut current: Option<(&str, u64)> = None;
        for (kind, value, name) in entries {
            match (kind, current) {
                ("passes", _) => log.most_passes = log.most_passes.max(value),
                ("test", _) => {
                    let ended = current.replace((name, value));
                    log.elapsed.extend(
                        ended.map(|(test, start)| (test.to_owned(), Duration::from_nanos(value.saturating_sub(start)))),
                    );
                }
                (_, None) => drop(log.reach.insert(value as usize, Reach::Everything)),
                (_, Some((test, _))) => {
                    if let Reach::Tests(tests) =
                        log.reach.entry(value as usize).or_insert(Reach::Tests(BTreeSet::new()))
                    {
                        tests.insert(test.to_owned());
                        tests.extend(parallel.iter().filter(|_| Some(test) == last_test).cloned());
                    }
                }
            }
        }
        log
    }
}
