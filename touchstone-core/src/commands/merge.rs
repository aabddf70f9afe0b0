use std::collections::HashMap;

use super::Touchstone;
use crate::gates::mutation::summary;
use crate::host::records::{Record, Records};
use crate::measure::mutation::{list, shard_of};
use crate::measure::subject::Subject;
use crate::{CheckRequest, Error, Finding, Gate, GateReport, MergeRequest, Report, Result, Verdict};

impl Touchstone {
    /// Joins the reports of every shard into the report of one whole run.
    pub fn merge(&self, request: &MergeRequest) -> Result<Report> {
        let shards = in_order(&request.reports)?;
        let parts: Vec<&GateReport> = shards.iter().map(|shard| &shard.gates[0]).collect();
        let most = parts.iter().map(|part| part.mutants.len()).max().unwrap_or(0);
        let mutants: Vec<_> =
            (0..most).flat_map(|round| parts.iter().filter_map(move |part| part.mutants.get(round).cloned())).collect();
        let worst = parts
            .iter()
            .rev()
            .max_by_key(|part| (part.verdict, part.mutants.is_empty()))
            .map_or(parts[0], |worst| worst);
        let reason = if worst.mutants.is_empty() { worst.reason.clone() } else { summary(&mutants) };
        let all = Report { gates: parts.iter().copied().cloned().collect(), ..shards[0].clone() };
        let mut findings: Vec<Finding> = all.findings().map(|(_, finding)| finding.clone()).collect();
        let places: HashMap<&String, usize> = mutants.iter().map(|mutant| &mutant.id).zip(0..).collect();
        findings.sort_by_key(|finding| places.get(&finding.id).copied());
        let gate = GateReport { findings, mutants, ..GateReport::new(Gate::Mutation, worst.verdict, reason) };
        let report = Report { verdict: gate.verdict.max(Verdict::Pass), gates: vec![gate], shard: None, ..all };
        self.record_merged(request, &report)?;
        Ok(report)
    }

    /// Only where the repository has the tree, and the shards hold exactly its mutants.
    fn record_merged(&self, request: &MergeRequest, report: &Report) -> Result<()> {
        let Ok(scope) = self.scope_of(&request.repo, report) else { return Ok(()) };
        let planned =
            list(&Subject::new(&scope, &self.languages, &[], self.progress.as_ref())?, &CheckRequest::default())?;
        let mut gate = report.gates[0].clone();
        if !planned.mutants.iter().map(|mutant| &mutant.id).eq(gate.mutants.iter().map(|mutant| &mutant.id))
            || gate.mutants.iter().any(|mutant| mutant.status == crate::MutantStatus::Listed)
        {
            return Ok(());
        }
        // A record holds what was measured, before waivers.
        gate.findings.retain(|finding| finding.kind != crate::FindingKind::LooserPolicy);
        gate.findings.iter_mut().for_each(|finding| finding.blocking |= finding.waiver.take().is_some());
        gate.verdict = gate.verdict.min(Verdict::Pass);
        let records = Records::of(&scope.git);
        records.remember(&gate.findings)?;
        records.store(
            &scope.key(Gate::Mutation),
            &Record { toolchain: String::new(), repeatable: false, seconds: 0.0, report: gate },
        )
    }
}

fn in_order(reports: &[Report]) -> Result<Vec<&Report>> {
    let refuse = |problem: String| {
        Error::setup(problem, "Give the JSON report of each shard of one `touchstone mutate --shard I/N`, once.")
    };
    let mut shards = Vec::new();
    for report in reports {
        let shard =
            report.shard.as_deref().filter(|_| matches!(&report.gates[..], [gate] if gate.gate == Gate::Mutation));
        shards.push((shard_of(shard.ok_or_else(|| refuse("one of the reports is no shard's".to_owned()))?)?, report));
    }
    shards.sort_by_key(|(numbers, _)| *numbers);
    let &((_, count), first) = shards.first().ok_or_else(|| refuse("there is no report".to_owned()))?;
    if shards.iter().any(|(_, report)| (&report.tree, &report.base) != (&first.tree, &first.base)) {
        return Err(refuse("the shards measured different trees, or against different bases".to_owned()));
    }
    match (1..=count).find(|&number| !shards.iter().any(|(numbers, _)| *numbers == (number, count))) {
        Some(number) => Err(refuse(format!("shard {number}/{count} is missing"))),
        None if shards.len() > count => Err(refuse(format!("there are {} reports for {count} shards", shards.len()))),
        None => Ok(shards.into_iter().map(|(_, report)| report).collect()),
    }
}
