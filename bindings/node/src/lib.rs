//! The Node addon. Requests and results cross as JSON values, and `index.js` gives them their names and types.

use napi::bindgen_prelude::AsyncTask;
use napi::{Env, Task};
use napi_derive::napi;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use touchstone::render::Text;
use touchstone::{Error, Report, Result, pipeline};

fn answer<In: DeserializeOwned, Out: Serialize>(
    request: Value,
    call: impl FnOnce(&In) -> Result<Out>,
) -> Result<Value> {
    let request = serde_json::from_value(request).map_err(|cause| {
        Error::setup(format!("bad request: {cause}"), "The package's requests.d.ts lists the fields.")
    })?;
    Ok(json!(call(&request)?))
}

fn dispatch(name: &str, request: Value) -> Result<Value> {
    let gates = touchstone::new();
    match name {
        "check" => answer(request, |request| gates.check(request)),
        "mutate" => answer(request, |request| gates.mutate(request)),
        "verify" => answer(request, |request| gates.verify(request)),
        "waive" => answer(request, |request| gates.waive(request)),
        "metrics" => answer(request, |request| gates.metrics(request)),
        "reportText" => answer(request, |report: &Report| Ok(report.text(false))),
        "pipelineStart" => answer(request, |request| gates.pipeline_start(request)),
        "pipelinePolicy" => answer(request, |request| gates.pipeline_policy(request)),
        "branchName" => answer(request, |assignment| Ok(pipeline::branch_name(assignment))),
        "nextStep" => answer(request, |round| Ok(pipeline::next_step(round))),
        "pullRequest" => answer(request, |delivery| Ok(pipeline::pull_request(delivery))),
        "workSummarySchema" => Ok(pipeline::work_summary_schema()),
        _ => {
            Err(Error::setup(format!("the addon has no call `{name}`"), "Build it again with `cargo build --release`."))
        }
    }
}

pub struct Call {
    name: String,
    request: Value,
}

impl Task for Call {
    type Output = String;
    type JsValue = String;

    fn compute(&mut self) -> napi::Result<String> {
        let reply = match dispatch(&self.name, self.request.take()) {
            Ok(result) => json!({ "result": result }),
            Err(error) => {
                json!({ "error": { "message": error.to_string(), "remedy": error.remedy(), "exitCode": error.exit_code() } })
            }
        };
        Ok(reply.to_string())
    }

    fn resolve(&mut self, _: Env, reply: String) -> napi::Result<String> {
        Ok(reply)
    }
}

/// Runs a call off the main thread. The reply is JSON, with either `result` or `error`.
#[napi]
pub fn call(name: String, request: Value) -> AsyncTask<Call> {
    AsyncTask::new(Call { name, request })
}
