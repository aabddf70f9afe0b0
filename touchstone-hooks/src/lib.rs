//! The policies that keep an agent from skipping the gates by accident.
//!
//! An adapter turns a host's payload into an event, and `acts` works out what it would do. `evidence` then asks the
//! `policies` that concern each act.

mod acts;
mod adapters;
mod evidence;
mod policies;
mod reads;
mod shell;

use std::path::PathBuf;
use std::sync::mpsc;
use std::time::Duration;

use serde_json::Value;

pub use self::adapters::Host;
use self::evidence::HookEvaluator;
use touchstone_core::language::text::words;
use touchstone_core::{Error, Touchstone};

/// Well inside the 30 seconds that the manifests give the hook, after which a host would let the call run.
const DEADLINE: Duration = Duration::from_secs(8);
/// The shell's parser recurses.
const STACK_BYTES: usize = 256 << 20;

pub struct HookRequest {
    pub host: Host,
    pub payload: Vec<u8>,
    /// The worktree of the ticket that the agent works on.
    pub worktree: Option<PathBuf>,
    /// What `~` means in a command.
    pub home: Option<PathBuf>,
}

#[derive(Debug, Clone)]
struct Event {
    /// The host's session, and the subagent in it.
    agent: String,
    folder: PathBuf,
    has_run: bool,
    action: Action,
}

#[derive(Debug, Clone)]
enum Action {
    Shell(String),
    Edit(Vec<EditedFile>),
    Read(PathBuf),
    /// Any other tool, such as an MCP server's.
    Tool {
        name: String,
        input: Value,
    },
}

#[derive(Debug, Clone, Default)]
struct EditedFile {
    path: PathBuf,
    /// The text before the edit, where the host gives it.
    before: Option<String>,
    /// The new source of a notebook's cell.
    cell: Option<String>,
}

/// Ordered from the mildest to the firmest.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Decision {
    Tell(String),
    Ask(String),
    Refuse(String),
}

/// What to print for the host. An empty text lets the call go on. A fault refuses any call that might be guarded.
pub fn hook(touchstone: &Touchstone, request: HookRequest) -> String {
    let host = request.host;
    let payload = serde_json::from_slice::<Value>(&request.payload).map_err(|cause| cause.to_string());
    let decision = match payload.as_ref().map_err(Clone::clone).and_then(|payload| host.event(payload)) {
        Ok(None) => None,
        Ok(Some(event)) => decide_in_time(touchstone.clone(), request, &event),
        Err(cause) => Some(failed(&format!("its payload is not as expected ({cause})"))),
    };
    decision.map(|decision| host.reply(&payload.unwrap_or_default(), &decision)).unwrap_or_default()
}

fn decide_in_time(touchstone: Touchstone, request: HookRequest, event: &Event) -> Option<Decision> {
    let (sender, receiver) = mpsc::channel();
    let own_event = event.clone();
    let evaluate = move || sender.send(HookEvaluator::new(&touchstone, &request, &own_event).decide());
    // If the thread cannot start, the sender is dropped, which counts as a crash.
    let _ = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(evaluate);
    match receiver.recv_timeout(DEADLINE) {
        Ok(Ok(decision)) => decision,
        Ok(Err(error)) => Some(event.on_error(&error)),
        Err(mpsc::RecvTimeoutError::Timeout) => event.on_fault("it ran out of time, as when git is slow"),
        Err(mpsc::RecvTimeoutError::Disconnected) => event.on_fault("it crashed"),
    }
}

impl Event {
    fn on_error(&self, error: &Error) -> Decision {
        let text = format!("{error}. {}", error.remedy());
        if self.has_run { Decision::Tell(text) } else { Decision::Refuse(text) }
    }

    fn on_fault(&self, cause: &str) -> Option<Decision> {
        let might_be_guarded = match &self.action {
            Action::Shell(command) => mentions_a_guarded_program(command),
            Action::Edit(_) | Action::Tool { .. } => true,
            Action::Read(_) => false,
        };
        if might_be_guarded && !self.has_run { Some(failed(cause)) } else { None }
    }
}

fn failed(cause: &str) -> Decision {
    Decision::Refuse(format!(
        "The hook could not check this call: {cause}. Try it again, then run `touchstone doctor`."
    ))
}

fn mentions_a_guarded_program(command: &str) -> bool {
    words(command.as_bytes()).any(|(_, word)| matches!(word, b"git" | b"gh" | b"touchstone"))
}
