//! Joins coverage to the changed functions. The base is measured only when a function's status depends on it.

use super::rule::{self, Covered, is_no_worse, score};
use crate::change::code::ChangedPart;
use crate::change::outline::{Outline, Part};
use crate::gates::policy::Policy;
use crate::language::Coverage;
use crate::model::{CrapStatus, Error, Finding, FunctionScore, Result};
use crate::testing::language_tests::{LanguageTests, OtherTreeRun};
use crate::testing::{Outcome, Span};
use std::time::Duration;

#[derive(Default)]
pub(super) struct Scores {
    pub functions: Vec<FunctionScore>,
    pub findings: Vec<Finding>,
}

struct Scored<'f> {
    function: &'f ChangedPart<'f>,
    row: FunctionScore,
    covered: Covered,
}

/// Without `tests`, the coverage was imported, and the base cannot be measured.
pub(super) fn scores(
    functions: &[ChangedPart<'_>],
    coverage: &Coverage,
    tests: Option<&LanguageTests<'_, '_>>,
    policy: &Policy,
) -> Result<Scores> {
    let mut all =
        functions.iter().map(|function| Scored::new(function, coverage, policy)).collect::<Result<Vec<_>>>()?;
    excuse_legacy(&mut all, tests)?;
    let mut scores = Scores::default();
    for Scored { function, row, covered } in all {
        let unbuilt = tests.and_then(|tests| tests.suites.left_out_of_build(&row.path));
        scores.findings.extend(rule::findings(function, &row, &covered, unbuilt, policy));
        scores.functions.push(row);
    }
    Ok(scores)
}

impl<'f> Scored<'f> {
    fn new(function: &'f ChangedPart<'f>, coverage: &Coverage, policy: &Policy) -> Result<Self> {
        let part = function.part;
        let path = &function.file.path;
        if coverage.confused.contains(path.as_str()) {
            return Err(Error::setup(
                format!("the coverage report does not tell {path} from another file of its name"),
                "Write the report with paths from the repository's root, as `--cov=.` does for pytest.",
            ));
        }
        let covered = Covered::of(coverage, path, part);
        let row = FunctionScore {
            path: path.to_string(),
            name: part.symbol.clone(),
            line: part.line,
            cyclomatic: part.counts.cyclomatic,
            cognitive: part.counts.cognitive,
            coverage: covered.share,
            crap: score(part.counts.cyclomatic, covered.share),
            status: rule::status(part.counts.cyclomatic, covered.share, part.role, policy),
        };
        Ok(Self { function, row, covered })
    }

    fn is_no_worse_than(&self, old: &Part, old_coverage: f64) -> bool {
        is_no_worse(self.row.crap, score(old.counts.cyclomatic, old_coverage))
    }
}

/// A function that would block is `legacy` if its changed lines all ran, and it scores no worse than it did.
fn excuse_legacy(all: &mut [Scored<'_>], tests: Option<&LanguageTests<'_, '_>>) -> Result<()> {
    let mut undecided = Vec::new();
    for scored in all {
        let would_block = matches!(scored.row.status, CrapStatus::NeedsTests | CrapStatus::Hard);
        let Some((old_file, old)) = scored.function.before else { continue };
        if !would_block || !scored.covered.ran_all_of(scored.function.lines) {
            continue;
        }
        // The old score lies between these two, whatever the old coverage was.
        if scored.is_no_worse_than(old, 1.0) {
            scored.row.status = CrapStatus::Legacy;
        } else if scored.is_no_worse_than(old, 0.0) {
            undecided.push((scored, old_file, old));
        }
    }
    let old_coverage = match tests {
        Some(tests) if !undecided.is_empty() => {
            coverage_of_the_base(tests, &spans(undecided.iter().map(|(_, file, part)| (*file, *part))))?
        }
        _ => None,
    };
    for (scored, old_file, old) in undecided {
        let old_share = match &old_coverage {
            Some(coverage) => Covered::of(coverage, &old_file.path, old).share,
            // A red base must not block its own repair, so today's coverage stands in.
            None => scored.row.coverage,
        };
        if scored.is_no_worse_than(old, old_share) {
            scored.row.status = CrapStatus::Legacy;
        }
    }
    Ok(())
}

/// `None` where the base's tests do not run, or are red.
fn coverage_of_the_base(tests: &LanguageTests<'_, '_>, cover: &[Span]) -> Result<Option<Coverage>> {
    tests.stage("measuring the base");
    let skip = &tests.triage().left_out.clone();
    let tree = tests.session.change.scope.base();
    match tests.run_on(&OtherTreeRun { tree, suites: None, skip, cover, time_limit: Duration::MAX }) {
        Ok(ran) if ran.outcomes.values().all(Outcome::is_green) => Ok(Some(ran.coverage)),
        Ok(_) | Err(Error::Unmeasured { .. }) => Ok(None),
        Err(error) => Err(error),
    }
}

/// Those of one file stand together.
pub(super) fn spans<'p>(functions: impl Iterator<Item = (&'p Outline, &'p Part)>) -> Vec<Span> {
    let mut spans = Vec::new();
    for (file, part) in functions {
        // That a function has been defined does not show that it ran, so its span starts just inside it.
        let start = part.range.start + usize::from(part.role.is_function());
        spans.push(Span { path: file.path.clone(), range: start..part.range.end });
    }
    spans.sort_by(|a, b| a.path.cmp(&b.path));
    spans
}
