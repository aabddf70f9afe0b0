//! The score, the status that follows from it, and what a finding says.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use crate::change::code::ChangedPart;
use crate::change::outline::Part;
use crate::change::policy::marker::Threshold;
use crate::gates::policy::Policy;
use crate::language::{Coverage, Region, Role};
use crate::model::{CrapStatus, Finding, FindingKind, FunctionScore};

/// How far the score of a function that was already over the limit may rise.
const LEGACY_SLACK: f64 = 0.05;

pub(super) fn score(complexity: u32, coverage: f64) -> f64 {
    let complexity = f64::from(complexity);
    complexity * complexity * (1.0 - coverage).powi(3) + complexity
}

/// How much of one function ran.
pub(super) struct Covered {
    pub share: f64,
    pub missed: Vec<Region>,
}

impl Covered {
    pub(super) fn of(coverage: &Coverage, path: &str, function: &Part) -> Self {
        let Some(start) = function.body_start else { return Self { share: 1.0, missed: Vec::new() } };
        let mut regions = coverage.between(path, (start.0, 0), function.end);
        regions.retain(|(region, _)| region.end >= start);
        if regions.is_empty() {
            // A function that the report does not mention has not been seen to run.
            return Self { share: 0.0, missed: vec![Region { start, end: function.end, statements: 1 }] };
        }
        let missed: Vec<Region> = regions.iter().filter(|(_, ran)| !ran).map(|(region, _)| *region).collect();
        let all_statements: u32 = regions.iter().map(|(region, _)| region.statements).sum();
        let missed_statements: u32 = missed.iter().map(|region| region.statements).sum();
        Self { share: f64::from(all_statements - missed_statements) / f64::from(all_statements), missed }
    }

    /// A changed condition counts as missed while the branch that it opens never runs.
    pub(super) fn ran_all_of(&self, lines: &BTreeSet<u32>) -> bool {
        self.missed.iter().all(|region| lines.range(region.lines()).next().is_none())
    }
}

/// The status that a function would have if it were new.
pub(super) fn status(complexity: u32, coverage: f64, role: Role, policy: &Policy) -> CrapStatus {
    let score = score(complexity, coverage);
    let complexity = f64::from(complexity);
    let is_over_soft = score > policy.threshold(Threshold::CrapSoft);
    // Then more of the score comes from the lack of tests than from the complexity itself.
    let lacks_tests = complexity * (1.0 - coverage).powi(3) > 1.0;
    if matches!(role, Role::ProgramFunction | Role::TopLevel)
        && complexity <= policy.threshold(Threshold::MainComplexity)
    {
        CrapStatus::Ok
    } else if coverage == 0.0 || (is_over_soft && lacks_tests) {
        CrapStatus::NeedsTests
    } else if score > policy.threshold(Threshold::CrapHard) {
        CrapStatus::Hard
    } else if is_over_soft {
        CrapStatus::Soft
    } else {
        CrapStatus::Ok
    }
}

pub(super) fn is_no_worse(score: f64, earlier: f64) -> bool {
    score - earlier <= LEGACY_SLACK + 1e-9
}

/// `unbuilt` says why no test here can load the function's file.
pub(super) fn findings(
    function: &ChangedPart<'_>,
    row: &FunctionScore,
    covered: &Covered,
    unbuilt: Option<String>,
    policy: &Policy,
) -> Vec<Finding> {
    let FunctionScore { name, cyclomatic, cognitive, crap, .. } = row;
    let finding = |kind, message: String, next: &str| Finding {
        code: Some(function.part.code.clone()),
        ..Finding::new(kind, &row.path, name, &function.part.code)
            .at(row.line, &function.file.source)
            .saying(message, next)
    };
    let title = function.part.title();
    let soft = policy.threshold(Threshold::CrapSoft);
    let hard = policy.threshold(Threshold::CrapHard);
    let scores = format!("{title} scores {crap:.1} (complexity {cyclomatic}, coverage {:.0}%)", row.coverage * 100.0);

    let mut findings = Vec::new();
    match row.status {
        CrapStatus::Ok => {}
        CrapStatus::NeedsTests => {
            let message =
                if row.coverage == 0.0 { format!("no test runs {title}") } else { format!("{scores}, over {soft}") };
            let next = unbuilt.as_deref().unwrap_or("Add tests that run the uncovered lines and assert on the result.");
            findings.push(finding(FindingKind::NeedsTests, message, next).showing(evidence(function.part, covered)));
        }
        CrapStatus::Hard => {
            let next = if f64::from(*cyclomatic) > hard {
                "Split it into smaller functions; tests alone cannot bring it under the limit."
            } else {
                "Split it into smaller functions, or cover the remaining lines."
            };
            let message = format!("{scores}, over {hard}");
            findings.push(finding(FindingKind::Hard, message, next).showing(evidence(function.part, covered)));
        }
        CrapStatus::Soft => {
            findings.push(finding(FindingKind::Soft, format!("{scores}, over {soft}"), "Consider splitting it."));
        }
        CrapStatus::Legacy => {
            findings.push(finding(
                FindingKind::Legacy,
                format!("{scores}, no worse than before"),
                "Consider splitting it.",
            ));
        }
    }
    let limit = policy.threshold(Threshold::CognitiveComplexity);
    if f64::from(*cognitive) > limit {
        let message = format!("{title} has cognitive complexity {cognitive}, over {limit}");
        findings.push(finding(FindingKind::Cognitive, message, "Flatten its nesting."));
    }
    findings
}

fn evidence(function: &Part, covered: &Covered) -> String {
    let shown = |lines: RangeInclusive<u32>| {
        if lines.start() == lines.end() {
            lines.start().to_string()
        } else {
            format!("{}-{}", lines.start(), lines.end())
        }
    };
    let uncovered: Vec<String> = stretches(&covered.missed).into_iter().map(shown).collect();
    let branches: Vec<String> =
        function.counts.branches.iter().map(|(line, word)| format!("{word} ({line})")).collect();
    let mut rows = Vec::new();
    for (title, items) in [("uncovered lines", uncovered), ("branches", branches)] {
        if !items.is_empty() {
            rows.push(format!("{title}: {}", items.join(", ")));
        }
    }
    rows.join("\n")
}

/// The lines of these regions, with neighbours joined.
fn stretches(regions: &[Region]) -> Vec<RangeInclusive<u32>> {
    let mut stretches: Vec<RangeInclusive<u32>> = Vec::new();
    for lines in regions.iter().map(Region::lines) {
        match stretches.last_mut() {
            Some(last) if *lines.start() <= last.end() + 1 => *last = *last.start()..=*lines.end().max(last.end()),
            _ => stretches.push(lines),
        }
    }
    stretches
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::change::samples::{function, with_change};

    fn policy(marker: &str) -> Policy {
        Policy::read(&[], |file| Ok(if file == ".crap-gated" { Some(marker.to_owned()) } else { None })).unwrap()
    }

    fn covered(ran: &[u32], missed: &[u32]) -> Covered {
        let mut coverage = Coverage::default();
        for line in [ran, missed].concat() {
            coverage.add("a", Region::of_line(line), ran.contains(&line));
        }
        Covered::of(&coverage, "a", &function(1, 0))
    }

    #[test]
    fn the_first_matching_status_wins() {
        use CrapStatus::*;
        let usual = policy("");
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
            assert_eq!(status(complexity, coverage, Role::Function, &usual), expected, "{complexity} {coverage}");
        }
        assert_eq!(status(5, 0.0, Role::ProgramFunction, &usual), Ok);
        assert_eq!(status(6, 0.0, Role::ProgramFunction, &usual), NeedsTests);
        assert_eq!(status(16, 0.5, Role::Function, &policy("crap-soft = 48\ncrap-hard = 99")), Ok);
    }

    #[test]
    fn the_score_follows_its_formula_and_may_rise_by_a_hair() {
        assert_eq!([score(4, 0.5), score(3, 0.75)], [6.0, 3.140625]);
        assert_eq!([9.0, 10.05, 10.06].map(|score| is_no_worse(score, 10.0)), [true, true, false]);
    }

    #[test]
    fn coverage_is_the_share_of_the_body_that_ran() {
        let shares = [covered(&[1, 2, 3, 4], &[5]), covered(&[1], &[]), covered(&[], &[])].map(|covered| covered.share);
        assert_eq!(shares, [0.75, 0.0, 0.0]);
        assert_eq!([4, 5].map(|line| covered(&[4], &[5]).ran_all_of(&[line].into())), [true, false]);
    }

    #[test]
    fn a_finding_names_its_limit_and_the_lines_to_cover() {
        let said = |cyclomatic, cognitive, coverage, status| {
            let row = FunctionScore {
                path: "a".into(),
                name: "f".into(),
                line: 1,
                cyclomatic,
                cognitive,
                coverage,
                crap: 9.0,
                status,
            };
            let covered = covered(&[2], &[3, 4, 6]);
            let found =
                with_change(&function(1, 0), None, |function| findings(function, &row, &covered, None, &policy("")));
            assert!(found.iter().all(|finding| finding.code.is_some()));
            let text = |finding: Finding| {
                format!("{} {} {}", finding.message, finding.next, finding.detail.unwrap_or_default())
            };
            found.into_iter().map(text).collect::<String>()
        };
        assert_eq!(said(1, 15, 1.0, CrapStatus::Ok), "");
        let cases = [
            (said(1, 16, 1.0, CrapStatus::Ok), "cognitive complexity 16, over 15"),
            (said(4, 0, 0.0, CrapStatus::NeedsTests), "no test runs `f`"),
            (said(4, 0, 0.25, CrapStatus::NeedsTests), "coverage 25%), over 6"),
            (said(8, 0, 0.5, CrapStatus::Hard), "cover the remaining lines. uncovered lines: 3-4, 6\nbranches: if (3)"),
            (said(9, 0, 1.0, CrapStatus::Hard), "tests alone cannot"),
        ];
        for (text, words) in cases {
            assert!(text.contains(words), "{text}");
        }
    }
}
