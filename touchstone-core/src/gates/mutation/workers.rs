//! Shares work among the workers.

use std::ops::Range;
use std::sync::{Arc, Mutex};

use crate::host::confinement::Confinement;
use crate::host::process::Processes;
use crate::model::{Result, locked};
use crate::testing::Worker;

/// Threads that spend their time waiting for test processes, each with a number and a temporary folder.
pub(super) struct Workers {
    all: Vec<Worker>,
    pub confinement: Arc<Confinement>,
}

impl Workers {
    pub(super) fn new(processes: &Processes, count: usize, confinement: Arc<Confinement>) -> Result<Self> {
        let all = (0..count).map(|number| processes.confined_worker(number, &confinement)).collect::<Result<_>>()?;
        Ok(Self { all, confinement })
    }

    pub(super) fn count(&self) -> usize {
        self.all.len()
    }

    pub(super) fn first(&self) -> &Worker {
        &self.all[0]
    }

    /// Shares the items among the first `jobs` workers, and stops at the first error. Each worker has a stretch of its own,
    /// because neighbouring mutants need the same controls, which two workers side by side would both run.
    pub(super) fn map<T: Sync, R: Send>(
        &self,
        jobs: usize,
        items: &[T],
        work: impl Fn(&T, &Worker) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let stretches = Mutex::new(vec![0..0; self.count()]);
        locked(&stretches)[0].end = items.len();
        let serve = |worker: &Worker| -> Result<Vec<(usize, R)>> {
            let taken = std::iter::from_fn(|| next_of(worker.number, &mut locked(&stretches)));
            let results = taken.map(|index| Ok((index, work(&items[index], worker)?))).collect::<Result<_>>();
            results.inspect_err(|_| locked(&stretches).fill(0..0))
        };
        let served: Vec<_> = std::thread::scope(|scope| {
            let active = self.all.iter().take(jobs.min(items.len()));
            let threads: Vec<_> = active.map(|worker| scope.spawn(|| serve(worker))).collect();
            let finished = threads.into_iter().map(|thread| thread.join());
            finished.map(|thread| thread.unwrap_or_else(|panic| std::panic::resume_unwind(panic))).collect()
        });
        let mut results = Vec::new();
        for of_one_worker in served {
            results.extend(of_one_worker?);
        }
        results.sort_by_key(|(index, _)| *index);
        Ok(results.into_iter().map(|(_, result)| result).collect())
    }
}

/// A worker whose stretch is done takes over the second half of the longest.
fn next_of(worker: usize, stretches: &mut [Range<usize>]) -> Option<usize> {
    if stretches[worker].is_empty() {
        let longest = stretches.iter_mut().max_by_key(|stretch| stretch.len())?;
        let second_half = longest.start.midpoint(longest.end)..longest.end;
        longest.end = second_half.start;
        stretches[worker] = second_half;
    }
    stretches[worker].next()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn workers_start_far_apart_and_take_each_item_once() {
        let mut stretches = [0..8, 0..0];
        let taken = [1, 0, 1, 1, 1, 1, 1, 0, 0, 1].map(|worker| next_of(worker, &mut stretches));
        assert_eq!(taken[..8], [4, 0, 5, 6, 7, 2, 3, 1].map(Some));
        assert_eq!(taken[8..], [None, None]);
    }
}
