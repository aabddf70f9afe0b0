//! A private copy for each worker, for the runs that write their mutant to disk.

use std::sync::Mutex;

use crate::Result;
use crate::host::copy::PrivateCopy;
use crate::host::copy::writes::Writes;
use crate::language::ContainedFolder;
use crate::language::Worker;
use crate::language::locked;
use crate::measure::testbed::Testbed;

#[derive(Default)]
struct Slot {
    /// The first worker has the testbed's.
    own: Option<PrivateCopy>,
    writes: Writes,
}

pub struct Copies<'b, 'lab> {
    bed: &'b Testbed<'b, 'lab>,
    slots: Vec<Mutex<Slot>>,
}

impl<'b, 'lab> Copies<'b, 'lab> {
    pub fn new(bed: &'b Testbed<'b, 'lab>, workers: usize) -> Self {
        Self { bed, slots: (0..workers).map(|_| Mutex::default()).collect() }
    }

    /// The root of the worker's copy, restored if anything has written to it.
    pub fn intact(&self, worker: &Worker) -> Result<ContainedFolder> {
        let subject = self.bed.lab.subject;
        let Slot { own, writes } = &mut *locked(&self.slots[worker.number]);
        if worker.number > 0 && own.is_none() {
            *own = Some(PrivateCopy::lease(&subject.scope.git, "tests", &subject.scope.policy.config.link)?);
        }
        let copy = own.as_ref().unwrap_or(self.bed.copy);
        if writes.any_in(&copy.root) {
            copy.update(&subject.scope.tree, subject.selector.languages)?;
            writes.call_intact(&copy.root, copy.now()?);
        }
        Ok(copy.root.clone())
    }
}
