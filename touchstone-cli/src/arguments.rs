//! The command line, and the request that each command stands for.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use clap::{Args, Parser, Subcommand, ValueEnum};
use touchstone::{CheckRequest, Gate};

const EXAMPLES: &str = "Examples:
  touchstone check                       The working tree against the default branch
  touchstone commit -am 'Add discounts'  The commit gates, then git commit
  touchstone check --base main           Everything between this branch and its pull request
  touchstone score --format markdown     The confidence block, from that run's records
  touchstone mutate --id 3fa2c81d90be    One surviving mutant again
  touchstone deliver --ticket 216        From a ticket to a pull request

Exit codes: 0 pass, 1 findings, 2 set-up problem, 4 could not measure, 5 not verified.";

/// Measures a change in a git repository, so that a team can trust a coding agent's work.
#[derive(Parser)]
#[command(name = "touchstone", version, after_help = EXAMPLES)]
pub(crate) struct Cli {
    /// Run as if started in this folder
    #[arg(short = 'C', value_name = "REPO", default_value = ".", hide_default_value = true)]
    pub repo: PathBuf,
    #[arg(long, global = true, value_enum, default_value_t = Format::Text)]
    pub format: Format,
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum Format {
    Text,
    Json,
    Markdown,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Annotations for GitHub Actions
    Github,
    /// Stryker's report of the mutants
    Stryker,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum HostName {
    Claude,
    Copilot,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Run the gates; by default on the working tree against the default branch
    Check {
        #[command(flatten)]
        scope: Scope,
        #[arg(long = "gate", value_name = "NAME", value_delimiter = ',', help = gate_help())]
        gates: Vec<Gate>,
        /// Read coverage from a Go profile, coverage.py's JSON, Clover, Cobertura or LCOV instead of running tests
        #[arg(long, value_name = "FILE")]
        coverage: Option<PathBuf>,
        /// Hold the branch to this plan, in JSON; `touchstone schema plan` describes it
        #[arg(long, value_name = "FILE")]
        plan: Option<PathBuf>,
    },
    /// Run the mutation gate
    Mutate {
        #[command(flatten)]
        scope: Scope,
        /// Name the mutants and run none
        #[arg(long)]
        list: bool,
        /// Try only this mutant
        #[arg(long = "id", value_name = "ID")]
        ids: Vec<String>,
        /// Build and test each mutant on its own, which is what defines a verdict
        #[arg(long)]
        slow: bool,
        /// Run one part of the mutants; `merge` joins the parts' JSON reports
        #[arg(long, value_name = "I/N", conflicts_with = "ids")]
        shard: Option<String>,
    },
    /// Run the commit gates, then `git commit`
    Commit {
        /// Options and paths for `git commit`
        #[arg(trailing_var_arg = true, allow_hyphen_values = true, value_name = "GIT_OPTIONS")]
        args: Vec<String>,
    },
    /// Run the commit gates on what the pre-commit framework names
    #[command(hide = true)]
    PreCommit {
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        files: Vec<OsString>,
    },
    /// Say whether a commit has a passing record for each required gate; runs nothing
    Verify {
        /// By default HEAD
        rev: Option<String>,
        /// By default the default branch
        #[arg(long, value_name = "REF")]
        base: Option<String>,
    },
    /// Print the confidence block of HEAD, from the records of that exact tree; runs nothing
    Score {
        /// By default the default branch
        #[arg(long, value_name = "REF")]
        base: Option<String>,
    },
    /// Print facts about the branch that tell a reviewer where to look; never blocks
    Signals {
        /// By default the default branch
        #[arg(long, value_name = "REF")]
        base: Option<String>,
    },
    /// Join the JSON reports of `mutate --shard`
    Merge {
        #[arg(required = true)]
        reports: Vec<PathBuf>,
        /// Also write the result as one HTML page
        #[arg(long, value_name = "FILE")]
        html: Option<PathBuf>,
    },
    /// Print a JSON report in another format
    Show {
        report: PathBuf,
        /// Also write it as one HTML page
        #[arg(long, value_name = "FILE")]
        html: Option<PathBuf>,
    },
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
    /// Accept one finding, in touchstone-waivers.toml
    Waive {
        /// The id in the finding's brackets
        #[arg(required_unless_present = "revoke")]
        id: Option<String>,
        /// Why the finding is acceptable
        #[arg(long, value_name = "TEXT", required_unless_present = "revoke", allow_hyphen_values = true)]
        reason: Option<String>,
        /// Ask a person to accept it; it blocks until they do
        #[arg(long)]
        propose: bool,
        /// Remove this waiver
        #[arg(long, value_name = "ID", conflicts_with_all = ["id", "reason", "propose"])]
        revoke: Option<String>,
    },
    /// Show the complexity of each function in the working tree
    Metrics { paths: Vec<PathBuf> },
    /// Opt this repository in to the gates
    Init {
        /// Also run the commit gates under plain `git commit`; a hook that is there keeps working
        #[arg(long)]
        git_hooks: bool,
    },
    /// Judge one tool call of an agent, whose payload is on standard input
    Hook { host: HostName },
    /// Try the tools and the tests, and name the fix for what is missing
    Doctor {
        /// Also try Node.js, and the logins of gh and Claude Code
        #[arg(long)]
        pipeline: bool,
    },
    /// Take a ticket to a pull request; `deliver --help` lists its options
    #[command(disable_help_flag = true)]
    Deliver {
        #[arg(trailing_var_arg = true, allow_hyphen_values = true, value_name = "OPTIONS")]
        args: Vec<OsString>,
    },
    /// Sum up the pipeline's past runs, after asking gh what became of them
    Runs,
    /// Print the JSON Schema of touchstone.toml or of a command's output
    Schema {
        #[arg(value_parser = PossibleValuesParser::new(touchstone::schema_names()))]
        name: String,
    },
}

fn gate_help() -> String {
    let names: Vec<String> = Gate::all().map(|gate| gate.to_string()).collect();
    format!("Run only this gate: {}", names.join(", "))
}

#[derive(Args)]
pub(crate) struct Scope {
    /// The index against HEAD
    #[arg(long, group = "scope_kind")]
    staged: bool,
    /// HEAD against its merge base with REF
    #[arg(long, group = "scope_kind", value_name = "REF")]
    base: Option<String>,
    /// Every line of HEAD
    #[arg(long, group = "scope_kind")]
    all: bool,
    /// Measure again although a record of the same inputs exists
    #[arg(long)]
    fresh: bool,
    /// Mutants to run at once; by default one per core
    #[arg(long, short, value_name = "N")]
    jobs: Option<usize>,
    /// Let mutants write wherever you can, and connect anywhere
    #[arg(long)]
    unconfined: bool,
    /// Also write the result as one HTML page
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
    /// Only these files and folders
    paths: Vec<PathBuf>,
}

impl Scope {
    pub(crate) fn request(self, repo: PathBuf) -> CheckRequest {
        let Self { staged, base, all, fresh, jobs, unconfined, paths, .. } = self;
        CheckRequest { repo, staged, base, all, fresh, jobs, unconfined, paths, ..CheckRequest::default() }
    }
}
