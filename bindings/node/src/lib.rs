//! The Node addon. Requests and results cross as JSON, and `index.js` gives them their names and types.

use std::fs::File;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use napi::bindgen_prelude::{External, Object};
use napi::threadsafe_function::{ThreadsafeFunction, ThreadsafeFunctionCallMode};
use napi::{Env, Status};
use napi_derive::napi;
use serde_json::json;
use touchstone::{Cancel, Reporter};

type Listener = ThreadsafeFunction<String, (), String, Status, false, true>;

/// Gives a promise of JSON, with either `result` or `error`.
#[napi]
pub fn call<'env>(
    env: &'env Env,
    name: String,
    request: String,
    cancel: Option<&External<Cancel>>,
    listener: Option<Listener>,
) -> napi::Result<Object<'env>> {
    let mut gates = touchstone::new().with_cancel(cancel.map(|cancel| (**cancel).clone()).unwrap_or_default());
    if let Some(listener) = listener {
        let tell = move |step| {
            listener.call(json!(step).to_string(), ThreadsafeFunctionCallMode::NonBlocking);
        };
        gates = gates.with_progress(Arc::new(Reporter::new(tell)));
    }
    let (deferred, promise) = env.create_deferred()?;
    // A thread of its own, because a call of minutes would hold up Node's small pool, and with it the host's files.
    std::thread::spawn(move || {
        let reply = gates.answer(&name, &request);
        deferred.resolve(|_| Ok(reply));
    });
    Ok(promise)
}

#[napi]
pub fn cancellation() -> External<Cancel> {
    External::new(Cancel::default())
}

#[napi]
pub fn cancel(cancel: &External<Cancel>) {
    cancel.0.store(true, Ordering::Relaxed);
}

/// Nothing while another run of the pipeline has this record.
#[napi]
pub fn lock(record: String) -> napi::Result<Option<External<File>>> {
    let held =
        touchstone::pipeline::lock(record.as_ref()).map_err(|error| napi::Error::from_reason(error.to_string()))?;
    Ok(held.map(External::new))
}
