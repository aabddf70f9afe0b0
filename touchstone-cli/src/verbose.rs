//! `--verbose`: what the library says of its own work, on standard error.

use clap::{Arg, ArgAction, ArgMatches, Command};
use tracing::Level;
use tracing_subscriber::fmt::time::Uptime;

const FLAG: &str = "verbose";
/// These hand their options to another program, so the flag has to come before their name.
const PASSING_OPTIONS_ON: [&str; 2] = ["commit", "deliver"];

pub(crate) fn with_flag(program: Command) -> Command {
    let help = "Say each command that runs and its time, and why a record or the fast path was not used";
    let flag = Arg::new(FLAG).long(FLAG).action(ArgAction::SetTrue).help(help);
    let add_flag =
        |command: Command| if PASSING_OPTIONS_ON.contains(&command.get_name()) { command } else { command.arg(&flag) };
    program.mut_subcommands(add_flag).arg(&flag)
}

pub(crate) fn is_asked_for(matches: &ArgMatches) -> bool {
    let is_after_the_command =
        |(name, options): (&str, &ArgMatches)| !PASSING_OPTIONS_ON.contains(&name) && options.get_flag(FLAG);
    matches.get_flag(FLAG) || matches.subcommand().is_some_and(is_after_the_command)
}

pub(crate) fn enable() {
    let subscriber = tracing_subscriber::fmt()
        .with_writer(std::io::stderr)
        .with_max_level(Level::DEBUG)
        .with_timer(Uptime::default())
        .with_level(false)
        .with_target(false);
    // A Python program may run the command twice, and the first subscriber then serves.
    let _ = subscriber.try_init();
}
