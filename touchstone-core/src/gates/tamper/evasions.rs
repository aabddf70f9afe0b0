//! Tests that keep their assertions, and have gained a way around them: a skip, or an early exit.

use super::usage::reached;
use crate::model::{Finding, FindingKind};
use crate::testing::source::Unit;
use crate::testing::source::pairing::TestPairing;

/// For an old unit and its successor, by their indexes.
pub(super) fn evasions(pairing: &TestPairing<'_>, old_index: usize, new_index: usize) -> Vec<Finding> {
    let old = &pairing.old[old_index];
    let new = &pairing.new[new_index];
    let finding = |kind, line, what: &str| {
        let finding = Finding { line, ..Finding::new(kind, &new.path, &new.symbol, what) };
        finding.saying(format!("`{}` {what}", new.symbol), "Take that out, and make the test pass.")
    };
    let mut findings = Vec::new();
    if gains_a_skip(pairing, old_index, new_index) {
        let line = new.skips.last().map_or(new.line, |skip| skip.line);
        findings.push(finding(FindingKind::SkipAdded, line, "can now be skipped, or may fail unnoticed"));
    }
    if new.exits.len() > old.exits.len() && (new.is_test || !old.demands.is_empty()) {
        findings.push(finding(FindingKind::EarlyExit, new.exits[0], "can now leave before its assertions"));
    }
    findings
}

fn gains_a_skip(pairing: &TestPairing<'_>, old_index: usize, new_index: usize) -> bool {
    let new = &pairing.new[new_index];
    let has_more_of_its_own = new.skips.len() > pairing.old[old_index].skips.len();
    // Following the helpers is dear, and most files have no skip at all.
    if pairing.new.iter().all(|unit| unit.skips.is_empty()) || !(new.is_test || has_more_of_its_own) {
        return false;
    }
    let before = Skips::reached_from(pairing.old, old_index);
    let after = Skips::reached_from(pairing.new, new_index);
    if after.unconditional > before.unconditional {
        return true;
    }
    // A test that could be skipped already may come to call a further helper that skips under some condition.
    after.all > before.all && (before.all == 0 || has_more_of_its_own)
}

/// The skips of a unit and of the helpers that it uses.
struct Skips {
    all: usize,
    unconditional: usize,
}

impl Skips {
    fn reached_from(units: &[Unit], index: usize) -> Self {
        let skips: Vec<_> = reached(units, [index]).into_iter().flat_map(|unit| &units[unit].skips).collect();
        Self { all: skips.len(), unconditional: skips.iter().filter(|skip| !skip.is_conditional).count() }
    }
}
