use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::{Error, Result};

/// Hears how long work is going. It is called from several threads.
pub trait Progress: Send + Sync {
    /// A new stage begins, with this many steps if they can be counted.
    fn stage(&self, name: &str, steps: Option<usize>);
    fn step(&self);
    /// The terminal is about to be used by another program, or the work is over.
    fn clear(&self);
}

pub struct Quiet;

impl Progress for Quiet {
    fn stage(&self, _: &str, _: Option<usize>) {}
    fn step(&self) {}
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
