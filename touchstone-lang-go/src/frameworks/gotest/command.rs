//! The go command, as this project runs it.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use touchstone_core::language::{Site, prepend};
use touchstone_core::process::{Limits, abridged};
use touchstone_core::testing::Worker;
use touchstone_core::testing::switch;
use touchstone_core::{Error, Result};

use super::flags::{self, TestCommand};

const LAZIER_COLLECTION: &str = "300";
/// `go test -c` takes several packages from this version on.
const OLDEST_MINOR_VERSION: u32 = 21;
const DESCRIBED: [&str; 7] = ["GOROOT", "GOFLAGS", "GOVERSION", "GOOS", "GOARCH", "CGO_ENABLED", "GOEXPERIMENT"];
/// The folders that the go command writes to. One that this version does not have is empty.
const CACHES: [&str; 4] = ["GOCACHE", "GOMODCACHE", "GOTMPDIR", "GOTELEMETRYDIR"];

pub(super) struct GoCommand<'a> {
    pub site: Site<'a>,
    pub toolchain: String,
    goroot: PathBuf,
    pub caches: Vec<PathBuf>,
    /// GOFLAGS, where the user's own will not do.
    goflags: Option<String>,
    /// The options that the user's GOFLAGS keeps in force.
    inherited_flags: Vec<String>,
    pub test_command: TestCommand,
    pub allows_harness: bool,
}

impl<'a> GoCommand<'a> {
    pub(super) fn new(site: Site<'a>) -> Result<Self> {
        // A module can ask for another toolchain.
        let question = format!("go env {:?}", std::fs::read_to_string(site.root.join("go.mod")).ok());
        let answer = site.processes.ask_once(question, || ask_environment(&site))?;
        let lines: Vec<&str> = answer.lines().collect();
        let (caches, described) = lines.split_at(CACHES.len());
        let [goroot, goflags, version, platform @ ..] = described else { unreachable!("each name has its line") };
        require_recent(version)?;

        let (kept, dropped): (Vec<&str>, Vec<&str>) =
            goflags.split_whitespace().partition(|flag| flags::may_stay_in_goflags(flag));
        let test_command = TestCommand::read(site.settings);
        let toolchain = format!("{version} {} {}", platform.join(" "), kept.join(" "));
        Ok(Self {
            site,
            toolchain: toolchain.split_whitespace().collect::<Vec<_>>().join(" "),
            goroot: goroot.into(),
            caches: caches.iter().map(PathBuf::from).filter(|folder| folder.is_absolute()).collect(),
            // An empty variable would leave what `go env -w` stored in force.
            goflags: if dropped.is_empty() { None } else { Some(format!("{} -vet=off", kept.join(" "))) },
            allows_harness: test_command.is_plain() && kept.iter().all(|flag| flags::is_for_the_build(flag)),
            inherited_flags: kept.into_iter().map(str::to_owned).collect(),
            test_command,
        })
    }

    /// Whether the project passes this option itself, so that Touchstone's own would replace it.
    pub(super) fn sets(&self, name: &str) -> bool {
        self.test_command.build_flags.iter().chain(&self.inherited_flags).any(|flag| flags::name_of(flag) == name)
    }

    fn launch(&self, program: impl AsRef<OsStr>, place: &Place<'_>) -> Command {
        let mut command = self.site.command(program.as_ref());
        command.current_dir(place.root.join(place.folder));
        command.env("GOWORK", place.workspace.map_or("off".into(), |file| place.root.join(file)));
        if let Some(goflags) = &self.goflags {
            command.env("GOFLAGS", goflags);
        }
        for name in switch::VARIABLES.into_iter().chain(["TOUCHSTONE_PARENT"]) {
            command.env_remove(name);
        }
        command
    }

    /// The compiler and the linker spend a sixth of their time on collecting garbage.
    fn may_collect_less_often(&self) -> bool {
        self.allows_harness && !self.site.settings.has_launcher() && std::env::var_os("GOGC").is_none()
    }

    pub(super) fn subcommand(&self, words: &[&str], place: &Place<'_>) -> Command {
        let mut command = self.launch("go", place);
        command.args(words).args(&self.test_command.build_flags);
        if self.may_collect_less_often() {
            command.env("GOGC", LAZIER_COLLECTION);
        }
        command
    }

    pub(super) fn test(&self, options: &[String], packages: &[String], place: &Place<'_>) -> Command {
        let TestCommand { words, build_flags, run_flags, other_flags } = &self.test_command;
        let mut command = self.launch(&words[0], place);
        command.args(&words[1..]).args(build_flags).args(run_flags.iter().map(|flag| format!("-{flag}")));
        if self.may_collect_less_often() {
            // The tests themselves must not see this setting.
            command.env("GOGC", LAZIER_COLLECTION).arg("-exec=env -u GOGC");
        }
        // The go command hands a flag that it does not know, and all that follows, to the tests.
        command.args(options).args(packages).args(other_flags);
        command
    }

    /// A test binary, started as `go test` would start it.
    pub(super) fn binary(&self, path: &Path, place: &Place<'_>, worker: &Worker) -> Command {
        let mut command = self.launch(path, place);
        prepend(&mut command, "PATH", [self.goroot.join("bin")]);
        command.env("GOTMPDIR", &worker.temp);
        command.args(self.test_command.run_flags.iter().map(|flag| format!("-test.{flag}")));
        command
    }
}

/// Where a command runs.
pub(super) struct Place<'a> {
    pub root: &'a Path,
    pub folder: &'a str,
    /// The `go.work` that applies there.
    pub workspace: Option<&'a str>,
}

/// One line for each of `CACHES` and `DESCRIBED`.
fn ask_environment(site: &Site<'_>) -> Result<String> {
    let mut command = site.command("go");
    command.current_dir(&site.root).env("GOWORK", "off").arg("env").args(CACHES).args(DESCRIBED);
    let asked = site.processes.run(&mut command, Limits::NONE)?;
    let text = asked.text();
    // A launcher, or the download of a toolchain, may print something first.
    let lines: Vec<&str> = text.split_inclusive('\n').collect();
    match lines.last_chunk::<{ CACHES.len() + DESCRIBED.len() }>() {
        Some(values) if asked.status.success() => Ok(values.concat()),
        _ => Err(Error::setup(format!("`go env` failed: {}", abridged(&text)), "Fix what the go command reports.")),
    }
}

fn require_recent(version: &str) -> Result<()> {
    let after_major = version.split_once("go1.").map_or("", |(_, rest)| rest);
    let minor = after_major.split(|c: char| !c.is_ascii_digit()).next().unwrap_or_default();
    if minor.parse::<u32>().is_ok_and(|minor| minor < OLDEST_MINOR_VERSION) {
        let remedy = format!("Install Go 1.{OLDEST_MINOR_VERSION} or later.");
        return Err(Error::setup(format!("{version} is too old"), remedy));
    }
    Ok(())
}
