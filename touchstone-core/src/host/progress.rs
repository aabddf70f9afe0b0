//! How a caller follows a long call, and ends it.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use crate::model::locked;
use crate::model::{Error, Result};

/// Hears how long work is going. It is called from several threads.
pub trait Progress: Send + Sync {
    /// A new stage begins, with this many steps if they can be counted.
    fn stage(&self, name: &str, steps: Option<usize>);
    fn step(&self);
    /// The terminal is about to be used by another program, or the work is over.
    fn clear(&self);
}

pub(crate) struct Quiet;

impl Progress for Quiet {
    fn stage(&self, _: &str, _: Option<usize>) {}
    fn step(&self) {}
    fn clear(&self) {}
}

#[derive(Debug, Clone, Default, serde::Serialize)]
pub struct ProgressStep {
    pub stage: String,
    pub done: usize,
    pub total: Option<usize>,
}

/// Progress as whole values, for a function that keeps no count of its own.
pub struct Reporter<F>(F, Mutex<ProgressStep>);

impl<F: Fn(ProgressStep) + Send + Sync> Reporter<F> {
    pub fn new(tell: F) -> Self {
        Self(tell, Mutex::default())
    }
}

impl<F: Fn(ProgressStep) + Send + Sync> Progress for Reporter<F> {
    fn stage(&self, name: &str, total: Option<usize>) {
        let mut now = locked(&self.1);
        *now = ProgressStep { stage: name.to_owned(), done: 0, total };
        self.0(now.clone());
    }

    fn step(&self) {
        let mut now = locked(&self.1);
        now.done += 1;
        self.0(now.clone());
    }

    fn clear(&self) {}
}

/// Set the flag from any thread, or from a signal handler, to end a call and its processes.
#[derive(Debug, Clone, Default)]
pub struct Cancel(pub Arc<AtomicBool>);

impl Cancel {
    pub(crate) fn check(&self) -> Result<()> {
        if self.0.load(Ordering::Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
    }
}
