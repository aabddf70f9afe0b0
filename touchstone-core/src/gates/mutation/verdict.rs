//! What became of one mutant. It is kept in the cache, so that an interrupted run can go on.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::hindrance::Obstacle;
use crate::model::MutantStatus;
use crate::testing::{Suite, TestId};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct MutantVerdict {
    pub status: MutantStatus,
    pub killer: Option<Killer>,
    /// The tests that ran a survivor, why an uncovered file is not built, or the runner's error.
    pub detail: Option<String>,
    /// For an error that is confinement's doing.
    pub obstacle: Option<Obstacle>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Killer {
    pub suite: Suite,
    /// The spelling of the test's id. `None` when the suite failed outside any test.
    pub test: Option<String>,
}

impl MutantVerdict {
    pub(crate) fn of(status: MutantStatus) -> Self {
        Self { status, killer: None, detail: None, obstacle: None }
    }

    pub(crate) fn explained(status: MutantStatus, detail: String) -> Self {
        Self { detail: Some(detail), ..Self::of(status) }
    }

    pub(crate) fn killed_by(suite: &Suite, test: Option<&TestId>) -> Self {
        let killer = Killer { suite: suite.clone(), test: test.map(TestId::to_string) };
        Self { killer: Some(killer), ..Self::of(MutantStatus::Killed) }
    }

    pub(crate) fn hindered_by(obstacle: Obstacle) -> Self {
        Self { obstacle: Some(obstacle), ..Self::of(MutantStatus::Error) }
    }

    pub(crate) fn is_alive(&self) -> bool {
        matches!(self.status, MutantStatus::Survived | MutantStatus::Uncovered)
    }
}

impl fmt::Display for Killer {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.test {
            Some(test) => out.write_str(test),
            None => write!(out, "the set-up of {}", self.suite),
        }
    }
}
