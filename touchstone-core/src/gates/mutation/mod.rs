//! `mutation`: for each small change to a changed line, some test fails.
//!
//! Coverage shows that a line ran, and not that anything looked at its result. If `total > 100` can become
//! `total >= 100` while every test still passes, that mutant has survived, and the branch fails.
//!
//! | File | Does |
//! |---|---|
//! | `plan.rs` | makes the mutants, and their ids |
//! | `old_code.rs` | makes one more of each change that has none, by putting the old code back |
//! | `engine.rs` | decides which go through the harness, and which the slow way (`slow.rs`) |
//! | `unmutated.rs` | gets each suite green first, and learns which tests reach what (`baseline.rs`) |
//! | `schedule.rs` | runs the mutants in parallel, and again if the tests prove flaky |
//! | `evaluator.rs` | gives one mutant its verdict, with `order.rs`, `controls.rs` and `confirmation.rs` |
//! | `hindrance.rs`, `refused.rs` | say what confinement keeps the tests from showing |
//! | `findings.rs` | words the result |

mod baseline;
mod confirmation;
mod controls;
mod copies;
mod engine;
mod evaluator;
pub(crate) mod findings;
mod hindrance;
mod history;
mod old_code;
mod order;
mod plan;
mod refused;
mod schedule;
pub(crate) mod settings;
pub(crate) mod shard;
mod slow;
mod trials;
mod unmutated;
mod verdict;
mod workers;

use self::engine::{Engine, Evaluation, Way};
use self::history::MutationHistory;
use self::plan::{Planned, plan};
use self::settings::MutationSettings;
use self::shard::Shard;
use self::workers::Workers;
use super::context::GateContext;
use super::declaration::{Circumstance, Declaration, Lane, Need, OptIn, RunsOn, ScoreRule};
use super::measurement::Measurement;
use super::{Completeness, Gate};
use crate::change::change_set::{ChangeSet, DOES_NOT_PARSE};
use crate::change::renames::Renames;
use crate::model::{CheckRequest, Error, Finding, GateName, MutantResult, MutantStatus, Result, Verdict, digest};
use crate::testing::language_tests::{BREAKS_A_TEST, LanguageTests};
use crate::testing::session::Extent;

const NOTHING_TO_MUTATE: &str = "the changed lines hold nothing to mutate";

pub(crate) struct Mutation;

impl Gate for Mutation {
    fn declaration(&self) -> Declaration {
        Declaration {
            runs_by_default: RunsOn::BranchesAndWholeTrees,
            opt_in: OptIn::MutationMarker,
            lane: Lane::Alone,
            needs: &[Need::SupportedSource],
            // It depends on the machine only if a test was skipped, which each measurement says for itself.
            record_depends_on: &[Circumstance::Toolchain, Circumstance::Plan],
            score: ScoreRule { weight: 15, is_hard: true, position: 2 },
        }
    }

    fn completeness(&self, request: &CheckRequest) -> Completeness {
        if request.list {
            Completeness::Substitute
        } else if request.shard.is_some() {
            Completeness::Part
        } else {
            Completeness::Whole
        }
    }

    fn measure(&self, context: &GateContext<'_>) -> Result<Measurement> {
        let settings = &context.policy().config.mutation;
        let mut unparsed = Vec::new();
        for part in &context.change.by_language {
            unparsed.extend(part.unparsed()?);
        }
        if !unparsed.is_empty() {
            return Ok(Measurement { verdict: Verdict::Unmeasured, ..Measurement::of(DOES_NOT_PARSE, unparsed) });
        }
        if context.request.list {
            let mutants = list(context.change, settings, context.request)?;
            let reason = if mutants.is_empty() { NOTHING_TO_MUTATE.to_owned() } else { findings::summary(&mutants) };
            return Ok(Measurement { mutants, ..Measurement::not_applicable(reason, []) });
        }
        run(context, plans(context.change, settings, context.request)?)
    }
}

/// The mutants that a run would try.
pub(crate) fn list(
    change: &ChangeSet<'_>,
    settings: &MutationSettings,
    request: &CheckRequest,
) -> Result<Vec<MutantResult>> {
    Ok(plans(change, settings, request)?.into_iter().flatten().map(|planned| planned.row).collect())
}

/// The mutants of each changed language, narrowed to the ids or the shard that were asked for.
fn plans(change: &ChangeSet<'_>, settings: &MutationSettings, request: &CheckRequest) -> Result<Vec<Vec<Planned>>> {
    let shard = request.shard.as_deref().map_or(Ok(Shard::ONLY), Shard::parse)?;
    let mut dealt = 0;
    let mut plans = Vec::new();
    for part in &change.by_language {
        let mut chosen = Vec::new();
        for planned in plan(part.language, part.code()?, settings) {
            if request.ids.is_empty() || request.ids.contains(&planned.row.id) {
                if shard.gets(dealt) {
                    chosen.push(planned);
                }
                dealt += 1;
            }
        }
        plans.push(chosen);
    }
    if let Some(id) = request.ids.iter().find(|id| !plans.iter().flatten().any(|planned| planned.row.id == **id)) {
        return Err(Error::setup(
            format!("no mutant `{id}` in this scope"),
            "Its code may have changed. `touchstone mutate --list`, with the same scope, shows today's ids.",
        ));
    }
    Ok(plans)
}

fn run(context: &GateContext<'_>, plans: Vec<Vec<Planned>>) -> Result<Measurement> {
    let request = context.request;
    let inputs = digest(&[
        &context.gated.record_key(GateName::Mutation),
        &context.circumstances(GateName::Mutation)?,
        &request.slow.to_string(),
        request.shard.as_deref().unwrap_or_default(),
    ]);
    let mut history = MutationHistory::open(&context.records, &inputs);
    if !request.fresh && request.ids.is_empty() {
        history.resume();
    }
    let mut measured = Measurement::not_applicable(NOTHING_TO_MUTATE, []);
    for (part, planned) in context.change.by_language.iter().zip(plans).filter(|(part, _)| part.is_measured()) {
        let tests = context.tests.tests_of(part)?;
        let way = if request.slow { Way::Slow } else { Way::Fast };
        let evaluation = evaluate(&tests, &planned, way, request, &history)?;
        measured.findings.extend(try_the_old_code(context, &tests, &history)?);
        measured.findings.extend(tests.triage().findings.clone());
        measured.findings.extend(evaluation.notes);
        if tests.triage().change_broke_tests {
            return Ok(Measurement { reason: BREAKS_A_TEST.to_owned(), ..measured });
        }
        measured.depends_on_machine |= evaluation.any_test_skipped;
        for (index, mut planned) in planned.into_iter().enumerate() {
            let verdict = &evaluation.verdicts[&index];
            planned.row.status = verdict.status;
            planned.row.killed_by = verdict.killer.as_ref().map(ToString::to_string);
            measured.findings.extend(findings::finding(&planned, verdict));
            measured.mutants.push(planned.row);
        }
    }
    history.finish()?;
    if !measured.mutants.is_empty() {
        measured.verdict = Verdict::Pass;
        measured.reason = findings::summary(&measured.mutants);
    }
    Ok(measured)
}

/// Only one shard does this.
fn try_the_old_code(
    context: &GateContext<'_>,
    tests: &LanguageTests<'_, '_>,
    history: &MutationHistory<'_>,
) -> Result<Vec<Finding>> {
    let request = context.request;
    let shard = request.shard.as_deref().map_or(Ok(Shard::ONLY), Shard::parse)?;
    let code = tests.part.code()?;
    if !request.ids.is_empty() || shard.number != 1 || code.changed().all(|changed| changed.hunks.is_empty()) {
        return Ok(Vec::new());
    }
    let mutants = plan(tests.part.language, code, &context.policy().config.mutation);
    let renames = Renames::of(context.change, tests.part)?;
    let reversions = old_code::reversions(tests.part.language, code, &renames, &mutants, request.plan.as_ref());
    let (untriable, triable): (Vec<_>, Vec<_>) =
        reversions.into_iter().partition(|old| old_code::lack_their_code(old, code));
    let mut notes = Vec::new();
    if !triable.is_empty() {
        let verdicts = evaluate(tests, &triable, Way::OldCode, request, history)?.verdicts;
        notes.extend(verdicts.iter().filter_map(|(&index, verdict)| old_code::note(&triable[index], verdict.status)));
    }
    let breaks_a_test = tests.triage().change_broke_tests;
    if !untriable.is_empty() && !breaks_a_test && !old_code::fails_a_new_test(tests)? {
        notes.extend(untriable.iter().filter_map(|old| old_code::note(old, MutantStatus::Error)));
    }
    Ok(notes)
}

fn evaluate(
    tests: &LanguageTests<'_, '_>,
    planned: &[Planned],
    way: Way,
    request: &CheckRequest,
    history: &MutationHistory<'_>,
) -> Result<Evaluation> {
    if planned.is_empty() {
        // A change with nothing to mutate may still break a test.
        if tests.triage().whole_run.is_none() {
            tests.stage("running the tests");
            tests.run_to_green(&[], Extent::Likely)?;
        }
        return Ok(Evaluation::default());
    }
    if tests.triage().change_broke_tests {
        return Ok(Evaluation::default());
    }
    let cores = || std::thread::available_parallelism().map_or(1, usize::from);
    let workers = Workers::new(tests.session.processes, request.jobs.unwrap_or_else(cores), tests.confinement()?)?;
    Engine::new(tests, planned, &workers, history).run(way)
}
