//! The `touchstone` command: arguments in, a result and an exit code out.

mod arguments;
mod deliver;
mod output;
mod progress;
mod verbose;

use std::ffi::OsString;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use clap::{CommandFactory, FromArgMatches};
use serde::de::DeserializeOwned;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use touchstone::{
    BranchRequest, Cancel, CheckRequest, CommitRequest, DoctorRequest, Error, HookRequest, Host, InitRequest,
    MergeRequest, MetricsRequest, PreCommitRequest, RepoRequest, Result, Touchstone, VerifyRequest, WaiveRequest,
};

use crate::arguments::{Cli, Command, Format, HostName};
use crate::output::{json, print, show, show_error, show_report};

/// The whole command, for the program and for the Python package's script. The first argument is its name.
pub fn main(arguments: Vec<OsString>) -> u8 {
    let matches = verbose::with_flag(Cli::command()).get_matches_from(&arguments);
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let mut gates = touchstone::new().with_cancel(cancel_on_signals());
    if verbose::is_asked_for(&matches) {
        verbose::enable();
    } else {
        gates = gates.with_progress(Arc::new(progress::Bar::default()));
    }
    let format = cli.format;
    run(&gates, cli, &arguments).unwrap_or_else(|error| show_error(&error, format))
}

fn run(gates: &Touchstone, Cli { repo, format, command }: Cli, arguments: &[OsString]) -> Result<u8> {
    let gives_a_report = matches!(
        command,
        Command::Check { .. } | Command::Mutate { .. } | Command::Merge { .. } | Command::Show { .. }
    );
    if !gives_a_report && matches!(format, Format::Sarif | Format::Github | Format::Stryker) {
        return Err(Error::setup("only a report has this format", "Use text, json or markdown."));
    }
    match command {
        Command::Check { mut scope, gates: names, coverage, plan } => {
            let page = scope.html.take();
            let plan = plan.map(|file| read_json(&repo.join(file))).transpose()?;
            let report = gates.check(&CheckRequest { gates: names, coverage, plan, ..scope.request(repo.clone()) })?;
            show_report(gates, &repo, &report, format, page.as_deref())
        }
        Command::Mutate { mut scope, list, ids, slow, shard } => {
            let page = scope.html.take();
            let report = gates.mutate(&CheckRequest { list, ids, slow, shard, ..scope.request(repo.clone()) })?;
            show_report(gates, &repo, &report, format, page.as_deref())
        }
        Command::Merge { reports, html } => {
            let reports = reports.iter().map(|file| read_json(&repo.join(file))).collect::<Result<_>>()?;
            let report = gates.merge(&MergeRequest { repo: repo.clone(), reports })?;
            show_report(gates, &repo, &report, format, html.as_deref())
        }
        Command::Show { report, html } => {
            show_report(gates, &repo, &read_json(&repo.join(report))?, format, html.as_deref())
        }
        Command::Commit { args } => {
            let mut request = CommitRequest { repo, args: with_separator(args, arguments), input: None };
            if request.needs_input() {
                request.input = Some(standard_input()?);
            }
            show(&gates.commit(&request)?, format)
        }
        Command::PreCommit { files } => {
            let variable = |name| std::env::var(name).ok();
            let request = PreCommitRequest {
                repo: repo.clone(),
                from: variable("PRE_COMMIT_FROM_REF"),
                to: variable("PRE_COMMIT_TO_REF"),
                files,
            };
            show_report(gates, &repo, &gates.pre_commit(&request)?, format, None)
        }
        Command::Verify { rev, base } => show(&gates.verify(&VerifyRequest { repo, rev, base })?, format),
        Command::Score { base } => show(&gates.score(&BranchRequest { repo, base })?, format),
        Command::Signals { base } => show(&gates.signals(&BranchRequest { repo, base })?, format),
        Command::Waive { id, reason, propose, revoke } => {
            let request = WaiveRequest {
                repo,
                revoke: revoke.is_some(),
                id: id.or(revoke).unwrap_or_default(),
                reason: reason.unwrap_or_default(),
                propose,
            };
            show(&gates.waive(&request)?, format)
        }
        Command::Metrics { paths } => show(&gates.metrics(&MetricsRequest { repo, paths })?, format),
        Command::Init { git_hooks } => show(&gates.init(&InitRequest { repo, git_hooks })?, format),
        Command::Hook { host } => hook(gates, host),
        Command::Doctor { pipeline } => show(&gates.doctor(&DoctorRequest { repo, pipeline })?, format),
        Command::Deliver { args } => Err(deliver::exec(&repo, &args)),
        Command::Runs => show(&gates.runs(&RepoRequest { repo })?, format),
        Command::Schema { name } => print(&json(&touchstone::schema(&name)?)).map(|()| 0),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut verbose::with_flag(Cli::command()), "touchstone", &mut script);
            print(&String::from_utf8_lossy(&script)).map(|()| 0)
        }
    }
}

fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    serde_json::from_str(&touchstone::read_report(path)?).map_err(|cause| {
        Error::setup(format!("{}: {cause}", path.display()), "`touchstone schema` describes plans and reports.")
    })
}

fn standard_input() -> Result<Vec<u8>> {
    let mut input = Vec::new();
    std::io::stdin().read_to_end(&mut input).map_err(Error::file("standard input".as_ref()))?;
    Ok(input)
}

fn hook(gates: &Touchstone, host: HostName) -> Result<u8> {
    let payload = standard_input()?;
    let host = match host {
        HostName::Claude => Host::Claude,
        HostName::Copilot => Host::Copilot,
    };
    let folder = |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(Into::into);
    let request = HookRequest { host, payload, worktree: folder("TOUCHSTONE_WORKTREE"), home: folder("HOME") };
    print(&gates.hook(request)).map(|()| 0)
}

/// Clap keeps a leading `--` for itself, and git needs it to tell a path from an option.
fn with_separator(mut args: Vec<String>, whole: &[OsString]) -> Vec<String> {
    if whole.iter().rev().nth(args.len()).is_some_and(|before| before == "--") {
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
