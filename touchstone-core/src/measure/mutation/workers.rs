use std::ops::Range;
use std::sync::{Arc, Mutex};

use crate::Result;
use crate::host::confinement::{Cell, Confinement};
use crate::language::{Worker, locked};
use crate::process::Processes;

/// Threads that spend their time waiting for test processes, each with a number and a temporary folder.
pub struct Workers {
    all: Vec<Worker>,
    pub confinement: Arc<Confinement>,
}

impl Workers {
    pub fn new(processes: &Processes, count: usize, confinement: Arc<Confinement>) -> Result<Self> {
        let mut all = Vec::new();
        for number in 0..count {
            let cell = if confinement.mechanism.restricts() { Some(Cell::new(&confinement)) } else { None };
            all.push(Worker { cell, ..processes.worker(number)? });
        }
        Ok(Self { all, confinement })
    }

    pub fn count(&self) -> usize {
        self.all.len()
    }

    pub fn first(&self) -> &Worker {
        &self.all[0]
    }

    /// Shares the items among the first `jobs` workers, and stops at the first error. Each worker has a stretch of its own,
    /// because neighbouring mutants need the same controls, which two workers side by side would both run.
    pub fn map<T: Sync, R: Send>(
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
            let threads: Vec<_> =
                self.all.iter().take(jobs.min(items.len())).map(|w| scope.spawn(|| serve(w))).collect();
            threads.into_iter().map(|thread| thread.join().unwrap_or_else(|p| std::panic::resume_unwind(p))).collect()
        });
        let mut results: Vec<_> = served.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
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
