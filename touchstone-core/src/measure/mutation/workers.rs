use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::Result;
use crate::language::Worker;
use crate::process::Processes;

/// Threads that spend their time waiting for test processes, each with a number and a temporary folder.
pub struct Workers(Vec<Worker>);

impl Workers {
    pub fn new(processes: &Processes, count: usize) -> Result<Self> {
        (0..count).map(|number| processes.worker(number)).collect::<Result<_>>().map(Self)
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn first(&self) -> &Worker {
        &self.0[0]
    }

    /// Hands the items out in order to the first `jobs` workers, and stops at the first error.
    pub fn map<T: Sync, R: Send>(
        &self,
        jobs: usize,
        items: &[T],
        work: impl Fn(&T, &Worker) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let next = AtomicUsize::new(0);
        let serve = |worker: &Worker| -> Result<Vec<(usize, R)>> {
            let taken = std::iter::repeat_with(|| next.fetch_add(1, Relaxed)).take_while(|&index| index < items.len());
            let results = taken.map(|index| Ok((index, work(&items[index], worker)?))).collect::<Result<_>>();
            results.inspect_err(|_| next.store(items.len(), Relaxed))
        };
        let served: Vec<_> = std::thread::scope(|scope| {
            let threads: Vec<_> = self.0.iter().take(jobs.min(items.len())).map(|w| scope.spawn(|| serve(w))).collect();
            threads.into_iter().map(|thread| thread.join().unwrap_or_else(|p| std::panic::resume_unwind(p))).collect()
        });
        let mut results: Vec<_> = served.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
        results.sort_by_key(|(index, _)| *index);
        Ok(results.into_iter().map(|(_, result)| result).collect())
    }
}
