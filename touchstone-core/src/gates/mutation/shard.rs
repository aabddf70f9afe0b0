//! One of several parts of a run's mutants.

use crate::model::{Error, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Shard {
    /// From 1 to `count`.
    pub number: usize,
    pub count: usize,
}

impl Shard {
    pub(crate) const ONLY: Self = Self { number: 1, count: 1 };

    /// From `I/N`.
    pub(crate) fn parse(text: &str) -> Result<Self> {
        if let Some((number, count)) = text.split_once('/')
            && let Ok(number) = number.trim().parse()
            && let Ok(count) = count.trim().parse()
            && (1..=count).contains(&number)
        {
            return Ok(Self { number, count });
        }
        Err(Error::setup(format!("`{text}` is no shard"), "Write I/N with I from 1 to N, such as 2/4."))
    }

    /// Mutants are dealt like cards, so that each shard has some of every function.
    pub(crate) fn gets(self, mutant: usize) -> bool {
        mutant % self.count == self.number - 1
    }
}
