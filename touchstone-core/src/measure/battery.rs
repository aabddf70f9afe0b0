//! One schedule for the gates: cheap ones first, independent ones together, and one test run for all that need it.

use std::time::Instant;

use super::testbed::Lab;
use super::workshop::Workshop;
use super::{behaviors, commands, crap, deadcode, mutation, reading, realworld, tamper, types};
use crate::gates::{self, judge};
use crate::host::records::{Record, Records};
use crate::language::Coverage;
use crate::model::digest;
use crate::{CheckRequest, Error, FindingKind, Gate, GateReport, Result, Verdict};

pub struct Battery<'a> {
    pub lab: Lab<'a>,
    pub request: &'a CheckRequest,
    pub records: Records,
    pub imported: Option<Coverage>,
}

impl Battery<'_> {
    /// Each gate's result before waivers, in the gates' order.
    pub fn run(&self, wanted: &[Gate]) -> Result<Vec<GateReport>> {
        use Gate::*;
        let chosen = |gates: &[Gate]| Vec::from_iter(gates.iter().copied().filter(|gate| wanted.contains(gate)));
        let in_turn =
            |gates: &[Gate]| chosen(gates).into_iter().map(|gate| self.measured(gate)).collect::<Result<Vec<_>>>();
        // The run under coverage serves the gates after it. Checkers start no server, so they cannot get in its way.
        let lanes: [&[Gate]; 3] =
            [&[Fanout], &[Size, Complexity, Deadcode, Types, Cleanliness], &[Crap, Regression, Tamper, Behaviors]];
        let finished = std::thread::scope(|threads| {
            let lanes = lanes.into_iter().filter(|lane| !chosen(lane).is_empty());
            let running: Vec<_> = lanes.map(|lane| threads.spawn(|| in_turn(lane))).collect();
            running
                .into_iter()
                .map(|lane| lane.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
                .collect::<Result<Vec<_>>>()
        });
        let mut reports = [finished?.concat(), in_turn(&[Checks, Realworld, Mutation])?].concat();
        reports.sort_by_key(|report| report.gate);
        Ok(reports)
    }

    fn measured(&self, gate: Gate) -> Result<GateReport> {
        self.lab.processes.cancel.check()?;
        let report = match (gate, &self.imported) {
            (Gate::Mutation, _) if self.request.list => mutation::list(self.lab.subject, self.request)?,
            (Gate::Crap, Some(coverage)) => crap::measure(&self.lab, Some(coverage))?,
            _ => self.recorded(gate)?,
        };
        self.records.remember(&report.findings)?;
        Ok(report)
    }

    /// What a result depends on besides its key.
    fn circumstances(&self, gate: Gate) -> Result<String> {
        use Gate::*;
        let plan = self.request.plan.as_ref().filter(|_| matches!(gate, Tamper | Behaviors | Realworld));
        let toolchain = if matches!(gate, Crap | Mutation | Regression | Behaviors | Types) {
            self.lab.toolchain()?
        } else {
            String::new()
        };
        let in_ci = gate == Realworld && std::env::var_os("CI").is_some();
        Ok(toolchain
            + &plan.map_or(String::new(), |plan| digest(&[&format!("{plan:?}")]))
            + if in_ci { " in CI" } else { "" })
    }

    fn recorded(&self, gate: Gate) -> Result<GateReport> {
        let (scope, request, started) = (self.lab.subject.scope, self.request, Instant::now());
        let (key, toolchain) = (scope.key(gate), self.circumstances(gate)?);
        let is_whole = self.lab.subject.selector.paths.iter().all(String::is_empty)
            && request.ids.is_empty()
            && (gate != Gate::Mutation || request.shard.is_none());
        if is_whole
            && !request.fresh
            && !request.slow
            && let Some(record) =
                self.records.load(&key).filter(|record| record.repeatable && record.toolchain == toolchain)
        {
            return Ok(GateReport { reused: true, ..record.report });
        }
        let (report, may_depend_on_environment) = match self.measure(gate, &key, &toolchain) {
            Err(Error::Unmeasured { message, remedy }) => {
                let finding = gates::unmeasured(&message, &remedy);
                (
                    GateReport {
                        findings: vec![finding.clone()],
                        ..GateReport::new(gate, Verdict::Unmeasured, finding.message)
                    },
                    true,
                )
            }
            measured => measured?,
        };
        let verdict = judge(report.clone(), &scope.waivers, false).verdict;
        if is_whole {
            let met_red_tests = report.findings.iter().any(|finding| {
                !finding.kind.can_be_waived()
                    || matches!(finding.kind, FindingKind::ExpectationChanged | FindingKind::Confined)
            });
            let repeatable = verdict <= Verdict::Pass || !(met_red_tests || may_depend_on_environment);
            let seconds = started.elapsed().as_secs_f64();
            self.records.store(&key, &Record { toolchain, repeatable, seconds, report: report.clone() })?;
        } else if verdict > Verdict::Pass {
            // A part that fails outweighs an earlier pass of the whole.
            let earlier = self.records.load(&key).map(|record| judge(record.report, &scope.waivers, false).verdict);
            if earlier.is_some_and(|earlier| earlier <= Verdict::Pass) {
                self.records.forget(&key)?;
            }
        }
        Ok(report)
    }

    /// Also says whether a failure might be another on another day.
    fn measure(&self, gate: Gate, key: &str, toolchain: &str) -> Result<(GateReport, bool)> {
        let (lab, subject, plan) = (&self.lab, self.lab.subject, self.request.plan.as_ref());
        let shop = || Workshop::new(subject, lab.processes, (!self.request.fresh).then(|| toolchain.to_owned()));
        Ok(match gate {
            Gate::Size => (reading::size(subject)?, false),
            Gate::Fanout => (reading::fanout(subject)?, false),
            Gate::Complexity => (reading::complexity(subject)?, false),
            Gate::Deadcode => (deadcode::measure(subject)?, false),
            Gate::Tamper => (tamper::measure(lab, plan)?, false),
            Gate::Types => (types::measure(&mut shop())?, true),
            Gate::Cleanliness => (commands::cleanliness(&mut shop())?, true),
            Gate::Checks => (commands::checks(&mut shop())?, true),
            Gate::Realworld => (realworld::measure(&mut shop(), plan)?, true),
            Gate::Crap => (crap::measure(lab, None)?, true),
            Gate::Regression => (behaviors::regression(lab)?, true),
            Gate::Behaviors => (behaviors::measure(lab, plan)?, true),
            Gate::Mutation => {
                let inputs =
                    digest(&[key, toolchain, &self.request.slow.to_string(), &format!("{:?}", self.request.shard)]);
                mutation::measure(lab, self.request, &self.records, &inputs)?
            }
        })
    }
}
