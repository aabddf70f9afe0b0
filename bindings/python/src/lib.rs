//! The Python module. Requests and results cross as JSON, and `touchstone/__init__.py` gives them their names and types.

use std::ffi::OsString;
use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use pyo3::prelude::*;
use touchstone::{Cancel, Reporter, locked};

const TICK: Duration = Duration::from_millis(50);

/// The work has a thread of its own. This one calls `tick` with each step of progress, and with `None` in between; if
/// that raises, or a signal does, the work is cancelled and the exception goes on.
#[pyfunction]
fn call(python: Python<'_>, name: String, request: String, tick: Bound<'_, PyAny>) -> PyResult<String> {
    let (steps, heard) = mpsc::channel();
    let cancel = Cancel::default();
    let tell = move |step| drop(steps.send(serde_json::json!(step).to_string()));
    let gates = touchstone::new().with_cancel(cancel.clone()).with_progress(Arc::new(Reporter::new(tell)));
    let work = std::thread::spawn(move || gates.answer(&name, &request));
    let heard = Mutex::new(heard);
    let listened = loop {
        let step = match python.detach(|| locked(&heard).recv_timeout(TICK)) {
            Err(RecvTimeoutError::Disconnected) => break Ok(()),
            step => step.ok(),
        };
        if let Err(raised) = python.check_signals().and_then(|()| tick.call1((step,))) {
            cancel.0.store(true, Ordering::Relaxed);
            break Err(raised);
        }
    };
    let reply = python.detach(|| work.join()).expect("`answer` catches a panic");
    listened.map(|()| reply)
}

#[pyfunction]
fn command(python: Python<'_>, arguments: Vec<OsString>) -> u8 {
    python.detach(|| touchstone_cli::main(arguments))
}

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(call, module)?)?;
    module.add_function(wrap_pyfunction!(command, module)?)?;
    module.add("VERSION", touchstone::VERSION)
}
