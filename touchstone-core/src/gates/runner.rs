//! Runs the gates in their lanes. Each result is recorded, and a record of the same inputs is reused.

use std::collections::BTreeMap;
use std::time::Instant;

use tracing::debug;

use super::context::GateContext;
use super::declaration::{Circumstance, Lane};
use super::measurement::Measurement;
use super::{Completeness, declaration_of, named};
use crate::host::records::Record;
use crate::language::text::is_among;
use crate::model::{Error, Finding, FindingKind, GateName, GateReport, Result, Verdict, digest};

/// A shell changes these between two commands.
const PASSING_VARIABLES: &str = "_ OLDPWD PWD SHLVL";

pub(crate) struct GateRunner<'a> {
    pub context: GateContext<'a>,
}

impl GateRunner<'_> {
    /// Each gate's result before waivers, in the gates' order.
    pub(crate) fn run(&self, wanted: &[GateName]) -> Result<Vec<GateReport>> {
        let mut lanes: BTreeMap<Lane, Vec<GateName>> = BTreeMap::new();
        for gate in GateName::all().filter(|gate| wanted.contains(gate)) {
            lanes.entry(declaration_of(gate).lane).or_default().push(gate);
        }
        let alone = lanes.remove(&Lane::Alone).unwrap_or_default();
        let side_by_side = std::thread::scope(|threads| {
            let running: Vec<_> = lanes.values().map(|lane| threads.spawn(|| self.run_in_turn(lane))).collect();
            let finished = running.into_iter().map(|lane| lane.join());
            finished
                .map(|lane| lane.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
                .collect::<Result<Vec<_>>>()
        });
        let mut reports = side_by_side?.concat();
        reports.extend(self.run_in_turn(&alone)?);
        reports.sort_by_key(|report| report.gate);
        Ok(reports)
    }

    fn run_in_turn(&self, gates: &[GateName]) -> Result<Vec<GateReport>> {
        let mut reports = Vec::new();
        for &gate in gates {
            self.context.tests.processes.cancel.check()?;
            let report = match self.completeness(gate) {
                Completeness::Whole => self.run_whole(gate)?,
                Completeness::Part => self.run_part(gate)?,
                Completeness::Substitute => named(gate).measure(&self.context)?.into_report(gate),
            };
            self.context.records.remember(&report.findings)?;
            reports.push(report);
        }
        Ok(reports)
    }

    fn completeness(&self, gate: GateName) -> Completeness {
        let GateContext { request, change, .. } = self.context;
        let is_narrowed = !change.selector.asks_for_the_whole_tree() || !request.ids.is_empty();
        match named(gate).completeness(request) {
            Completeness::Whole if is_narrowed => Completeness::Part,
            completeness => completeness,
        }
    }

    fn run_whole(&self, gate: GateName) -> Result<GateReport> {
        let started = Instant::now();
        let key = self.context.gated.record_key(gate);
        let circumstances = self.context.circumstances(gate)?;
        match self.reusable_record(&key, &circumstances) {
            Ok(record) => {
                debug!("{gate}: reused its record of the same tree, base and settings");
                return Ok(GateReport { reused: true, ..record.report });
            }
            Err(why_not) => debug!("{gate}: measuring, because {why_not}"),
        }
        let measurement = self.measure(gate)?;
        let declaration = declaration_of(gate);
        let has_kind = |is_it: fn(FindingKind) -> bool| measurement.findings.iter().any(|finding| is_it(finding.kind));
        let met_a_skip =
            measurement.depends_on_machine || (declaration.lane == Lane::Tests && self.context.tests.saw_a_skip());
        let may_not_recur = met_a_skip
            || declaration.record_depends_on.contains(&Circumstance::Machine)
            || has_kind(FindingKind::may_not_recur);
        // A test that was left out may run, and fail, once it has what it lacked.
        let is_reusable = !has_kind(|kind| kind == FindingKind::TestLeftOut);
        let skipping_suites = measurement.skipping_suites.clone();
        let report = measurement.into_report(gate);
        let record = Record {
            circumstances,
            repeatable: is_reusable && (self.passes(&report) || !may_not_recur),
            variables: if met_a_skip { Some(digest_of_variables()) } else { None },
            skipping_suites,
            seconds: started.elapsed().as_secs_f64(),
            report,
        };
        self.context.records.store(&key, &record)?;
        debug!("{gate}: measured in {:.3}s", record.seconds);
        Ok(record.report)
    }

    /// The error says why there is none.
    fn reusable_record(&self, key: &str, circumstances: &str) -> Result<Record, String> {
        let request = self.context.request;
        if request.fresh || request.slow {
            return Err(format!("--{} was given", if request.fresh { "fresh" } else { "slow" }));
        }
        let record = self.context.records.load(key).ok_or("there is no record of this tree, base and settings")?;
        if record.circumstances != circumstances {
            return Err(format!(
                "its record was made with {:?}, and this run has {circumstances:?}",
                record.circumstances
            ));
        }
        if !record.repeatable {
            return Err("its record may not hold on another run, as when a test was red or skipped".to_owned());
        }
        if record.variables.as_ref().is_some_and(|variables| *variables != digest_of_variables()) {
            return Err("a test was skipped for its record, and the environment's variables have changed".to_owned());
        }
        // If they cannot be run, measuring says why.
        if !self.context.tests.skips_the_same(&record.skipping_suites).unwrap_or(false) {
            return Err("a test that was skipped for its record runs now".to_owned());
        }
        Ok(record)
    }

    fn run_part(&self, gate: GateName) -> Result<GateReport> {
        debug!("{gate}: measuring without its record, because only a part was asked for");
        // A missing tool has to be a set-up error here too, and describing the toolchain is what finds that out.
        self.context.circumstances(gate)?;
        let report = self.measure(gate)?.into_report(gate);
        let key = self.context.gated.record_key(gate);
        if !self.passes(&report) && self.context.records.load(&key).is_some_and(|whole| self.passes(&whole.report)) {
            debug!("{gate}: dropped its passing record, because this part does not pass");
            self.context.records.forget(&key)?;
        }
        Ok(report)
    }

    fn measure(&self, gate: GateName) -> Result<Measurement> {
        let mut measurement = match named(gate).measure(&self.context) {
            Err(Error::Unmeasured { message, remedy }) => {
                let finding = Finding::unmeasured(&message, &remedy);
                Measurement { verdict: Verdict::Unmeasured, ..Measurement::of(finding.message.clone(), [finding]) }
            }
            measured => measured?,
        };
        let is_of_a_failed_run =
            |finding: &Finding| matches!(finding.kind, FindingKind::TestFailed | FindingKind::Unmeasured);
        if declaration_of(gate).lane >= Lane::Tests && measurement.findings.iter().any(is_of_a_failed_run) {
            measurement.findings.extend(self.context.tests.withheld_files());
        }
        Ok(measurement)
    }

    fn passes(&self, report: &GateReport) -> bool {
        self.context.gated.judge_as_branch(report.clone()).verdict <= Verdict::Pass
    }
}

fn digest_of_variables() -> String {
    let lasting = std::env::vars_os().filter(|(name, _)| !is_among(&name.to_string_lossy(), PASSING_VARIABLES));
    digest(&[&format!("{:?}", BTreeMap::from_iter(lasting))])
}
