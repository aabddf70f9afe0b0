//! A private copy for each worker, for the runs that write their mutant to disk.

use std::sync::Mutex;

use crate::host::copy::PrivateCopy;
use crate::host::copy::writes::Writes;
use crate::language::ContainedFolder;
use crate::model::{Result, locked};
use crate::testing::Worker;
use crate::testing::language_tests::LanguageTests;

#[derive(Default)]
struct Slot {
    /// The first worker has the session's copy instead.
    own: Option<PrivateCopy>,
    writes: Writes,
}

pub(super) struct Copies<'t, 'a> {
    tests: &'t LanguageTests<'t, 'a>,
    slots: Vec<Mutex<Slot>>,
}

impl<'t, 'a> Copies<'t, 'a> {
    pub(super) fn new(tests: &'t LanguageTests<'t, 'a>, workers: usize) -> Self {
        Self { tests, slots: (0..workers).map(|_| Mutex::default()).collect() }
    }

    /// The root of the worker's copy, restored if anything has written to it.
    pub(super) fn intact(&self, worker: &Worker) -> Result<ContainedFolder> {
        let change = self.tests.session.change;
        let Slot { own, writes } = &mut *locked(&self.slots[worker.number]);
        if worker.number > 0 && own.is_none() {
            *own = Some(change.lease_copy("tests")?);
        }
        let copy = own.as_ref().unwrap_or(self.tests.copy);
        if writes.any_in(&copy.root) {
            self.tests.session.fill(copy, &change.scope.tree)?;
            writes.call_intact(&copy.root, copy.now()?);
        }
        Ok(copy.root.clone())
    }
}
