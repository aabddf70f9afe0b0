//! The `touchstone` command: arguments in, a result and an exit code out.

mod arguments;
mod progress;

use std::io::{ErrorKind, Read, Write};
use std::process::ExitCode;
use std::sync::Arc;

use anstream::{AutoStream, ColorChoice};
use clap::Parser;
use serde::Serialize;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use touchstone::render::Text;
use touchstone::{
    Cancel, CheckRequest, CommitRequest, Error, HookRequest, Host, InitRequest, MetricsRequest, RepoRequest, Result,
    Touchstone, VerifyRequest, WaiveRequest,
};

use crate::arguments::{Cli, Command, Format, HostName};

fn main() -> ExitCode {
    let cli = Cli::parse();
    let format = cli.format;
    ExitCode::from(run(cli).unwrap_or_else(|error| {
        let _ = write!(std::io::stderr(), "{}", error.text(false));
        if format == Format::Json {
            let _ = print(&json(
                &serde_json::json!({ "error": { "message": error.to_string(), "remedy": error.remedy() } }),
            ));
        }
        error.exit_code()
    }))
}

fn run(Cli { repo, format, command }: Cli) -> Result<u8> {
    let gates = touchstone::new().with_progress(Arc::new(progress::Bar::default())).with_cancel(cancel_on_signals());
    match command {
        Command::Check { scope, gates: names, coverage } => {
            show(&gates.check(&CheckRequest { gates: names, coverage, ..scope.request(repo) })?, format)
        }
        Command::Mutate { scope, list, ids, slow } => {
            show(&gates.mutate(&CheckRequest { list, ids, slow, ..scope.request(repo) })?, format)
        }
        Command::Commit { args } => show(&gates.commit(&CommitRequest { repo, args: with_separator(args) })?, format),
        Command::Verify { rev, base } => show(&gates.verify(&VerifyRequest { repo, rev, base })?, format),
        Command::Waive { id, reason, propose, revoke } => {
            let (is_revoked, id) = (revoke.is_some(), id.or(revoke).unwrap_or_default());
            show(
                &gates.waive(&WaiveRequest {
                    repo,
                    id,
                    reason: reason.unwrap_or_default(),
                    propose,
                    revoke: is_revoked,
                })?,
                format,
            )
        }
        Command::Metrics { paths } => show(&gates.metrics(&MetricsRequest { repo, paths })?, format),
        Command::Init { git_hooks } => show(&gates.init(&InitRequest { repo, git_hooks })?, format),
        Command::Hook { host } => hook(gates, host),
        Command::Doctor => show(&gates.doctor(&RepoRequest { repo })?, format),
        Command::Schema { name } => print(&json(&touchstone::schema(&name)?)).map(|()| 0),
    }
}

fn hook(gates: Touchstone, host: HostName) -> Result<u8> {
    let mut payload = Vec::new();
    std::io::stdin().read_to_end(&mut payload).map_err(Error::file("standard input".as_ref()))?;
    let host = match host {
        HostName::Claude => Host::Claude,
        HostName::Copilot => Host::Copilot,
    };
    let folder = |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(Into::into);
    let request = HookRequest { host, payload, worktree: folder("TOUCHSTONE_WORKTREE"), home: folder("HOME") };
    print(&Arc::new(gates).hook(request)).map(|()| 0)
}

/// Clap keeps a leading `--` for itself, and git needs it to tell a path from an option.
fn with_separator(mut args: Vec<String>) -> Vec<String> {
    if std::env::args_os().rev().nth(args.len()).is_some_and(|before| before == "--") {
        args.insert(0, "--".to_owned());
    }
    args
}

/// The first signal ends the call and its test processes; a second one ends the program at once.
fn cancel_on_signals() -> Cancel {
    let cancel = Cancel::default();
    for signal in [SIGINT, SIGTERM, SIGHUP] {
        // Without a handler the signal still ends the program, and the tests are cleaned up after it.
        let _ = signal_hook::flag::register_conditional_default(signal, cancel.0.clone());
        let _ = signal_hook::flag::register(signal, cancel.0.clone());
    }
    cancel
}

fn show(result: &(impl Text + Serialize), format: Format) -> Result<u8> {
    let colour = AutoStream::choice(&std::io::stdout()) != ColorChoice::Never;
    print(&if format == Format::Json { json(result) } else { result.text(colour) })?;
    Ok(result.exit_code())
}

fn json(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect("results are plain data") + "\n"
}

/// A reader that has gone away changes no exit code.
fn print(text: &str) -> Result<()> {
    let mut out = std::io::stdout();
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(cause) if cause.kind() != ErrorKind::BrokenPipe => Err(Error::file("standard output".as_ref())(cause)),
        _ => Ok(()),
    }
}
