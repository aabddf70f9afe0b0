//! The calls by name, with JSON in and out, for the bindings. Their types are generated from the same lists.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::Touchstone;
use crate::pipeline::{
    answers, budget, conclusion, defects, guard, plan, probe, pull_request, record, review, rounds, start, triage,
};
use crate::render::Text;
use crate::{
    BranchRequest, CheckRequest, Error, MergeRequest, Metrics, MetricsRequest, RepoRequest, Report, Result, Scorecard,
    Signals, Verification, VerifyRequest, WaiveRequest, Waived,
};

/// A result to show.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RenderRequest {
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
            ("github", Shown::Report(report)) => Ok(report.github()),
            ("sarif", Shown::Report(report)) => Ok(report.sarif().to_string()),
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
        pub struct $requests { $($name: $request),* }

        #[derive(JsonSchema)]
        #[expect(dead_code, reason = "only its schema is used")]
        pub struct $responses { $($name: $response),* }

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
    check(CheckRequest) -> Report = Touchstone::check;
    mutate(CheckRequest) -> Report = Touchstone::mutate;
    merge(MergeRequest) -> Report = Touchstone::merge;
    verify(VerifyRequest) -> Verification = Touchstone::verify;
    score(BranchRequest) -> Scorecard = Touchstone::score;
    signals(BranchRequest) -> Signals = Touchstone::signals;
    metrics(MetricsRequest) -> Metrics = Touchstone::metrics;
    waive(WaiveRequest) -> Waived = Touchstone::waive;
    render(RenderRequest) -> String = Touchstone::render;
}

calls! {
    pipeline, PipelineRequests, PipelineResponses:
    start(start::StartRequest) -> start::Start = Touchstone::start;
    save(record::Run) -> () = |_, run| record::save(run);
    survey(record::Run) -> start::Survey = Touchstone::survey;
    furnish(RepoRequest) -> BTreeMap<String, String> = Touchstone::furnish;
    schema(answers::Answer) -> Value = |_, answer| Ok(answers::schema(*answer));
    budget(budget::BudgetRequest) -> budget::Budget = |_, request| Ok(budget::budget(request));
    course(record::Run) -> triage::Course = |_, run| Ok(triage::course(run));
    probe(probe::ProbeRequest) -> probe::ProbeTrial = Touchstone::try_probe;
    plan(record::Run) -> Option<plan::WrittenPlan> = |_, run| Ok(plan::written(run));
    inspect(record::Run) -> guard::Inspection = Touchstone::inspect;
    round(rounds::RoundRequest) -> rounds::Round = Touchstone::round;
    panel(review::PanelRequest) -> review::Panel = Touchstone::panel;
    evidence(defects::EvidenceRequest) -> defects::Evidence = Touchstone::evidence;
    repairs(rounds::RepairRequest) -> rounds::Repairs = |_, request| Ok(rounds::repairs(request));
    draft(record::Run) -> pull_request::Draft = |_, run| Ok(pull_request::draft(run));
    conclude(conclusion::ConclusionRequest) -> conclusion::Conclusion = Touchstone::conclude;
}
