//! Complexity that tests do not cover: `c² × (1 − coverage)³ + c`.

use std::collections::BTreeSet;

use crate::analysis::change::ChangedPart;
use crate::analysis::outline::Part;
use crate::language::{Coverage, Region, Role};
use crate::policy::Policy;
use crate::policy::marker::Threshold;
use crate::{CrapStatus, Finding, FindingKind, FunctionScore};

/// How far the score of a function that was already over the limit may rise.
const LEGACY_SLACK: f64 = 0.05;

pub fn score(complexity: u32, coverage: f64) -> f64 {
    let c = f64::from(complexity);
    c * c * (1.0 - coverage).powi(3) + c
}

/// How much of one function ran.
pub struct Covered {
    pub share: f64,
    pub missed: Vec<Region>,
}

impl Covered {
    pub fn of(coverage: &Coverage, path: &str, function: &Part) -> Self {
        let Some(start) = function.body_start else { return Self { share: 1.0, missed: Vec::new() } };
        let mut regions = coverage.between(path, (start.0, 0), function.end);
        regions.retain(|(region, _)| region.end >= start);
        let statements = |ran| regions.iter().filter(|r| r.1 == ran).map(|r| f64::from(r.0.statements)).sum::<f64>();
        if regions.is_empty() {
            // Absent is not covered.
            return Self { share: 0.0, missed: vec![Region { start, end: function.end, statements: 1 }] };
        }
        let share = statements(true).abs() / (statements(true) + statements(false));
        Self { share, missed: regions.iter().filter(|(_, ran)| !ran).map(|(region, _)| *region).collect() }
    }

    /// A changed condition counts as missed while the branch that it opens never runs.
    pub fn ran_all_of(&self, lines: &BTreeSet<u32>) -> bool {
        self.missed.iter().all(|region| lines.range(region.start.0..=region.end.0).next().is_none())
    }
}

/// The status that a function would have if it were new.
pub fn status(complexity: u32, coverage: f64, role: Role, policy: &Policy) -> CrapStatus {
    let (c, score) = (f64::from(complexity), score(complexity, coverage));
    let soft = policy.threshold(Threshold::CrapSoft);
    if role == Role::ProgramFunction && c <= policy.threshold(Threshold::MainComplexity) {
        CrapStatus::Ok
    } else if coverage == 0.0 || (score > soft && c * (1.0 - coverage).powi(3) > 1.0) {
        CrapStatus::NeedsTests
    } else if score > policy.threshold(Threshold::CrapHard) {
        CrapStatus::Hard
    } else if score > soft {
        CrapStatus::Soft
    } else {
        CrapStatus::Ok
    }
}

pub fn is_no_worse(score: f64, earlier: f64) -> bool {
    score - earlier <= LEGACY_SLACK + 1e-9
}

/// `unbuilt` says why no test here can load the function's file.
pub fn findings(
    function: &ChangedPart<'_>,
    row: &FunctionScore,
    covered: &Covered,
    unbuilt: Option<String>,
    policy: &Policy,
) -> Vec<Finding> {
    let FunctionScore { name, cyclomatic, cognitive, crap, .. } = row;
    let finding = |kind| Finding {
        code: Some(function.part.code.clone()),
        ..Finding::new(kind, &row.path, name, &function.part.code).at(row.line, &function.file.source)
    };
    let (soft, hard) = (policy.threshold(Threshold::CrapSoft), policy.threshold(Threshold::CrapHard));
    let scored = format!("`{name}` scores {crap:.1} (complexity {cyclomatic}, coverage {:.0}%)", row.coverage * 100.0);
    let detail = explain(function.part, covered);
    let add_tests = unbuilt.unwrap_or("Add tests that run the uncovered lines and assert on the result.".to_owned());
    let split = match f64::from(*cyclomatic) > hard {
        true => "Split it into smaller functions; tests alone cannot bring it under the limit.",
        false => "Split it into smaller functions, or cover the remaining lines.",
    };
    let mut findings = Vec::from_iter(match row.status {
        CrapStatus::Ok => None,
        CrapStatus::NeedsTests if row.coverage == 0.0 => {
            Some(finding(FindingKind::NeedsTests).saying(format!("no test runs `{name}`"), add_tests).showing(detail))
        }
        CrapStatus::NeedsTests => {
            Some(finding(FindingKind::NeedsTests).saying(format!("{scored}, over {soft}"), add_tests).showing(detail))
        }
        CrapStatus::Hard => {
            Some(finding(FindingKind::Hard).saying(format!("{scored}, over {hard}"), split).showing(detail))
        }
        CrapStatus::Soft => {
            Some(finding(FindingKind::Soft).saying(format!("{scored}, over {soft}"), "Consider splitting it."))
        }
        CrapStatus::Legacy => Some(
            finding(FindingKind::Legacy).saying(format!("{scored}, no worse than before"), "Consider splitting it."),
        ),
    });
    let limit = policy.threshold(Threshold::CognitiveComplexity);
    if f64::from(*cognitive) > limit {
        let message = format!("`{name}` has cognitive complexity {cognitive}, over {limit}");
        findings.push(finding(FindingKind::Cognitive).saying(message, "Flatten its nesting."));
    }
    findings
}

fn explain(function: &Part, covered: &Covered) -> String {
    let mut spans: Vec<(u32, u32)> = Vec::new();
    for region in &covered.missed {
        match spans.last_mut() {
            Some((_, end)) if region.start.0 <= *end + 1 => *end = region.end.0.max(*end),
            _ => spans.push((region.start.0, region.end.0)),
        }
    }
    let span = |&(start, end): &(u32, u32)| if start == end { start.to_string() } else { format!("{start}-{end}") };
    let uncovered: Vec<String> = spans.iter().map(span).collect();
    let branches: Vec<_> = function.counts.branches.iter().map(|(line, word)| format!("{word} ({line})")).collect();
    let rows = [("uncovered lines", uncovered), ("branches", branches)].into_iter().filter(|(_, row)| !row.is_empty());
    rows.map(|(title, row)| format!("{title}: {}", row.join(", "))).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_matching_status_wins() {
        use CrapStatus::*;
        let policy = Policy::read(&[], |_| Result::Ok(None)).unwrap();
        let cases = [
            (1, 0.0, NeedsTests),
            (6, 1.0, Ok),
            (7, 1.0, Soft),
            (8, 1.0, Soft),
            (9, 1.0, Hard),
            (4, 0.5, Ok),
            (4, 0.3, NeedsTests),
            (8, 0.5, Hard),
            (9, 0.5, NeedsTests),
        ];
        for (complexity, coverage, expected) in cases {
            assert_eq!(status(complexity, coverage, Role::Function, &policy), expected, "{complexity} {coverage}");
        }
        assert_eq!(status(5, 0.0, Role::ProgramFunction, &policy), Ok);
        assert_eq!(status(6, 0.0, Role::ProgramFunction, &policy), NeedsTests);
        assert_eq!(score(4, 0.5), 6.0);
    }
}
