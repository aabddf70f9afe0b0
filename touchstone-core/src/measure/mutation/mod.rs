//! The mutation gate's measurement.

mod baseline;
mod bystanders;
mod copies;
mod engine;
mod hindrance;
mod judge;
mod memory;
mod order;
mod plan;
mod refused;
mod schedule;
mod slow;
mod trials;
mod unmutated;
mod workers;

use self::engine::{Engine, Measured};
use self::memory::Memory;
use self::plan::{Planned, plan};
use self::workers::Workers;
use super::subject::Subject;
use super::testbed::{Lab, Testbed};
use crate::gates::mutation::{confined, finding, summary};
use crate::host::confinement::{Confinement, Mechanism, Places};
use crate::host::records::Records;
use crate::policy::config::ConfinementSetting;
use crate::{CheckRequest, Error, Finding, Gate, GateReport, Result, Verdict};

const NOTHING: &str = "the changed lines hold nothing to mutate";

/// The mutants of each share, narrowed to the ids that were asked for.
fn plans(subject: &Subject<'_>, request: &CheckRequest) -> Result<Vec<Vec<Planned>>> {
    let (ids, mut plans, mut dealt) = (&request.ids, Vec::new(), 0..);
    let (shard, shards) = request.shard.as_deref().map_or(Ok((1, 1)), shard_of)?;
    for share in &subject.shares {
        let mut planned = plan(share.language, share.change()?, &subject.scope.policy.config.mutation);
        planned.retain(|planned| ids.is_empty() || ids.contains(&planned.row.id));
        // Dealt like cards, so that each shard has some of every function.
        planned.retain(|_| dealt.next().is_some_and(|number| number % shards == shard - 1));
        plans.push(planned);
    }
    match ids.iter().find(|id| !plans.iter().flatten().any(|planned| planned.row.id == **id)) {
        None => Ok(plans),
        Some(id) => Err(Error::setup(
            format!("no mutant `{id}` in this scope"),
            "Its code may have changed. `touchstone mutate --list`, with the same scope, shows today's ids.",
        )),
    }
}

/// The two numbers of `I/N`.
pub fn shard_of(text: &str) -> Result<(usize, usize)> {
    let numbers =
        text.split_once('/').and_then(|(shard, shards)| shard.trim().parse().ok().zip(shards.trim().parse().ok()));
    numbers
        .filter(|(shard, shards)| (1..=*shards).contains(shard))
        .ok_or_else(|| Error::setup(format!("`{text}` is no shard"), "Write I/N with I from 1 to N, such as 2/4."))
}

fn unparsed(subject: &Subject<'_>) -> Result<Option<GateReport>> {
    let findings = subject.shares.iter().map(|share| share.unparsed()).collect::<Result<Vec<_>>>()?.concat();
    let report = GateReport::new(Gate::Mutation, Verdict::Unmeasured, "changed code does not parse");
    Ok((!findings.is_empty()).then_some(GateReport { findings, ..report }))
}

pub fn list(subject: &Subject<'_>, request: &CheckRequest) -> Result<GateReport> {
    if let Some(report) = unparsed(subject)? {
        return Ok(report);
    }
    let mutants: Vec<_> = plans(subject, request)?.into_iter().flatten().map(|planned| planned.row).collect();
    let reason = if mutants.is_empty() { NOTHING.to_owned() } else { summary(&mutants) };
    Ok(GateReport { mutants, ..GateReport::new(Gate::Mutation, Verdict::NotApplicable, reason) })
}

fn confined_workers(bed: &Testbed<'_, '_>, request: &CheckRequest) -> Result<Workers> {
    let processes = bed.lab.processes;
    let scope = bed.lab.subject.scope;
    let config = &scope.policy.config;
    let setting = if request.unconfined { ConfinementSetting::Off } else { config.confinement };
    let mechanism = Mechanism::choose(setting, processes.scratch())?;
    let mut own = bed.project.caches()?;
    own.push(processes.scratch().to_owned());
    let places = Places::new(&scope.git, &scope.git.cache()?.copies, &own, &config.writable);
    let cores = || std::thread::available_parallelism().map_or(1, usize::from);
    Workers::new(processes, request.jobs.unwrap_or_else(cores), Confinement::new(mechanism, places))
}

/// `key` stands for all the inputs. Also says whether a test was skipped.
pub fn measure(lab: &Lab<'_>, request: &CheckRequest, records: &Records, key: &str) -> Result<(GateReport, bool)> {
    if let Some(report) = unparsed(lab.subject)? {
        return Ok((report, false));
    }
    let mut report = GateReport::new(Gate::Mutation, Verdict::NotApplicable, NOTHING);
    let mut any_test_skipped = false;
    let memory = Memory::open(records, key, !request.fresh && request.ids.is_empty());
    for (index, planned) in plans(lab.subject, request)?
        .into_iter()
        .enumerate()
        .filter(|(index, _)| lab.subject.shares[*index].is_measured())
    {
        let bed = lab.testbed(index)?;
        let mut measured = Measured::default();
        if planned.is_empty() && bed.triage().whole_run.is_none() {
            lab.subject.progress.stage("running the tests", None);
            bed.run_to_green(&[], true)?;
        } else if !planned.is_empty() && !bed.triage().change_broke_tests {
            measured = Engine::new(&bed, &planned, &confined_workers(&bed, request)?, &memory).run(request.slow)?;
        }
        report.findings.extend(bed.triage().findings.clone());
        report.findings.append(&mut measured.notes);
        if bed.triage().change_broke_tests {
            report.reason = "the change breaks a test".to_owned();
            return Ok((report, false));
        }
        any_test_skipped |= measured.any_test_skipped;
        for (index, Planned { mutant, row, code }) in planned.iter().enumerate() {
            let (mut row, verdict) = (row.clone(), &measured.verdicts[&index]);
            row.status = verdict.status;
            row.killed_by = verdict.killer.clone().map(|k| k.test.unwrap_or(format!("the set-up of {}", k.suite)));
            let found = match &verdict.obstacle {
                Some(obstacle) => Some(confined(&row, mutant, &obstacle.problem, &obstacle.remedy)),
                None => finding(&row, mutant, verdict.detail.as_deref()),
            };
            report.findings.extend(found.map(|found| Finding { code: Some(code.clone()), ..found }));
            report.mutants.push(row);
        }
    }
    memory.finish()?;
    if !report.mutants.is_empty() {
        (report.verdict, report.reason) = (Verdict::Pass, summary(&report.mutants));
    }
    Ok((report, any_test_skipped))
}
