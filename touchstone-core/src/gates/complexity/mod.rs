//! `complexity`: no function is new or has grown, and is hard to follow.
//!
//! It needs no test run and no marker. A function that was complex before may be edited, as long as it does not grow.
//!
//! A function whose cyclomatic complexity goes from 12 to 13 fails. One that goes from 13 to 12 passes.

use super::Gate;
use super::context::GateContext;
use super::declaration::{Declaration, Lane, Need, OptIn, RunsOn, ScoreRule};
use super::measurement::Measurement;
use crate::change::code::ChangedPart;
use crate::change::complexity::Counts;
use crate::change::policy::marker::Threshold;
use crate::model::{Finding, FindingKind, Result, counted};

/// McCabe's own limit.
const MOST_CYCLOMATIC: f64 = 10.0;

pub(crate) struct Complexity;

impl Gate for Complexity {
    fn declaration(&self) -> Declaration {
        Declaration {
            runs_by_default: RunsOn::Branches,
            opt_in: OptIn::Always,
            lane: Lane::Code,
            needs: &[Need::SupportedSource],
            record_depends_on: &[],
            score: ScoreRule { weight: 5, is_hard: false, position: 1 },
        }
    }

    fn measure(&self, context: &GateContext<'_>) -> Result<Measurement> {
        let most_cognitive = context.policy().threshold(Threshold::CognitiveComplexity);
        let mut findings = Vec::new();
        let mut functions = 0;
        for part in &context.change.by_language {
            findings.extend(part.unparsed()?);
            for function in part.code()?.changed().filter(|changed| changed.part.role.is_scored()) {
                findings.extend(judge(&function, most_cognitive));
                functions += 1;
            }
        }
        if functions == 0 {
            return Ok(Measurement::not_applicable("no function changed", findings));
        }
        Ok(Measurement::of(counted(functions, "function"), findings))
    }
}

fn judge(function: &ChangedPart<'_>, most_cognitive: f64) -> Option<Finding> {
    over_limit(function, "cyclomatic", |counts| counts.cyclomatic, MOST_CYCLOMATIC)
        .or_else(|| over_limit(function, "cognitive", |counts| counts.cognitive, most_cognitive))
}

fn over_limit(function: &ChangedPart<'_>, measure: &str, count: fn(&Counts) -> u32, most: f64) -> Option<Finding> {
    let ChangedPart { file, part, before, .. } = function;
    let now = count(&part.counts);
    let old = before.map(|(_, old)| count(&old.counts));
    if f64::from(now) <= most || old.is_some_and(|old| now <= old) {
        return None;
    }
    let was = old.map_or(String::new(), |old| format!(" (it was {old})"));
    let message = format!("{} has {measure} complexity {now}{was}, over {most}", part.title());
    let finding = Finding::new(FindingKind::Complex, &file.path, &part.symbol, &part.code)
        .at(part.line, &file.source)
        .saying(message, "Split it, or flatten its nesting.");
    Some(Finding { code: Some(part.code.clone()), ..finding })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::change::samples::{function, with_change};

    #[test]
    fn complexity_blocks_what_is_over_a_limit_and_has_grown() {
        let cases = [
            (function(10, 15), None, false),
            (function(11, 0), None, true),
            (function(1, 16), None, true),
            (function(12, 0), Some(function(11, 0)), true),
            (function(12, 0), Some(function(12, 0)), false),
            (function(12, 0), Some(function(13, 0)), false),
        ];
        for (now, before, is_found) in cases {
            let found = with_change(&now, before.as_ref(), |function| judge(function, 15.0));
            assert_eq!(found.is_some_and(|finding| finding.code == Some(now.code)), is_found, "{:?}", now.counts);
        }
    }
}
