//! What confinement keeps the tests from showing.
//!
//! A test that needs to write to `~/.shop` fails when it is confined, so it cannot take part. It may be the one test
//! that would have killed a mutant. So a mutant that it reaches and that no other test kills is unmeasured, and the
//! finding says what to open.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::host::confinement::Refusal;
use crate::model::{Finding, FindingKind};
use crate::testing::{Outcome, Suite, TestId, Trace};

const RUN_UNCONFINED: &str = "If the tests cannot run confined, a person can pass --unconfined, or put \
    `confinement = \"off\"` at the top of touchstone.toml.";
const PLACES_NAMED: usize = 3;

/// Why a mutant has no verdict, and what would give it one.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Obstacle {
    pub problem: String,
    pub remedy: String,
}

impl Obstacle {
    /// The mutant itself was refused something that the unmutated tests never ask for.
    pub(crate) fn met_by_mutant(refusal: &Refusal) -> Self {
        Self {
            problem: format!("the tests then try to {refusal}, which is refused, so their result proves nothing"),
            remedy: "Add a test that notices this change before it has that effect, or have a person waive it."
                .to_owned(),
        }
    }

    /// For tests that fail when they are confined, although nothing shows why.
    pub(crate) fn unexplained(suite: &Suite) -> Self {
        Self { problem: format!("tests of {suite} fail when they are confined"), remedy: RUN_UNCONFINED.to_owned() }
    }
}

/// How a suite differs when it is confined.
#[derive(Default, Clone)]
pub(super) struct Hindrance {
    /// Those that pass only unconfined.
    pub tests: BTreeSet<TestId>,
    /// Those that these tests reach, and those that are reached only unconfined.
    pub mutants: HashSet<usize>,
    pub obstacle: Obstacle,
}

impl Hindrance {
    pub(super) fn between(suite: &Suite, confined: &Trace, unconfined: &Trace) -> Self {
        let passed_confined = passed(&confined.outcome);
        // A test's name may hold a time or an address, and then differs from run to run.
        let is_complete = confined.outcome.tests.len() == unconfined.outcome.tests.len();
        let ran_confined: HashSet<&TestId> = confined.outcome.tests.iter().map(|test| &test.id).collect();
        let mut tests = BTreeSet::new();
        for name in passed(&unconfined.outcome).difference(&passed_confined) {
            if ran_confined.contains(name) || !is_complete {
                tests.insert((*name).clone());
            }
        }
        let mut mutants = HashSet::new();
        for (mutant, reach) in &unconfined.reach {
            let needs_those_tests = !tests.is_empty() && (reach.outside_tests || !reach.tests.is_disjoint(&tests));
            if needs_those_tests || !confined.reach.contains_key(mutant) {
                mutants.insert(*mutant);
            }
        }
        Self { tests, mutants, obstacle: obstacle(suite, &confined.outcome.refused) }
    }

    /// Adds what an earlier run of the suite showed, in which other tests may have stopped the process.
    pub(super) fn and(mut self, earlier: Option<Self>) -> Self {
        let Some(earlier) = earlier else { return self };
        self.tests.extend(earlier.tests);
        self.mutants.extend(earlier.mutants);
        Self { obstacle: earlier.obstacle, ..self }
    }

    /// Says that tests were left out, even if no mutant needed them.
    pub(super) fn note(&self, suite: &Suite) -> Option<Finding> {
        let first = self.tests.first()?;
        let Obstacle { problem, remedy } = &self.obstacle;
        let tests = match self.tests.len() {
            1 => format!("`{first}` is"),
            count => format!("`{first}` and {} more are", count - 1),
        };
        let note = Finding::new(FindingKind::TestLeftOut, suite.path_in_report(), first.spelling(), "confined");
        Some(note.saying(format!("{tests} left out of mutation, because {problem}. {remedy}"), remedy))
    }
}

fn passed(outcome: &Outcome) -> HashSet<&TestId> {
    outcome.passed().map(|test| &test.id).collect()
}

fn obstacle(suite: &Suite, refusals: &[Refusal]) -> Obstacle {
    let paths: Vec<_> = refusals.iter().filter_map(Refusal::path).take(PLACES_NAMED).collect();
    if paths.is_empty() {
        return Obstacle::unexplained(suite);
    }
    let named: Vec<String> = paths.iter().map(|path| path.display().to_string()).collect();
    let entries: BTreeSet<String> = paths.iter().map(|path| setting_for(path)).collect();
    Obstacle {
        problem: format!("the tests write to {}, where no mutant may", named.join(", ")),
        remedy: format!(
            "Have them write to their temporary folder or to a path relative to the project. Or, if nothing there \
             would be missed, a person can put `writable = [{}]` at the top of touchstone.toml.",
            Vec::from_iter(entries).join(", ")
        ),
    }
}

/// The entry of `writable` for a path. A file seldom comes alone, so this is its folder, unless that holds too much.
fn setting_for(path: &Path) -> String {
    let home = etcetera::home_dir().map(|home| crate::host::checkout::resolved(&home)).unwrap_or_default();
    let holds_too_much = |folder: &Path| home.starts_with(folder) || folder.join(".git").exists();
    let place = match path.parent() {
        Some(folder) if !path.is_dir() && !holds_too_much(folder) => folder,
        _ => path,
    };
    let place = place.strip_prefix(&home).map_or(place.to_owned(), |inside| Path::new("~").join(inside));
    toml::Value::from(&*place.to_string_lossy()).to_string()
}
