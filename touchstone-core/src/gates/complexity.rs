//! A function that is new or has grown, and is hard to follow.

use crate::analysis::change::ChangedPart;
use crate::{Finding, FindingKind};

/// McCabe's own limit.
const MOST_CYCLOMATIC: f64 = 10.0;

pub fn judge(function: &ChangedPart<'_>, most_cognitive: f64) -> Option<Finding> {
    let ChangedPart { file, part, before, .. } = function;
    let old = before.map(|(_, old)| &old.counts);
    let measures = [
        ("cyclomatic", part.counts.cyclomatic, old.map(|old| old.cyclomatic), MOST_CYCLOMATIC),
        ("cognitive", part.counts.cognitive, old.map(|old| old.cognitive), most_cognitive),
    ];
    let (name, now, old, most) =
        measures.into_iter().find(|&(_, now, old, most)| f64::from(now) > most && old.is_none_or(|old| now > old))?;
    let was = old.map_or(String::new(), |old| format!(" (it was {old})"));
    let finding = Finding::new(FindingKind::Complex, &file.path, &part.symbol, &part.code).at(part.line, &file.source);
    let message = format!("`{}` has {name} complexity {now}{was}, over {most}", part.symbol);
    Some(Finding { code: Some(part.code.clone()), ..finding.saying(message, "Split it, or flatten its nesting.") })
}
