//! The calls by name, with JSON in and out, for the bindings. Their types are generated from the same lists.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use touchstone_pipeline::{
    answers, budget, conclusion, defects, guard, plan, probe, pull_request, record, review, rounds, start, store,
    triage,
};

use crate::render::{self, Text};
use crate::{
    BranchRequest, CheckRequest, Error, MergeRequest, Metrics, MetricsRequest, RepoRequest, Report, Result, Scorecard,
    Signals, Touchstone, Verification, VerifyRequest, WaiveRequest, Waived,
};

/// A result to show.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct RenderRequest {
    result: Shown,
    /// `text` or `markdown`; for a report also `github`, `sarif`, `stryker` or `html`.
    format: String,
    /// For `stryker` and `html`, which quote the source.
    #[serde(default)]
    repo: PathBuf,
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged)]
enum Shown {
    Report(Report),
    Scorecard(Scorecard),
    Signals(Signals),
    Verification(Verification),
    Waived(Waived),
    Metrics(Metrics),
}

impl Touchstone {
    fn render(&self, RenderRequest { result, format, repo }: &RenderRequest) -> Result<String> {
        let shown: &dyn Text = match result {
            Shown::Report(it) => it,
            Shown::Scorecard(it) => it,
            Shown::Signals(it) => it,
            Shown::Verification(it) => it,
            Shown::Waived(it) => it,
            Shown::Metrics(it) => it,
        };
        match (format.as_str(), result) {
            ("text", _) => Ok(shown.text(false)),
            ("markdown", _) => Ok(shown.markdown()),
            ("github", Shown::Report(report)) => Ok(render::github(report)),
            ("sarif", Shown::Report(report)) => Ok(render::sarif(report).to_string()),
            ("stryker", Shown::Report(report)) => Ok(self.stryker(repo, report)?.to_string()),
            ("html", Shown::Report(report)) => self.html(repo, report),
            _ => Err(Error::setup(
                format!("this result has no format `{format}`"),
                "Use text or markdown; a report also has github, sarif, stryker and html.",
            )),
        }
    }

    /// Makes the call of this name. The reply has either `result` or `error`, even after a panic.
    pub fn answer(&self, name: &str, request: &str) -> String {
        let misfit = |cause| Error::setup(format!("bad request to `{name}`: {cause}"), "Give plain data.");
        let answer = AssertUnwindSafe(|| self.call(name, serde_json::from_str(request).map_err(misfit)?));
        let crashed = |_| Err(Error::setup("Touchstone crashed", "Report it, with what it printed."));
        let reply = match catch_unwind(answer).unwrap_or_else(crashed) {
            Ok(result) => Value::from_iter([("result", result)]),
            Err(error) => {
                json!({ "error": { "message": error.to_string(), "remedy": error.remedy(), "exitCode": error.exit_code() } })
            }
        };
        reply.to_string()
    }

    fn call(&self, name: &str, request: Value) -> Result<Value> {
        let unknown = || {
            Err(Error::setup(
                format!("there is no call `{name}`"),
                "Install the same version of each part of Touchstone.",
            ))
        };
        library(self, name, &request).or_else(|| pipeline(self, name, &request)).unwrap_or_else(unknown)
    }
}

macro_rules! calls {
    ($dispatch:ident, $requests:ident, $responses:ident: $($name:ident($request:ty) -> $response:ty = $call:expr;)*) => {
        #[derive(JsonSchema)]
        #[expect(dead_code, reason = "only its schema is used")]
        pub(crate) struct $requests { $($name: $request),* }

        #[derive(JsonSchema)]
        #[expect(dead_code, reason = "only its schema is used")]
        pub(crate) struct $responses { $($name: $response),* }

        fn $dispatch(gates: &Touchstone, name: &str, request: &Value) -> Option<Result<Value>> {
            let misfit = |cause| Error::setup(format!("bad request to `{name}`: {cause}"), "The package's types list its fields.");
            $(if name == stringify!($name) {
                let call: fn(&Touchstone, &$request) -> Result<$response> = $call;
                let request = serde_path_to_error::deserialize(request).map_err(misfit);
                return Some(request.and_then(|request| call(gates, &request)).map(|response| json!(response)));
            })*
            None
        }
    };
}

calls! {
    library, Requests, Responses:
    check(CheckRequest) -> Report = |gates, request| gates.check(request);
    mutate(CheckRequest) -> Report = |gates, request| gates.mutate(request);
    merge(MergeRequest) -> Report = |gates, request| gates.merge(request);
    verify(VerifyRequest) -> Verification = |gates, request| gates.verify(request);
    score(BranchRequest) -> Scorecard = |gates, request| gates.score(request);
    signals(BranchRequest) -> Signals = Touchstone::signals;
    metrics(MetricsRequest) -> Metrics = |gates, request| gates.metrics(request);
    waive(WaiveRequest) -> Waived = |gates, request| gates.waive(request);
    render(RenderRequest) -> String = Touchstone::render;
}

calls! {
    pipeline, PipelineRequests, PipelineResponses:
    start(start::StartRequest) -> start::Start = |gates, request| start::start(gates, request);
    save(record::Run) -> () = |_, run| store::save(run);
    read_base_policy(record::Run) -> start::BasePolicy = |gates, run| start::read_base_policy(gates, run);
    prepare_worktree(RepoRequest) -> BTreeMap<String, String> = |gates, request| gates.prepare_worktree(request);
    schema(answers::Answer) -> Value = |_, answer| Ok(answers::schema(*answer));
    budget(budget::BudgetRequest) -> budget::Budget = |_, request| Ok(budget::budget(request));
    next_phases(record::Run) -> triage::NextPhases = |_, run| Ok(triage::next_phases(run));
    probe(probe::ProbeRequest) -> probe::ProbeTrial = |gates, request| probe::try_probe(gates, request);
    plan(record::Run) -> Option<plan::WrittenPlan> = |_, run| Ok(plan::written(run));
    inspect(record::Run) -> guard::Inspection = |gates, run| guard::inspect(gates, run);
    round(rounds::RoundRequest) -> rounds::Round = |gates, request| rounds::round(gates, request);
    panel(review::PanelRequest) -> review::Panel = |gates, request| review::panel(gates, request);
    evidence(defects::EvidenceRequest) -> defects::Evidence = |gates, request| defects::evidence(gates, request);
    repairs(rounds::RepairRequest) -> rounds::Repairs = |_, request| Ok(rounds::repairs(request));
    draft(record::Run) -> pull_request::Draft = |_, run| Ok(pull_request::draft(run));
    conclude(conclusion::ConclusionRequest) -> conclusion::Conclusion = |gates, it| conclusion::conclude(gates, it);
}
