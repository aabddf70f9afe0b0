//! `merge`: joins the reports of `mutate --shard`.

use std::collections::{BTreeMap, HashMap};

use super::Touchstone;
use crate::gates::measurement::Measurement;
use crate::gates::mutation::findings::summary;
use crate::gates::mutation::list;
use crate::gates::mutation::shard::Shard;
use crate::host::records::{Record, Records};
use crate::model::{
    CheckRequest, Error, Finding, FindingKind, GateName, GateReport, MergeRequest, MutantResult, MutantStatus, Report,
    Result, Verdict,
};

impl Touchstone {
    /// Joins the reports of every shard into the report of one whole run.
    pub fn merge(&self, request: &MergeRequest) -> Result<Report> {
        let shards = in_order(&request.reports)?;
        let parts: Vec<GateReport> = shards.iter().map(|shard| shard.gates[0].clone()).collect();
        let mutants = undealt(&parts);
        // A shard that ran no mutant has the reason why.
        let worst = parts.iter().rev().max_by_key(|part| (part.verdict, part.mutants.is_empty())).unwrap_or(&parts[0]);
        let verdict = worst.verdict;
        let reason = if worst.mutants.is_empty() { worst.reason.clone() } else { summary(&mutants) };

        let all = Report { gates: parts, ..shards[0].clone() };
        let mut findings: Vec<Finding> = all.findings().map(|(_, finding)| finding.clone()).collect();
        let positions: HashMap<&String, usize> = mutants.iter().map(|mutant| &mutant.id).zip(0..).collect();
        findings.sort_by_key(|finding| positions.get(&finding.id).copied());
        let gate =
            Measurement { verdict, mutants, ..Measurement::of(reason, findings) }.into_report(GateName::Mutation);
        let report = Report { verdict: verdict.max(Verdict::Pass), gates: vec![gate], shard: None, ..all };
        self.record_merged(request, &report)?;
        Ok(report)
    }

    /// Only where the repository has the tree, and the shards have run exactly its mutants.
    fn record_merged(&self, request: &MergeRequest, report: &Report) -> Result<()> {
        let Ok(gated) = self.scope_of_report(&request.repo, report) else { return Ok(()) };
        let planned = list(&self.whole_change(&gated)?, &gated.policy.config.mutation, &CheckRequest::default())?;
        let mut gate = report.gates[0].clone();
        let are_the_same = planned.iter().map(|mutant| &mutant.id).eq(gate.mutants.iter().map(|mutant| &mutant.id));
        if !are_the_same || gate.mutants.iter().any(|mutant| mutant.status == MutantStatus::Listed) {
            return Ok(());
        }
        // A record holds what was measured, before waivers.
        gate.findings.retain(|finding| finding.kind != FindingKind::LooserPolicy);
        for finding in &mut gate.findings {
            finding.blocking |= finding.waiver.take().is_some();
        }
        gate.verdict = gate.verdict.min(Verdict::Pass);
        let records = Records::of(&gated.scope.git);
        records.remember(&gate.findings)?;
        let record = Record {
            circumstances: String::new(),
            repeatable: false,
            variables: None,
            skipping_suites: Vec::new(),
            seconds: 0.0,
            report: gate,
        };
        records.store(&gated.record_key(GateName::Mutation), &record)
    }
}

/// The mutants in the order in which they were dealt to the shards.
fn undealt(parts: &[GateReport]) -> Vec<MutantResult> {
    let rounds = parts.iter().map(|part| part.mutants.len()).max().unwrap_or(0);
    (0..rounds).flat_map(|round| parts.iter().filter_map(move |part| part.mutants.get(round).cloned())).collect()
}

/// Requires each shard of one run, once.
fn in_order(reports: &[Report]) -> Result<Vec<&Report>> {
    let refuse = |problem: &str| {
        Err(Error::setup(problem, "Give the JSON report of each shard of one `touchstone mutate --shard I/N`, once."))
    };
    let mut shards = BTreeMap::new();
    for report in reports {
        match (&report.shard, &report.gates[..]) {
            (Some(shard), [gate]) if gate.gate == GateName::Mutation => shards.insert(Shard::parse(shard)?, report),
            _ => return refuse("one of the reports is no shard's"),
        };
    }
    let Some((&Shard { count, .. }, first)) = shards.first_key_value() else { return refuse("there is no report") };
    if reports.iter().any(|report| report.tree != first.tree || report.base != first.base) {
        return refuse("the shards measured different trees, or against different bases");
    }
    if let Some(number) = (1..=count).find(|&number| !shards.contains_key(&Shard { number, count })) {
        return refuse(&format!("shard {number}/{count} is missing"));
    }
    if reports.len() > count {
        return refuse(&format!("there are {} reports for {count} shards", reports.len()));
    }
    Ok(shards.into_values().collect())
}
