//! Joins coverage to the changed functions. The old tree is measured only when `legacy` depends on it.

use super::testbed::{Lab, Testbed};
use crate::analysis::change::ChangedPart;
use crate::analysis::outline::{Outline, Part};
use crate::gates::crap::{Covered, findings, is_no_worse, score, status};
use crate::language::{Coverage, Span, TestSets};
use crate::model::counted;
use crate::{CrapStatus, Error, FunctionScore, Gate, GateReport, Result, Verdict};

pub fn measure(lab: &Lab<'_>, imported: Option<&Coverage>) -> Result<GateReport> {
    let mut report = GateReport::new(Gate::Crap, Verdict::NotApplicable, "no function changed");
    for (index, share) in lab.subject.shares.iter().enumerate().filter(|(_, share)| share.is_measured()) {
        let unparsed = share.unparsed()?;
        if !unparsed.is_empty() {
            report.findings.extend(unparsed);
            report.reason = "changed code does not parse".to_owned();
            return Ok(report);
        }
        let functions: Vec<_> = share.change()?.changed().filter(|changed| changed.part.role.is_scored()).collect();
        if let Some(coverage) = imported {
            add_scores(lab, None, &functions, coverage, &mut report)?;
            continue;
        }
        let bed = lab.testbed(index)?;
        lab.subject.progress.stage("running the tests under coverage", None);
        let scored = scores_from_tests(&bed, &functions)?;
        report.findings.extend(bed.triage().findings.clone());
        let Some(scored) = scored else {
            report.reason = "the change breaks a test".to_owned();
            return Ok(report);
        };
        report.findings.extend(scored.findings);
        report.functions.extend(scored.functions);
    }
    if let Some(worst) = report.functions.iter().map(|function| function.crap).max_by(f64::total_cmp) {
        let source = if imported.is_some() { "; coverage was imported, so nothing is recorded" } else { "" };
        report.reason = format!("{}, highest score {worst:.1}{source}", counted(report.functions.len(), "function"));
        report.verdict = Verdict::Pass;
    }
    Ok(report)
}

/// Runs the tests that seem to load the change, and all of them before anything blocks. `None` if the change broke one.
fn scores_from_tests(bed: &Testbed<'_, '_>, functions: &[ChangedPart<'_>]) -> Result<Option<GateReport>> {
    let spans = spans(functions.iter().map(|function| (function.file, function.part)));
    let mut narrow = true;
    while let Some(ran) = bed.run_to_green(&spans, narrow)? {
        let mut scored = GateReport::new(Gate::Crap, Verdict::Pass, "");
        add_scores(bed.lab, Some(bed), functions, &ran.coverage, &mut scored)?;
        if !ran.was_narrowed || !scored.findings.iter().any(|finding| finding.blocking) {
            return Ok(Some(scored));
        }
        narrow = false;
    }
    Ok(None)
}

fn spans<'p>(functions: impl Iterator<Item = (&'p Outline, &'p Part)>) -> Vec<Span> {
    let mut spans: Vec<_> =
        functions.map(|(file, part)| Span { path: file.path.clone(), range: part.range.clone() }).collect();
    spans.sort_by(|a, b| a.path.cmp(&b.path));
    spans
}

fn add_scores(
    lab: &Lab<'_>,
    bed: Option<&Testbed<'_, '_>>,
    functions: &[ChangedPart<'_>],
    coverage: &Coverage,
    report: &mut GateReport,
) -> Result<()> {
    let policy = &lab.subject.scope.policy;
    let mut rows = Vec::new();
    let mut undecided = Vec::new();
    for function in functions {
        let (part, path) = (function.part, &function.file.path);
        if coverage.confused.contains(path) {
            return Err(Error::setup(
                format!("the coverage report does not tell {path} from another file of its name"),
                "Write the report with paths from the repository's root, as `--cov=.` does for pytest.",
            ));
        }
        let covered = Covered::of(coverage, path, part);
        let (cyclomatic, cognitive) = (part.counts.cyclomatic, part.counts.cognitive);
        let mut row = FunctionScore {
            path: path.clone(),
            name: part.symbol.clone(),
            line: part.line,
            cyclomatic,
            cognitive,
            coverage: covered.share,
            crap: score(cyclomatic, covered.share),
            status: status(cyclomatic, covered.share, part.role, policy),
        };
        if matches!(row.status, CrapStatus::NeedsTests | CrapStatus::Hard)
            && covered.ran_all_of(function.lines)
            && let Some((old_file, old)) = function.before
        {
            // The old score lies between these two, whatever its coverage was.
            if is_no_worse(row.crap, score(old.counts.cyclomatic, 1.0)) {
                row.status = CrapStatus::Legacy;
            } else if is_no_worse(row.crap, score(old.counts.cyclomatic, 0.0)) {
                undecided.push((rows.len(), old_file, old));
            }
        }
        rows.push((row, covered));
    }
    let old_spans = spans(undecided.iter().map(|&(_, file, part)| (file, part)));
    let old_coverage = bed.filter(|_| !old_spans.is_empty()).map(|bed| old_coverage(bed, &old_spans)).transpose()?;
    for (index, file, old) in undecided {
        let row = &mut rows[index].0;
        let measured = old_coverage.as_ref().and_then(Option::as_ref);
        let share = measured.map_or(row.coverage, |coverage| Covered::of(coverage, &file.path, old).share);
        if is_no_worse(row.crap, score(old.counts.cyclomatic, share)) {
            row.status = CrapStatus::Legacy;
        }
    }
    for (function, (row, covered)) in functions.iter().zip(rows) {
        let unbuilt = bed.and_then(|bed| bed.project.left_out_of_build(&row.path));
        report.findings.extend(findings(function, &row, &covered, unbuilt, policy));
        report.functions.push(row);
    }
    Ok(())
}

/// `None` where the base gives no usable figure. A red base must not block its repair, so today's coverage stands in.
fn old_coverage(bed: &Testbed<'_, '_>, spans: &[Span]) -> Result<Option<Coverage>> {
    bed.lab.subject.progress.stage("measuring the base", None);
    let skip: TestSets = bed.triage().left_out.clone();
    match bed.run_on(&bed.lab.subject.scope.bases[0], None, &skip, spans) {
        Ok(ran) if !ran.outcomes.values().all(|outcome| outcome.is_green()) => Ok(None),
        Ok(ran) => Ok(Some(ran.coverage)),
        Err(Error::Unmeasured { .. }) => Ok(None),
        Err(error) => Err(error),
    }
}
