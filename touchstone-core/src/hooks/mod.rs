//! The policies that keep an agent from skipping the gates by accident.
//!
//! An adapter turns a host's payload into an [`Event`], `acts` works out what it would do, and each policy judges that.

mod acts;
mod adapters;
mod evidence;
mod policies;
mod shell;

use std::path::PathBuf;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use serde_json::Value;

pub use self::adapters::Host;
use self::evidence::Judge;
use crate::language::text::words;
use crate::{Error, Touchstone};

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

impl Touchstone {
    /// What to print for the host; nothing lets the call go on. A fault refuses any call that might be guarded.
    pub fn hook(self: Arc<Self>, request: HookRequest) -> String {
        let host = request.host;
        let event = match host.event(&request.payload) {
            Ok(None) => return String::new(),
            Ok(Some(event)) => event,
            Err(cause) => return host.reply(&failed(&format!("its payload is not as expected ({cause})"))),
        };
        let ((answer, answered), judged) = (mpsc::channel(), event.clone());
        let judge = move || answer.send(Judge::new(&self, &request, &judged).decide());
        let _ = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(judge);
        let decision = match answered.recv_timeout(DEADLINE) {
            Ok(Ok(decision)) => decision,
            Ok(Err(error)) => event.on_error(&error),
            Err(mpsc::RecvTimeoutError::Timeout) => event.on_fault("it ran out of time, as when git is slow"),
            Err(mpsc::RecvTimeoutError::Disconnected) => event.on_fault("it crashed"),
        };
        decision.map_or(String::new(), |decision| host.reply(&decision))
    }
}

impl Event {
    fn on_error(&self, error: &Error) -> Option<Decision> {
        let text = format!("{error}. {}", error.remedy());
        Some(if self.has_run { Decision::Tell(text) } else { Decision::Refuse(text) })
    }

    fn on_fault(&self, cause: &str) -> Option<Decision> {
        let might_be_guarded = match &self.action {
            Action::Shell(command) => mentions_a_guarded_program(command),
            Action::Edit(_) | Action::Tool { .. } => true,
            Action::Read(_) => false,
        };
        (might_be_guarded && !self.has_run).then(|| failed(cause))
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
